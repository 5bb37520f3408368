"""What the judges' tasks share."""

from facerecall.design.context import Context
from facerecall.design.people import Composite
from facerecall.design.screens import Screen


def screen_about(study: Context, composite: Composite, step: str) -> Screen:
    study.require(composite.target)
    if step != "likeness" and composite.target.person in study.seen:
        raise ValueError("rate_likeness has given this target away, so it must come last")
    return Screen(
        "lineup",
        step,
        reference=composite.face,
        size="large",
        inner=study.settings.judging.inner_faces,
        target=composite.target.person,
        trial=composite.trial,
    )
