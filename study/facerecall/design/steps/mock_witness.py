"""Someone who never saw a target guesses, to test whether its lineup is fair."""

from facerecall.design.context import Context, Step
from facerecall.design.people import Composite
from facerecall.design.screens import Screen
from facerecall.design.steps.lineups import decide
from facerecall.settings.models import LineupSettings


def mock_lineup(study: Context, composite: Composite) -> Step[None]:
    """Ask someone who has seen neither target nor composite to guess who the target is."""
    target = composite.target
    text = (
        study.text("mock_described", description=target.description)
        if target.description
        else study.text("mock_undescribed")
    )
    screen = Screen("lineup", "mock_lineup", "", text, target=target.person, trial=composite.trial)
    settings = LineupSettings(lineup_size=len(target.fillers[0]) + 1)
    yield from decide(study, screen, settings, target, target.fillers[0], target.positions[0])
