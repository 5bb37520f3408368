"""The rules that leave a trial or a person out. Each gives its name, and what happened."""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from facerecall.design.decisions import Decision
from facerecall.design.logged import Answered, Event
from facerecall.design.screening import is_excluding
from facerecall.design.screens import INTERRUPTED
from facerecall.settings.models import Exclusions, Timing


class Fault(NamedTuple):
    rule: str
    words: str


_KNOWING = ("knows_anyone", "knows_anyone_not_famous")
_MOST_BEFORE_A_RELOAD = 30 * 60


def is_screening(shown: Event) -> bool:
    """Whether it is a question whose only use is to exclude people."""
    name = shown.label.removeprefix("paper_")
    return shown.step == "question" and name in ("took_part", "knows_target", *_KNOWING)


def exclusion(answers: Sequence[Answered], judged: Sequence[Decision], rules: Exclusions) -> str:
    """Why a person's answers exclude them, if they do. `judged` is all their lineups, or none."""
    for answer in answers:
        shown, choice = answer.shown, answer.response.response
        question = shown.label.removeprefix("paper_") if shown.step == "question" else ""
        if (shown.step, choice) == ("consent", "decline"):
            return "did not consent"
        if choice == "yes" and question == "took_part":
            return "had taken part before"
        if choice == "yes" and question == "knows_target":
            return "knew the target"
        if choice == "yes" and question in _KNOWING and rules.knows_someone:
            return "knew someone in the photographs"
        if shown.step == "attention_check" and answer.response.correct == 0:
            return "failed an attention check"
        if is_excluding(shown.details, choice, answer.typed):
            return f"gave an excluding answer to the question {shown.label}"
        if rules.automation and answer.response.details.get("automation"):
            return "used a browser that a program drove"
        if rules.pasted_text and answer.response.details.get("pasted"):
            return "pasted an answer"
    times = [each.seconds for each in judged if each.seconds is not None]
    if times and statistics.median(times) < rules.least_judging_seconds:
        return "judged too fast"
    return ""


def timing_faults(
    events: Sequence[Event], trial: Sequence[Answered], start: Answered | None, timing: Timing
) -> Iterator[Fault]:
    """`trial` runs from an exposure to its target's last screen. The delay ends with `start`."""
    exposure = trial[0]
    if exposure.response.response == INTERRUPTED:
        yield Fault("exposure interrupted", "its exposure was interrupted")
        return
    lasted, asked = exposure.response.seconds or 0, exposure.shown.details["seconds"]
    if abs(lasted - asked) > timing.exposure_tolerance_seconds:
        yield Fault(
            "exposure out of tolerance", f"its exposure lasted {lasted:.2f} s, not {asked:g} s"
        )
    tolerance = timing.delay_tolerance_minutes
    lag = (exposure.response.elapsed - exposure.shown.elapsed - lasted) / 60
    if lag > tolerance and not exposure.is_timed_by_a_page:
        words = (
            f"the end of its exposure was logged {lag:.1f} minutes late, so its delay is unknown"
        )
        yield Fault("delay unknown", words)
    visits = [answer for answer in trial if answer.shown.step == "return_visit"]
    for visit in visits:
        # Opening the session is not enough: a browser may do that by itself.
        own = [
            a for a in trial if a.number > visit.number and a.shown.target == exposure.shown.target
        ]
        at_work = own[0].response.elapsed - visit.shown.elapsed if own else 0
        away, most = visit.response.seconds or 0, visit.shown.details["away"][1]
        if away > most or at_work > most + 60 * tolerance:
            words = (
                f"the return came after {max(away, at_work) / 3600:.1f} hours, not within "
                f"{most / 3600:g}"
            )
            yield Fault("returned late", words)
    if start:
        planned = sum(_planned_seconds(a) for a in trial if a.number < start.number) / 60
        delay = (start.began - exposure.ended) / 60
        if delay > (most := planned + tolerance):
            what = "the lineup" if start.shown.step == "lineup" else "construction"
            words = f"{what} began {delay:.1f} minutes after the exposure, not within {most:g}"
            yield Fault("delay out of tolerance", words)
    ends = [*(visit.response for visit in visits), *([start.shown] if start else [])]
    last = max((events.index(event) for event in ends), default=0)
    if any(e.details.get("clock_set_back") for e in events[events.index(exposure.response) : last]):
        words = "the computer's clock was set back during a break, so its delay is unknown"
        yield Fault("delay unknown", words)


def effort_faults(
    picks: int | None, sums: Sequence[Answered], rules: Exclusions
) -> Iterator[Fault]:
    """`sums` is every screen of the filler task. To answer none is to get none right."""
    if picks is not None and picks < rules.least_picks:
        yield Fault("too few picks", f"it had {picks} picks, not {rules.least_picks} or more")
    marks = [each.response.correct for each in sums if each.response.correct is not None]
    if sums and (percent := 100 * sum(marks) / max(1, len(marks))) < rules.least_sums_percent:
        yield Fault("too many wrong sums", f"only {percent:.0f}% of its sums were right")


def _planned_seconds(answer: Answered) -> float:
    if answer.shown.step == "filler_task" and answer.shown.round == 1:
        return float(answer.shown.details["planned_seconds"])
    if answer.shown.step == "return_visit":
        return float(answer.shown.details["away"][1])
    if answer.shown.step != "questionnaire":
        return 0
    # After a reload, the response's own time covers only the last showing.
    last, whole = answer.response.seconds or 0, answer.response.elapsed - answer.shown.elapsed
    return last if answer.seconds is not None else min(whole, last + _MOST_BEFORE_A_RELOAD)
