"""The steps of a log from before format 7, whose screens have no stamps.

They are guessed from the screens' names, as those releases gave them. Those logs will not change,
so nothing here should.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from facerecall.design.reading.logged import Answered, Event
from facerecall.design.screens import UNSTAMPED, Stamp

FIRST_STAMPED_FORMAT = 7
_KINDS = {
    "consent": "consent",
    "sound_check": "sound_check",
    "instruction": "instruct",
    "question": "yes_or_no",
    "questionnaire": "ask",
    "learning": "learn",
    "exposure": "expose",
    "filler_task": "filler_task",
    "return_visit": "return_visit",
    "composite_viewing": "view_composite",
    "attention_check": "attention_check",
    "lineup": "lineup",
}
_TASKS = ("judgement", "mock_lineup", "naming", "sorting", "likeness", "photograph_naming")
_LINEUPS = ("lineup", "judgement", "mock_lineup")
_PRACTISING = ("practice", "practice_best_choice")
_BUILDING = ("description", "control", "construction", "best_choice", *_PRACTISING)
_INSTRUCTIONS_OF = {
    "expose": ("exposure_interrupted",),
    "filler_task": ("time_up",),
    "return_visit": ("returned", "returned_late"),
    "learn": ("showing_again",),
}


def guessed_stamps(answers: Sequence[Answered]) -> Iterator[tuple[Stamp, Answered]]:
    practice = {a.shown.trial for a in answers if a.shown.step in _PRACTISING}
    stamp, previous, lineups = UNSTAMPED, None, Counter[tuple[str, str]]()
    for answer in answers:
        shown = answer.shown
        kind = _kind(shown, is_practice=not shown.target and shown.trial in practice)
        if not (previous and _goes_on(stamp, kind, previous, answer)):
            names = {"instruct": shown.label, "yes_or_no": shown.label, "own": shown.step}
            stamp = Stamp(stamp.number + 1, names.get(kind, kind), kind, shown.target)
            lineups[shown.target, shown.label] += kind == "lineup"
        previous = answer
        if kind == "lineup" and (number := lineups[shown.target, shown.label]) > 1:
            answer = replace(answer, shown=replace(shown, label=f"{shown.label} {number}"))
        yield stamp, answer


def _kind(shown: Event, *, is_practice: bool) -> str:
    if shown.step in _BUILDING and shown.trial is not None:
        return "practise" if is_practice else "construct"
    if shown.step in _LINEUPS and not _is_a_usual_lineup(shown):
        return "own"
    if shown.step in _TASKS and shown.trial is not None:
        return shown.step
    if shown.step == "questionnaire" and shown.label.startswith(("free_description", "feature: ")):
        return "describe"
    if (shown.step, shown.label) == ("question", "knows_target") and shown.target:
        return "knows_target"
    return _KINDS.get(shown.step, "own")


def _is_a_usual_lineup(shown: Event) -> bool:
    """With a button or a time limit that a script added, its answer cannot be scored."""
    details = shown.details
    has_usual_buttons = details.get("buttons", {}).keys() <= {"not_there", "yes", "no"}
    is_whole = shown.target and "faces" in details and "answer" in details
    return bool(is_whole and has_usual_buttons and "seconds" not in details)


def _goes_on(stamp: Stamp, kind: str, previous: Answered, answer: Answered) -> bool:
    """Whether that answer belongs to the step that the one before it did."""
    shown = answer.shown
    if shown.step == "confidence":
        return stamp.kind in _LINEUPS
    if kind == "instruct":
        is_given_again = previous.response.response == "interrupted"
        if stamp.kind == "view_composite" and is_given_again:
            return True
        return shown.label in _INSTRUCTIONS_OF.get(stamp.kind, ())
    if kind != stamp.kind:
        return False
    if kind == "filler_task":
        return shown.round != 1
    if kind in _LINEUPS:
        return bool(shown.details.get("only", 1) > 1)
    if kind in ("construct", "practise"):
        return (shown.target, shown.trial) == (previous.shown.target, previous.shown.trial)
    has_several_screens = kind in ("ask", "describe", "learn", "sound_check", "view_composite")
    return has_several_screens and shown.target == stamp.target
