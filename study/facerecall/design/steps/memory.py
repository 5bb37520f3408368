"""A participant looks for their target in a lineup."""

from typing import Literal

from facerecall.design.context import Context, Step
from facerecall.design.people import Target
from facerecall.design.screens import Screen
from facerecall.design.steps.lineups import decide
from facerecall.plumbing.errors import UserError
from facerecall.settings.models import FILLER_LISTS


def first_choice(label: str) -> int:
    """Which of a target's positions and sets of fillers a lineup takes, unless that is used."""
    return int(label != "before")


def lineup(
    study: Context, target: Target, *, label: Literal["before", "after", "later"]
) -> Step[None]:
    """Test memory for the target. Each further lineup has other fillers and another position."""
    study.require(target)
    if label not in ("before", "after", "later"):
        raise ValueError(f'label must be "before", "after" or "later", not "{label}"')
    if study.skips(target):
        return
    number = study.count(f"lineup of {target.person}")
    if number > len(target.fillers):
        remedy = (
            f"Run facerecall rebuild --recast --lineups {number} on the study's folder."
            if number <= len(FILLER_LISTS)
            else f"The limit is {len(FILLER_LISTS)}, so remove one from the protocol."
        )
        raise UserError(
            f'study.toml: targets: "{target.person}" has {number} memory lineups, and each needs '
            f"fillers of its own. {remedy}"
        )
    which, settings = first_choice(label), study.settings.memory
    used = study.lineups_used.setdefault(target.person, set())
    if which in used:
        which = min({*range(len(target.fillers))} - used)
    used.add(which)
    fillers = target.fillers[
        (which ^ target.swap_fillers if which < 2 else which) % len(target.fillers)
    ]
    text = study.text("lineup_one" if settings.is_one_at_a_time else f"lineup_{label}")
    is_one_of_several = len(study.exposed) > 1 and target.person in study.exposed
    if label == "later" and is_one_of_several:
        place = study.exposed.index(target.person) + 1
        text = f"{study.text('lineup_whose', number=place, total=len(study.exposed))}\n{text}"
    screen = Screen("lineup", "lineup", label, text, target=target.person)
    yield from decide(study, screen, settings, target, fillers, target.positions[which])
