"""Experiment 2 (Rosenthal, 1998, section 7.2): composites built from memory."""

from facerecall.design.people import Participant
from facerecall.design.steps import (
    Context,
    Procedure,
    consent,
    construct,
    debrief,
    describe,
    expose,
    filler_task,
    goodbye,
    instruct,
    learn,
    lineup,
    questionnaire,
    return_visit,
)


def procedure(study: Context, participant: Participant) -> Procedure:
    total, familiar = len(participant.targets), participant.familiar
    if not (yield from consent(study)):
        return goodbye(study, "declined")
    yield from questionnaire(study, study.procedure.questions_before)
    yield from instruct(study, "purpose")

    # One target is familiar: a famous person, or else a face that is learned here.
    if not familiar.famous:
        yield from instruct(study, "learning")
        yield from learn(study.during(familiar), familiar)

    # The familiar target comes first for every second participant.
    for number, target in enumerate(participant.targets, start=1):
        trial = study.during(target)  # the study, in this target's condition
        timing = trial.timing
        seconds = target.video.seconds if target.video else timing.exposure_seconds
        yield from instruct(trial, "exposure", number=number, total=total, seconds=seconds)
        yield from expose(trial, target, seconds=seconds)
        yield from describe(trial, target, when="after_exposure")
        yield from instruct(trial, "construction")
        yield from lineup(trial, target, label="before")
        if timing.filler_minutes:
            yield from instruct(trial, "filler_task", minutes=timing.filler_minutes)
            yield from filler_task(trial, minutes=timing.filler_minutes)
        yield from return_visit(trial, hours=timing.delay_hours)
        yield from describe(trial, target, when="after_delay")
        yield from construct(trial, target, in_view=False)  # picks, stop, then the best choice
        yield from lineup(trial, target, label="after")
        yield from questionnaire(trial, trial.procedure.questions_each, target)

    yield from questionnaire(study, study.procedure.questions_after)
    return debrief(study)
