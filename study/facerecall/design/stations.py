"""Dividing the plan among copies of a study that run apart."""

import itertools
import math
from collections.abc import Collection
from typing import Literal

from pydantic import Field

from facerecall.design.counterbalance import in_blocks
from facerecall.plumbing.frozen import Frozen
from facerecall.settings.factors import cells
from facerecall.settings.models import Settings

MOST_STATIONS = 20
_RUN = 8  # turns that go together past the planned number, as in the plan's own blocks


class Station(Frozen):
    format: Literal[1] = 1
    number: int = Field(default=1, ge=1)
    of: int = Field(default=1, ge=1, le=MOST_STATIONS)

    def id(self, kind: str, count: int) -> str:
        """No other station gives it."""
        return f"{kind}-{count:03}" if self.of == 1 else f"{kind}-s{self.number}-{count:03}"

    def turns(self, planned: int) -> range:
        """Its share of that many. The plan is balanced along any stretch, so this is one."""
        first, end = (math.ceil(planned * n / self.of) for n in (self.number - 1, self.number))
        return range(first, end)

    def turn(self, index: int, planned: int) -> int:
        own = self.turns(planned)
        if index < len(own):
            return own[index]
        run, place = divmod(index - len(own), _RUN)
        return planned + (run * self.of + self.number - 1) * _RUN + place

    def free_turn(self, taken: Collection[int], planned: int) -> int:
        own = self.turns(planned)
        later = (self.turn(index, planned) for index in itertools.count(len(own)))
        return next(itertools.filterfalse(taken.__contains__, itertools.chain(own, later)))

    @property
    def goes_backwards(self) -> bool:
        """Through groups and sets, so that what it leaves unfilled, its neighbour fills first."""
        return self.number % 2 == 0


class Share:
    """One station's participants' slots, numbered from 0 in the order that it fills them."""

    def __init__(self, settings: Settings, station: Station) -> None:
        self._station, self._seed = station, settings.seed
        self._groups = groups = len(cells(settings.between))
        self._planned_turns = math.ceil(settings.planned_participants / groups)
        turns = station.turns(self._planned_turns)
        self.planned = max(
            0, min(settings.planned_participants, turns.stop * groups) - turns.start * groups
        )

    def slot(self, index: int) -> int:
        station, groups = self._station, self._groups
        if station.of == 1:
            return index
        lap, place = divmod(index, groups)
        start = (station.number - 1) // 2 * groups // math.ceil(station.of / 2)
        group = self._group((start + (-1 - place if station.goes_backwards else place)) % groups)
        first = station.turn(lap, self._planned_turns) * groups
        return next(slot for slot in range(first, first + groups) if self._group(slot) == group)

    def indexes(self, slots: Collection[int]) -> set[int]:
        """Of those that are this station's."""
        count = max(slots, default=0) + self._groups
        return {index for index in range(count) if self.slot(index) in slots}

    def _group(self, slot: int) -> int:
        return in_blocks(slot, self._groups, self._seed, "group")
