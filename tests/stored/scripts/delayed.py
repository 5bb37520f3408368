"""Does building a composite harm later identification? Three other groups build none."""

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
    lineup,
    questionnaire,
    return_visit,
    view_composite,
)


def procedure(study: Context, participant: Participant) -> Procedure:
    total = len(participant.targets)
    if not (yield from consent(study)):
        return goodbye(study, "declined")
    yield from questionnaire(study, study.procedure.questions_before)
    yield from instruct(study, "delayed_purpose", total=total)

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
        yield from describe(trial, target, when="after_delay")
        yield from view_composite(trial, participant, target)  # in the yoked group
        if trial.procedure.builds:
            yield from explain_building(trial)
            yield from construct(trial, target, in_view=False)
            yield from questionnaire(trial, trial.procedure.questions_each, target)
        else:
            yield from instruct(trial, "filler_task", minutes=timing.control_minutes)
            yield from filler_task(trial, minutes=timing.control_minutes)

    yield from return_visit(study, hours=study.timing.delay_hours)
    for target in participant.targets:
        yield from lineup(study.during(target), target, label="later")

    yield from questionnaire(study, study.procedure.questions_after)
    return debrief(study)
