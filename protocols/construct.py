"""One composite outside any study, for facerecall construct."""

from facerecall.design.people import Participant
from facerecall.design.steps import Context, Procedure, construct, explain_building, goodbye


def procedure(study: Context, witness: Participant) -> Procedure:
    yield from explain_building(study)
    yield from construct(study, None, in_view=False)
    return goodbye(study, "construct_thanks")
