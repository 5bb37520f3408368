"""The thesis's own raw rows, sent through the table code and set beside its printed tables."""

import re
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
import pandas as pd

from facerecall.analysis import figures, tables
from facerecall.analysis.outcomes.models import Outcome, describe
from facerecall.analysis.page import figure_html, html_of, note_html, page_html, table_html
from facerecall.analysis.stats.comparisons import Measure, compare
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.specification import specify
from facerecall.analysis.tidy.design import Design
from facerecall.analysis.tidy.frames import csv_bytes
from facerecall.plumbing.files import BUNDLED
from facerecall.plumbing.written import Written

_DATA = BUNDLED / "results/thesis"
_EXPERIMENTS = {1: "Experiment 1: target in view", 2: "Experiment 2: from memory"}


def write_thesis(out: Path) -> pd.DataFrame:
    """Write report.html, tables.csv and comparison.csv. Returns the comparison."""
    raw = pd.read_csv(_DATA / "constructions.csv").rename(columns={"target": "condition"})
    raw["chance"] = tables.CHANCE
    printed = pd.read_csv(_DATA / "printed.csv", dtype=str)
    compared, sections, written = [], [], Written(out)
    for experiment, heading in _EXPERIMENTS.items():
        rows, in_view = raw[raw["experiment"] == experiment], experiment == 1
        sections.append(note_html(heading, "h2"))
        if in_view:
            picks = pd.read_csv(_DATA / "table_7_1.csv", index_col="generation")
            title = "One construction, as printed (the thesis has no raw rows behind it)"
            sections.append(table_html(tables.Table(title, picks, "7.1")))
        for table in (
            *tables.construction_tables(rows, in_view=in_view, thesis_sd=True),
            *tables.judging_tables(rows, in_view=in_view),
            *tables.raw_tables(rows, in_view=in_view),
        ):
            cells = printed[printed["table"] == table.number]
            if cells.empty:
                sections.append(table_html(table))
            else:
                compared.append(_compare(table, cells))
                sections.append(_side_by_side(table, compared[-1]))
        summary = tables.against_chance(rows)
        sections += [
            table_html(summary),
            note_html(
                "The thesis has no such table. Intervals and p allow for clustering by constructor."
            ),
            figure_html(figures.identification(rows, summary)),
            note_html("A mixed model", "h3"),
            note_html(
                "The thesis gives counts for each composite, so there is no term for judges."
            ),
        ]
        fit, outcome = (
            reanalysis(rows),
            Outcome(f"experiment{experiment}", "Identification", "", ""),
        )
        for each in describe(fit, compare(Measure.of_means(fit), {}, 0), outcome):
            if isinstance(each, tables.Table):
                written.write(out / f"{each.name}.csv", csv_bytes(each.frame.reset_index()))
            sections.append(html_of(each))
    comparison = pd.concat(compared)
    written.write(
        out / "tables.csv", csv_bytes(comparison[["table", "target", "statistic", "value"]])
    )
    written.write(out / "comparison.csv", csv_bytes(comparison))
    head = [
        note_html(
            "The data are from Rosenthal, A Computerised Face Recall System Using Eigenfaces, "
            "University of Cape Town, 1998. Its raw rows went through the same code as any study's."
        ),
        note_html(
            f"{comparison['agrees'].sum()} of the {len(comparison)} printed summary cells agree "
            "with the raw rows, to the precision printed. The others are highlighted and marked ≠. "
            "Here only, SDs of counts divide by n, as the thesis's do."
        ),
    ]
    written.write(
        out / "report.html", page_html("The thesis's tables, recomputed", [], head + sections)
    )
    return comparison


def reanalysis(rows: pd.DataFrame) -> LogisticFit:
    """Of one experiment's counts, as a row for each judgement by a judge of its own."""
    right, wrong = (
        rows.iloc[np.repeat(np.arange(len(rows)), rows[column].fillna(0).to_numpy(int))]
        for column in ("judges_correct", "judges_incorrect")
    )
    judged = pd.concat([right.assign(correct=1), wrong.assign(correct=0)])
    judged = judged.reset_index(names="composite_id").assign(judge=range(len(judged)))
    spec = specify(judged, ["condition"], Design())
    return LogisticFit(spec, spec.rows["correct"].to_numpy(float))


def _compare(table: tables.Table, cells: pd.DataFrame) -> pd.DataFrame:
    values = [
        float(table.frame[statistic][target])
        for target, statistic in zip(cells["target"], cells["statistic"], strict=True)
    ]
    rounded = [
        str(Decimal(str(value)).quantize(Decimal(printed), ROUND_HALF_UP))
        for value, printed in zip(values, cells["printed"], strict=True)
    ]
    agrees = (cells["printed"] == rounded).astype(int)
    return cells[["table", "target", "statistic", "printed"]].assign(
        value=values, rounded=rounded, agrees=agrees
    )


def _side_by_side(table: tables.Table, cells: pd.DataFrame) -> str:
    signs = cells["agrees"].map({1: " = ", 0: " ≠ "})
    text = cells.assign(text=cells["rounded"] + signs + cells["printed"])
    frame = text.pivot(index="target", columns="statistic", values="text")
    frame = frame.reindex(index=cells["target"].unique(), columns=cells["statistic"].unique())
    title = f"{table.title}: from the raw rows, then as printed"
    html = table_html(tables.Table(title, frame.rename_axis(columns=None), table.number))
    return re.sub(r"<td>([^<]*≠[^<]*)</td>", r"<td><mark>\1</mark></td>", html)
