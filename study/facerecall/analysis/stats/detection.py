"""d' and the partial area under the ROC, from lineups with and without their target.

With a named innocent suspect, a false identification is a choice of that person. Without one, it
is any choice divided by the lineup's size, as in pyWitness.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import ndtri

from facerecall.analysis.stats.rates import Estimate, judges_cross_constructors, samples_targets
from facerecall.plumbing.arrays import FloatArray

RESAMPLES, LEAST_PEOPLE = 2000, 5
_AT_ONCE = 100


def d_prime(hit_rate: ArrayLike, false_rate: ArrayLike) -> FloatArray:
    """Not a number if either rate is 0 or 1."""
    hits, false = (ndtri(np.round(rate, 12)) for rate in (np.array(hit_rate), np.array(false_rate)))
    with np.errstate(invalid="ignore"):
        return np.where(np.isfinite(hits) & np.isfinite(false), hits - false, math.nan)


def diagnosticity(hit_rate: float, false_rate: float) -> float:
    return hit_rate / false_rate if false_rate else math.nan


def partial_area(rates: FloatArray, limit: float) -> FloatArray:
    """Under the ROC of (..., 2, confidences) rates, up to a false rate.

    A resample's curve may end before the limit, and then runs level.
    """
    rises, runs = rates[..., 0, :], rates[..., 1, :]
    x, y = runs.cumsum(axis=-1) - runs, rises.cumsum(axis=-1) - rises
    widths = np.clip(limit - x, 0, runs)
    slopes = np.divide(rises, runs, out=np.zeros_like(rises), where=runs > 0)
    beyond = np.maximum(limit - runs.sum(axis=-1), 0) * rises.sum(axis=-1)
    return np.asarray((widths * (y + slopes * widths / 2)).sum(axis=-1) + beyond)


def false_identifications(rows: pd.DataFrame) -> FloatArray:
    """How much of one each row is."""
    is_named, outcome = rows["has_innocent_suspect"].to_numpy(bool), rows["outcome"].to_numpy(str)
    estimated = (outcome == "filler") / rows["lineup_size"].to_numpy(int)
    is_absent = rows["target_present"].to_numpy(int) == 0
    return np.asarray(np.where(is_named, outcome == "suspect", estimated) * is_absent)


def identifications(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that count toward a hit or a false rate."""
    return rows[(rows["outcome"] == "target").to_numpy() | (false_identifications(rows) > 0)]


def sampled(rows: pd.DataFrame) -> list[str]:
    """The columns of what is a sample, and so is resampled."""
    return [
        "participant",
        *["judge"] * judges_cross_constructors(rows),
        *["target"] * samples_targets(rows),
    ]


