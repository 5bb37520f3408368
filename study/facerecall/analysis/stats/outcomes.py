"""Which factors a study's rows have, and which of its rows each main outcome counts."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from facerecall.analysis.stats.specification import LEAST_PEOPLE, LEAST_RANDOM_TARGETS
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.analysis.tidy.design import LINEUP, Design
from facerecall.design.kinds import tasks
from facerecall.settings.models import BUILT, SOURCE

SOURCE_COLUMN = FACTOR + SOURCE


def factors_of(rows: pd.DataFrame, design: Design) -> list[str]:
    """The study's own in its order, any familiarity, and which of a target's lineups it was.

    Judges' rows that have none of those compare a few targets.
    """
    own = [name for name in rows.columns if name.startswith(FACTOR)]
    names = dict.fromkeys([*design.levels, *own, "familiarity", LINEUP])
    found = [name for name in names if name in rows and rows[name].nunique(dropna=False) > 1]
    if LINEUP in found and len(found) > 1:
        # Where each condition has just one, which lineup it was is no factor of its own.
        others = [name for name in found if name != LINEUP]
        if rows.groupby(others, dropna=False)[LINEUP].nunique().max() == 1:
            found = others
    if found or not {"condition", "target", "judge"} <= {*rows.columns}:
        return found
    is_few = 1 < rows["target"].nunique() < LEAST_RANDOM_TARGETS
    return ["target"] if is_few and (rows["condition"] == rows["target"]).all() else []


def lone_makers(rows: pd.DataFrame) -> list[str]:
    """The sources whose pictures each count as a maker. One artist is no sample of artists."""
    if SOURCE_COLUMN not in rows:
        return []
    makers = rows.groupby(SOURCE_COLUMN)["participant"].nunique()
    return [str(name) for name in makers.index[makers < LEAST_PEOPLE] if name != BUILT]


def joined_to_source(rows: pd.DataFrame, design: Design) -> list[str]:
    """The factors that a picture from elsewhere has no level of."""
    if SOURCE_COLUMN not in rows:
        return []
    others = rows[rows[SOURCE_COLUMN].fillna(BUILT) != BUILT]
    names = factors_of(rows, design)
    return [name for name in names if name != SOURCE_COLUMN and others[name].isna().any()]


def across_sources(rows: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, Design]:
    """Judges' rows, arranged so that composites from different sources can be compared."""
    if SOURCE_COLUMN not in rows or rows.empty:
        return rows, design
    is_lone = rows[SOURCE_COLUMN].isin(lone_makers(rows))
    rows = rows.assign(participant=rows["participant"].mask(is_lone, rows["composite_id"]))
    lacking = joined_to_source(rows, design)
    if joined := [name for name in lacking if rows[name].nunique() > 1]:
        source = rows[SOURCE_COLUMN]
        parts = rows[joined].assign(last=source.mask(source == BUILT))
        names = parts.apply(lambda row: ", ".join(row.dropna()), axis=1)
        ranks = [design.ranks(rows, name) for name in (SOURCE_COLUMN, *joined)]
        order = tuple(name for *_, name in sorted({*zip(*ranks, names, strict=True)}))
        rows = rows.assign(**{SOURCE_COLUMN: names})
        design = design.model_copy(update={"levels": design.levels | {SOURCE_COLUMN: order}})
    return rows.drop(columns=lacking), design


class MainOutcome(NamedTuple):
    table: str
    column: str
    counted: str
    """The column that is 1 in the rows that count. If empty, all do."""
    rows: pd.DataFrame


def main_outcomes(tables: Mapping[str, pd.DataFrame]) -> Iterator[MainOutcome]:
    """One for each table of responses that has any rows."""
    kinds = {
        "naming": ("correct", "knew_target"),
        "judgements": ("correct", "target_present"),
        "lineups": ("correct", "target_present"),
        "likeness": ("rating", ""),
    } | {task.table.name: ("correct", "") for task in tasks().values() if task.outcome}
    for table, (column, counted) in kinds.items():
        rows = tables.get(table, pd.DataFrame())
        if rows.empty or (table == "naming" and (rows["outcome"] == "uncoded").any()):
            continue
        if not counted or rows[counted].isna().all():
            yield MainOutcome(table, column, "", rows)
        elif len(own := rows[rows[counted].eq(1).fillna(False)]):
            yield MainOutcome(table, column, counted, own)
