"""The rows that describe a session: who it was, what they answered, and what was left out."""

from collections.abc import Container, Iterable, Iterator

from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.design.decisions import LINEUPS
from facerecall.design.logged import Answered
from facerecall.design.screens import TYPED
from facerecall.design.steps import PARTICIPANTS_STEPS
from facerecall.design.steps.sound import SOUND_CHECK
from facerecall.design.tasks import Row, tasks
from facerecall.records.faults import is_screening
from facerecall.records.record import Record, is_about
from facerecall.settings.factors import Levels, label

TORN = "no data lost"
_CHOOSING = (*LINEUPS, "sorting")


def levels_row(levels: Levels) -> Row:
    return {"condition": label(levels) or None} | {FACTOR + name: v for name, v in levels.items()}


def session_row(record: Record) -> Row:
    person, events = record.manifest.person, record.events
    is_timed = bool(events) and record.manifest.medium != "paper"
    hidden = [event.details.get("hidden_seconds", 0) for event in events]
    displays = (event.details.get("display", event.details) for event in events)
    windows = [display["window"] for display in displays if "window" in display]
    exposures = (answer for answer in record.answers if answer.shown.step == "exposure")
    device = record.device
    return {
        "id": record.id,
        "role": person.role,
        "slot": person.slot + 1,
        "finished": int(record.finished),
        "counted": int(record.counts),
        "started": events[0].time if is_timed else None,
        "minutes": round(events[-1].elapsed / 60, 3) if is_timed else None,
        "sittings": sum(event.event in ("started", "resumed") for event in events),
        "medium": record.manifest.medium,
        "hidden_seconds": round(sum(hidden), 3) if record.manifest.medium == "browser" else None,
        "window_width": min((width for width, _ in windows), default=None),
        "window_height": min((height for _, height in windows), default=None),
        "device": device or None,
        "exposure_width": _least_face_width(exposures),
        "face_width": _least_face_width(a for a in record.answers if a.shown.step in _CHOOSING),
        "automation": int(_answers_with(record, "automation") > 0) if device else None,
        "pasted_answers": _answers_with(record, "pasted") if device else None,
        "sound_checks": sum(answer.shown.step == SOUND_CHECK for answer in record.answers),
        "task": record.judge_kind,
    } | levels_row(person.levels)


def _least_face_width(answers: Iterable[Answered]) -> int | None:
    """A page says so with its answer, and the window with its screen."""
    widths = []
    for answer in answers:
        if size := answer.response.details.get("face_size"):
            widths.append(size[0])
        widths += [box[2] for box in answer.shown.details.get("display", {}).get("faces", ())]
    return min(widths, default=None)


def _answers_with(record: Record, detail: str) -> int:
    return sum(detail in answer.response.details for answer in record.answers)


def answer_rows(record: Record) -> Iterator[Row]:
    """A number that was asked for again counts by its last answer."""
    spoilt = {t.target.person for t in record.trials} - {
        t.target.person for t in record.trials if not t.faults
    }
    asked = [*record.answers, None]
    for answer, after in zip(record.answers, asked[1:], strict=True):
        shown, choice = answer.shown, answer.response.response
        if shown.step != "questionnaire" or shown.target in spoilt:
            continue
        condition = record.manifest.during(shown.target)
        question = condition.settings.questions.get(shown.label)
        is_number = bool(question and question.number)
        if (
            after
            and after.shown.label == shown.label
            and after.shown.details["text"] != (question and question.text)
            and is_number
        ):
            continue
        words = shown.details["buttons"][choice] if choice.startswith("choice.") else None
        is_measure = bool(question and question.number and not question.could_be_an_id)
        yield _about(record, shown.target) | {
            "question": shown.label,
            "answer": str(int(answer.typed))
            if is_measure and answer.typed
            else answer.typed or words,
            "is_free_text": int(TYPED in shown.details["buttons"] and not is_measure),
            "pasted": answer.pasted,
            "seconds": answer.seconds,
        }


def own_step_rows(record: Record, composites: Container[str]) -> Iterator[Row]:
    """Responses that no other table has, unless their composite is not among `composites`."""
    known = PARTICIPANTS_STEPS.union(*(task.steps for task in tasks().values()))
    spoilt = {trial.target.person for trial in record.trials if trial.faults}
    for answer in record.answers:
        shown, response = answer.shown, answer.response
        if shown.step in known or shown.target in spoilt or is_screening(shown):
            continue
        about = [work.composite for work in record.works if is_about(answer, work.composite)]
        if record.judge_kind == "composites" and any(each.id not in composites for each in about):
            continue
        only = about[0] if len(about) == 1 else None
        yield (
            _about(record, shown.target)
            | (
                {"target": only.target.person, "composite_id": only.id}
                | levels_row(only.target.levels)
                if only
                else {}
            )
            | {
                name: getattr(response, name)
                for name in ("step", "label", "response", "position", "correct")
            }
            | {"text": answer.typed or None, "seconds": answer.seconds}
        )


def left_out(record: Record) -> Iterator[Row]:
    """Whatever of one session is in no table, with the reason."""
    if record.excluded:
        yield left(record, record.excluded, record.discarded)
    elif not record.finished:
        rule = "has not come back" if record.expected_back else "has not finished"
        yield left(record, rule, f"{rule} ({len(record.answers)} responses so far)")
    elif record.manifest.person.role == "participant" and not record.trials:
        yield left(record, "finished without building a composite")
    elif not record.counts:
        yield left(record, f"had no valid trial ({record.trials[0].faults[0].rule})")
    for trial in record.trials:
        if trial.faults:
            yield left(record, trial.faults[0].rule, trial.fault_words, trial.target.person)
    if record.torn or any("torn_line" in event.details for event in record.events):
        yield left(record, TORN, "a half-written line of the log; no accepted response was in it")


def left(record: Record, rule: str, reason: str = "", target: str = "") -> Row:
    return _about(record, target) | {"reason": reason or rule, "rule": rule}


def _about(record: Record, target: str) -> Row:
    names = {"id": record.id, "role": record.manifest.person.role, "target": target}
    return names | levels_row(record.manifest.during(target).levels)
