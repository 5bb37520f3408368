"""Reading trials out of a log, and deciding whether each kept to the study's tolerances."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from facerecall.design.people import Participant, Target
from facerecall.design.screens import FACE, INTERRUPTED, Weights
from facerecall.design.settings import Timing
from facerecall.records.log import Event


@dataclass(frozen=True)
class Answered:
    """A screen and its response."""

    shown: Event
    """Its first showing: a resumed session shows a screen again."""
    response: Event

    @property
    def faces(self) -> list[Any]:
        return list(self.shown.details["faces"])

    @property
    def picked(self) -> Any:
        return self.faces[(self.response.position or 0) - 1]


@dataclass(frozen=True)
class Construction:
    trial: int
    target: Target
    in_view: bool
    familiar: bool
    picks: list[Answered]
    best_choice: int
    weights: Weights
    minutes: float
    minutes_away: float
    exposure_seconds: float | None
    delay_minutes: float | None
    lineups: list[Answered]
    faults: list[str]
    """If there are any, the trial is neither judged nor tabulated."""


def answered(events: Sequence[Event]) -> list[Answered]:
    shown = {event.screen: event for event in reversed(events) if event.event == "shown"}
    return [Answered(shown[event.screen], event) for event in events if event.event == "response"]


def constructions(
    events: Sequence[Event], participant: Participant, timing: Timing
) -> list[Construction]:
    answers = answered(events)
    return [
        _construction(events, answers, best, participant, timing)
        for best in answers
        if best.shown.step == "best_choice" and best.response.response == FACE
    ]


def _construction(
    events: Sequence[Event],
    answers: list[Answered],
    best: Answered,
    participant: Participant,
    timing: Timing,
) -> Construction:
    target = next(each for each in participant.targets if each.person == best.shown.target)
    own = [answer for answer in answers if answer.shown.target == target.person]
    grids = [a for a in own if a.shown.step == "construction" and a.shown.trial == best.shown.trial]
    start, stop = grids[0].shown, grids[-1].response
    earlier = [answer for answer in own if _number(answer.shown) < _number(start)]
    exposure = next((a for a in reversed(earlier) if a.shown.step == "exposure"), None)
    away = _seconds_away(events, start, stop)
    faults, exposure_seconds, delay_minutes = [], None, None
    if exposure and exposure.response.response == INTERRUPTED:
        faults.append("its exposure was interrupted")
    elif exposure:
        exposure_seconds, asked = exposure.response.seconds or 0, exposure.shown.details["seconds"]
        if abs(exposure_seconds - asked) > timing.exposure_tolerance_seconds:
            faults.append(f"its exposure lasted {exposure_seconds:.2f} s, not {asked:g} s")
        between = [e for e in events if _number(exposure.shown) < _number(e) <= _number(start)]
        delay_minutes = (start.elapsed - exposure.response.elapsed) / 60
        planned = sum(
            answer.shown.details["planned_seconds"] / 60
            for answer in answers
            if answer.shown.step == "filler_task" and answer.shown.round == 1
            if _number(exposure.shown) < _number(answer.shown) < _number(start)
        )
        if delay_minutes > (most := planned + timing.delay_tolerance_minutes):
            faults.append(
                f"construction began {delay_minutes:.1f} minutes after the exposure, and the most "
                f"allowed is {most:g}"
            )
        if any(e.details.get("clock_set_back") and e.elapsed <= start.elapsed for e in between):
            faults.append(
                "the computer's clock was set back during a break, so its delay is unknown"
            )
    return Construction(
        trial=best.shown.trial or 0,
        target=target,
        in_view="reference" in start.details,
        familiar=target.famous or any(answer.shown.step == "learning" for answer in earlier),
        picks=[grid for grid in grids if grid.response.response == FACE],
        best_choice=best.shown.details["first_pick"] + (best.response.position or 0) - 1,
        weights=tuple(best.picked),
        minutes=(stop.elapsed - start.elapsed - away) / 60,
        minutes_away=away / 60,
        exposure_seconds=exposure_seconds,
        delay_minutes=delay_minutes,
        lineups=[answer for answer in own if answer.shown.step == "lineup"],
        faults=faults,
    )


def _number(event: Event) -> int:
    return event.screen or 0


def _seconds_away(events: Sequence[Event], start: Event, stop: Event) -> float:
    """Time in the quit dialog, between sittings, and while a resumed window was opening."""
    return sum(
        later.elapsed - earlier.elapsed
        for earlier, later in pairwise(events)
        if start.elapsed <= earlier.elapsed and later.elapsed <= stop.elapsed
        if earlier.event in ("paused", "resumed") or later.event == "resumed"
    )
