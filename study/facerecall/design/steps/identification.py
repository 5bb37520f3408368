"""A judge looks for a composite's target in a lineup."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.decisions import LINEUP_COLUMNS, decisions, lineup_row
from facerecall.design.people import Composite
from facerecall.design.screens import Screen
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.lineups import decide
from facerecall.design.tasks import Row, Task, Work
from facerecall.faces.recipe import Recipe
from facerecall.settings.models import FILLERS


def judge_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite with its target's lineup, and then any attention check that is due."""
    settings, target = study.settings.judging, composite.target
    screen = screen_about(study, composite, "judgement")
    screen = replace(
        screen, text=study.text("judgement_one" if settings.is_one_at_a_time else "judgement")
    )
    yield from decide(study, screen, settings, target, target.judges_fillers, target.positions[0])
    if (number := study.count("attention_check")) <= settings.attention_checks:
        # Made-up faces, so that the check says nothing about anyone in a lineup.
        everyones = np.random.default_rng([study.settings.seed, number])
        weights = everyones.standard_normal((FILLERS + 1, study.whole.space.dimensions)).round(2)
        random = np.random.default_rng(study.seed("attention_check", number))
        faces = tuple(Recipe(weights=row) for row in random.permutation(weights).tolist())
        wanted = Recipe(weights=weights[0].tolist())
        text, answer = study.text("attention_check"), faces.index(wanted) + 1
        yield Screen("lineup", "attention_check", "", text, faces, reference=wanted, answer=answer)


def _rows(work: Work) -> Iterator[Row]:
    for order, decision in enumerate(decisions(work.session), 1):
        if decision.shown.trial == work.composite.trial:
            members = ";".join(sorted(face["person"] for face in decision.faces))
            yield {"order": order, "members": members} | lineup_row(decision, work.composite.target)


TASK = Task(
    name="lineup",
    order=20,
    run=judge_composite,
    steps=("judgement", "attention_check", "confidence", "mock_lineup"),
    table="judgements",
    row="a judge's decision about one composite's lineup",
    columns={"order": "Which of the judge's lineups it was", **dict.fromkeys(LINEUP_COLUMNS, "")},
    rows=_rows,
    method="tried to find each composite's target in a lineup",
    simulate=lambda judge, _: judge.planted_choice(),
)
