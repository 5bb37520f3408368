"""Showing a lineup, to a participant, a judge or a mock witness."""

from dataclasses import replace

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.people import Photograph, Target, too_few_fillers
from facerecall.design.screens import NOT_THERE, Face, Screen, Widgets
from facerecall.design.steps.talking import instruct
from facerecall.plumbing.errors import UserError
from facerecall.settings.models import LineupSettings

_CONFIDENCE_SCALE = tuple(map(str, range(0, 101, 10)))


def decide(
    study: Context,
    screen: Screen,
    settings: LineupSettings,
    target: Target,
    fillers: tuple[Photograph, ...],
    position: int,
) -> Step[list[Face]]:
    """Returns the lineup's members."""
    has_suspect = target.suspect is not None
    if short := too_few_fillers(target.person, len(fillers), settings, has_suspect=has_suspect):
        raise UserError(f"study.toml: targets: {short}")
    size = settings.lineup_size
    places = dict.fromkeys([*target.filler_order, *range(len(fillers))])
    fillers = tuple(fillers[place] for place in places if place < len(fillers))
    random = np.random.default_rng(study.seed(screen.step, study.count(screen.step)))
    suspect = target.suspect if target.absent else target.lineup
    faces: list[Face] = [fillers[index] for index in random.permutation(size - bool(suspect))]
    if suspect:
        faces.insert(position - 1, suspect)
    screen = replace(screen, faces=tuple(faces))
    if settings.is_one_at_a_time:
        notes = {"target_position": None if target.absent else position}
        single = replace(
            screen, kind="pair", widgets=Widgets(study.buttons("yes", "no")), notes=notes
        )
        if size > 1 and study.count("sequential") == 1:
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
        text, widgets = study.text("confidence"), scale_of(_CONFIDENCE_SCALE)
        yield Screen("message", "confidence", text=text, widgets=widgets, target=target.person)
    return faces


def scale_of(names: tuple[str, ...]) -> Widgets:
    return Widgets({name: name for name in names}, scale=names)
