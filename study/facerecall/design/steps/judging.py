"""Taking a judge through the tasks that the settings name."""

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite, Judge
from facerecall.design.screens import Screen
from facerecall.design.steps.attention import check_attention
from facerecall.design.steps.talking import instruct
from facerecall.design.tasks import tasks


def judging_tasks(study: Context, judge: Judge) -> Step[None]:
    """Each task in turn, for every composite. Later tasks show more of the targets."""
    for task in tasks().values():
        trials = [(study.during(each.target), each) for each in judge.composites]
        due = [(trial, each) for trial, each in trials if task.name in trial.settings.judging.tasks]
        if due and task.introduction:
            yield from instruct(study, task.introduction)
        for trial, composite in due:
            yield from task.run(trial, composite)
            # A lineup brings its own check. These two tasks show the targets' photographs anyway.
            if (
                task.name in ("sorting", "likeness")
                and "lineup" not in trial.settings.judging.tasks
            ):
                yield from check_attention(trial, study.target_photographs)


def screen_about(
    study: Context, composite: Composite, step: str, *, is_blind: bool = True
) -> Screen:
    """One with the composite on it. A blind task is spoilt once its target is given away."""
    study.require(composite.target)
    if is_blind and composite.target.person in study.seen:
        raise ValueError(f"an earlier step has given this target away, so {step} must come first")
    return Screen(
        "lineup",
        step,
        reference=composite.face,
        size="large",
        inner=study.settings.judging.inner_faces,
        target=composite.target.person,
        trial=composite.trial,
    )
