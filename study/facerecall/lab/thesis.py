"""The thesis's simulations of PBIL (Tables 6.1 and 6.2) beside a sweep's.

DIFS has the scale of the photographs, so it is shapes and ratios that can be compared.
"""

import pandas as pd
from matplotlib.figure import Figure

from facerecall.analysis.tables import Table
from facerecall.lab.results import Sweep
from facerecall.plumbing.files import BUNDLED

_DATA = BUNDLED / "results/thesis"
_OURS, _PRINTED = "here", "printed"


def table_6_1(sweep: Sweep) -> list[Table | Figure]:
    printed = pd.read_csv(_DATA / "table_6_1.csv")
    picks = _picks(sweep).groupby("screen")[["mean", "low_95", "high_95"]].mean()
    frame = printed.set_index((2 * printed["position"] - 1).rename("screen"))[["difs"]]
    frame = frame.join(picks).rename(columns={"difs": _PRINTED, "mean": _OURS})
    shares = 100 * frame.div([frame[name].iloc[0] for name in (_PRINTED, _OURS, _OURS, _OURS)])
    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.plot(shares[_OURS], ".-", label="here: the mean, with its 95% interval")
    axes.fill_between(shares.index, shares["low_95"], shares["high_95"], alpha=0.2)
    axes.plot(shares[_PRINTED], "k.--", label="printed: one run")
    axes.set(xlabel="Screen", ylabel="DIFS of the pick (% of the first)", ylim=(0, 105))
    axes.legend(frameon=False)
    frame = frame.join(shares[[_PRINTED, _OURS]].add_suffix(", % of first"))
    return [figure, Table("DIFS of the pick at every second screen", frame, "6.1")]


def grids_6_2(sweep: Sweep) -> dict[str, pd.DataFrame]:
    """DIFS at the last screen, here and as printed: a row a population, and a column a rate."""
    picks = _picks(sweep).rename(columns={"faces_per_screen": "population"})
    last = picks[picks["screen"] == picks["screen"].max()]
    printed = pd.read_csv(_DATA / "table_6_2.csv")
    return {
        _OURS: last.pivot_table("mean", "population", "learning_rate"),
        _PRINTED: printed.pivot_table("mean_difs", "population", "learning_rate"),
    }


def findings_6_2(grid: pd.DataFrame) -> dict[str, str]:
    """How far one grid bears out each of the thesis's findings."""

    def count(truths: "pd.Series[bool]") -> str:
        return f"{truths.sum()} of {len(truths)}"

    ratio = grid.iloc[-1].mean() / grid.iloc[0].mean()
    return {
        "populations at which rate 0.05 is worst": count(grid.idxmax(axis=1) == 0.05),
        "populations whose best rate is from 0.2 to 0.4": count(
            grid.idxmin(axis=1).between(0.2, 0.4)
        ),
        "best rate over all populations": str(grid.mean().idxmin()),
        "rates at which the largest population beats the smallest": count(
            grid.iloc[-1] < grid.iloc[0]
        ),
        "DIFS of the largest, as % of the smallest's": f"{100 * ratio:.0f}",
    }


def table_6_2(sweep: Sweep) -> list[Table | Figure]:
    grids = grids_6_2(sweep)
    findings = pd.DataFrame({name: findings_6_2(grid) for name, grid in grids.items()})
    figure = Figure(figsize=(9, 4), dpi=110, layout="constrained")
    for axes, (name, grid) in zip(figure.subplots(1, 2, sharey=True), grids.items(), strict=True):
        axes.set_prop_cycle(color=[(0.1, 0.35, 0.65, 0.2 + 0.1 * n) for n in range(9)])
        axes.plot(100 * grid.T / grid.to_numpy().mean(), ".-", label=list(map(str, grid.index)))
        axes.set(title=name.capitalize(), xlabel="Learning rate")
    figure.axes[0].set_ylabel("DIFS (% of the table's mean)")
    figure.axes[1].legend(title="Population", ncols=3, frameon=False, fontsize=8)
    ours, printed = grids.values()
    beside = printed.reindex_like(ours).map(" ({:.0f})".format).replace(" (nan)", "")
    cells = (ours.map("{:.0f}".format) + beside).rename_axis(columns=None)
    return [
        Table("The thesis's findings", findings.rename_axis("count or value")),
        figure,
        Table("DIFS of the last pick by learning rate: here, and (as printed)", cells, "6.2"),
    ]


def _picks(sweep: Sweep) -> pd.DataFrame:
    return sweep.summary[sweep.summary["measure"] == "difs_of_choice"]
