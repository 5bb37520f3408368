"""Judging (Rosenthal, 1998, sections 7.1.2 and 7.2.2): find each composite's target."""

from facerecall.design.people import Judge
from facerecall.design.steps import (
    Context,
    Procedure,
    ask,
    goodbye,
    instruct,
    judging_tasks,
    questionnaire,
)


def procedure(study: Context, judge: Judge) -> Procedure:
    judging = study.settings.judging
    yield from questionnaire(study, judging.questions_before)
    # A yes to took_part or to either knows_anyone question excludes the judge.
    if (yield from ask(study, "took_part")):
        return goodbye(study, "cannot_judge")
    yield from instruct(study, "judge_welcome" if judging.is_as_in_thesis else "judge_tasks")

    # The tasks that study.toml names, with the composites' order and the targets' positions
    # counterbalanced.
    yield from judging_tasks(study, judge)

    if "naming" not in judging.tasks:  # which needs judges who know the targets
        famous = any(target.famous for target in judge.targets)
        yield from ask(study, "knows_anyone_not_famous" if famous else "knows_anyone")
    yield from questionnaire(study, judging.questions)
    return goodbye(study, "thanks")
