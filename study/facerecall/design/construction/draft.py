"""Changes to a face that can be undone, cancelled or kept."""

from facerecall.design.running.context import Context
from facerecall.faces.recipe import Recipe


class Draft:
    def __init__(self, study: Context, face: Recipe) -> None:
        self._faces = [face]
        self.buttons = study.buttons("undo", "cancel", "done")
        self.is_closed = False

    @property
    def face(self) -> Recipe:
        return self._faces[-1]

    @property
    def disabled(self) -> frozenset[str]:
        return frozenset(["undo"] if len(self._faces) == 1 else [])

    def change(self, face: Recipe) -> None:
        if face != self.face:
            self._faces.append(face)

    def take(self, choice: str) -> None:
        """One of its buttons."""
        if choice != "done":
            del self._faces[-1 if choice == "undo" else 1 :]
        self.is_closed = choice != "undo"
