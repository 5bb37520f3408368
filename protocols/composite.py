"""Composites from memory, on the appearance model, with the controls that study.toml turns on."""

from facerecall.design.people import Participant
from facerecall.design.steps import (
    Context,
    Procedure,
    construct,
    expose,
    filler_task,
    goodbye,
    instruct,
)


def procedure(study: Context, participant: Participant) -> Procedure:
    timing, total = study.timing, len(participant.targets)
    yield from instruct(study, "composite_purpose", total=total)

    # The order of the targets is counterbalanced.
    for number, target in enumerate(participant.targets, start=1):
        seconds = timing.exposure_seconds
        yield from instruct(study, "exposure", number=number, total=total, seconds=seconds)
        yield from expose(study, target, seconds=seconds)
        yield from instruct(study, "filler_task", minutes=timing.filler_minutes)
        yield from filler_task(study, minutes=timing.filler_minutes)
        yield from instruct(study, "composite_instructions")
        # Description, hair, picks, stop, the best choice, and last changes.
        yield from construct(study, target, in_view=False)

    return goodbye(study, "thanks")
