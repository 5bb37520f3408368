"""Screens and responses, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from facerecall.design.people import Photograph

Weights = tuple[float, ...]
Face = Weights | Photograph
Kind = Literal["message", "exposure", "grid", "lineup", "end"]

# Responses other than a button's name.
FACE, TIMEOUT, INTERRUPTED = "face", "timeout", "interrupted"


@dataclass(frozen=True)
class Response:
    choice: str
    """A button's name, FACE, TIMEOUT or INTERRUPTED."""
    seconds: float
    """How long the screen was up, without any pause."""
    position: int | None = None
    """Of the face that was clicked, from 1, row by row."""


@dataclass(frozen=True)
class Screen:
    kind: Kind
    """A grid has its reference on the left, and a lineup has it above."""
    step: str
    label: str = ""
    text: str = ""
    faces: tuple[Face, ...] = ()
    cells: int = 0
    """Lay the faces out as if there were at least this many."""
    reference: Face | None = None
    buttons: Mapping[str, str] = field(default_factory=dict)
    """Their wording, by name."""
    seconds: float | None = None
    """When the screen ends by itself."""
    once: bool = False
    """If so it is never shown again, even after an interruption."""
    target: str = ""
    trial: int | None = None
    round: int | None = None
    answer: int | str | None = None
    """The right position or button, where there is one."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """More for the log."""

    @property
    def clickable_faces(self) -> int:
        return len(self.faces) if self.kind in ("grid", "lineup") else 0

    def accepts(self, response: Response) -> bool:
        if response.choice == FACE:
            return response.position in range(1, self.clickable_faces + 1)
        return response.position is None and (
            response.choice in self.buttons
            or (response.choice == TIMEOUT and self.seconds is not None)
            or (response.choice == INTERRUPTED and self.once)
        )
