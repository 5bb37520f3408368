"""Which clicks count. The browser's answering.js keeps the same rule."""

import math
from dataclasses import dataclass
from typing import Literal

from facerecall.design.screens import (
    DOUBLE_CLICK_SECONDS,
    FACE,
    PLACE,
    REPEAT_SECONDS,
    SETTLING_SECONDS,
)

Spot = tuple[str, int | None]
"""A response's choice and position."""


@dataclass(frozen=True)
class Press:
    time: float
    place: tuple[float, float]
    on: Spot
    """What was there at that time."""
    let_go: float | None = None
    """When a drag along a slider ended."""


class ClickRule:
    def __init__(self, reach: float) -> None:
        self._reach, self._last = reach, Press(-math.inf, (0, 0), ("", None))
        self.live_from = math.inf

    def new_screen(self, onset: float) -> None:
        self.live_from = onset + SETTLING_SECONDS

    def judge(self, press: Press) -> Literal["counts", "echo", "too soon"]:
        is_on_view = self._last.time >= self.live_from  # the same things still are
        would_undo = is_on_view and press.on[0] in (FACE, PLACE) and press.on[0] == self._last.on[0]
        patience = REPEAT_SECONDS if would_undo else DOUBLE_CLICK_SECONDS
        is_quick = press.time - self._last.time < patience
        if is_quick and math.dist(press.place, self._last.place) <= self._reach:
            return "echo"
        if press.time < self.live_from:
            return "too soon"
        self._last = press
        return "counts"
