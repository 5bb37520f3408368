"""About how long a session takes, from the screens of a rehearsal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from facerecall.design.screens import Screen

BUILDING_MINUTES = 13
"""The thesis's participants took about 20 screens of 35 seconds, and hair and changes add some."""
_ANSWER_SECONDS, _TYPING_SECONDS, _SECONDS_PER_WORD = 10, 60, 0.3
_BUILDING = ("description", "control", "construction", "best_choice")
_READING = ("consent", "instruction", "question", "end")


@dataclass(frozen=True)
class Stretch:
    step: str
    """As the log names it. All of a construction is one stretch, and so is all reading in a row."""
    seconds: float
    is_away: bool


def timeline(screens: Sequence[Screen]) -> list[Stretch]:
    stretches = []
    for step, group in groupby(screens, _step):
        own = [*group]
        seconds = sum(map(usual_seconds, own))
        if step in ("construction", "practice"):
            seconds = 60 * (BUILDING_MINUTES if step == "construction" else 3)
        stretches.append(Stretch(step, seconds, bool(own[0].away)))
    return stretches


def _step(screen: Screen) -> str:
    if screen.step in _BUILDING:
        return "construction"
    return "instruction" if screen.step in _READING else screen.step.removesuffix("_best_choice")


def usual_seconds(screen: Screen) -> float:
    if screen.away:
        return screen.away[0]
    if screen.seconds is not None:
        return screen.seconds
    reading = 2 + _SECONDS_PER_WORD * len(screen.text.split())
    if screen.widgets.entry == "paragraph":
        return reading + _TYPING_SECONDS
    return reading + _ANSWER_SECONDS * bool(screen.faces or screen.reference) / (
        2 if screen.only else 1
    )
