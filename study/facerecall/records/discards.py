"""discarded.json: the sessions that the experimenter has left out, and why."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal

from facerecall.plumbing.files import read_stored, write_whole
from facerecall.plumbing.frozen import Frozen

DISCARDED = "discarded.json"
RULE = "was discarded by the experimenter"


class Discard(Frozen):
    role: str
    reason: str
    """Empty if it was taken back."""
    fingerprint: str
    """Of the session, since someone else could come to have its ID."""
    time: datetime
    """Where two copies of a study disagree, the later decision holds."""


class _File(Frozen):
    format: Literal[1] = 1
    sessions: dict[str, Discard]


def read_discards(results: Path) -> dict[str, Discard]:
    """By ID."""
    path = results / DISCARDED
    return read_stored(path, path.read_bytes(), _File, 1).sessions if path.exists() else {}


def write_discards(results: Path, discards: Mapping[str, Discard]) -> None:
    if discards != read_discards(results):
        content = _File(sessions=dict(discards)).model_dump_json(indent=1)
        write_whole(results / DISCARDED, content.encode())
