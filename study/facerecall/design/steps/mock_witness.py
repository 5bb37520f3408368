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
    settings = LineupSettings(lineup_size=max(2, len(target.judges_fillers) + 1))
    # The plan goes by the size of the first target's lineup, and this one may be smaller.
    position = (target.positions[0] - 1) % settings.lineup_size + 1
    yield from decide(study, screen, settings, target, target.judges_fillers, position)
