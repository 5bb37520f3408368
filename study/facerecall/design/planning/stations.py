"""Dividing the plan among copies of a study that run apart."""

import itertools
import math
from collections.abc import Collection
from typing import Literal

from pydantic import Field

from facerecall.design.planning.counterbalance import in_blocks
from facerecall.plumbing.frozen import Frozen
from facerecall.settings.factors import cells
from facerecall.settings.models import Settings

MOST_STATIONS = 20
_RUN = 8  # turns that go together past the planned number, as in the plan's own blocks


class Station(Frozen):
    format: Literal[1, 2] = 2
    """In format 1, each station has one stretch of the participants that were first planned."""
    number: int = Field(default=1, ge=1)
    of: int = Field(default=1, ge=1, le=MOST_STATIONS)

    def id(self, kind: str, count: int) -> str:
        """No other station gives it."""
        return f"{kind}-{count:03}" if self.of == 1 else f"{kind}-s{self.number}-{count:03}"

    def turns(self, planned: int) -> range:
        """Its share of that many judges. The plan is balanced along any stretch, so this is one."""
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
        """Through the judges' sets, so that what it leaves unfilled, its neighbour fills first."""
        return self.number % 2 == 0


class Share:
    """One station's participants' slots. They stay its own whatever number is planned.

    A turn has one slot of each group, in a random order. The turns go round the stations at random.
    """

    def __init__(self, settings: Settings, station: Station, first: Settings | None = None) -> None:
        """`first` has the settings that the study's first participant had."""
        self._station, self._groups = station, len(cells(settings.between))
        first = first or settings
        turns = math.ceil(first.planned_participants / len(cells(first.between)))
        self._in_stretches = turns if station.format == 1 else 0

    def __contains__(self, slot: int) -> bool:
        station, turn = self._station, slot // self._groups
        if station.of == 1:
            return True
        if turn < self._in_stretches:
            return turn in station.turns(self._in_stretches)
        return in_blocks(turn - self._in_stretches, station.of, "station") == station.number - 1
