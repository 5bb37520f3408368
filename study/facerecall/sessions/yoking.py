"""Giving a participant in a yoked group other participants' composites of their targets."""

from collections import Counter
from collections.abc import Collection, Container
from functools import cached_property

from facerecall.design.people import Composite, Participant
from facerecall.design.study import Study
from facerecall.faces.catalogue import person_key
from facerecall.records.record import Record
from facerecall.sessions.held_slots import holds_its_slot


class Yoking:
    def __init__(
        self, study: Study, participants: Collection[Record], running: Container[str]
    ) -> None:
        self._study, self._participants, self._running = study, participants, running

    def yoked(self, person: Participant, *, may_reuse: bool) -> Participant | None:
        """That person, with any composites that their group sees. None if there are none yet."""
        if not self._study.at(person.levels).settings.sees_composite:
            return person
        chosen = []
        for trial, target in enumerate(person.targets, 1):
            ranked = [
                (self._uses[each.id], len(target.levels.items() - each.target.levels.items()), n)
                for n, each in enumerate(self._built)
                if person_key(each.target.person) == person_key(target.person)
            ]
            if not ranked or (min(ranked)[0] and not may_reuse):
                return None
            best = self._built[min(ranked)[-1]]
            chosen.append(best.model_copy(update={"trial": trial, "target": target}))
        return person.model_copy(update={"composites": tuple(chosen)})

    @cached_property
    def _built(self) -> list[Composite]:
        """A maker need not have come back yet, or nobody could be yoked on the first day."""
        makers = sorted(self._participants, key=lambda record: record.manifest.person.slot)
        return [
            maker.composite_of(made)
            for maker in makers
            if not (maker.excluded or maker.manifest.given)
            for made in maker.constructions
            if not made.faults
        ]

    @cached_property
    def _uses(self) -> Counter[str]:
        viewers = (each for each in self._participants if holds_its_slot(each, self._running))
        return Counter(each.id for record in viewers for each in record.manifest.given)
