"""The columns of the tidy tables, and what they mean."""

import tomllib
from pathlib import Path

FACTOR = "factor_"
"""Each factor has a column, named by this and the factor."""

_BOOK = tomllib.loads(Path(__file__).with_name("codebook.toml").read_text(encoding="utf-8"))
_TRIAL = "participant target familiarity condition trial"
_LINEUP = (
    "target_position position picked correct seconds same_photograph "
    "lineup_size sequential target_present outcome confidence"
)
COLUMNS: dict[str, list[str]] = {
    name: [
        *table["columns"].replace("TRIAL", _TRIAL).replace("LINEUP", _LINEUP).split(),
        "simulated",
    ]
    for name, table in _BOOK["tables"].items()
}


def row_of(table: str) -> str:
    return str(_BOOK["tables"][table]["row"])


def meaning(table: str, column: str) -> str:
    name = "factor" if column.startswith(FACTOR) else column
    return str(_BOOK["tables"][table].get(name) or _BOOK["meanings"][name])
