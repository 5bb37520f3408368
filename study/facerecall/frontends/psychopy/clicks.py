"""Telling a new click from the second half of a double click."""

import math

# Windows's and macOS's default double-click time.
_DOUBLE_CLICK_SECONDS = 0.5


class DoubleClickFilter:
    def __init__(self, reach: float) -> None:
        self._reach = reach
        self._time, self._place = -math.inf, (0.0, 0.0)

    def answered(self, time: float, place: tuple[float, float]) -> None:
        """Note the click that ended a screen."""
        self._time, self._place = time, place

    def is_echo(self, time: float, place: tuple[float, float]) -> bool:
        soon = time - self._time < _DOUBLE_CLICK_SECONDS
        return soon and math.dist(place, self._place) <= self._reach
