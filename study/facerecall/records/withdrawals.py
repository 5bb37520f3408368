"""How many people withdrew."""

from collections import Counter, defaultdict

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import read_table, write_table
from facerecall.records.archive import Archive
from facerecall.records.marks import Marks, add_marks, read_marks

_COLUMNS = ("role", "rule", "people")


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


def mark_and_count(archive: Archive, marks: Marks) -> None:
    """A session that has its mark already is not counted again."""
    known = read_marks(archive.private)
    if new := {each: own for each, own in marks.items() if each not in known}:
        add_marks(archive.make_private(), new)
    for role, rule in new.values():
        if role:
            count_withdrawal(archive, role, rule)
