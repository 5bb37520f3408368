"""Sessions wherever they lie: in a backup, another station's copy, or a folder made by a slip."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from facerecall.plumbing.files import sha256
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.log import first_line
from facerecall.records.places import LOG, MANIFEST, PILOT, TRY_OUTS

_NOT_DATA = (PILOT, TRY_OUTS, ".git", ".venv")


def fingerprint(folder: Path) -> str:
    """Alike for all copies of a session, however far each has got. Empty if it has no event.

    The first event has the time to a millisecond, and the manifest's hash.
    """
    first = first_line(folder / LOG)
    return sha256(first)[:24] if first else ""


def other_name(id: str, folder: Path) -> str:
    """For a session whose ID someone else has too."""
    return f"{id}.{fingerprint(folder)[:6]}"


def full_name(folder: Path) -> str:
    """It names that session and no other, even where stations gave two people one ID."""
    name = tidy(folder.name)
    is_full = name == other_name(name.rpartition(".")[0], folder)
    return name if is_full or not fingerprint(folder) else other_name(name, folder)


def folders_under(top: Path, passing: Container[Path] = ()) -> Iterator[tuple[Path, list[str]]]:
    """With the names of their files. Pilots and try-outs are passed over."""
    for place, folders, files in os.walk(top):
        folder = Path(place)
        folders[:] = [
            name
            for name in sorted(folders)
            if folder / name not in passing and (name not in _NOT_DATA or folder.name == "sessions")
        ]
        yield folder, files


def sessions_under(top: Path, passing: Container[Path] = ()) -> list[Path]:
    return [folder for folder, files in folders_under(top, passing) if MANIFEST in files]
