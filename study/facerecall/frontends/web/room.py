"""How large a window a person needs, in CSS pixels."""

from facerecall.design.steps.building import CONSTRUCT
from facerecall.design.study import Study
from facerecall.sessions.session import Session

Size = tuple[int, int]

TO_BUILD: Size = (1000, 540)
TO_STUDY_A_FACE: Size = (280, 240)
ANY: Size = (0, 0)


def room_for_newcomer(study: Study, role: str) -> Size:
    """That of whichever group needs most. Otherwise only some groups would have phones in them."""
    return TO_BUILD if role == "participant" and study.shows(CONSTRUCT) else ANY


def room_for(study: Study, session: Session) -> Size:
    """Nobody is shown a target in a window in which they could not go on to build it."""
    if session.manifest.person.role == "judge":
        return ANY
    will_build = any(CONSTRUCT in study.kinds_at(each.levels) for each in session.unbuilt)
    if will_build or session.screen.kind in ("grid", "panel"):
        return TO_BUILD
    return TO_STUDY_A_FACE if session.screen.kind == "exposure" else ANY
