"""Steps that show a target, and that let time pass afterwards."""

import itertools
from dataclasses import replace

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.people import Target
from facerecall.design.screens import INTERRUPTED, TIMEOUT, Response, Screen, Widgets
from facerecall.design.steps.talking import instruct


def learn(study: Context, target: Target) -> Step[None]:
    """Make a face familiar: show it several times, with a question about it after each."""
    study.require(target)
    study.seen.add(target.person)
    questions = [line for line in study.text("learning_questions").splitlines() if line.strip()]
    for index in range(study.timing.learning_showings):
        showing = Screen("exposure", "learning", target=target.person, round=index + 1)
        face = target.learning[index % len(target.learning)]
        screen = replace(showing, faces=(face,), seconds=study.timing.learning_seconds, once=True)
        while _was_cut_short(study, screen, (yield screen)):
            yield from instruct(study, "showing_again")
        text, widgets = questions[index % len(questions)], Widgets(study.buttons("yes", "no"))
        yield replace(showing, kind="message", label="question", text=text, widgets=widgets)


def expose(study: Context, target: Target, *, seconds: float) -> Step[None]:
    """Show the target once. A video lasts as long as it does."""
    study.require(target)
    if study.skips(target):
        return
    study.seen.add(target.person)
    if target.person not in study.exposed:
        study.exposed.append(target.person)
    seconds = target.video.seconds if target.video else seconds
    screen = Screen(
        "exposure",
        "exposure",
        faces=(target.exposure,),
        video=target.video,
        seconds=seconds,
        once=True,
        target=target.person,
    )
    if _was_cut_short(study, screen, (yield screen)):
        yield from instruct(study, "exposure_interrupted")
        study.lost.add(target.person)


def _was_cut_short(study: Context, screen: Screen, response: Response) -> bool:
    missing = (screen.seconds or 0) - response.seconds
    return response.choice == INTERRUPTED or missing > study.timing.exposure_tolerance_seconds


def filler_task(study: Context, *, minutes: float) -> Step[None]:
    """Sums with four answers to choose from, until the time is up."""
    if study.skips():
        return
    yield from _sums(study, minutes)
    if minutes > 0:
        # A click that was meant for the last sum must not land on something that matters.
        yield from instruct(study, "time_up")


def _sums(study: Context, minutes: float) -> Step[None]:
    occasion, left = study.count("filler_task"), 60.0 * minutes
    for number in itertools.count(1):
        if left <= 0:
            return
        random = np.random.default_rng(study.seed("filler_task", occasion, number))
        small, large = sorted(random.integers(12, 90, size=2).tolist())
        adding = random.random() < 0.5
        result = large + small if adding else large + 20 - small
        slips = random.choice([-11, -10, -9, -2, -1, 1, 2, 9, 10, 11], size=3, replace=False)
        options = [str(result + slip) for slip in random.permutation([0, *slips])]
        response = yield Screen(
            "message",
            "filler_task",
            text=f"{large} + {small} = ?" if adding else f"{large + 20} \N{MINUS SIGN} {small} = ?",
            widgets=Widgets({option: option for option in options}),
            large_text=True,
            seconds=left,
            round=number,
            answer=str(result),
            notes={"planned_seconds": 60.0 * minutes},
        )
        left = 0 if response.choice == TIMEOUT else round(left - response.seconds, 3)


def return_visit(study: Context, *, hours: float) -> Step[None]:
    """Send the person away. The session cannot go on until those hours are up."""
    is_all_lost = bool(study.lost) and study.lost == study.seen
    if hours > 0 and not (study.skips() or is_all_lost):
        latest = hours + study.timing.return_window_hours
        response = yield Screen(
            "away",
            "return_visit",
            text=study.text("come_back", least=float(hours), most=float(latest)),
            away=(3600 * hours, 3600 * latest),
            widgets=Widgets(study.buttons("close")),
        )
        is_late = response.seconds > 3600 * latest
        yield from instruct(study, "returned_late" if is_late else "returned")
