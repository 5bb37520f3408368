"""Steps that tell or ask a person something."""

from collections.abc import Sequence
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.people import Target
from facerecall.design.screening import number_notes, typed_number
from facerecall.design.screens import TYPED, Screen, Widgets
from facerecall.plumbing.errors import UserError, suggest
from facerecall.settings.models import Question, When

FEATURE = "feature: "
"""Begins the label of a question about one feature."""


def instruct(study: Context, name: str, **values: object) -> Step[None]:
    """Show the text of that name, with `values` filled into its {braces}.

    One that would set a task of 0 minutes is left out.
    """
    if study.skips() or values.get("minutes") == 0:
        return
    widgets = Widgets(study.buttons("continue"))
    yield Screen("message", "instruction", name, study.text(name, **values), widgets=widgets)


def ask(study: Context, name: str) -> Step[bool]:
    """Ask the yes-or-no question of that name."""
    widgets = Widgets(study.buttons("yes", "no"))
    response = yield Screen("message", "question", name, study.text(name), widgets=widgets)
    return response.choice == "yes"


def goodbye(study: Context, name: str) -> Screen:
    """The last screen, for a protocol to return. The session is finished when it appears."""
    return Screen("end", "end", name, study.text(name), widgets=Widgets(study.buttons("close")))


def consent(study: Context) -> Step[bool]:
    """Ask for it if the settings say so, unless it has been given."""
    if study.whole.has_consented or not study.procedure.consent:
        return True
    return (yield from ask_consent(study, "participant"))


def ask_consent(study: Context, role: str) -> Step[bool]:
    """The wording is shown exactly as it was approved, braces and all."""
    text, widgets = (
        study.settings.text[f"{role}_consent"],
        Widgets(study.buttons("agree", "decline")),
    )
    response = yield Screen("message", "consent", text=text, widgets=widgets)
    study.whole.has_consented = response.choice == "agree"
    return study.whole.has_consented


def debrief(study: Context) -> Screen:
    """The last screen, so that someone who leaves while reading it has finished all the same."""
    return goodbye(study, "debrief" if study.procedure.debrief else "thanks")


def questionnaire(study: Context, names: Sequence[str], target: Target | None = None) -> Step[None]:
    """Ask the [questions] of those names, about any target."""
    questions = study.settings.questions
    for name in () if study.skips(target) else names:
        if name not in questions:
            remedy = suggest(name, questions) if questions else "Add it."
            raise UserError(f"study.toml: there is no [questions.{name}]. {remedy}")
        about = target.person if target else ""
        yield from _put(
            study, questions[name], Screen("message", "questionnaire", name, target=about)
        )


def knows_target(study: Context, target: Target) -> Step[bool]:
    """Ask whether they know the person whom they have just seen. A yes excludes them."""
    if study.skips(target):
        return False
    text, widgets = study.text("knows_target"), Widgets(study.buttons("yes", "no"))
    screen = Screen(
        "message", "question", "knows_target", text, widgets=widgets, target=target.person
    )
    return (yield screen).choice == "yes"


def describe(study: Context, target: Target, *, when: When) -> Step[None]:
    """Any descriptions that the settings ask for, if this is when they ask for them."""
    if when != study.procedure.describe_when or study.skips(target):
        return
    yield from describe_freely(study, target)
    features = study.text("features").splitlines() if study.procedure.feature_description else []
    for feature in filter(None, map(str.strip, features)):
        screen = Screen("message", "questionnaire", f"{FEATURE}{feature}", target=target.person)
        yield from _put(
            study, Question(text=study.text("describe_feature", feature=feature)), screen
        )


def describe_freely(study: Context, target: Target) -> Step[None]:
    """Type a description of the target, if the settings ask for one."""
    study.require(target)
    if study.procedure.free_description and not study.skips(target):
        screen = Screen("message", "questionnaire", "free_description", target=target.person)
        yield from _put(study, Question(text=study.text("free_description")), screen)


def _put(study: Context, question: Question, screen: Screen) -> Step[None]:
    text = question.text
    unanswered = {} if question.required or question.can_exclude else study.buttons("unanswered")
    if question.choices:
        buttons = {f"choice.{n}": words for n, words in enumerate(question.choices, 1)}
        notes = {
            "excludes": [name for name, words in buttons.items() if words in question.excludes]
        }
        yield replace(screen, text=text, widgets=Widgets(buttons | unanswered), notes=notes)
        return
    widgets = Widgets(
        study.buttons(TYPED) | unanswered, entry="line" if question.number else "paragraph"
    )
    while True:
        response = yield replace(screen, text=text, widgets=widgets, notes=number_notes(question))
        if not question.number or response.choice != TYPED:
            return
        low, high = question.number
        if (number := typed_number(response.text)) is not None and low <= number <= high:
            return
        text = f"{question.text}\n\n{study.text('whole_number', least=low, most=high)}"
