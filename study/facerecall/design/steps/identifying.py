"""Steps that test a memory, a composite or a lineup."""

from dataclasses import replace
from typing import Literal

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite, Photograph, Target, too_few_fillers
from facerecall.design.screens import NOT_THERE, TYPED, Face, Screen, Widgets
from facerecall.design.steps.talking import instruct
from facerecall.faces.recipe import Recipe
from facerecall.plumbing.errors import UserError
from facerecall.settings.models import FILLER_LISTS, FILLERS, LineupSettings

LIKENESS_SCALE = tuple(map(str, range(1, 8)))
_CONFIDENCE_SCALE = tuple(map(str, range(0, 101, 10)))


def lineup(
    study: Context, target: Target, *, label: Literal["before", "after", "later"]
) -> Step[None]:
    """Test memory for the target. Each further lineup has other fillers and another position."""
    study.require(target)
    if label not in ("before", "after", "later"):
        raise ValueError(f'label must be "before", "after" or "later", not "{label}"')
    if study.skips(target):
        return
    number = study.count(f"lineup of {target.person}")
    if number > len(target.fillers) and (study.format >= 3 or len(target.fillers) == 1):
        remedy = (
            f"Run facerecall rebuild --recast --lineups {number} on the study's folder."
            if number <= len(FILLER_LISTS)
            else f"The limit is {len(FILLER_LISTS)}, so remove one from the protocol."
        )
        raise UserError(
            f'study.toml: targets: "{target.person}" has {number} memory lineups, and each needs '
            f"fillers of its own. {remedy}"
        )
    which, settings = int(label != "before"), study.settings.memory
    used = study.lineups_used.setdefault(target.person, set())
    if which in used and study.format >= 3:
        which = min({*range(len(target.fillers))} - used)
    used.add(which)
    fillers = target.fillers[
        (which ^ target.swap_fillers if which < 2 else which) % len(target.fillers)
    ]
    text = study.text("lineup_one" if settings.sequential else f"lineup_{label}")
    screen = Screen("lineup", "lineup", label, text, target=target.person)
    yield from _decide(study, screen, settings, target, fillers, target.positions[which])


def judge_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite with its target's lineup, and then any attention check that is due."""
    settings, target = study.settings.judging, composite.target
    screen = _about(study, composite, "judgement")
    screen = replace(
        screen, text=study.text("judgement_one" if settings.sequential else "judgement")
    )
    yield from _decide(study, screen, settings, target, target.fillers[0], target.positions[0])
    if (number := study.count("attention_check")) <= settings.attention_checks:
        # Made-up faces, so that the check says nothing about anyone in a lineup.
        everyones = np.random.default_rng([study.settings.seed, number])
        weights = everyones.standard_normal((FILLERS + 1, study.whole.space.dimensions)).round(2)
        random = np.random.default_rng(study.seed("attention_check", number))
        faces = tuple(Recipe(weights=row) for row in random.permutation(weights).tolist())
        wanted = Recipe(weights=weights[0].tolist())
        text, answer = study.text("attention_check"), faces.index(wanted) + 1
        yield Screen("lineup", "attention_check", "", text, faces, reference=wanted, answer=answer)


def rate_likeness(study: Context, composite: Composite) -> Step[None]:
    """Show a composite beside its target. That gives the target away, so do it last."""
    study.seen.add(composite.target.person)
    yield replace(
        _about(study, composite, "likeness"),
        kind="pair",
        text=study.text("likeness"),
        faces=(composite.target.lineup,),
        only=1,
        widgets=_scale(LIKENESS_SCALE),
    )


def name_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite alone, and ask who it is."""
    yield replace(
        _about(study, composite, "naming"),
        kind="pair",
        text=study.text("naming"),
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )


def mock_lineup(study: Context, composite: Composite) -> Step[None]:
    """Ask someone who has seen neither target nor composite to guess who the target is."""
    target = composite.target
    text = (
        study.text("mock_described", description=target.description)
        if target.description
        else study.text("mock_undescribed")
    )
    screen = Screen("lineup", "mock_lineup", "", text, target=target.person, trial=composite.trial)
    settings = LineupSettings(lineup_size=len(target.fillers[0]) + 1)
    yield from _decide(study, screen, settings, target, target.fillers[0], target.positions[0])


def _about(study: Context, composite: Composite, step: str) -> Screen:
    study.require(composite.target)
    if step != "likeness" and composite.target.person in study.seen:
        raise ValueError("rate_likeness has given this target away, so it must come last")
    return Screen(
        "lineup",
        step,
        reference=composite.face,
        size="large",
        inner=study.settings.judging.inner_faces,
        target=composite.target.person,
        trial=composite.trial,
    )


def _decide(
    study: Context,
    screen: Screen,
    settings: LineupSettings,
    target: Target,
    fillers: tuple[Photograph, ...],
    position: int,
) -> Step[None]:
    if short := too_few_fillers(target.person, len(fillers), settings):
        raise UserError(f"study.toml: targets: {short}")
    size = settings.lineup_size
    random = np.random.default_rng(study.seed(screen.step, study.count(screen.step)))
    faces: list[Face] = [fillers[index] for index in random.permutation(size - 1 + target.absent)]
    if not target.absent:
        faces.insert(position - 1, target.lineup)
    screen = replace(screen, faces=tuple(faces))
    if settings.sequential:
        notes = {"target_position": None if target.absent else position}
        single = replace(
            screen, kind="pair", widgets=Widgets(study.buttons("yes", "no")), notes=notes
        )
        if study.count("sequential") == 1:
            yield from instruct(study, "sequential")
        for number in range(1, size + 1):
            answer = "yes" if number == notes["target_position"] else "no"
            if (yield replace(single, only=number, round=number, answer=answer)).choice == "yes":
                break
    elif settings.target_absent:
        yield replace(
            screen,
            text=f"{screen.text} {study.text('may_be_absent')}",
            widgets=Widgets(study.buttons(NOT_THERE)),
            answer=NOT_THERE if target.absent else position,
        )
    else:
        yield replace(screen, answer=position)
    if settings.confidence:
        text, widgets = study.text("confidence"), _scale(_CONFIDENCE_SCALE)
        yield Screen("message", "confidence", text=text, widgets=widgets, target=target.person)


def _scale(names: tuple[str, ...]) -> Widgets:
    return Widgets({name: name for name in names}, scale=names)
