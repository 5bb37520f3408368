"""A screen that a study's script yields itself."""

from collections.abc import Iterator
from dataclasses import replace

from facerecall.design.kinds import Kind, NoSettings, Row, TidyTable, next_stamp
from facerecall.design.people import Photograph
from facerecall.design.reading.logged import Answered
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import FACE, TYPED, UNSTAMPED, Screen
from facerecall.plumbing.english import counted, duration, quoted, quoted_wording

OWN_STEPS = TidyTable(
    "own_steps",
    "a response to a script's own screen, or to its own yes-or-no question",
    "person",
    {
        **dict.fromkeys(("id", "role"), ""),
        "condition": "The levels that held for this person, or for this target",
        "step": "As its screen names it",
        "label": "As its screen names it, or the question's name",
        **dict.fromkeys(("target", "composite_id"), ""),
        "response": "The button's or slider's name, or face",
        "position": "",
        "text": "Anything that was typed",
        "correct": "1 if it was the screen's answer, where that has one",
        "seconds": "",
        "shown": "Whose photographs it showed, in their order and with ; between them",
        "picked": "",
    },
    private=("text",),
)


def stamped(study: Context, screen: Screen) -> Screen:
    """What a script has yielded, as the log is to have it."""
    if screen.stamp is UNSTAMPED:
        _refuse_unusable(study, screen)
        return replace(screen, stamp=next_stamp(study, screen.step, OWN, screen.target, {}))
    given = study.progress.latest
    if given and screen is not given and screen.kind != "end" and _asks_otherwise(screen, given):
        raise ValueError(
            f'the step "{screen.stamp.step}" has been given other buttons, faces or seconds, so '
            "its answers could not be scored. Leave it as it is, or yield a Screen of your own"
        )
    return screen


def _asks_otherwise(screen: Screen, given: Screen) -> bool:
    has_more_buttons = not screen.widgets.buttons.keys() <= given.widgets.buttons.keys()
    return has_more_buttons or (screen.faces, screen.seconds) != (given.faces, given.seconds)


def _refuse_unusable(study: Context, screen: Screen) -> None:
    widgets = screen.widgets
    can_end = screen.seconds or screen.away or screen.kind == "end"
    if not (can_end or widgets.enabled or screen.clickable_faces):
        raise ValueError(f'the screen "{screen.step}" never ends. Give it a button, or seconds')
    if widgets.entry and TYPED not in widgets.buttons:
        raise ValueError(f'the screen "{screen.step}" has a box, and needs the button "{TYPED}"')
    shown = (*screen.faces, screen.reference, screen.beside)
    for face in (each for each in shown if isinstance(each, Photograph)):
        if face not in study.person.photographs:
            raise ValueError(f"{face.path} is not among the photographs of this person's targets")


def response_row(answer: Answered) -> Row:
    response, people = answer.response, _people(answer)
    return {
        "step": response.step,
        "label": response.label,
        "response": response.response,
        "position": response.position,
        "text": answer.typed or None,
        "correct": response.correct,
        "seconds": answer.seconds,
        "shown": ";".join(people) or None,
        "picked": answer.picked.get("person") if response.response == FACE else None,
    }


def _on_view(answer: Answered) -> list[dict[str, str]]:
    details = answer.shown.details
    faces = details.get("faces", [])
    if only := details.get("only"):
        faces = [faces[only - 1]]
    return [*filter(None, [details.get("reference"), *faces, details.get("beside")])]


def _people(answer: Answered) -> list[str]:
    return [face["person"] for face in _on_view(answer) if "person" in face]


def _rows(step: Occurrence) -> Iterator[Row]:
    yield from map(response_row, step.answers)


def _sentence(step: Occurrence) -> str:
    """Words that the study does not spell out came from its data, and may name someone."""
    details, photographs = step.first.shown.details, len(_people(step.first))
    text, parts = details.get("text", ""), []
    if photographs:
        parts.append(counted(photographs, "photograph"))
    if drawn := len(_on_view(step.first)) - photographs:
        parts.append(counted(drawn, "drawn face"))
    if text:
        is_spelt_out = text in step.history.script or text in step.settings.text.values()
        parts.append(f"the text {quoted_wording(text)}" if is_spelt_out else "a text")
    words = f"saw {' with '.join(parts) or 'a blank screen'}"
    if "seconds" in details:
        words += f" for {duration(details['seconds'])}"
    if "away" in details:
        words += f" and went away for at least {duration(details['away'][0])}"
    if step.stamp.step in step.history.script:
        words += f" (the step {quoted(step.stamp.step)})"
    return words


def _allowance(step: Occurrence) -> float:
    details = step.first.shown.details
    if "away" in details:
        return float(details["away"][1])
    return float(details.get("seconds", step.seconds_taken))


def _run(*_: object) -> Step[None]:
    """The script has the screens."""
    yield from ()


OWN = Kind(
    name="own",
    title="",
    settings=NoSettings,
    run=_run,
    sentence=_sentence,
    roles=(),
    table=OWN_STEPS,
    rows=_rows,
    allowance=_allowance,
)
