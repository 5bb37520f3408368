"""One-way hashes, by which people who withdrew are known again."""

from collections.abc import Mapping
from pathlib import Path

from facerecall.plumbing.files import sha256
from facerecall.plumbing.spreadsheets import read_table, write_table
from facerecall.records.copies import fingerprint

_MARKS, _MARK_COLUMNS = "withdrawn_marks.csv", ("mark", "role", "rule")

Marks = Mapping[str, tuple[str, str]]
"""The mark of a session has the role and the rule that it was counted under. Others have none."""


def mark(kind: str, name: str) -> str:
    """A one-way hash of an "id", "session", "composite", "browser", "prolific" or "sona" name."""
    return "m" + sha256(f"{kind}\n{name.casefold()}".encode())[:24]


def read_marks(private: Path) -> Marks:
    rows = read_table(path, _MARK_COLUMNS).values() if (path := private / _MARKS).exists() else ()
    return {row["mark"]: (row["role"], row["rule"]) for row in rows}


def add_marks(private: Path, new: Marks) -> None:
    marks = {**new, **read_marks(private)}
    rows = [dict(zip(_MARK_COLUMNS, (m, *own), strict=True)) for m, own in sorted(marks.items())]
    write_table(private / _MARKS, _MARK_COLUMNS, rows)


def session_mark(folder: Path) -> str:
    return mark("session", fingerprint(folder))
