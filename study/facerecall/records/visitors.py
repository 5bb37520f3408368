"""private/visitors.csv: the browsers and the panel sign-ups that each session was opened with."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from facerecall.plumbing.spreadsheets import append_row, read_table, whole_number, write_table

VISITORS = "visitors.csv"
UNDECIDED = 0
"""The sitting of a sign-up that was opened when there was nothing to do."""


class Arrival(NamedTuple):
    id: str
    panel: str = ""
    panel_id: str = ""
    panel_study: str = ""
    panel_session: str = ""
    browser: str = ""
    sitting: int = 1
    """The one that this sign-up or submission is for."""

    @property
    def listing(self) -> tuple[str, ...]:
        """Each sitting has its own: a new study on Prolific, and a new code on SONA."""
        return self.panel, self.panel_id.casefold(), self.panel_study or self.panel_session


def read_arrivals(private: Path) -> list[Arrival]:
    """An earlier release's table has no sittings."""
    path, texts = private / VISITORS, Arrival._fields[:-1]
    return [
        Arrival._make([*(row[name] for name in texts), _sitting(row.get("sitting", ""))])
        for row in (read_table(path, texts).values() if path.exists() else ())
    ]


def _sitting(cell: str) -> int:
    number = whole_number(cell)
    return 1 if number is None else number


def write_arrivals(private: Path, arrivals: Iterable[Arrival]) -> None:
    write_table(private / VISITORS, Arrival._fields, (each._asdict() for each in arrivals))


def add_arrival(private: Path, arrival: Arrival) -> None:
    """To a table that `write_arrivals` wrote."""
    append_row(private / VISITORS, Arrival._fields, arrival._asdict())
