"""The questions about a face that start a search among people like it."""

from dataclasses import replace

from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Screen, Widgets
from facerecall.faces.attributes import BAND


def answer_words(answer: str) -> str:
    """For an answer of the description that the study's wording lacks."""
    return answer.replace("_", " ").title()


def describe(study: Context, base: Screen) -> Step[dict[str, str]]:
    description, wording = {}, study.settings.text
    base = replace(base, kind="panel" if base.reference else "message", step="description")
    for column in study.settings.controls.describe:
        answers = study.space.population.questions[column]
        buttons = {f"answer.{answer}": _words(study, answer, answers) for answer in answers}
        name = f"describe_{column}" if f"describe_{column}" in wording else "describe"
        text = study.text(name, column=column.replace("_", " ").capitalize())
        widgets = Widgets(buttons | study.buttons("skip"))
        response = yield replace(base, label=column, text=text, widgets=widgets)
        if response.choice != "skip":
            description[column] = response.choice.removeprefix("answer.")
    return description


def _words(study: Context, answer: str, answers: list[str]) -> str:
    """The outer bands of a measure are open, since a target may lie beyond the training faces."""
    words = study.settings.text.get(f"answer_{answer}", answer_words(answer))
    low, is_band, high = answer.partition(BAND)
    if is_band and words == answer and answer == answers[0]:
        return study.text("band_lowest", number=high)
    if is_band and words == answer and answer == answers[-1]:
        return study.text("band_highest", number=low)
    return words
