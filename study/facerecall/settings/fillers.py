"""Which of a target's fillers a study's lineups use.

Fillers are listed from the most similar. If a small lineup took the first ones, its size would go
together with their similarity. So it takes turns with all the fillers of the largest lineup.
"""

from typing import Literal

from facerecall.settings.factors import dotted, in_condition
from facerecall.settings.models import LineupSettings, Settings

Whose = Literal["memory", "judging"]
"""The settings of the participants' lineups, or of the judges'."""


def lineups_of(settings: Settings, whose: Whose) -> list[LineupSettings]:
    """In each level of the factor that varies their size, if one does."""
    for factor, levels in settings.factors.items():
        if any(f"{whose}.lineup_size" in dotted(changes) for changes in levels.values()):
            return [getattr(in_condition(settings, {factor: name}), whose) for name in levels]
    return [getattr(settings, whose)]


def largest_lineup(settings: Settings, whose: Whose) -> LineupSettings:
    return max(lineups_of(settings, whose), key=lambda lineup: lineup.lineup_size)


def takes_turns(lineup: LineupSettings, largest: LineupSettings) -> bool:
    return lineup.lineup_size < largest.lineup_size or lineup.lineup_size == 1


def fillers_in_use(settings: Settings, largest: LineupSettings) -> int:
    """How many, from the start of a target's list. Showups alone use the whole list."""
    if largest.lineup_size == 1:
        return max((len(target.fillers) for target in settings.targets), default=0)
    has_suspects = all(target.innocent_suspect for target in settings.targets)
    return largest.fillers_needed(has_suspect=has_suspects)


def fillers_in_a_preview(settings: Settings) -> int:
    """Those beside the target in the largest lineup, or all that showups take turns with."""
    largest = largest_lineup(settings, "judging" if settings.judging.protocol else "memory")
    return largest.lineup_size - 1 or fillers_in_use(settings, largest)
