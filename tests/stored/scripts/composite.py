"""Composites from memory, on the appearance model, with the controls that study.toml turns on."""

from facerecall.design.people import Participant
from facerecall.design.steps import (
    Context,
    Procedure,
    consent,
    construct,
    debrief,
    describe,
    explain_building,
    expose,
    filler_task,
    goodbye,
    instruct,
    questionnaire,
    return_visit,
)


def procedure(study: Context, participant: Participant) -> Procedure:
    total = len(participant.targets)
    if not (yield from consent(study)):
        return goodbye(study, "declined")
    yield from questionnaire(study, study.procedure.questions_before)
    yield from instruct(study, "building_purpose", total=total)

    # The order of the targets is counterbalanced.
    for number, target in enumerate(participant.targets, start=1):
        trial = study.during(target)  # the study, in this target's condition
        timing = trial.timing
        seconds = target.video.seconds if target.video else timing.exposure_seconds
        warning = "exposure" if total > 1 else "only_exposure"
        yield from instruct(trial, warning, number=number, total=total, seconds=seconds)
        yield from expose(trial, target, seconds=seconds)
        yield from describe(trial, target, when="after_exposure")
        if timing.filler_minutes:
            yield from instruct(trial, "filler_task", minutes=timing.filler_minutes)
            yield from filler_task(trial, minutes=timing.filler_minutes)
        yield from return_visit(trial, hours=timing.delay_hours)
        yield from describe(trial, target, when="after_delay")
        yield from explain_building(trial)
        # Description, colours, hair, picks, stop, the best choice, and last changes.
        yield from construct(trial, target, in_view=False)
        yield from questionnaire(trial, trial.procedure.questions_each, target)

    yield from questionnaire(study, study.procedure.questions_after)
    return debrief(study)
