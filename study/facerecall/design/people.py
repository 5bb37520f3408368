"""Who is shown and who takes part, as a protocol receives them."""

from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from facerecall.faces.landmarks import Points
from facerecall.faces.recipe import Recipe, Weights
from facerecall.plumbing.frozen import Frozen
from facerecall.settings.factors import Levels
from facerecall.settings.models import LineupSettings


class Photograph(Frozen):
    person: str
    path: str
    """From the study's stimuli folder."""
    sha256: str
    points: Points


_Shared = Annotated[Photograph, AfterValidator(lru_cache(4096)(lambda photograph: photograph))]
"""Thousands of sessions name the same photographs, and share one copy of each."""


class Video(Frozen):
    path: str
    """From the study's stimuli folder."""
    sha256: str
    seconds: float


class Target(Frozen):
    person: str
    famous: bool
    weights: Weights
    """The exposure photograph's projection into the face space."""
    exposure: _Shared
    lineup: _Shared
    learning: tuple[_Shared, ...]
    fillers: tuple[tuple[_Shared, ...], ...]
    """The judges' fillers, and then any further sets."""
    swap_fillers: bool = False
    """Whether the second set is in the first memory lineup."""
    positions: tuple[int, ...] = ()
    """The target's position in each lineup, from 1. Counterbalancing sets them."""
    absent: bool = False
    """Whether a filler takes that position instead."""
    levels: Levels = Field(default_factory=dict)
    video: Video | None = None
    description: str = ""

    @property
    def photographs(self) -> list[Photograph]:
        fillers = [filler for lineup in self.fillers for filler in lineup]
        return [self.exposure, self.lineup, *self.learning, *fillers]


class Participant(Frozen):
    role: Literal["participant"] = "participant"
    id: str
    slot: int
    targets: tuple[Target, ...]
    """In this participant's order."""
    familiar_index: int
    practice: Photograph | None
    levels: Levels = Field(default_factory=dict)
    """Of the factors between participants."""

    @property
    def familiar(self) -> Target:
        """The famous target, or else the one whose turn it is to be learned."""
        return self.targets[self.familiar_index]

    @property
    def photographs(self) -> list[Photograph]:
        shown = [photograph for target in self.targets for photograph in target.photographs]
        return shown + ([self.practice] if self.practice else [])


class Composite(Frozen):
    trial: int
    target: Target
    face: Recipe


class Judge(Frozen):
    role: Literal["judge"] = "judge"
    id: str
    slot: int
    """Counts the judges of one participant."""
    participant: str
    """For the mean face or mock witnesses, a name in brackets, which no ID can be."""
    composites: tuple[Composite, ...]
    levels: Levels = Field(default_factory=dict)
    kind: Literal["composites", "mean_face", "mock_witness"] = "composites"

    @property
    def targets(self) -> list[Target]:
        return [each.target for each in self.composites]

    @property
    def photographs(self) -> list[Photograph]:
        return [photograph for target in self.targets for photograph in target.photographs]


def too_few_fillers(person: str, count: int, lineup: LineupSettings) -> str:
    if count >= lineup.fillers_needed:
        return ""
    absent = " that may lack its target" * lineup.target_absent
    return (
        f'"{person}" has a list of {count} fillers, and a lineup of {lineup.lineup_size}{absent} '
        f"needs {lineup.fillers_needed}. Add to the list, or lower lineup_size."
    )
