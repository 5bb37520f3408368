"""Reading a participant's trials out of a log."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

from facerecall.design.construction.answers import Answer
from facerecall.design.decisions import Decision, decisions
from facerecall.design.logged import Answered, Event, answered
from facerecall.design.people import Participant, Target
from facerecall.design.screens import FACE, INTERRUPTED, RATED
from facerecall.faces.recipe import Recipe
from facerecall.records.faults import Fault, effort_faults, timing_faults
from facerecall.settings.factors import Levels
from facerecall.settings.models import Settings

GRIDS = ("construction", "practice")
_A_CUT = 3
"""An answer that waits for more seconds than this has lost its connection."""


@dataclass(frozen=True)
class Move:
    """What the witness did with a grid: "pick", "none", "back", or "" for anything else.

    Of the clicks that give several picks or ratings, only the last is a "pick". That may be Stop.
    """

    grid: Answered
    action: str
    answer: Answer
    seconds: float | None
    """Since the last pick, "none" or "back"."""

    @property
    def faces(self) -> list[Recipe]:
        return [Recipe.model_validate(face) for face in self.grid.faces]

    @property
    def picked(self) -> Recipe:
        return Recipe.model_validate(self.grid.faces[(self.answer.best or 0) - 1])


@dataclass(frozen=True)
class Trial:
    """What happened about one target. A control group's has no construction."""

    trial: int
    target: Target
    in_view: bool
    familiar: bool
    exposure: Answered | None
    lineups: list[Decision]
    sums: list[Answered]
    faults: list[Fault]
    """If there are any, the trial is neither judged nor tabulated."""

    @property
    def exposure_seconds(self) -> float | None:
        return self.exposure.response.seconds if self.exposure else None

    @property
    def fault_words(self) -> str:
        return ", and ".join(fault.words for fault in self.faults)

    def minutes_until(self, elapsed: float) -> float | None:
        """From the end of the exposure."""
        if not self.exposure or self.exposure.response.response == INTERRUPTED:
            return None
        return (elapsed - self.exposure.ended) / 60


@dataclass(frozen=True)
class Construction(Trial):
    answers: list[Answered]
    """Every screen of it, from the description to the composite."""
    picks: list[Move]
    """Those that were not undone."""
    best_choice: int
    """From 1. The engine's estimate draws on every pick, and so counts as the last."""
    is_estimate: bool
    chosen: Recipe
    """The best choice, before any last changes."""
    face: Recipe
    minutes: float
    total_minutes: float
    minutes_away: float

    @property
    def delay_minutes(self) -> float | None:
        return self.minutes_until(self.answers[0].began)


def moves(answers: Sequence[Answered]) -> Iterator[Move]:
    """One for each grid of a construction, and one more for a pick made while enlarged."""
    grid, times = None, []
    for answer in answers:
        grid = answer if answer.shown.step in GRIDS else grid
        choice, position = answer.response.response, answer.response.position
        if grid is None or answer.shown.step.endswith("best_choice"):
            continue
        times.append(answer.seconds)
        if (answer.shown.label, choice) == ("enlarged", "pick"):
            choice, position = FACE, answer.shown.details["position"]
        elif answer is not grid:
            continue
        whole = _whole_answer(grid.shown.details, choice, position)
        action = "pick" if whole else choice * (choice in ("none", "back"))
        seconds = None if None in times else round(sum(filter(None, times)), 3)
        yield Move(grid, action, whole or Answer(), seconds)
        times = [] if action else times


def _whole_answer(grid: dict[str, Any], choice: str, position: int | None) -> Answer | None:
    if choice == "stop" and grid.get("stop_counts"):
        return Answer(grid.get("picked", []), grid.get("ratings", []), is_partial=True)
    if "ratings" in grid:
        return Answer(ratings=grid["ratings"]) if choice == RATED else None
    earlier = grid.get("picked", [])
    if choice != FACE or position is None or position in earlier:
        return None
    return Answer([*earlier, position]) if len(earlier) + 1 == grid.get("picks", 1) else None


def trials(
    events: Sequence[Event], participant: Participant, settings: Callable[[Levels], Settings]
) -> list[Trial]:
    """Constructions that have a target and reached a composite, and then control trials."""
    answers, found, unbuilt = answered(events), [], []
    for place, target in enumerate(participant.targets, 1):
        own = [answer for answer in answers if answer.shown.target == target.person]
        built = [
            [answer for answer in own if answer.shown.trial == last.shown.trial]
            for last in own
            if "composite" in last.response.details
        ]
        for index, screens in enumerate(built):
            # A lineup or a sum belongs to the nearest construction of its target.
            since = built[index - 1][-1].number if index else 0
            until = built[index + 1][0].number - 1 if index + 1 < len(built) else len(answers)
            around = _Around(events, answers, target, settings(target.levels), since, until)
            found.append(_construction(around, screens))
        is_control = bool(events) and events[-1].event == "finished" and not built
        if is_control and any(answer.shown.step == "exposure" for answer in own):
            around = _Around(events, answers, target, settings(target.levels), 0, len(answers))
            unbuilt.append(around.trial(place, [], None))
    return [*sorted(found, key=lambda each: each.trial), *unbuilt]


