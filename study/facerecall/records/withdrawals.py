"""withdrawn.csv: how many withdrew or were screened out. Each has a mark, and so counts once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import read_table, whole_number, write_table
from facerecall.records.marks import read_marks

WITHDRAWN = "withdrawn.csv"


class Departure(NamedTuple):
    role: str
    rule: str
    people: int = 1
    mark: str = ""
    """The session's. An earlier release's row has none, and may count several people."""
    slot: int | None = None
    """The one that a participant left free."""


def read_departures(results: Path) -> list[Departure]:
    path, found = results / WITHDRAWN, []
    for line, row in read_table(path, ("role", "rule", "people")).items() if path.exists() else ():
        if not row["people"].isdecimal():
            raise UserError(f"{path}, line {line}: people must be a whole number. Correct it.")
        mark, slot = row.get("mark", ""), whole_number(row.get("slot", ""))
        found.append(Departure(row["role"], row["rule"], int(row["people"]), mark, slot))
    return found


def count_departures(results: Path, private: Path, departures: Iterable[Departure]) -> None:
    """Those that are not counted yet."""
    rows = read_departures(results)
    known = {each.mark for each in (*rows, *counted_earlier(private))}
    if new := {each.mark: each for each in departures if each.mark not in known}:
        table = (each._asdict() for each in (*rows, *new.values()))
        write_table(results / WITHDRAWN, Departure._fields, table)


def counted_earlier(private: Path) -> list[Departure]:
    """An earlier release kept a session's role and rule with its mark, apart from the count."""
    marks = read_marks(private).items()
    return [Departure(role, rule, mark=mark) for mark, (role, rule) in marks if role]


def withdrawn(results: Path) -> defaultdict[str, Counter[str]]:
    """By role, and then by rule."""
    counts = defaultdict[str, Counter[str]](Counter)
    for each in read_departures(results):
        counts[each.role][each.rule] += each.people
    return counts


def all_marks(results: Path, private: Path) -> set[str]:
    return {*read_marks(private), *(each.mark for each in read_departures(results))} - {""}
