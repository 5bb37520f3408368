"""A judge looks for a composite's target in a lineup."""

from collections.abc import Iterator
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.decisions import LINEUP_COLUMNS, decisions, lineup_row
from facerecall.design.people import Composite
from facerecall.design.steps.attention import check_attention
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.lineups import decide
from facerecall.design.tasks import Row, Task, Work


def judge_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite with its target's lineup, and then any attention check that is due."""
    settings, target = study.settings.judging, composite.target
    screen = screen_about(study, composite, "judgement")
    screen = replace(
        screen, text=study.text("judgement_one" if settings.is_one_at_a_time else "judgement")
    )
    fillers = target.judges_fillers
    faces = yield from decide(study, screen, settings, target, fillers, target.positions[0])
    yield from check_attention(study, faces if len(faces) > 2 else fillers)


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
