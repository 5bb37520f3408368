"""The decision about a lineup that a step's responses add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from facerecall.design.people import Target
from facerecall.design.reading.logged import Answered, Event
from facerecall.design.screens import NOT_THERE

CONFIDENCE = "confidence"
"""The `step` of the screen that asks for it."""
LINEUP_COLUMNS = (
    *("target_position", "position", "picked", "correct", "seconds", "same_photograph"),
    *("lineup_size", "sequential", "target_present", "outcome", "confidence"),
    *("has_innocent_suspect", "could_reject"),
)


@dataclass(frozen=True)
class Decision:
    """About one lineup. A sequential one takes several screens."""

    shown: Event
    began: float
    """When the showing that was answered did, in seconds since the session began."""
    faces: list[Any]
    is_sequential: bool
    target_position: int | None
    """None if the target was absent."""
    position: int | None
    """None if nobody was chosen."""
    seconds: float | None
    confidence: int | None

    @property
    def correct(self) -> bool:
        return self.position == self.target_position


def decision_in(answers: Sequence[Answered]) -> Decision | None:
    """From one lineup's screens. None if they stop short of it."""
    if not (screens := [answer for answer in answers if "faces" in answer.shown.details]):
        return None
    first, last = screens[0], screens[-1]
    details, only = last.shown.details, last.shown.details.get("only")
    if not only:
        right = details["answer"] if isinstance(details["answer"], int) else None
        position = last.response.position
    elif last.response.response == "yes" or only == len(last.faces):
        right = details.get("target_position")
        position = only if last.response.response == "yes" else None
    else:
        return None
    times = [each.seconds for each in screens]
    sure = [int(each.response.response) for each in answers if each.shown.step == CONFIDENCE]
    return Decision(
        first.shown,
        first.ended - (first.response.seconds or 0),
        last.faces,
        bool(only),
        right,
        position,
        None if None in times else round(sum(filter(None, times)), 3),
        sure[0] if sure else None,
    )


def lineup_row(decision: Decision, target: Target) -> dict[str, Any]:
    right, chosen = decision.target_position, decision.position
    shown = decision.faces[right - 1]["photograph"] if right else None
    picked = decision.faces[chosen - 1]["person"] if chosen else None
    # Whoever stands alone in a showup is the suspect, named or not.
    is_showup = len(decision.faces) == 1
    suspect = decision.faces[0]["person"] if is_showup else target.suspect and target.suspect.person
    wrong = "suspect" if picked == suspect else "filler"
    return {
        "target_position": right,
        "position": chosen,
        "picked": picked,
        "correct": int(decision.correct),
        "seconds": decision.seconds,
        "same_photograph": int(shown == target.exposure.path and not target.video),
        "lineup_size": len(decision.faces),
        "sequential": int(decision.is_sequential and not is_showup),
        "target_present": int(right is not None),
        "outcome": "nobody" if not chosen else "target" if chosen == right else wrong,
        "confidence": decision.confidence,
        "has_innocent_suspect": int(right is None and suspect is not None),
        "could_reject": int(
            decision.is_sequential or NOT_THERE in decision.shown.details.get("buttons", ())
        ),
    }
