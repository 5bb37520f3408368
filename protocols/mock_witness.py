"""Are the lineups fair? People who never saw a target try to guess which face it is."""

from facerecall.design.people import Judge
from facerecall.design.steps import (
    Context,
    Procedure,
    ask,
    goodbye,
    instruct,
    mock_lineup,
    questionnaire,
)


def procedure(study: Context, judge: Judge) -> Procedure:
    yield from questionnaire(study, study.settings.judging.questions_before)
    # A yes to took_part or to either knows_anyone question excludes the judge.
    if (yield from ask(study, "took_part")):
        return goodbye(study, "cannot_judge")
    yield from instruct(study, "mock_welcome")
    for composite in judge.composites:  # only their lineups are shown
        yield from mock_lineup(study, composite)

    famous = any(target.famous for target in judge.targets)
    yield from ask(study, "knows_anyone_not_famous" if famous else "knows_anyone")
    return goodbye(study, "thanks")
