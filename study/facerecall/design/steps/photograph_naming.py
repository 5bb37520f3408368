"""A judge names the targets' photographs, to show which of them they could have recognised."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from facerecall.design.kinds import NoSettings, Simulated, Task, TidyTable
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import TYPED, Response, Screen, Widgets
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.typed_names import correctness, name_row, score_of, simulated_name
from facerecall.settings.models import Settings

_NAME = "photograph_naming"
_KNOWN = 0.95  # of the targets, by a simulated judge


def _run(study: Context, _: NoSettings) -> Step[None]:
    study.progress.seen.add(study.target.person)
    yield replace(
        screen_about(study, _NAME, is_blind=False),
        kind="pair",
        text=study.text("naming"),
        reference=None,
        inner=False,
        faces=(study.target.lineup,),
        only=1,
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )


def _verdict(steps: Sequence[Occurrence]) -> str:
    """An answer that has no code yet may still be right."""
    known = sum(correctness(score_of(each)) != 0 for each in steps)
    is_few = 100 * known < steps[0].settings.exclusions.least_known_percent * len(steps)
    return "knew too few of the targets" if is_few else ""


def _rules(step: Occurrence) -> Iterator[str]:
    if least := step.settings.exclusions.least_known_percent:
        yield f"named under {least:g}% of the targets' photographs"


def _unheeded(settings: Settings, screens: Sequence[Screen]) -> Iterator[str]:
    if settings.exclusions.least_known_percent and not PHOTOGRAPH_NAMING.screens_among(screens):
        yield "exclusions.least_known_percent"


def _simulate(judge: Simulated) -> Response:
    is_known = judge.random("knows", judge.composite.trial).random() < _KNOWN
    return simulated_name(judge, is_right=is_known)


PHOTOGRAPH_NAMING: Task = Task(
    name=_NAME,
    task=_NAME,
    title="Names the photographs",
    order=50,
    run=_run,
    sentence=lambda _: "tried to name a photograph of each target",
    instructions="photographs_next",
    unheeded=_unheeded,
    table=TidyTable(
        _NAME,
        "a judge's attempt to name a target's photograph",
        "photograph",
        {
            "answer": "What they typed. Empty if they did not know",
            "correct": "As in naming.csv",
            "seconds": "",
            "pasted": "",
        },
        private=("answer",),
    ),
    rows=lambda step: [name_row(step)],
    verdict=_verdict,
    person_rules=_rules,
    simulate=_simulate,
)
