"""A judge rates how like its target a composite is."""

from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.steps.judging import screen_about
from facerecall.design.steps.lineups import scale_of

_SCALE = tuple(map(str, range(1, 8)))


def rate_likeness(study: Context, composite: Composite) -> Step[None]:
    """Show a composite beside its target. That gives the target away, so do it last."""
    study.seen.add(composite.target.person)
    yield replace(
        screen_about(study, composite, "likeness"),
        kind="pair",
        text=study.text("likeness"),
        faces=(composite.target.lineup,),
        only=1,
        widgets=scale_of(_SCALE),
    )