class Counts:
    """One condition's hits and false identifications, by confidence from the highest."""

    def __init__(self, rows: pd.DataFrame, confidences: Sequence[float]) -> None:
        self.rows, count = rows, max(1, len(confidences))
        sure = rows["confidence"].astype(float)
        level = pd.Index(confidences, dtype=float).get_indexer(pd.Index(sure)).clip(0)
        absent = 1 - rows["target_present"].to_numpy(int)
        worth = (rows["outcome"] == "target").to_numpy(float) + false_identifications(rows)
        places = np.concatenate([absent * count + level, 2 * count + absent])
        self._cells = sparse.csr_array(
            (np.append(worth, np.ones(len(rows))), (np.tile(np.arange(len(rows)), 2), places)),
            shape=(len(rows), 2 * count + 2),
        )
        self.lineups = (int((1 - absent).sum()), int(absent.sum()))
        """With the target, and without."""
        self.is_rated = bool(confidences) and bool(sure[worth > 0].notna().all())
        self._least = (
            0.5 * np.array([1, worth[worth > 0].min(initial=1)]) / np.maximum(self.lineups, 1)
        )

    def weighted(self, weights: FloatArray) -> FloatArray:
        """(..., 2, confidences) rates of hits and of false identifications, for (..., rows)."""
        sums = weights @ self._cells
        with np.errstate(invalid="ignore"):
            return np.asarray(
                sums[..., :-2].reshape(*sums.shape[:-1], 2, -1) / sums[..., -2:, None]
            )

    @cached_property
    def rates(self) -> FloatArray:
        return self.weighted(np.ones(len(self.rows)))

    @property
    def has_curve(self) -> bool:
        """With no false identification, an ROC has no area under it."""
        return self.is_rated and bool(self.rates[1].sum() > 0)

    @cached_property
    def resampled(self) -> FloatArray:
        """Where samples cross, each is resampled, and a row counts as often as all of its own."""
        ways = [pd.factorize(self.rows[name])[0] for name in sampled(self.rows)]
        if ways[0].max() + 1 < LEAST_PEOPLE or min(way.max() for way in ways) == 0:
            return np.zeros((0, *self.rates.shape))
        random = np.random.default_rng(1)
        return np.concatenate(
            [
                self.weighted(np.prod([_weights(way, random) for way in ways], axis=0))
                for _ in range(RESAMPLES // _AT_ONCE)
            ]
        )

    def measures(self, rates: FloatArray, limit: float, *, is_bounded: bool = False) -> FloatArray:
        """(..., 2): d' and the partial area. If bounded, no rate is quite 0 or 1."""
        totals = rates.sum(axis=-1)
        totals = np.clip(totals, self._least, 1 - self._least) if is_bounded else totals
        has_area = self.has_curve and limit > 0
        area = partial_area(rates, limit) if has_area else np.full(totals.shape[:-1], math.nan)
        return np.stack([d_prime(totals[..., 0], totals[..., 1]), area], axis=-1)


def is_pinned(values: FloatArray) -> bool:
    """Whether resamples hardly vary, as an area's do if every witness found the target.

    That shows how few the answers are, and not that the value is certain.
    """
    low, high = interval(values)
    return bool(np.isclose(low, high))


def shared_limit(conditions: Sequence[Counts]) -> float:
    """The highest false rate that every ROC reaches."""
    return min((float(c.rates[1].sum()) for c in conditions if c.has_curve), default=math.nan)


def interval(values: FloatArray) -> tuple[float, float]:
    """95%, from resamples. There is none if over 2.5% of them have no value."""
    if not len(values) or np.isnan(values).mean() > 0.025:
        return math.nan, math.nan
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


class Difference(NamedTuple):
    d_prime: Estimate | None
    partial_area: Estimate | None


def difference(first: Counts, second: Counts, limit: float) -> Difference:
    """The second condition less the first, divided by the SD of that over resamples.

    People who are in both are resampled with all their lineups. Where samples cross, their
    variances are joined as in `rates.crossed_rate`.
    """
    rows, split = pd.concat([first.rows, second.rows]), len(first.rows)
    rows.attrs = first.rows.attrs
    ways = _without_nested(rows, sampled(rows))
    if min(each.rows["participant"].nunique() for each in (first, second)) < LEAST_PEOPLE:
        return Difference(None, None)
    random = np.random.default_rng(1)

    def gap(weights: FloatArray, *, is_bounded: bool) -> FloatArray:
        one, other = (
            each.measures(each.weighted(own), limit, is_bounded=is_bounded)
            for each, own in ((first, weights[..., :split]), (second, weights[..., split:]))
        )
        return other - one

    def variance(names: Sequence[str]) -> tuple[FloatArray, int]:
        way = pd.factorize(pd.MultiIndex.from_frame(rows[[*names]]))[0]
        count = int(way.max()) + 1
        freedom = count - 1 - (not {*way[:split]} & {*way[split:]})
        if freedom < 1:
            return np.full(2, math.nan), 1
        again = [gap(_weights(way, random), is_bounded=True) for _ in range(RESAMPLES // _AT_ONCE)]
        return pd.DataFrame(np.concatenate(again)).var().to_numpy() * count / freedom, freedom

    parts = {
        names: variance(names) for n in range(len(ways)) for names in combinations(ways, n + 1)
    }
    whole = np.sum([(-1) ** (len(names) + 1) * own for names, (own, _) in parts.items()], axis=0)
    whole = np.maximum(whole, np.min([own for own, _ in parts.values()], axis=0))
    fewest = min(each for _, each in parts.values())
    with np.errstate(invalid="ignore"):
        freedom = np.maximum(fewest, whole**2 / sum(own**2 / each for own, each in parts.values()))
    values = gap(np.ones(len(rows)), is_bounded=False)
    if any(is_pinned(each.measures(each.resampled, limit)[:, 1]) for each in (first, second)):
        values[1] = math.nan
    return Difference(*map(_estimate, values, np.sqrt(whole), freedom))


def _estimate(value: float, error: float, freedom: float) -> Estimate | None:
    return Estimate.with_t(value, error, freedom) if math.isfinite(value) and error > 0 else None


def _without_nested(rows: pd.DataFrame, ways: list[str]) -> list[str]:
    """Resampling targets takes along the participants who had only one."""
    has_one = "target" in ways and rows.groupby("participant")["target"].nunique().max() == 1
    return ways[1:] if has_one else ways


def _weights(way: NDArray[np.intp], random: np.random.Generator) -> FloatArray:
    """(resamples, rows): how often each row's cluster is drawn."""
    count = way.max() + 1
    return np.asarray(random.multinomial(count, [1 / count] * count, _AT_ONCE)[:, way], np.float64)
