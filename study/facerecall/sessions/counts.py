"""How many people have finished, and how many are needed. Whatever wants to know asks here."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from facerecall.design.people import Composite, Judge
from facerecall.design.sets import (
    JudgedSet,
    Made,
    Place,
    averages,
    baseline_id,
    gaps,
    places_of,
    sets_of,
)
from facerecall.plumbing.english import listed
from facerecall.records.record import Record
from facerecall.settings.factors import Key, cells, key
from facerecall.settings.models import AVERAGE, SOURCE, Settings

_MOST_NAMED = 10

Slots = Mapping[Place, Sequence[int]]
"""Those that judges have."""


class Judgeable(NamedTuple):
    composite: Composite
    """An average's face is not worked out until a judge needs it."""
    makers: list[Record]


def holds_its_slot(record: Record, running: Container[str]) -> bool:
    if record.finished:
        return record.counts
    is_due = (back := record.expected_back) is not None and datetime.now(UTC) < back[1]
    return not record.excluded and (record.folder.name in running or is_due)


class Counts:
    """`running` has folders' names. `mock_version` is that of the study's lineups now."""

    def __init__(
        self,
        settings: Settings,
        records: Iterable[Record],
        running: Container[str] = (),
        mock_version: str = "",
        outside: Sequence[Composite] = (),
    ) -> None:
        self._settings, self._running, self._mock_version = settings, running, mock_version
        self._records, self._outside = [*records], outside
        self.participants = [each for each in self._records if each.counts and each.trials]
        """Those who have finished, and count."""
        self.participants.sort(key=lambda each: (each.events[-1].time, each.manifest.person.slot))

    @cached_property
    def participants_needed(self) -> int:
        """To reach the planned number, and then to fill any gaps that lost trials left in sets."""
        short = self._settings.planned_participants - len(self.participants)
        return (
            short
            if short > 0
            else math.ceil(self.gaps.total() / (self._settings.targets_each or 1))
        )

    @cached_property
    def gaps(self) -> Counter[tuple[Key, str]]:
        return gaps(self._settings, self._singles)

    @cached_property
    def composites(self) -> dict[str, Judgeable]:
        """By ID: those that were built, in the order of making, their averages, and the rest."""
        found = dict(self._built)
        for each in self._averages:
            first = found[each.members[0]].composite
            target = first.target.model_copy(
                update={"levels": first.target.levels | {SOURCE: AVERAGE}}
            )
            average = Composite(
                id=each.id, trial=0, target=target, space_sha256=each.space, members=each.members
            )
            found[each.id] = Judgeable(average, [found[id].makers[0] for id in each.members])
        return found | {each.id: Judgeable(each, []) for each in self._outside}

    @cached_property
    def judges(self) -> list[Record]:
        """Those who have finished, and count, and some of whose composites still do."""
        return [
            record
            for record in self._records
            if record.counts
            and record.judge_kind
            and (record.judge_kind != "composites" or any(map(self.stands, record.manifest.given)))
        ]

    def stands(self, given: Composite) -> bool:
        """Whether judgements of it count. They do not once a maker has withdrawn or is left out."""
        return not given.space_sha256 or all(
            id in self._built for id in given.members or [given.id]
        )

    @cached_property
    def sets(self) -> list[JudgedSet]:
        """Those that can be judged now. The mean face is one more, once there is any other."""
        made = [
            *self._singles,
            *self._averages,
            *(Made.of(c, self._settings) for c in self._outside),
        ]
        whole = sets_of(self._settings, made, is_final=not self.participants_needed)
        has_mean_face = self._settings.judging.mean_face and whole
        return whole + ([JudgedSet(0, self._baseline(""), "mean_face")] if has_mean_face else [])

    @property
    def mock_set(self) -> JudgedSet:
        return JudgedSet(0, self._baseline(self._mock_version or "none"), "mock_witness")

    @property
    def waiting(self) -> int:
        """How many composites are in no whole set yet."""
        return len(self.composites.keys() - {id for each in self.sets for id in each.ids})

    @property
    def judges_needed(self) -> int:
        """For the sets that are whole, and as mock witnesses."""
        return sum(
            max(0, self.quota(each) - min(map(self._judged, each.places), default=0))
            for each in (*self.sets, self.mock_set)
        )

    @property
    def shared_slots(self) -> list[str]:
        """A sentence about the people who count and had the same place in the plan, if any did."""
        holders = defaultdict(list)
        for record in (*self.participants, *self.judges):
            person, settings = record.manifest.person, record.manifest.settings
            judged = places_of(person, settings) if isinstance(person, Judge) else ()
            holders[
                person.slot, frozenset(judged), (judged and settings.judging.tasks) or ()
            ].append(record.id)
        shared = [listed(sorted(ids)) for ids in holders.values() if len(ids) > 1]
        more = f"; and {len(shared) - _MOST_NAMED} more" * (len(shared) > _MOST_NAMED)
        sentence = (
            f"These people shared a slot, so the plan is less even than it was meant to be: "
            f"{'; '.join(shared[:_MOST_NAMED])}{more}. All of them count."
        )
        return [sentence] if shared else []

    def quota(self, judged: JudgedSet) -> int:
        judging = self._settings.judging
        is_mock = judged.kind == "mock_witness"
        return judging.mock_witnesses if is_mock else judging.judges_per_participant

    def judged(self, id: str) -> int:
        """How many have finished judging that composite, in the level that has fewest."""
        return min(map(self._judged, self._places(id)))

    def judging(self, id: str) -> int:
        return sum(len(self._under_way.get(place, ())) for place in self._places(id))

    def taken(self, judged: JudgedSet, promised: Slots) -> list[int]:
        """The slots that are held for its least judged composite."""
        kinds = (self._finished, self._under_way, promised)
        return min(
            ([slot for own in kinds for slot in own.get(at, ())] for at in judged.places), key=len
        )

    def _judged(self, place: Place) -> int:
        return len(self._finished.get(place, ()))

    def _places(self, id: str) -> list[Place]:
        return [(id, key(levels)) for levels in cells(self._settings.between_judges)]

    @cached_property
    def _built(self) -> dict[str, Judgeable]:
        return {c.id: Judgeable(c, [maker]) for maker in self.participants for c in maker.judgeable}

    @cached_property
    def _singles(self) -> list[Made]:
        return [
            Made.of(each, self._settings, maker.manifest.person.slot, maker.id)
            for each, (maker,) in self._built.values()
        ]

    @cached_property
    def _averages(self) -> list[Made]:
        given = (each.members for record in self._records for each in record.manifest.given)
        return averages(self._settings, self._singles, sorted({*filter(None, given)}))

    @cached_property
    def _finished(self) -> Slots:
        return self._slots(record for record in self._records if record.counts)

    @cached_property
    def _under_way(self) -> Slots:
        begun = (record for record in self._records if not record.finished)
        return self._slots(record for record in begun if holds_its_slot(record, self._running))

    def _slots(self, records: Iterable[Record]) -> Slots:
        """Once the study asks for another task, its composites need judges afresh."""
        slots, wanted = defaultdict(list), set(self._settings.judging.tasks)
        for manifest in (record.manifest for record in records):
            if isinstance(judge := manifest.person, Judge) and (
                judge.kind == "mock_witness" or wanted.issubset(manifest.settings.judging.tasks)
            ):
                for place in places_of(judge, manifest.settings):
                    slots[place].append(judge.slot)
        return slots

    def _baseline(self, version: str) -> tuple[str, ...]:
        return tuple(baseline_id(version, target.person) for target in self._settings.targets)
