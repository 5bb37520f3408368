"""Experiment 1 (Rosenthal, 1998, section 7.1): composites built with the target in view."""

from facerecall.design.people import Participant
from facerecall.design.steps import Context, Procedure, construct, goodbye, instruct, practise


def procedure(study: Context, participant: Participant) -> Procedure:
    yield from instruct(study, "explanation")
    yield from instruct(study, "practice")
    yield from practise(study, participant.practice, minutes=study.timing.practice_minutes)

    # Each participant gets the targets in another order.
    for number, target in enumerate(participant.targets, start=1):
        yield from instruct(study, "next_target", number=number, total=len(participant.targets))
        yield from construct(study, target, in_view=True)  # picks, stop, then the best choice

    return goodbye(study, "thanks")
