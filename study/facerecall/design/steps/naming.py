"""A judge who knows the targets says who a composite is."""

from collections.abc import Iterator
from dataclasses import replace

from facerecall.design.kinds import NoSettings, Row, Simulated, Task, TidyTable, perform
from facerecall.design.people import Composite
from facerecall.design.reading.names import DONT_KNOW, RIGHT, WRONG
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import TYPED, Response, Widgets
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.photograph_naming import PHOTOGRAPH_NAMING
from facerecall.design.steps.typed_names import correctness, name_row, score_of, simulated_name

_OUTCOMES = {RIGHT: "correct", WRONG: "mistaken", DONT_KNOW: "don't know"}
_RECOGNISED = 0.8  # a simulated judge names a composite whose pixels correlate this well


def name_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite alone, and ask who it is."""
    yield from perform(study, NAMING, NoSettings(), composite=composite)


def _run(study: Context, _: NoSettings) -> Step[None]:
    yield replace(
        screen_about(study, "naming"),
        kind="pair",
        text=study.text("naming"),
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )


def _rows(step: Occurrence) -> Iterator[Row]:
    photographs = step.history.of(PHOTOGRAPH_NAMING)
    known = [score_of(each) for each in photographs if each.composite is step.composite][:1]
    code = score_of(step)
    yield name_row(step) | {
        "outcome": "uncoded" if code is None or None in known else _OUTCOMES[code],
        "knew_target": correctness(known[0]) if known else None,
    }


def _simulate(judge: Simulated) -> Response:
    if judge.planted_rate:
        is_right = judge.random("planted", judge.composite.trial).random() < judge.planted_rate
    else:
        is_right = judge.likeness(judge.composite.target.lineup) > _RECOGNISED
    return simulated_name(judge, is_right=is_right)


NAMING = Task(
    name="naming",
    task="naming",
    title="Naming",
    order=10,
    run=_run,
    sentence=lambda _: "tried to name each composite",
    table=TidyTable(
        "naming",
        "a judge's attempt to name one composite",
        "composite",
        {
            "answer": "What they typed. Empty if they clicked that they did not know",
            "correct": "1 for an accepted name, 0 for none or for another target's, and otherwise "
            "the analyst's code in naming_codes.csv. Empty until it is coded",
            "seconds": "",
            "outcome": "correct, mistaken or don't know. It is uncoded while this answer or the "
            "one for the photograph lacks a code",
            "knew_target": "1 if this judge named the target's photograph. Empty if not asked",
            "pasted": "",
        },
        private=("answer",),
    ),
    rows=_rows,
    simulate=_simulate,
)