@dataclass(frozen=True)
class _Around:
    """A target's part of a session: the screens after number `since`, up to number `until`."""

    events: Sequence[Event]
    answers: list[Answered]
    target: Target
    settings: Settings
    since: int
    until: int

    def trial(self, number: int, built: list[Answered], picks: int | None) -> Trial:
        own = [a for a in self.answers[: self.until] if a.shown.target == self.target.person]
        first = built[0].number if built else self.until + 1
        earlier = [answer for answer in own if answer.number < first]
        exposure = next((a for a in reversed(earlier) if a.shown.step == "exposure"), None)
        grids = [answer for answer in built if answer.shown.step == "construction"]
        sums, faults = [], list[Fault]()
        if exposure:
            waiting = self.answers[max(self.since, exposure.number) : first - 1]
            if not built:
                waiting = [*takewhile(lambda answer: answer.shown.step != "exposure", waiting)]
            sums = [answer for answer in waiting if answer.shown.step == "filler_task"]
            whole = self.answers[exposure.number - 1 : own[-1].number]
            start = built[0] if built else _lineup_straight_after(whole)
            faults += timing_faults(self.events, whole, start, self.settings.timing)
        faults += effort_faults(picks, sums, self.settings.exclusions)
        return Trial(
            trial=number,
            target=self.target,
            in_view=any("reference" in grid.shown.details for grid in grids[:1]),
            familiar=self.target.famous
            or any(answer.shown.step == "learning" for answer in earlier),
            exposure=exposure,
            lineups=[
                each
                for each in decisions(self.answers[self.since : self.until])
                if each.shown.target == self.target.person
                and (
                    not built
                    or (each.shown.label == "before") == ((each.shown.screen or 0) < first)
                )
            ],
            sums=[answer for answer in sums if answer.response.correct is not None],
            faults=faults,
        )


def _lineup_straight_after(trial: Sequence[Answered]) -> Answered | None:
    """Its first lineup, unless a return visit or work on another target came before it."""
    for answer in trial:
        shown = answer.shown
        if shown.target not in ("", trial[0].shown.target) or shown.step == "return_visit":
            break
        if shown.step == "lineup":
            return answer
    return None


def _construction(around: _Around, screens: list[Answered]) -> Construction:
    grids = [answer for answer in screens if answer.shown.step == "construction"]
    best = [a for a in screens if a.shown.step == "best_choice" and a.response.position][-1]
    kept: list[Move] = []
    for move in moves(screens):
        if move.action == "back":
            kept.pop()
        elif move.action:
            kept.append(move)
    picks = [move for move in kept if move.action == "pick"]
    notes = best.shown.details
    is_estimate = notes.get("variations", False) or best.response.position == notes.get("estimate")
    number = notes.get("first_pick", 1) + (best.response.position or 0) - 1
    trial = around.trial(best.shown.trial or 0, screens, len(picks))
    if fault := notes.get("engine_fault"):
        words = f"its engine failed, and cut the search short ({fault})"
        trial.faults.append(Fault("engine failed", words))
    total, away = _minutes(around.events, screens[0].shown, screens[-1].response)
    return Construction(
        **vars(trial),
        answers=screens,
        picks=picks,
        best_choice=len(picks) if is_estimate else number,
        is_estimate=is_estimate,
        chosen=Recipe.model_validate(best.picked),
        face=Recipe.model_validate(screens[-1].response.details["composite"]),
        minutes=_minutes(around.events, grids[0].shown, grids[-1].response)[0],
        total_minutes=total,
        minutes_away=away,
    )


def _minutes(events: Sequence[Event], start: Event, stop: Event) -> tuple[float, float]:
    """At work, and away: in the quit dialog, between sittings, in another tab, or cut off."""
    away = 0.0
    for earlier, later in pairwise(events):
        if start.elapsed <= earlier.elapsed and later.elapsed <= stop.elapsed:
            gap = later.elapsed - earlier.elapsed
            is_break = earlier.event in ("paused", "resumed") or later.event == "resumed"
            waited = later.details.get("waited_seconds", 0)
            idle = later.details.get("hidden_seconds", 0) + (waited if waited > _A_CUT else 0)
            away += gap if is_break else min(gap, idle)
    return (stop.elapsed - start.elapsed - away) / 60, away / 60
