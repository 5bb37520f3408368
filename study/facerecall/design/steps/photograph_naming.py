"""A judge names the targets' photographs, to show which of them they could have recognised."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.screens import TYPED, Response, Widgets
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.naming import correctness, scores, simulated_name
from facerecall.design.tasks import Row, SimulatedJudge, Task, Work

_STEP = "photograph_naming"
_KNOWN = 0.95  # of the targets, by a simulated judge


def name_photograph(study: Context, composite: Composite) -> Step[None]:
    """Show the photograph of a composite's target, and ask who it is."""
    study.seen.add(composite.target.person)
    yield replace(
        screen_about(study, composite, _STEP, is_blind=False),
        kind="pair",
        text=study.text("naming"),
        reference=None,
        inner=False,
        faces=(composite.target.lineup,),
        only=1,
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )


def _rows(work: Work) -> Iterator[Row]:
    for answer, code in zip(work.on(_STEP), scores(work, _STEP), strict=True):
        yield {
            "answer": answer.typed or None,
            "correct": correctness(code),
            "seconds": answer.seconds,
            "pasted": answer.pasted,
        }


def _exclusion(works: Sequence[Work]) -> str:
    """An answer that has no code yet may still be right."""
    known = [correctness(each) != 0 for work in works for each in scores(work, _STEP)]
    is_few = known and 100 * sum(known) < works[0].settings.exclusions.least_known_percent * len(
        known
    )
    return "knew too few of the targets" if is_few else ""


def _simulate(judge: SimulatedJudge, composite: Composite) -> Response:
    is_known = judge.random("knows", composite.trial).random() < _KNOWN
    return simulated_name(judge, composite, is_right=is_known)


TASK = Task(
    name=_STEP,
    order=50,
    run=name_photograph,
    steps=(_STEP,),
    table=_STEP,
    row="a judge's attempt to name a target's photograph",
    columns={
        "answer": "What they typed. Empty if they did not know",
        "correct": "As in naming.csv",
        "seconds": "",
        "pasted": "",
    },
    rows=_rows,
    method="tried to name a photograph of each target",
    private=("answer",),
    introduction="photographs_next",
    is_about_composites=False,
    simulate=_simulate,
    exclusion=_exclusion,
)
