"""A participant sees another participant's composite of their target."""

from facerecall.design.context import Context, Step
from facerecall.design.people import Participant, Target
from facerecall.design.screens import INTERRUPTED, Screen
from facerecall.design.steps.talking import instruct

VIEWING = "composite_viewing"


def view_composite(study: Context, participant: Participant, target: Target) -> Step[None]:
    """Only a yoked group has this step. A showing that is cut short is given again."""
    study.require(target)
    if not study.procedure.sees_composite or study.skips(target):
        return
    face = next(c.face for c in participant.composites if c.target.person == target.person)
    seconds = study.timing.viewing_seconds
    screen = Screen(
        "exposure",
        VIEWING,
        faces=(face,),
        size="large",
        seconds=seconds,
        once=True,
        target=target.person,
    )
    while True:
        yield from instruct(study, "other_witness", seconds=seconds)
        if (yield screen).choice != INTERRUPTED:
            return
