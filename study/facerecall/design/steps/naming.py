"""A judge who knows the targets says who a composite is."""

from collections.abc import Iterator
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.names import DONT_KNOW, RIGHT, WRONG, score
from facerecall.design.people import Composite
from facerecall.design.screens import TYPED, Response, Widgets
from facerecall.design.steps.judging import screen_about
from facerecall.design.tasks import Row, SimulatedJudge, Task, Work

_OUTCOMES = {RIGHT: "correct", WRONG: "mistaken", DONT_KNOW: "don't know"}
_RECOGNISED = 0.8  # a simulated judge names a composite whose pixels correlate this well
_GUESSES = 0.25  # and otherwise this often gives another target's name


def name_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite alone, and ask who it is."""
    yield replace(
        screen_about(study, composite, "naming"),
        kind="pair",
        text=study.text("naming"),
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )


def scores(work: Work, step: str) -> list[int | None]:
    target = work.composite.target.person
    return [score(work.settings, work.codes, target, each.typed) for each in work.on(step)]


def correctness(code: int | None) -> int | None:
    return None if code is None else int(code == RIGHT)


def _rows(work: Work) -> Iterator[Row]:
    known = scores(work, "photograph_naming")[:1]
    for answer, code in zip(work.on("naming"), scores(work, "naming"), strict=True):
        yield {
            "answer": answer.typed or None,
            "correct": correctness(code),
            "seconds": answer.seconds,
            "pasted": answer.pasted,
            "outcome": "uncoded" if code is None or None in known else _OUTCOMES[code],
            "knew_target": correctness(known[0]) if known else None,
        }


def simulated_name(judge: SimulatedJudge, composite: Composite, *, is_right: bool) -> Response:
    """Without accepted names, it types something for the analyst to code."""
    names = {each.person: each.names[0] for each in judge.settings.targets if each.names}
    right, random = (
        names.pop(composite.target.person, ""),
        judge.random("name", judge.screen.step, composite.trial),
    )
    if not right:
        return Response(TYPED, judge.seconds, text=f"simulated name {random.integers(1, 4)}")
    if is_right or (names and random.random() < _GUESSES):
        return Response(
            TYPED, judge.seconds, text=right if is_right else str(random.choice([*names.values()]))
        )
    return Response("unknown", judge.seconds)


def _simulate(judge: SimulatedJudge, composite: Composite) -> Response:
    is_right = (
        judge.random("planted", composite.trial).random() < judge.planted_rate
        if judge.planted_rate
        else judge.likeness(composite.target.lineup) > _RECOGNISED
    )
    return simulated_name(judge, composite, is_right=is_right)


TASK = Task(
    name="naming",
    order=10,
    run=name_composite,
    steps=("naming",),
    table="naming",
    row="a judge's attempt to name one composite",
    columns={
        "answer": "What they typed. Empty if they clicked that they did not know",
        "correct": "1 for an accepted name, 0 for none or for another target's, and otherwise the "
        "analyst's code in naming_codes.csv. Empty until it is coded",
        "seconds": "",
        "outcome": "correct, mistaken or don't know. It is uncoded while this answer or the one "
        "for the photograph lacks a code",
        "knew_target": "1 if this judge named the target's photograph. Empty if not asked",
        "pasted": "",
    },
    rows=_rows,
    method="tried to name each composite",
    private=("answer",),
    simulate=_simulate,
)
