"""d', ROC and confidence-accuracy curves, from lineups with and without their target.

No innocent suspect is named, so a false identification is a filler choice divided by the
lineup's size, as in pyWitness.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtri

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.stats.rates import judges_cross_constructors
from facerecall.analysis.tables import Table, rate_row
from facerecall.plumbing.arrays import FloatArray

_CONFIDENCES = tuple(range(100, -1, -10))
_BANDS = {"0 to 60": slice(4, None), "70 to 80": slice(2, 4), "90 to 100": slice(0, 2)}
_RESAMPLES, _LEAST_PEOPLE = 2000, 5


def d_prime(hit_rate: float, false_rate: float) -> float:
    """Not a number if either rate is 0 or 1."""
    is_finite = 0 < hit_rate < 1 and 0 < false_rate < 1
    return float(ndtri(hit_rate) - ndtri(false_rate)) if is_finite else math.nan


def diagnosticity(hit_rate: float, false_rate: float) -> float:
    return hit_rate / false_rate if false_rate else math.nan


def partial_area(hit_rates: FloatArray, false_rates: FloatArray, limit: float) -> float:
    """Under the ROC, up to a false rate. The rates are cumulative, from the most confident."""
    x, y = np.append(0, false_rates), np.append(0, hit_rates)
    # A resample's curve may end before the limit, and then runs level.
    x, y = np.append(x[x < limit], limit), np.append(y[x < limit], _height(x, y, limit))
    return float((np.diff(x) * (y[1:] + y[:-1]) / 2).sum())


def detection(rows: pd.DataFrame, by: str, name: str) -> list[Table | Figure | str]:
    """All that these judgements or memory lineups allow. `name` begins the files' names."""
    has_confidence = bool(rows["confidence"].notna().any())
    if rows["target_present"].all():
        return [*_forced_choice(rows, by, name)] if has_confidence else []
    groups = {str(level): _Counts(group) for level, group in rows.groupby(by)}
    lacking = [level for level, counts in groups.items() if not counts.has_both]
    shown: list[Table | Figure | str] = [
        f"There is no d' for {level}, since it lacks lineups either with or without the target."
        for level in lacking
    ]
    if not (groups := {level: counts for level, counts in groups.items() if counts.has_both}):
        return shown
    rated = {level: counts for level, counts in groups.items() if counts.is_rated}
    limit = min((counts.rates[1].cumsum()[-1] for counts in rated.values()), default=math.nan)
    lines = {level: counts.summary(limit) for level, counts in groups.items()}
    frame = pd.DataFrame.from_dict(lines, orient="index").dropna(axis=1, how="all")
    shown += [
        Table(
            "Telling the target from an innocent person",
            frame.rename_axis(by),
            name=f"{name}_d_prime",
            decimals=3,
        ),
        f"Intervals are from {_RESAMPLES:,} resamples of participants"
        f"{' and of judges' * judges_cross_constructors(rows)}, and need "
        f"{_LEAST_PEOPLE}. There is no d' where a "
        "rate is 0 or 1, and no interval where that is so in over 2.5% of resamples."
        + (
            f" Areas are up to a false rate of {limit:.4f}, the lowest of any condition."
            if rated
            else ""
        ),
    ]
    return [*shown, *_curves(rated, by, name)] if rated else shown


class _Counts:
    """For each participant: hits and false identifications by confidence, and their totals."""

    def __init__(self, rows: pd.DataFrame) -> None:
        # Where judges cross participants, each is resampled, and a pair counts as often as both.
        ways = ["participant", *["judge"] * judges_cross_constructors(rows)]
        person, people = pd.factorize(pd.MultiIndex.from_frame(rows[ways]))
        self._ways = [pd.factorize(np.array(own))[0] for own in zip(*people, strict=True)]
        present, outcome = rows["target_present"].to_numpy(int), rows["outcome"].to_numpy(str)
        level = (100 - rows["confidence"].astype("Int64").fillna(0).to_numpy(int)) // 10
        worth = np.where(
            present, outcome == "target", (outcome == "filler") / rows["lineup_size"].to_numpy(int)
        )
        self.chosen, self.totals = (
            np.zeros((len(people), 2, len(_CONFIDENCES))),
            np.zeros((len(people), 2)),
        )
        np.add.at(self.chosen, (person, 1 - present, level), worth)
        np.add.at(self.totals, (person, 1 - present), 1)
        self.has_both = bool(self.totals.sum(axis=0).all())
        self.is_rated = bool(rows["confidence"].notna().all())

    @property
    def rates(self) -> FloatArray:
        """(2, confidences): hits, then false identifications."""
        return np.array(self.chosen.sum(axis=0) / self.totals.sum(axis=0)[:, None])

    @cached_property
    def resampled(self) -> list[FloatArray]:
        random, weights = np.random.default_rng(1), np.ones((_RESAMPLES, len(self.totals)))
        for way in self._ways:
            count = way.max() + 1
            weights *= random.multinomial(count, [1 / count] * count, _RESAMPLES)[:, way]
        people = min(way.max() + 1 for way in self._ways)
        with np.errstate(invalid="ignore"):
            rates = np.tensordot(weights, self.chosen, 1) / (weights @ self.totals)[..., None]
        return list(rates) if people >= _LEAST_PEOPLE else []

    def summary(self, limit: float) -> dict[str, float]:
        def measures(rates: FloatArray) -> tuple[float, float]:
            hits, false = rates.cumsum(axis=1)
            area = partial_area(hits, false, limit) if self.is_rated and limit > 0 else math.nan
            return d_prime(round(hits[-1], 12), false[-1]), area

        (d, area), again = (
            measures(self.rates),
            np.reshape([*map(measures, self.resampled)], (-1, 2)),
        )
        hit, false = self.rates.sum(axis=1)
        return {
            "present": int(self.totals[:, 0].sum()),
            "absent": int(self.totals[:, 1].sum()),
            "hit rate": hit,
            "false rate": false,
            "diagnosticity": diagnosticity(hit, false),
            "d'": d,
            **dict(zip(("d' from", "d' to"), _interval(again[:, 0]), strict=True)),
            "partial area": area,
            **dict(zip(("area from", "area to"), _interval(again[:, 1]), strict=True)),
        }


