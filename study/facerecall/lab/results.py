"""What a sweep's notebook works with: its tables, and curves with intervals."""

import json
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from facerecall.analysis.figures import plain
from facerecall.analysis.page import show
from facerecall.analysis.tables import CHANCE, Table
from facerecall.lab.plan import FORMAT
from facerecall.plumbing.files import refuse_newer_format

RECORD = "sweep.json"
SUMMARISED = ("identified", "difs", "difs_of_choice", "faces_closer", "spread")
_RESAMPLES, _MOST_CURVES, _PANELS_IN_A_ROW = 4000, 10, 3
_WORDS = {
    "identified": "Identified (%)",
    "difs": "DIFS from composite to target",
    "difs_of_choice": "DIFS from pick to target",
    "faces_closer": "Faces closer than the pick",
    "spread": "Spread of a screen (unrelated faces: 1)",
    "screen": "Screens",
    "clicks": "Clicks",
    "faces_seen": "Faces seen",
}


def over_targets(values: pd.DataFrame) -> pd.DataFrame:
    """Each column's mean and 95% bootstrap interval, from a row for each target.

    The runs of one target go together, so it is targets that are resampled.
    """
    count = len(values)
    draws = np.random.default_rng(1).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    low, high = np.quantile(draws @ values.to_numpy() / count, [0.025, 0.975], axis=0)
    return pd.DataFrame({"targets": count, "mean": values.mean(), "low_95": low, "high_95": high})


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each engine, witness, measure and screen."""
    parts = []
    for (engine, witness), rows in runs.groupby(["engine", "witness"], sort=False):
        means = rows.groupby(["target", "screen"])[list(SUMMARISED)].mean()
        effort = rows.groupby("screen")[["clicks", "faces_seen"]].mean()
        for measure in SUMMARISED:
            if len(values := means[measure].dropna()):
                table = effort.join(over_targets(values.unstack()), how="right").reset_index()
                names = pd.DataFrame({"engine": [engine], "witness": [witness], "measure": measure})
                parts.append(names.merge(table.round(4), how="cross"))
    return pd.concat(parts, ignore_index=True)


class Sweep:
    """A finished sweep's folder."""

    def __init__(self, folder: str | Path = ".") -> None:
        self.folder = Path(folder)
        record = json.loads((self.folder / RECORD).read_bytes())
        refuse_newer_format(self.folder / RECORD, record["format"], FORMAT)
        self.method: list[str] = record["method"]
        self.summary = self._read("summary.csv")
        self.measure = "identified" if "identified" in set(self.summary["measure"]) else "difs"
        """The best measure that this sweep has."""

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self._read("runs.csv")

    def show(self, *things: Table | Figure | str) -> None:
        show(*things, simulated=True)

    def curves(self, measure: str = "", against: str = "screen") -> Figure:
        """A panel for each witness. `against` is screen, clicks or faces_seen."""
        measure = measure or self.measure
        rows, scale = self._rows(measure), 100 if measure == "identified" else 1
        last = rows[rows["screen"] == rows["screen"].max()].groupby("engine", sort=False)["mean"]
        ranks = last.mean().rank(method="first", ascending=measure not in ("identified", "spread"))
        panels = rows.groupby("witness", sort=False)
        across, down = min(len(panels), _PANELS_IN_A_ROW), -(-len(panels) // _PANELS_IN_A_ROW)
        engines = ranks.index[ranks <= _MOST_CURVES]
        size = (max(7, 3.4 * across), 3.2 * down + 0.6 + 0.11 * len(engines))
        figure = Figure(figsize=size, dpi=100, layout="constrained")
        for place, (witness, own) in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, place)
            for colour, engine in enumerate(engines):
                line, label = own[own["engine"] == engine], plain(engine) if place == 1 else None
                mean, low, high = (scale * line[name] for name in ("mean", "low_95", "high_95"))
                axes.plot(line[against], mean, ".-", color=f"C{colour}", ms=4, label=label)
                axes.fill_between(line[against], low, high, color=f"C{colour}", alpha=0.15, lw=0)
            if measure == "identified":
                axes.axhline(100 * CHANCE, color="grey", linestyle="--")
            axes.set(title=plain(f"Witness: {witness}"), xlabel=_WORDS[against], xlim=(0, None))
            axes.set_ylim(0, 102 if measure == "identified" else 1.05 * rows["high_95"].max())
            axes.spines[["top", "right"]].set_visible(False)
        figure.supylabel(_WORDS[measure], fontsize="medium")
        title = f"The best {len(engines)} of {len(ranks)}" if len(engines) < len(ranks) else None
        figure.legend(loc="outside lower center", ncols=2, frameon=False, title=title, fontsize=9)
        return figure

    def table(self, measure: str = "") -> Table:
        """Means with their intervals, at the judged screens or else at every fifth."""
        measure = measure or self.measure
        rows, scale = self._rows(measure), 100 if measure == "identified" else 1
        if measure != "identified":
            rows = rows[(rows["screen"] % 5 == 0) | (rows["screen"] == rows["screen"].max())]
        digits = 0 if "difs" in measure else 2 if measure == "spread" else 1
        cells = [
            "{:.{d}f} ({:.{d}f} to {:.{d}f})".format(*numbers, d=digits)
            for numbers in scale * rows[["mean", "low_95", "high_95"]].to_numpy()
        ]
        wide = rows.assign(cell=cells).pivot_table(
            "cell", ["witness", "engine"], "screen", aggfunc="first", sort=False
        )
        frame = wide.rename_axis(columns=None).reset_index().sort_values("witness", kind="stable")
        return Table(f"{_WORDS[measure]} after that many screens, with 95% intervals", frame)

    def _rows(self, measure: str) -> pd.DataFrame:
        return self.summary[self.summary["measure"] == measure]

    def _read(self, name: str) -> pd.DataFrame:
        return pd.read_csv(
            self.folder / name,
            dtype={"target": str},
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
