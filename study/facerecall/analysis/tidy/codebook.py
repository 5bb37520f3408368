"""The columns of the tidy tables, and what they mean."""

import tomllib
from pathlib import Path

from facerecall.design.decisions import LINEUP_COLUMNS
from facerecall.design.tasks import tasks

FACTOR = "factor_"
"""Each factor has a column, named by this and the factor."""

_BOOK = tomllib.loads(Path(__file__).with_name("codebook.toml").read_text(encoding="utf-8"))
_TRIAL = "participant target familiarity condition trial"
_TABLES: dict[str, dict[str, str]] = _BOOK["tables"] | {
    task.table: {
        **task.columns,
        "row": task.row,
        "private": " ".join(task.private),
        "columns": (
            "judge TRIAL {} composite_id" if task.is_about_composites else "judge target {}"
        ).format(" ".join(task.columns)),
    }
    for task in tasks().values()
}
COLUMNS: dict[str, list[str]] = {
    name: [
        *table["columns"]
        .replace("TRIAL", _TRIAL)
        .replace("LINEUP", " ".join(LINEUP_COLUMNS))
        .split(),
        "simulated",
    ]
    for name, table in _TABLES.items()
}


def private_columns(table: str) -> list[str]:
    """Those that can hold whatever a person typed."""
    return _TABLES[table].get("private", "").split()


def row_of(table: str) -> str:
    return _TABLES[table]["row"]


def meaning(table: str, column: str) -> str:
    name = "factor" if column.startswith(FACTOR) else column
    return str(_TABLES[table].get(name) or _BOOK["meanings"][name])
