"""Whether the time from an exposure to the test of memory was as planned."""

from collections.abc import Iterator

from facerecall.design.reading.logged import Event
from facerecall.design.reading.occurrences import Fault, Occurrence, Span
from facerecall.design.screens import CHOOSING_SECONDS, SECONDS_PER_WORD
from facerecall.design.steps.exposure import exposure_before, was_interrupted

TOO_LONG = "delay out of tolerance"
_MOST_FOR_A_LINEUP = 5 * 60
_SLOWNESS = 2
"""Someone may take this many times the usual time to read and choose."""


def delay_faults(trial: Span, test: Occurrence, what: str) -> Iterator[Fault]:
    """`what` names the test."""
    exposure = exposure_before(test)
    if not exposure or was_interrupted(exposure):
        return
    start = next(answer for answer in test.answers if answer.shown.target)
    allowed = allowed_between(exposure, test) / 60
    most = allowed + trial.settings.timing.delay_tolerance_minutes
    if (delay := (start.began - exposure.first.ended) / 60) > most:
        words = (
            f"{what} began {delay:.1f} minutes after the exposure, not within {round(most, 1):g}"
        )
        yield Fault(TOO_LONG, words)
    yield from clock_faults(exposure, start.shown)


def clock_faults(exposure: Occurrence, end: Event) -> Iterator[Fault]:
    events = exposure.history.events
    resumed = [at for at, event in enumerate(events) if event.details.get("clock_set_back")]
    if any(events.index(exposure.first.response) <= at < events.index(end) for at in resumed):
        words = "the computer's clock was set back during a break, so its delay is unknown"
        yield Fault("delay unknown", words)


def between(first: Occurrence, last: Occurrence) -> list[Occurrence]:
    numbers = range(first.stamp.number + 1, last.stamp.number)
    return [each for each in first.history.occurrences if each.stamp.number in numbers]


def allowed_between(first: Occurrence, last: Occurrence) -> float:
    """The seconds that the steps in between rightly take, in a trial of `last`'s target."""
    return sum(_allowance(step, last.stamp.target) for step in between(first, last))


def _allowance(step: Occurrence, target: str) -> float:
    if (own := step.kind.allowance(step)) is not None:
        return own
    screens = [answer.shown.details for answer in step.answers]
    words = sum(len(each.get("text", "").split()) for each in screens)
    choices = sum("faces" in each for each in screens)
    slowly = _SLOWNESS * (SECONDS_PER_WORD * words + CHOOSING_SECONDS * choices)
    if step.stamp.target in ("", target):
        return 60 * (slowly // 60)  # the tolerance is there for a trial's own short screens
    return min(step.seconds_taken, _MOST_FOR_A_LINEUP) if choices else slowly
