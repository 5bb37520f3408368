"""Choices from a lineup at a rate that the settings plant, for a pilot's report to find."""

from typing import NamedTuple

from numpy.random import Generator

from facerecall.design.screens import FACE, NOT_THERE, Response, Screen


class Planted(NamedTuple):
    position: int | None
    """Of the face that is chosen. None rejects the lineup."""
    sureness: float
    """From 0 to 1. It is higher for the target."""

    def response(self, screen: Screen, seconds: float) -> Response:
        if screen.only:
            return Response("yes" if screen.only == self.position else "no", seconds)
        if self.position is None:
            return Response(NOT_THERE, seconds)
        return Response(FACE, seconds, self.position)


def planted(screen: Screen, found: float, mistaken: float, random: Generator) -> Planted:
    """`found` is how often a target who is there is chosen. The rest are `mistaken` that often."""
    right = screen.notes.get("target_position", screen.answer)
    others = [n for n in range(1, len(screen.faces) + 1) if n != right]
    if random.random() < found and isinstance(right, int):
        return Planted(right, random.beta(4, 2))
    wrong = int(random.choice(others)) if others else None
    must_choose = not (screen.only or NOT_THERE in screen.widgets.buttons)
    return Planted(wrong if must_choose or random.random() < mistaken else None, random.beta(2, 2))
