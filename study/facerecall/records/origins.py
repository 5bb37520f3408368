"""The copies of a study that a folder holds, or lies in."""

from pathlib import Path
from typing import NamedTuple

from facerecall.records.copies import folders_under
from facerecall.records.places import MANIFEST, PRIVATE


class Origin(NamedTuple):
    """One copy. Loose sessions have a folder of results that holds nothing else."""

    results: Path
    sessions: list[Path]

    @property
    def private(self) -> Path:
        return self.results.parent / PRIVATE

    @property
    def settings(self) -> Path:
        return self.results.parent / "study.toml"


def origins(top: Path) -> list[Origin]:
    """Whether `top` is a copy, a folder above several, or a part of one."""
    found: dict[Path, list[Path]] = {}
    for folder, files in folders_under(top):
        if "study.toml" in files:
            found.setdefault(folder / "results", [])
        if MANIFEST in files:
            holder = folder.resolve().parent
            results = holder.parent if holder.name == "sessions" else holder
            found.setdefault(_as_given(results, folder), []).append(folder)
    return [Origin(*each) for each in found.items()]


def _as_given(place: Path, below: Path) -> Path:
    """As the user would write it, if their path passes through it."""
    return next((each for each in below.parents if each.resolve() == place), place)