def _curves(groups: dict[str, _Counts], by: str, name: str) -> Iterator[Table | Figure]:
    roc, roc_axes = axes_for("Hit rate", f"{name}_roc")
    points, bands = [], []
    for level, counts in groups.items():
        hits, false = counts.rates.cumsum(axis=1)
        roc_axes.plot(
            [0, *false], [0, *hits], marker="o", ms=4, alpha=0.7, clip_on=False, label=plain(level)
        )
        points += [
            {by: level, "confidence": confidence, "hit rate": hit, "false rate": rate}
            for confidence, hit, rate in zip(_CONFIDENCES, hits, false, strict=True)
        ]
        for band, part in _BANDS.items():
            low, high = _interval(
                np.array([_accuracy(rates[:, part]) for rates in counts.resampled])
            )
            accuracy = _accuracy(counts.rates[:, part])
            bands.append(
                {
                    by: level,
                    "confidence": band,
                    "hits": int(counts.chosen[:, 0, part].sum()),
                    "percent": accuracy,
                    "low_95": low,
                    "high_95": high,
                }
            )
    reach = max(0.01, *(point["false rate"] for point in points))
    roc_axes.plot([0, reach], [0, reach], color="grey", linestyle="--", label="chance")
    roc_axes.set(xlabel="False identification rate", xlim=(0, None), ylim=(0, 1))
    roc.legend(loc="outside lower center", ncols=4, frameon=False)
    yield roc
    yield Table(
        "The points of the ROC",
        pd.DataFrame(points).set_index(by),
        name=f"{name}_roc",
        decimals=3,
        folded=True,
    )
    title = "Suspect identifications that are right, if half of the lineups hold the target"
    yield from _by_confidence(pd.DataFrame(bands), by, title, name)


def _forced_choice(rows: pd.DataFrame, by: str, name: str) -> Iterator[Table | Figure | str]:
    rated = rows.dropna(subset="confidence")
    band = pd.cut(rated["confidence"].astype(int), [-1, 60, 80, 100], labels=list(_BANDS))
    bands = [
        {by: level, "confidence": confidence, **rate_row(group)}
        for (level, confidence), group in rated.groupby([by, band], observed=True)
    ]
    yield from _by_confidence(pd.DataFrame(bands), by, "Choices that are right", name)
    yield "Every lineup held its target, so there is no d' or ROC."


def _by_confidence(bands: pd.DataFrame, by: str, title: str, name: str) -> Iterator[Table | Figure]:
    figure, axes = axes_for("Right (%)", f"{name}_confidence_accuracy")
    for number, (level, rows) in enumerate(bands.groupby(by, sort=False)):
        x = np.array([*map(list(_BANDS).index, rows["confidence"])]) + 0.04 * number
        axes.plot(
            x,
            rows["percent"],
            marker="o",
            clip_on=False,
            color=f"C{number % 10}",
            label=plain(level),
        )
        axes.vlines(x, rows["low_95"], rows["high_95"], color=f"C{number % 10}")
    axes.set_xticks(range(len(_BANDS)), _BANDS)
    axes.set(xlabel="Confidence", xlim=(-0.4, 2.6), ylim=(0, 103))
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    yield Table(f"{title}, by confidence", bands.set_index(by), name=f"{name}_confidence_accuracy")
    yield figure


def _accuracy(rates: FloatArray) -> float:
    return float(100 * rates[0].sum() / rates.sum()) if rates.sum() else math.nan


def _interval(values: FloatArray) -> tuple[float, float]:
    if not len(values) or np.isnan(values).mean() > 0.025:
        return math.nan, math.nan
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def _height(x: FloatArray, y: FloatArray, at: float) -> float:
    if at > x[-1]:
        return float(y[-1])
    after = max(1, int(np.searchsorted(x, at)))
    return float(np.interp(at, x[after - 1 : after + 1], y[after - 1 : after + 1]))
