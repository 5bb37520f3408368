"""A study that is ready to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from facerecall.design.context import Kit
from facerecall.design.people import Photograph, Target
from facerecall.design.scripts import Script
from facerecall.faces.catalogue import Entry, by_person
from facerecall.faces.recipe import Recipe
from facerecall.faces.space import FaceSpace
from facerecall.gallery.index import Gallery
from facerecall.settings.factors import Key, Levels, key
from facerecall.settings.models import Settings

CATALOGUE = "stimuli/faces.csv"
MOCK_PROTOCOL = "protocols/mock_witness.py"
DEMONSTRATION = (
    "This face set has enough people for a demonstration, not for a study. Its face space is "
    "small and its lineups share fillers, which can give a target away."
)


@dataclass(frozen=True)
class Arm:
    """The study in one condition."""

    settings: Settings
    targets: tuple[Target, ...]
    space: FaceSpace
    space_path: Path
    space_sha256: str
    protocol: Script
    judging: Script
    engine: Script | None
    """The study's own engine, if it has one."""
    mugshots: Gallery | None
    mugshot_path: Path | None

    @property
    def mean_face(self) -> Recipe:
        return Recipe(weights=(0.0,) * self.space.dimensions)


@dataclass(frozen=True)
class Study:
    folder: Path
    arms: Mapping[Key, Arm]
    practice: Photograph | None
    entries: Sequence[Entry]
    mock: Script | None
    """The mock witnesses' protocol, if there are to be any."""
    notes: tuple[str, ...]
    """Things to know that do not stop a session."""

    def at(self, levels: Levels) -> Arm:
        return self.arms[key(levels)]

    def kit(self, levels: Levels) -> Kit:
        arm = self.at(levels)
        return Kit(arm.settings, arm.space, arm.engine, arm.mugshots)

    @property
    def settings(self) -> Settings:
        return self.at({}).settings

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.at({}).targets

    def people(self, *roles: str) -> int:
        """How many have one of those roles or, with none given, how many there are."""
        return len(by_person(entry for entry in self.entries if not roles or entry.role in roles))
