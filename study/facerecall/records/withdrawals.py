"""What is left of people who withdrew: their number, and marks to know them again by."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256
from facerecall.plumbing.spreadsheets import read_table, write_table
from facerecall.records.archive import Archive

_COLUMNS = ("role", "rule", "people")
_MARKS, _MARK_COLUMNS = "withdrawn_marks.csv", ("mark", "role", "rule")

Marks = Mapping[str, tuple[str, str]]
"""The mark of a session has the role and the rule that it was counted under. Others have none."""


def withdrawn(archive: Archive) -> defaultdict[str, Counter[str]]:
    """By role, and then by rule."""
    path, counts = archive.folder / "withdrawn.csv", defaultdict[str, Counter[str]](Counter)
    for line, row in read_table(path, _COLUMNS).items() if path.exists() else ():
        if not row["people"].isdecimal():
            raise UserError(f"{path}, line {line}: people must be a whole number. Correct it.")
        counts[row["role"]][row["rule"]] += int(row["people"])
    return counts


def count_withdrawal(archive: Archive, role: str, rule: str) -> None:
    counts = withdrawn(archive)
    counts[role][rule] += 1
    rows = [(who, *each) for who, rules in counts.items() for each in rules.items()]
    write_table(
        archive.folder / "withdrawn.csv",
        _COLUMNS,
        [dict(zip(_COLUMNS, r, strict=True)) for r in rows],
    )


def mark(kind: str, name: str) -> str:
    """A one-way hash of an "id", "session", "composite", "browser", "prolific" or "sona" name."""
    return "m" + sha256(f"{kind}\n{name.casefold()}".encode())[:24]


def read_marks(private: Path) -> Marks:
    rows = read_table(path, _MARK_COLUMNS).values() if (path := private / _MARKS).exists() else ()
    return {row["mark"]: (row["role"], row["rule"]) for row in rows}


def add_marks(archive: Archive, new: Marks) -> None:
    marks = {**new, **read_marks(archive.private)}
    rows = [dict(zip(_MARK_COLUMNS, (m, *own), strict=True)) for m, own in sorted(marks.items())]
    write_table(archive.make_private() / _MARKS, _MARK_COLUMNS, rows)
