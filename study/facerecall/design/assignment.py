"""What the person in a slot is given: a condition, and targets or composites in order."""

import re
from collections.abc import Sequence
from typing import Literal

from facerecall.design.counterbalance import (
    arrange_composites,
    arrange_targets,
    derive_seed,
    in_blocks,
    within_cell,
)
from facerecall.design.people import (
    Composite,
    Judge,
    Participant,
    Photograph,
    Target,
    too_few_fillers,
)
from facerecall.design.study import Study
from facerecall.plumbing.errors import UserError
from facerecall.settings.factors import Levels, cells, in_condition, label
from facerecall.settings.models import LineupSettings, Settings

Baseline = Literal["mean_face", "mock_witness"]


def assign_participant(
    study: Study, id: str, slot: int, rehearsed: tuple[Levels, Levels] | None = None
) -> Participant:
    """Each block of slots has every group once, in a random order.

    `rehearsed` gives instead the group, and the levels of every target.
    """
    settings = study.settings
    groups, withins, count = cells(settings.between), cells(settings.within), len(study.targets)
    group, turn = groups[in_blocks(slot, len(groups), settings.seed, "group")], slot // len(groups)
    if rehearsed:
        group, withins, turn = rehearsed[0], [rehearsed[1]], slot
    has_absent = any(study.at(group | each).settings.memory.target_absent for each in withins)
    places = (
        within_cell(turn, n, count, len(withins), has_absent=has_absent) for n in range(count)
    )
    levels = [group | withins[place] for place in places]
    targets, familiar = arrange_targets(
        turn,
        [
            study.at(own).targets[n].model_copy(update={"levels": own})
            for n, own in enumerate(levels)
        ],
        [study.at(own).settings.memory for own in levels],
    )
    return Participant(
        id=id,
        slot=slot,
        targets=targets,
        familiar_index=familiar,
        practice=study.practice,
        levels=group,
    )


def assign_judge(
    settings: Settings, id: str, slot: int, maker: Participant, composites: Sequence[Composite]
) -> Judge:
    """The fillers are the participant's own, which suit the face space that they used."""
    lineups = [in_condition(settings, each.target.levels).judging for each in composites]
    for each, lineup in zip(composites, lineups, strict=True):
        if short := too_few_fillers(each.target.person, len(each.target.fillers[0]), lineup):
            raise UserError(
                f"study.toml: judging: when {maker.id} took part, {short.partition('. ')[0]}. "
                "Lower "
                f"lineup_size{f' in the condition {label(maker.levels)}' * bool(maker.levels)}."
            )
    return Judge(
        id=id,
        slot=slot,
        participant=maker.id,
        composites=arrange_composites(slot, maker.slot, composites, lineups),
        levels=maker.levels,
    )


def baseline_name(study: Study, kind: Baseline) -> str:
    """Mock witnesses are needed afresh for other lineups or descriptions."""
    if kind == "mean_face":
        return "(mean face)"
    shown = [
        [
            target.description,
            *(p.sha256 for own in _in_use(study, target) for p in (target.lineup, *own)),
        ]
        for target in study.targets
    ]
    return f"(mock witness {derive_seed(str(shown)):x})"


def assign_baseline(study: Study, kind: Baseline, id: str, slot: int) -> Judge:
    """A judge of the mean face, or a mock witness. Those take turns at a target's lineups."""
    composites, lineups, turn = [], [], slot
    for trial, target in enumerate(study.targets, 1):
        lineup: LineupSettings = study.settings.judging
        if kind == "mock_witness":
            choices = _in_use(study, target)
            fillers = choices[in_blocks(slot, len(choices), study.settings.seed, "mock")]
            target = target.model_copy(update={"fillers": (fillers,)})
            lineup, turn = LineupSettings(lineup_size=len(fillers) + 1), slot // len(choices)
        composites.append(Composite(trial=trial, target=target, face=study.at({}).mean_face))
        lineups.append(lineup)
    return Judge(
        id=id,
        slot=slot,
        participant=baseline_name(study, kind),
        composites=arrange_composites(turn, 0, composites, lineups),
        kind=kind,
    )


def _in_use(study: Study, target: Target) -> list[tuple[Photograph, ...]]:
    """The fillers of each lineup that holds this target, in any condition."""
    found, settings = [], study.settings
    for levels in cells(settings.between | settings.within):
        condition = study.at(levels)
        found.append(target.fillers[0][: condition.settings.judging.lineup_size - 1])
        if re.search(r"\blineup\(", condition.protocol.source):
            found += [each[: condition.settings.memory.lineup_size - 1] for each in target.fillers]
    return [*dict.fromkeys(found)]
