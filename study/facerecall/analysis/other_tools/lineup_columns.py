"""Which column of someone else's table of lineups is which, and which of its values."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facerecall.faces.attributes import number
from facerecall.plumbing.english import listed
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.spreadsheets import NoHeaderError, column_key, read_table

Row = dict[str, str]

_PYWITNESS = {
    "size": "lineupSize",
    "presence": "targetLineup",
    "response": "responseType",
    "confidence": "confidence",
    "participant": "participantId",
    "target": "target",
    "time": "responseTime",
}
_SDTLU = _PYWITNESS | {
    "size": "lineup_size",
    "presence": "culprit_present",
    "response": "id_type",
    "confidence": "conf_level",
}
_MEANINGS: dict[str, dict[str, tuple[str, ...]]] = {
    "presence": {
        "present": ("targetPresent", "present"),
        "absent": ("targetAbsent", "absent"),
    },
    "response": {
        "suspect": ("suspectId", "suspect"),
        "innocent": ("designateId",),
        "filler": ("fillerId", "filler"),
        "nobody": ("rejectId", "reject"),
    },
}
"""For each meaning, pyWitness's word and then sdtlu's."""


@dataclass(frozen=True)
class Layout:
    """What the user has said of their table."""

    columns: Sequence[str] = ()
    """Each is WHAT=COLUMN."""
    values: Sequence[str] = ()
    """Each is MEANING=VALUE."""
    size: int | None = None
    """Of every lineup, if no column has it."""
    surest: Literal["highest", "lowest"] | None = None


@dataclass
class Columns:
    """A table's rows, and how to read each."""

    rows: dict[int, Row]
    names: Mapping[str, str]
    size: int | None
    given: dict[str, list[str]]
    """The user's values, by meaning."""

    def cell(self, row: Row, what: str) -> str:
        if what == "size" and self.size:
            return str(self.size)
        return row.get(column_key(self.names[what]), "")

    def meaning(self, row: Row, what: str) -> str:
        typed, meanings = self.cell(row, what), _MEANINGS[what]
        for name in meanings:
            if level(typed) in map(level, self.given.get(name, ())):
                return name
        for name, words in meanings.items():
            if re.sub(r"[\W_]", "", typed).casefold() in map(str.casefold, words):
                return name
        choices = listed((name for name in meanings if name != "innocent"), "or")
        raise ValueError(
            f'{self.names[what]} is "{typed}". Say whether that means {choices}, as in: '
            f'--value "{next(iter(meanings))}={typed}"'
        )


def level(cell: str) -> str:
    """Equal for spellings of one value."""
    return cell.casefold() if math.isnan(value := number(cell)) else f"{value:.12g}"


def read_columns(path: Path, layout: Layout) -> Columns:
    named = dict(_pairs("--column", layout.columns, [*_PYWITNESS]))
    needed = ["presence", "response", *named, *([] if layout.size else ["size"])]
    for usual in (_PYWITNESS, _SDTLU):
        names = usual | named
        with suppress(NoHeaderError):
            rows = read_table(path, [names[what] for what in needed])
            return Columns(rows, names, layout.size, _values(layout.values))
    wanted = listed(dict.fromkeys((_PYWITNESS | named)[what] for what in needed))
    raise UserError(
        f"{path}: no row names all of the columns {wanted}. Say which of yours is which, as in: "
        "--column presence=TargetPresent --column response=Choice --column size=LineupSize. If no "
        "column has the lineup's size, give it with --size."
    )


def _values(typed: Sequence[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for name, value in _pairs("--value", typed, [n for own in _MEANINGS.values() for n in own]):
        rivals = next(own for own in _MEANINGS.values() if name in own).keys() - {name}
        if any(level(value) in map(level, given.get(each, ())) for each in rivals):
            raise UserError(f'--value: "{value}" is given two meanings. Keep one.')
        given.setdefault(name, []).append(value)
    return given


def _pairs(option: str, typed: Sequence[str], allowed: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for each in typed:
        name, sign, value = (part.strip() for part in each.partition("="))
        if not sign or name.casefold() not in allowed:
            remedy = suggest(name, allowed) if sign else f"Write it as {allowed[0]}={each}."
            raise UserError(f"{option} {each}: it is not understood. {remedy}")
        pairs.append((name.casefold(), value))
    return pairs
