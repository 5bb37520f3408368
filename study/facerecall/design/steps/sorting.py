"""A judge matches a composite to one of all the targets' photographs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from facerecall.design.kinds import NoSettings, Row, Task, TidyTable
from facerecall.design.people import target_photographs
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.context import Context, Step
from facerecall.design.steps.judging import screen_about


def _run(study: Context, _: NoSettings) -> Step[None]:
    """Each judge has the photographs in an order of their own, which stays the same throughout."""
    photographs = sorted(target_photographs(study.person), key=lambda each: each.person)
    if len(photographs) < 2:
        raise ValueError("sorting needs two targets or more")
    order = np.random.default_rng(study.seed("sorting")).permutation(len(photographs))
    faces = tuple(photographs[index] for index in order)
    yield replace(
        screen_about(study, "sorting"),
        text=study.text("sorting"),
        faces=faces,
        answer=1 + [face.person for face in faces].index(study.target.person),
    )


def _rows(step: Occurrence) -> Iterator[Row]:
    answer = step.first
    yield {
        "picked": answer.picked["person"],
        "correct": answer.response.correct,
        "photographs": len(answer.faces),
        "seconds": answer.seconds,
    }


SORTING = Task(
    name="sorting",
    task="sorting",
    title="Sorting",
    order=30,
    run=_run,
    sentence=lambda _: "matched each composite to one of all the targets' photographs",
    instructions="sorting_next",
    outcome="Composites matched to their target",
    can_repeat_a_target=True,
    shows_photographs=True,
    table=TidyTable(
        "sorting",
        "a judge's match of one composite to a target's photograph",
        "composite",
        {
            "picked": "",
            "correct": "1 if that was its target",
            "photographs": "How many there were to choose from. Chance is 1 over this",
            "seconds": "",
        },
    ),
    rows=_rows,
    simulate=lambda judge: judge.planted_choice(),
)
