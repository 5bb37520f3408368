"""Rehearsing a study's protocols, to find faults and settings that they would ignore."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from facerecall.design.assignment import assign_baseline, assign_judge, participant_with
from facerecall.design.context import Condition
from facerecall.design.people import Composite
from facerecall.design.plan import participant_trials
from facerecall.design.protocol import Run
from facerecall.design.screens import Screen
from facerecall.design.sets import JudgedSet
from facerecall.design.steps.talking import FEATURE
from facerecall.design.steps.yoked import VIEWING
from facerecall.design.study import Study
from facerecall.design.tasks import tasks
from facerecall.plumbing.errors import UserError, suggest
from facerecall.settings.factors import Levels, cells, dotted, key
from facerecall.settings.models import Judging, Settings
from facerecall.settings.study_toml import bundled_text

_TURNS = 4
_UNSEEN_IN_A_REHEARSAL = ("protocol", "target_absent", "stretch", "caricature_percent")
_ON_SCREEN = ("timing.", "procedure.", "memory.", "judging.")
# A rehearsal is too hasty to meet every control's wording, but it meets all of these.
_ALWAYS_MET = ("experiment1", "experiment2", "composite", "delayed", "lineup", "memory")


def rehearse(study: Study) -> tuple[Study, list[str]]:
    """The study, now knowing its steps, and what is wrong with it."""
    settings, problems, steps, first_lineups = study.settings, [], {}, {}
    every_target = math.ceil(len(study.targets) / settings.targets_each)
    for number, levels in enumerate(_cells(settings)):
        for turn in range(max(every_target, _TURNS // 2 if number else _TURNS)):
            screens, faults = _screens(study, study.at, levels, turn)
            problems += faults
        steps[key(levels)] = frozenset(screen.step for screen in screens)
        if lineups := [screen for screen in screens if screen.step == "lineup"]:
            first_lineups[key(levels)] = lineups[0].label
        if not problems:
            problems += _ignored(study.at(levels).settings, screens)
    study = replace(study, steps=steps, first_lineups=first_lineups)
    kinds = [
        each for c in study.conditions.values() for each in (c.settings.memory, c.settings.judging)
    ]
    if any(t.suspect for t in study.targets) and not any(each.target_absent for each in kinds):
        problems.append(
            "study.toml: targets: an innocent_suspect is named, but every lineup holds its target. "
            "Set target_absent = true."
        )
    if study.mock:
        try:
            judge = assign_baseline(study, "mock_witness", "rehearsal", 0)
            problems += _unscreened(settings.judging, Run(study.mock, study.at, judge).rehearse())
        except UserError as error:
            problems += error.problems
    return study, problems or list(_idle_changes(study))


def rehearsed_screens(study: Study, levels: Levels) -> dict[str, list[Screen]]:
    """By role, for a group of participants and its judges, in the first of any other conditions."""
    screens = _screens(study, study.at, _cells(study.settings)[0] | levels, 0)[0]
    roles = [*["participant"] * bool(study.at(levels).protocol), "judge"]
    ends = [at + 1 for at, screen in enumerate(screens) if screen.kind == "end"]
    return {role: screens[a:b] for role, (a, b) in zip(roles, pairwise([0, *ends]), strict=False)}


def _cells(settings: Settings) -> list[Levels]:
    return cells(settings.between | settings.within | settings.between_judges)


def _screens(
    study: Study, conditions: Callable[[Levels], Condition], levels: Levels, turn: int
) -> tuple[list[Screen], list[str]]:
    """Those of a participant and of a judge, with every target in one condition."""
    group, within, judges = (
        {factor: levels[factor] for factor in kind}
        for kind in (study.settings.between, study.settings.within, study.settings.between_judges)
    )
    own, screens, problems = study.at(levels), [], list[str]()
    alone = own.settings.model_copy(update={"between": {}, "within": {}})
    trials = participant_trials(alone, group | within, range(turn, turn + 1), study.famous)[0]
    maker = participant_with(study, "rehearsal", turn, group, trials)
    everyone = [
        each.model_copy(update={"levels": group | within | each.levels}) for each in own.targets
    ]
    made = [
        Composite(id="", trial=number, target=each, space_sha256="", face=own.mean_face)
        for number, each in enumerate(
            maker.targets if alone.judging.sees == "participant" else everyone, 1
        )
    ]
    judge = assign_judge(study, "rehearsal", turn, JudgedSet(0, (), levels=judges), made)
    maker = maker.model_copy(update={"composites": tuple(made)})
    for script, person in ((study.at(group).protocol, maker), (study.at(group).judging, judge)):
        if not script:
            continue
        try:
            met = Run(script, conditions, person).rehearse()
        except UserError as error:
            problems += error.problems
            continue
        screens += met
        problems += _unscreened(alone.judging, met) if person is judge else []
        if person is judge and not (
            alone.judging.tasks or any(s.reference or s.faces for s in met)
        ):
            problems.append(
                "study.toml: judging.tasks: it is empty, and the judges' protocol has no step of "
                "its own that shows a composite. Add a task."
            )
    return screens, problems


def _ignored(settings: Settings, screens: Sequence[Screen]) -> Iterator[str]:
    shown = {each.step for each in screens} | {f"{each.step} {each.label}" for each in screens}
    shown |= {FEATURE for each in screens if each.label.startswith(FEATURE)}
    procedure, judging, memory = settings.procedure, settings.judging, settings.memory
    if not procedure.builds and "construction" in shown:
        yield _unheeded("procedure.builds")
    yield from _unfit_tasks(judging)
    named = [tasks()[name] for name in judging.tasks if name in tasks()]
    if procedure.describe_when == "after_delay" and _is_described_early(settings, screens):
        yield _unheeded("procedure.describe_when")
    for_lineups = (judging.sequential, judging.target_absent, judging.confidence)
    wanted = {
        "procedure.debrief": ["end debrief"] * procedure.debrief,
        "procedure.sees_composite": [VIEWING] * procedure.sees_composite,
        "procedure.free_description": ["questionnaire free_description"]
        * procedure.free_description,
        "procedure.feature_description": [FEATURE] * procedure.feature_description,
        "procedure.questions_before": _asking(procedure.questions_before),
        "procedure.questions_each": _asking(procedure.questions_each * procedure.builds),
        "procedure.questions_after": _asking(procedure.questions_after),
        "timing.delay_hours": ["return_visit"] * (settings.timing.delay_hours > 0),
        "memory": ["lineup"] * (memory.sequential or memory.target_absent or memory.confidence),
        "judging.tasks": [task.steps[0] for task in named if judging.tasks != ("lineup",)],
        "judging": ["judgement"] * any(for_lineups),
        "judging.attention_checks": ["attention_check"] * bool(judging.attention_checks),
        "exclusions.least_judging_seconds": ["judgement"]
        * bool(settings.exclusions.least_judging_seconds),
        "exclusions.least_known_percent": ["photograph_naming"]
        * bool(settings.exclusions.least_known_percent),
        "judging.questions": _asking(judging.questions),
    }
    yield from (_unheeded(name) for name, steps in wanted.items() if not shown.issuperset(steps))


def _unscreened(judging: Judging, judges_screens: Sequence[Screen]) -> list[str]:
    asked = {each.label for each in judges_screens if each.step == "questionnaire"}
    if asked.issuperset(judging.questions_before):
        return []
    return [
        "study.toml: judging.questions_before: a script for judges in protocols does not ask "
        "these. Begin it with: yield from questionnaire(study, "
        "study.settings.judging.questions_before)"
    ]


def _is_described_early(settings: Settings, screens: Sequence[Screen]) -> bool:
    """Before the filler task, or before a return visit that leads to a construction."""
    order = ["described" if each.label == "free_description" else each.step for each in screens]
    unbuilt = order[: order.index("construction")] if "construction" in order else []
    delays = {"filler_task"} if settings.timing.filler_minutes else set()
    delays |= {"return_visit"}.intersection(unbuilt)
    first = next((step for step in order if step == "described" or step in delays), "")
    return first == "described" and bool(delays.intersection(order))


def _unfit_tasks(judging: Judging) -> Iterator[str]:
    for name in judging.tasks:
        if name not in tasks():
            yield f'study.toml: judging.tasks: there is no task "{name}". {suggest(name, tasks())}'
        elif judging.sees == "all" and not tasks()[name].can_repeat_a_target:
            yield (
                f'study.toml: judging.sees: with "all", a judge meets each target several times, '
                f'which spoils the task "{name}". Use "condition" or "mixed", or remove that task.'
            )


def _asking(names: Sequence[str]) -> list[str]:
    return [f"questionnaire {name}" for name in names]


def _unheeded(name: str) -> str:
    return (
        f"study.toml: {name}: this study's protocol has no step that heeds it. Add the step, or "
        "start from another protocol."
    )


def _idle_changes(study: Study) -> Iterator[str]:
    """Settings that a factor varies, and that would make no difference to anyone's screens."""
    settings = study.settings
    for factor, levels in settings.factors.items():
        for name in dict.fromkeys(name for changes in levels.values() for name in dotted(changes)):
            text = name.removeprefix("text.")
            is_met = text in bundled_text(*_ALWAYS_MET) or text not in bundled_text()
            is_met &= not text.startswith(("exposure_interrupted", "sound_check_"))
            is_watched = name.startswith(_ON_SCREEN) or (name != text and is_met)
            if not is_watched or name.endswith(_UNSEEN_IN_A_REHEARSAL) or "tolerance" in name:
                continue
            differences = _differences(study, factor, name)
            if not next(differences, True) and not any(differences):
                remedy = (
                    "move the factor to [between]"
                    if factor in settings.within
                    else "use it in the protocol"
                )
                yield (
                    f'study.toml: the factor "{factor}" varies {name}, but that changes no screen '
                    f"of this protocol. Remove it, or {remedy}."
                )


def _differences(study: Study, factor: str, name: str) -> Iterator[bool]:
    """For each condition, whether another level's value of that one setting would show."""
    settings, (section, last) = study.settings, name.split(".", 1)
    levels = settings.factors[factor]
    for here in _cells(settings):
        for level in levels:
            ours, theirs = (
                dict(getattr(study.at(each).settings, section)).get(last)
                for each in (here, here | {factor: level})
            )
            if ours == theirs:
                continue

            def swapped(own: Levels, value: Any = theirs) -> Condition:
                condition = study.at(own)
                old = getattr(condition.settings, section)
                new = (
                    old | {last: value}
                    if section == "text"
                    else old.model_copy(update={last: value})
                )
                changed = condition.settings.model_copy(update={section: new})
                return replace(condition, settings=changed) if factor in own else condition

            usual, other = (
                _screens(study, conditions, here, 0) for conditions in (study.at, swapped)
            )
            is_practised = last == "practice_minutes" and factor in settings.between
            yield usual != other or (is_practised and any(s.step == "practice" for s in usual[0]))
