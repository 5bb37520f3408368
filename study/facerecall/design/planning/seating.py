"""Which of the plan's slots are filled, and which people the study still needs.

A person keeps their group and their turn in it when the settings change, and so may get another
slot. Nothing here reads a file or a log.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, islice

from facerecall.design.people import Participant, Target
from facerecall.design.planning.judged_sets import Need, needs_met
from facerecall.design.planning.plan import (
    PlannedTrial,
    group_of,
    participant_trials,
    planned_trials,
    slot_of,
)
from facerecall.faces.catalogue import person_key
from facerecall.settings.factors import cells
from facerecall.settings.models import Settings


class Seating:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._planned = settings, settings.planned_participants
        self._targets = {person_key(each.person) for each in settings.targets}
        self._is_unchanged: dict[int, bool] = {}
        """By the identity of a session's settings, which thousands of sessions share."""

    def slot(self, person: Participant, then: Settings) -> int | None:
        """Of someone who began with those settings. None if the plan has no place for them now."""
        now = self._settings
        if id(then) not in self._is_unchanged:
            self._is_unchanged[id(then)] = (outline(then), then.seed) == (outline(now), now.seed)
        if self._is_unchanged[id(then)]:
            return person.slot
        if not all(map(self.has_a_place_for, person.targets)):
            return None
        group = {factor: person.levels[factor] for factor in now.between}
        return slot_of(now, group, person.slot // len(cells(then.between)))

    def has_a_place_for(self, target: Target) -> bool:
        factors = (self._settings.between | self._settings.within).items()
        has_levels = all(target.levels.get(factor) in levels for factor, levels in factors)
        return has_levels and person_key(target.person) in self._targets

    def filled(
        self, slots: Iterable[int], may_fill: Callable[[int], bool] = lambda _: True
    ) -> set[int]:
        """Someone who shares a slot, or came after the plan's end, fills a gap in their group."""
        filled, spare = set[int](), []
        for slot in slots:
            if slot in filled or slot >= self._planned:
                spare.append(slot)
            filled.add(slot)
        free = defaultdict(list)
        for slot in filter(may_fill, self.free(filled)) if spare else ():
            free[self._group(slot)].append(slot)
        for slot in spare:
            if own := free[self._group(slot)]:
                filled.add(own.pop())
        return filled

    def free(self, filled: Collection[int]) -> list[int]:
        """The planned slots that are not."""
        return [slot for slot in range(self._planned) if slot not in filled]

    def beyond(self, filled: Collection[int]) -> Iterator[int]:
        """The free slots after the planned ones, without end."""
        return (slot for slot in count(self._planned) if slot not in filled)

    def extra(self, filled: Collection[int], lacking: Counter[Need]) -> Iterator[int]:
        """Slots after the planned ones, for what will still be lacking once those are filled."""
        settings, taken = self._settings, {*filled}
        if lacking:
            planned = planned_trials(settings)
            for slot in self.free(filled):
                lacking = lacking - self._makes(planned[slot])
        while lacking:
            offers = {
                slot: self._makes(self._trials(slot)) & lacking
                for slot in islice(self.beyond(taken), 4 * settings.one_round)
            }
            best = max(offers, key=lambda slot: offers[slot].total())
            if not offers[best]:
                return
            yield best
            taken.add(best)
            lacking = lacking - offers[best]

    def _group(self, slot: int) -> tuple[str, ...]:
        return tuple(group_of(self._settings, slot)[0].values())

    def _trials(self, slot: int) -> list[PlannedTrial]:
        group, turn = group_of(self._settings, slot)
        return participant_trials(self._settings, group, range(turn, turn + 1))[0]

    def _makes(self, trials: Iterable[PlannedTrial]) -> Counter[Need]:
        targets = self._settings.targets
        made = ((each.levels, person_key(targets[each.item].person)) for each in trials)
        return needs_met(self._settings, made)


def outline(settings: Settings) -> tuple[object, ...]:
    """The names of the factors, their levels and the targets, in their order."""
    kinds = settings.kinds_of_factor.values()
    factors = [[(name, [*levels]) for name, levels in own.items()] for own in kinds]
    return factors, [person_key(each.person) for each in settings.targets]
