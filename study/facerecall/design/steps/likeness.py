"""A judge rates how like its target a composite is."""

from collections.abc import Iterator
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.screens import Response
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.lineups import scale_of
from facerecall.design.tasks import Row, SimulatedJudge, Task, Work

_SCALE = tuple(map(str, range(1, 8)))


def rate_likeness(study: Context, composite: Composite) -> Step[None]:
    """Show a composite beside its target. That gives the target away, so do it last."""
    study.seen.add(composite.target.person)
    yield replace(
        screen_about(study, composite, "likeness", is_blind=False),
        kind="pair",
        text=study.text("likeness"),
        faces=(composite.target.lineup,),
        only=1,
        widgets=scale_of(_SCALE),
    )


def _rows(work: Work) -> Iterator[Row]:
    for answer in work.on("likeness"):
        yield {"rating": int(answer.response.response), "seconds": answer.seconds}


def _simulate(judge: SimulatedJudge, composite: Composite) -> Response:
    share = min(1.0, judge.likeness(composite.target.lineup) ** 2)
    return Response(_SCALE[round(share * (len(_SCALE) - 1))], judge.seconds)


TASK = Task(
    name="likeness",
    order=40,
    run=rate_likeness,
    steps=("likeness",),
    table="likeness",
    row="a judge's rating of one composite",
    columns={"rating": "", "seconds": ""},
    rows=_rows,
    method="rated each composite's likeness to its target from 1 to 7",
    introduction="likeness_next",
    can_repeat_a_target=True,
    simulate=_simulate,
)
