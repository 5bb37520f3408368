"""A judge who knows the targets says who a composite is."""

from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.screens import TYPED, Widgets
from facerecall.design.steps.judging import screen_about


def name_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite alone, and ask who it is."""
    yield replace(
        screen_about(study, composite, "naming"),
        kind="pair",
        text=study.text("naming"),
        widgets=Widgets(study.buttons(TYPED, "unknown"), entry="line"),
    )
