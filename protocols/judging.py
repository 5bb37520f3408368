"""Judging (Rosenthal, 1998, sections 7.1.2 and 7.2.2): find each composite's target."""

from facerecall.design.people import Judge
from facerecall.design.steps import Context, Procedure, ask, goodbye, instruct, judge_composite


def procedure(study: Context, judge: Judge) -> Procedure:
    # A yes to took_part or to either knows_anyone question excludes the judge.
    if (yield from ask(study, "took_part")):
        return goodbye(study, "cannot_judge")
    yield from instruct(study, "judge_welcome")

    # One participant's composites, with their order and the targets' positions counterbalanced.
    for composite in judge.composites:
        yield from judge_composite(study, composite)

    famous = any(composite.target.famous for composite in judge.composites)
    yield from ask(study, "knows_anyone_not_famous" if famous else "knows_anyone")
    return goodbye(study, "thanks")
