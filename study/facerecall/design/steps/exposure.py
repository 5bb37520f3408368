"""Showing a target once."""

from collections.abc import Iterator

from pydantic import Field

from facerecall.design.kinds import Kind, Place, perform
from facerecall.design.people import Target
from facerecall.design.reading.occurrences import Fault, Occurrence, Span
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import INTERRUPTED, Response, Screen
from facerecall.design.steps.instructions import instruct, instruction
from facerecall.plumbing.english import duration
from facerecall.settings.models import Settings
from facerecall.settings.section import Section

WARNINGS = ("exposure", "only_exposure")
"""The texts that say that one is coming: among several targets, and with one."""


class Exposure(Section):
    seconds: float = Field(gt=0, description="How long the target is shown, unless in a video.")


def expose(study: Context, target: Target, *, seconds: float) -> Step[None]:
    """Show the target once. A video lasts as long as it does."""
    study.require(target)
    if not study.skips(target):
        yield from perform(study, EXPOSE, Exposure.model_construct(seconds=seconds), target)


def was_cut_short(study: Context, screen: Screen, response: Response) -> bool:
    missing = (screen.seconds or 0) - response.seconds
    return response.choice == INTERRUPTED or missing > study.timing.exposure_tolerance_seconds


def was_interrupted(exposure: Occurrence) -> bool:
    return exposure.first.response.response == INTERRUPTED


def exposure_before(step: Occurrence) -> Occurrence | None:
    """The latest of its target."""
    earlier = [
        each
        for each in step.history.of(EXPOSE)
        if each.stamp.target == step.stamp.target and each.stamp.number < step.stamp.number
    ]
    return earlier[-1] if earlier else None


def _seconds(target: Target, own: Exposure) -> float:
    return target.video.seconds if target.video else own.seconds


def _introduce(study: Context, own: Exposure) -> Step[None]:
    warning = WARNINGS[0] if len(study.person.targets) > 1 else WARNINGS[1]
    yield from instruct(study, warning, seconds=_seconds(study.target, own))


def _run(study: Context, own: Exposure) -> Step[None]:
    target, progress = study.target, study.progress
    progress.seen.add(target.person)
    if target.person not in progress.exposed:
        progress.exposed.append(target.person)
    screen = Screen(
        "exposure",
        "exposure",
        faces=(target.exposure,),
        video=target.video,
        seconds=_seconds(target, own),
        once=True,
        target=target.person,
    )
    if was_cut_short(study, screen, (yield screen)):
        yield instruction(study, "exposure_interrupted")
        progress.lost.add(target.person)


def planned_seconds(showing: Occurrence) -> float:
    return float(showing.first.shown.details["seconds"])


def _faults(trial: Span) -> Iterator[Fault]:
    timing = trial.settings.timing
    for step in (each for each in trial.own if each.kind is EXPOSE):
        if was_interrupted(step):
            yield Fault("exposure interrupted", "its exposure was interrupted")
            continue
        showing, asked = step.first, planned_seconds(step)
        lasted = showing.response.seconds or 0
        if abs(lasted - asked) > timing.exposure_tolerance_seconds:
            words = f"its exposure lasted {lasted:.2f} s, not {asked:g} s"
            yield Fault("exposure out of tolerance", words)
        lag = (showing.response.elapsed - showing.shown.elapsed - lasted) / 60
        if lag > timing.delay_tolerance_minutes and not showing.is_timed_by_a_page:
            late = f"the end of its exposure was logged {lag:.1f} minutes late"
            yield Fault("delay unknown", f"{late}, so its delay is unknown")


def _rules(settings: Settings) -> Iterator[str]:
    timing = settings.timing
    yield "its exposure was interrupted"
    yield f"its exposure was off by over {duration(timing.exposure_tolerance_seconds)}"
    yield f"its delay ran over by more than {duration(60 * timing.delay_tolerance_minutes)}"


def _sentence(step: Occurrence) -> str:
    medium = "video" if step.target and step.target.video else "photograph"
    return f"saw the face in a {medium} for {duration(planned_seconds(step))}"


EXPOSE: Kind[Exposure] = Kind(
    name="expose",
    title="Sees the target",
    settings=Exposure,
    run=_run,
    sentence=_sentence,
    place=Place.IN_A_LOOP,
    presets={"expose": lambda settings: {"seconds": settings.timing.exposure_seconds}},
    introduction=_introduce,
    is_planned=True,
    shows_target=True,
    order=1,
    faults=_faults,
    trial_rules=_rules,
    allowance=planned_seconds,
)
