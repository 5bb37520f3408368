"""Which composites one judge gets together, as `sees` says."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import NamedTuple

from facerecall.design.people import Judge, JudgeKind
from facerecall.design.plan import group_of, participant_trials, planned_trials
from facerecall.faces.catalogue import person_key
from facerecall.settings.factors import Key, Levels, cells, in_condition, key
from facerecall.settings.models import Settings

Place = tuple[str, Key]
"""A composite's ID, and levels between judges. Each such pair needs judges of its own."""


class Made(NamedTuple):
    """A composite, as far as its place in the design goes."""

    id: str
    target: str
    """Its `person_key`."""
    levels: Levels
    slot: int
    """Its maker's."""
    maker: str


@dataclass(frozen=True)
class JudgedSet:
    number: int
    ids: tuple[str, ...]
    """Of its composites, in one order for all its judges."""
    kind: JudgeKind = "composites"
    levels: Levels = field(default_factory=dict)
    """Of the factors between judges."""

    @property
    def places(self) -> list[Place]:
        return [(id, key(self.levels)) for id in self.ids]


def places_of(judge: Judge, settings: Settings) -> list[Place]:
    """`settings` are those that this judge has."""
    own = {f: level for f, level in judge.levels.items() if f in settings.between_judges}
    return JudgedSet(0, tuple(each.id for each in judge.composites), levels=own).places


def sets_of(settings: Settings, made: Sequence[Made], *, is_final: bool) -> list[JudgedSet]:
    """Those that are whole. `made` is in the order of making, and `is_final` if no more is due."""
    found = _grouped(settings, made, is_final) if settings.judging.protocol else []
    return [replace(each, levels=own) for each in found for own in cells(settings.between_judges)]


def _grouped(settings: Settings, made: Sequence[Made], is_final: bool) -> list[JudgedSet]:
    sees = settings.judging.sees
    if sees == "participant":
        makers: dict[tuple[int, str], list[Made]] = defaultdict(list)
        for each in sorted(made, key=lambda each: (each.slot, each.target)):
            makers[each.slot, each.maker].append(each)
        return [JudgedSet(slot, tuple(c.id for c in own)) for (slot, _), own in makers.items()]
    if sees == "all":
        return [JudgedSet(0, tuple(each.id for each in made))] if made and is_final else []
    ids: dict[tuple[Key, str], list[str]] = defaultdict(list)
    for each in made:
        ids[key(each.levels), each.target].append(each.id)
    built, targets = built_cells(settings), [person_key(each.person) for each in settings.targets]
    step, found = int(sees == "mixed"), []
    for first in range(len(built)):
        # A set has the first composite of each target, the next set the second, and so on.
        piles = [ids[built[(first + step * n) % len(built)], t] for n, t in enumerate(targets)]
        rounds = enumerate(zip(*piles, strict=False))
        found += [JudgedSet(lap * len(built) + first, own) for lap, own in rounds]
    return sorted(found, key=lambda each: each.number)


def built_cells(settings: Settings) -> list[Key]:
    """The conditions that have composites."""
    everywhere = cells(settings.between | settings.within)
    built = [key(each) for each in everywhere if in_condition(settings, each).procedure.builds]
    return built if settings.protocol else []


def planned_composites(settings: Settings, famous: int | None = None) -> list[Made]:
    """Those of the planned participants, if nobody's trial is lost."""
    built = built_cells(settings)
    return [
        Made(
            f"{slot}-{each.item}",
            person_key(settings.targets[each.item].person),
            each.levels,
            slot,
            "",
        )
        for slot, trials in enumerate(planned_trials(settings, famous) if built else ())
        for each in trials
        if key(each.levels) in built
    ]


def gaps(settings: Settings, made: Sequence[Made]) -> Counter[tuple[Key, str]]:
    """For each condition and target, how many composites the planned sets still lack."""
    if settings.judging.sees not in ("condition", "mixed"):
        return Counter()
    planned = {each.id: each for each in planned_composites(settings)}
    due = (
        planned[id]
        for own in sets_of(settings, [*planned.values()], is_final=True)
        for id in own.ids
    )
    return Counter(map(cell_and_target, due)) - Counter(map(cell_and_target, made))


def cell_and_target(made: Made) -> tuple[Key, str]:
    return key(made.levels), made.target


def slot_for_gaps(
    settings: Settings, lacking: Container[tuple[Key, str]], taken: Container[int]
) -> int:
    """Of the slots after the planned ones, the first that fills the most gaps."""

    def filled(slot: int) -> int:
        group, turn = group_of(settings, slot)
        trials = participant_trials(settings, group, range(turn, turn + 1))[0]
        targets = settings.targets
        return sum((key(t.levels), person_key(targets[t.item].person)) in lacking for t in trials)

    free = (slot for slot in count(settings.planned_participants) if slot not in taken)
    return max(islice(free, 2 * settings.one_round), key=filled)


def planned_judges(settings: Settings) -> int:
    judging = settings.judging
    sets = (
        len(sets_of(settings, planned_composites(settings), is_final=True))
        if settings.targets
        else 0
    )
    groups = sets + (judging.mean_face and sets > 0)
    return groups * judging.judges_per_participant + judging.mock_witnesses


def baseline_id(version: str, target: str) -> str:
    """For the mean face, which has no `version`, or a mock witness's lineup, as if a composite."""
    return f"{version or 'mean face'} of {person_key(target)}"
