"""A judge matches a composite to one of all the targets' photographs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.steps.judging import screen_about
from facerecall.design.tasks import Row, Task, Work


def sort_composite(study: Context, composite: Composite) -> Step[None]:
    """Each judge has the photographs in an order of their own, which stays the same throughout."""
    photographs = sorted(study.target_photographs, key=lambda each: each.person)
    if len(photographs) < 2:
        raise ValueError("sorting needs two targets or more")
    order = np.random.default_rng(study.seed("sorting")).permutation(len(photographs))
    faces = tuple(photographs[index] for index in order)
    yield replace(
        screen_about(study, composite, "sorting"),
        text=study.text("sorting"),
        faces=faces,
        answer=1 + [face.person for face in faces].index(composite.target.person),
    )


def _rows(work: Work) -> Iterator[Row]:
    for answer in work.on("sorting"):
        yield {
            "picked": answer.picked["person"],
            "correct": answer.response.correct,
            "photographs": len(answer.faces),
            "seconds": answer.seconds,
        }


TASK = Task(
    name="sorting",
    order=30,
    run=sort_composite,
    steps=("sorting",),
    table="sorting",
    row="a judge's match of one composite to a target's photograph",
    columns={
        "picked": "",
        "correct": "1 if that was its target",
        "photographs": "How many there were to choose from. Chance is 1 over this",
        "seconds": "",
    },
    rows=_rows,
    method="matched each composite to one of all the targets' photographs",
    outcome="Composites matched to their target",
    introduction="sorting_next",
    can_repeat_a_target=True,
    simulate=lambda judge, _: judge.planted_choice(),
)
