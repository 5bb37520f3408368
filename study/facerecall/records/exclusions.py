"""The rules that leave a person out."""

from facerecall.design.kinds import kinds
from facerecall.design.reading.logged import Answered
from facerecall.design.reading.occurrences import History
from facerecall.design.running.screening import is_excluding
from facerecall.settings.models import Exclusions

AUTOMATED, PASTED = "used a browser that a program drove", "pasted an answer"


def exclusion(history: History, rules: Exclusions) -> str:
    """Why a person's answers so far exclude them, if they do."""
    for step in history.occurrences:
        reasons = [step.kind.exclusion(step), *(_of_any_answer(a, rules) for a in step.answers)]
        if any(reasons):
            return next(filter(None, reasons))
    return ""


def verdict(history: History) -> str:
    """Why all of a finished session excludes its person, if it does."""
    met = {step.kind for step in history.occurrences}
    reasons = (kind.verdict(history.of(kind)) for kind in kinds().values() if kind in met)
    return next(filter(None, reasons), "")


def _of_any_answer(answer: Answered, rules: Exclusions) -> str:
    if is_excluding(answer.shown.details, answer.response.response, answer.typed):
        return f"gave an excluding answer to the question {answer.shown.label}"
    if rules.automation and answer.response.details.get("automation"):
        return AUTOMATED
    if rules.pasted_text and answer.response.details.get("pasted"):
        return PASTED
    return ""
