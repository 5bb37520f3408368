"""A screen of instructions, from the study's wording."""

from pydantic import Field

from facerecall.design.kinds import EVERYONE, Kind, perform
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Screen, Widgets
from facerecall.plumbing.english import quoted_wording
from facerecall.settings.section import Section
from facerecall.settings.study_toml import bundled_text

_SCREEN = "instruction"


class Instructions(Section):
    values: dict[str, float | str] = Field(
        default={}, description="For the {braces} in the text that has the step's name."
    )


def instruct(study: Context, name: str, **values: object) -> Step[None]:
    """Show the text of that name, with `values` filled into its {braces}.

    One that would set a task of 0 minutes is left out.
    """
    if not study.skips() and values.get("minutes") != 0:
        plain = {key: v if isinstance(v, int | float) else str(v) for key, v in values.items()}
        yield from perform(study, INSTRUCT, Instructions.model_construct(values=plain), name=name)


def instruction(study: Context, name: str, text: str = "", **values: object) -> Screen:
    """For a step that has one among its own screens."""
    widgets = Widgets(study.buttons("continue"))
    return Screen("message", _SCREEN, name, text or study.text(name, **values), widgets=widgets)


def _run(study: Context, own: Instructions) -> Step[None]:
    yield instruction(study, study.step, "", **(_place_of_target(study) | own.values))


def _place_of_target(study: Context) -> dict[str, float | str]:
    people = [each.person for each in study.person.targets]
    if study.about and study.about.person in people:
        return {"total": len(people), "number": people.index(study.about.person) + 1}
    return {"total": len(people)}


def _sentence(step: Occurrence) -> str:
    """The Method says once that there were instructions. A study's own text may be its point."""
    name = step.first.shown.label
    if name in bundled_text() or name not in step.settings.text:
        return ""
    return f"read {quoted_wording(step.settings.text[name])}"


INSTRUCT = Kind(
    name="instruct",
    title="Reading",
    settings=Instructions,
    run=_run,
    sentence=_sentence,
    roles=EVERYONE,
    shared=("values.*",),
    is_work=False,
)
