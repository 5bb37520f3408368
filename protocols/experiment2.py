"""Experiment 2 (Rosenthal, 1998, section 7.2): composites built from memory."""

from facerecall.design.people import Participant
from facerecall.design.steps import (
    Context,
    Procedure,
    construct,
    expose,
    filler_task,
    goodbye,
    instruct,
    learn,
    lineup,
)


def procedure(study: Context, participant: Participant) -> Procedure:
    timing, total = study.timing, len(participant.targets)
    yield from instruct(study, "purpose")

    # One target is familiar: a famous person, or else a face that is learned here.
    if not participant.familiar.famous:
        yield from instruct(study, "learning")
        yield from learn(study, participant.familiar)

    # The familiar target comes first for every second participant.
    for number, target in enumerate(participant.targets, start=1):
        seconds = timing.exposure_seconds
        yield from instruct(study, "exposure", number=number, total=total, seconds=seconds)
        yield from expose(study, target, seconds=seconds)
        yield from instruct(study, "construction")
        yield from lineup(study, target, label="before")
        yield from instruct(study, "filler_task", minutes=timing.filler_minutes)
        yield from filler_task(study, minutes=timing.filler_minutes)
        yield from construct(study, target, in_view=False)  # picks, stop, then the best choice
        yield from lineup(study, target, label="after")

    return goodbye(study, "thanks")
