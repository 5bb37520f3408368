"""Rates whose intervals allow for judgements that go together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

LEAST_RANDOM_TARGETS = 6
"""With fewer, a result speaks for those targets alone."""


@dataclass(frozen=True)
class Rate:
    rate: float
    low: float
    high: float
    p_above_chance: float
    """One-sided."""


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    low: float
    high: float
    p: float
    """Two-sided."""
    freedom: float

    @classmethod
    def with_t(cls, value: float, error: float, freedom: float) -> "Estimate":
        reach = float(stats.t.ppf(0.975, freedom)) * error
        p = 2 * float(stats.t.sf(abs(value) / error, freedom))
        return cls(value, error, value - reach, value + reach, p, freedom)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def clustered_rate(correct: ArrayLike, total: ArrayLike, chance: float) -> Rate:
    """A rate and its 95% interval, from the counts of each cluster.

    This is Korn and Graubard's (1998) interval: Clopper-Pearson, on the number of independent
    judgements that would have the cluster-robust variance, shrunk again because that variance
    is estimated from few clusters. One cluster gives no interval, and less than one
    effective judgement gives no p.
    """
    hits, sizes = np.asarray(correct, dtype=float), np.asarray(total, dtype=float)
    clusters, judgements = int(np.count_nonzero(sizes)), float(sizes.sum())
    rate = float(hits.sum()) / judgements if judgements else math.nan
    if clusters < 2:
        return Rate(rate, math.nan, math.nan, math.nan)
    variance = clusters / (clusters - 1) * float(((hits - rate * sizes) ** 2).sum()) / judgements**2
    if rate in (0, 1):  # nothing shows how alike a cluster's judgements are, so assume wholly
        effective = float(clusters)
    else:
        effective = min(judgements, rate * (1 - rate) / variance) if variance else judgements
        effective *= (
            float(stats.t.ppf(0.975, judgements - 1) / stats.t.ppf(0.975, clusters - 1)) ** 2
        )
    return _on_effective_size(rate, effective, chance)


def crossed_rate(rows: pd.DataFrame, groupings: Sequence[str], chance: float) -> Rate:
    """Of the column `correct`, where clusters cross, as judges do with targets.

    The variance is the multiway one of Cameron, Gelbach and Miller (2011), and no less than any
    one grouping gives. Its degrees of freedom are Satterthwaite's.
    """
    correct = rows["correct"].astype(float)
    rate, size = float(correct.mean()), len(correct)
    fewest = min(rows[name].nunique() for name in groupings)
    if fewest < 2:
        return Rate(rate, math.nan, math.nan, math.nan)
    if rate in (0, 1):
        return _on_effective_size(rate, fewest, chance)

    def variance(names: Sequence[str]) -> tuple[float, int]:
        sums = (correct - rate).groupby([rows[name] for name in names]).sum()
        return len(sums) / (len(sums) - 1) * float((sums**2).sum()) / size**2, len(sums) - 1

    parts = [
        ((-1) ** (count + 1) * own, freedom)
        for count in range(1, len(groupings) + 1)
        for own, freedom in map(variance, combinations(groupings, count))
    ]
    whole = max(sum(own for own, _ in parts), rate * (1 - rate) / size)
    freedom = max(fewest - 1, whole**2 / max(1e-30, sum(own**2 / each for own, each in parts)))
    freedom = min(freedom, size - 1)
    shrinking = float(stats.t.ppf(0.975, size - 1) / stats.t.ppf(0.975, freedom)) ** 2
    return _on_effective_size(rate, rate * (1 - rate) / whole * shrinking, chance, prior=0.5)


def _on_effective_size(rate: float, effective: float, chance: float, prior: float = 0) -> Rate:
    """With no `prior` this is Clopper and Pearson's interval, and with 0.5 it is Jeffreys's."""
    yes, no = effective * rate, effective * (1 - rate)
    p = float(stats.beta.cdf(chance, yes + prior, no + 1 - prior)) if yes else 1.0
    return Rate(
        rate,
        low=float(stats.beta.ppf(0.025, yes + prior, no + 1 - prior)) if yes else 0.0,
        high=float(stats.beta.ppf(0.975, yes + 1 - prior, no + prior)) if no else 1.0,
        p_above_chance=p if effective >= 1 else math.nan,
    )


def sign_test(worse: int, better: int) -> float:
    """The two-sided p for a change. With one pair a person, it is McNemar's exact test."""
    return float(stats.binomtest(worse, worse + better).pvalue) if worse + better else math.nan


def judges_cross_constructors(rows: pd.DataFrame) -> bool:
    """In these rows, or in the tidy table that they are a part of."""
    return "judge" in rows and bool(
        rows.attrs.get("judges_cross_constructors")
        or (rows.groupby("judge")["participant"].nunique() > 1).any()
    )


def samples_targets(rows: pd.DataFrame) -> bool:
    """Whether there are enough to speak for others, or groups of them are to be compared."""
    if "target" not in rows:
        return False
    has_groups = any(name in rows for name in rows.attrs.get("by_target", ()))
    return rows["target"].nunique() >= (2 if has_groups else LEAST_RANDOM_TARGETS)


def rate_of(rows: pd.DataFrame, chance: float = 0) -> Rate:
    """Of the column `correct`, allowing for each way in which these rows go together."""
    is_crossed = judges_cross_constructors(rows)
    if not (is_crossed or rows.attrs.get("by_target")):
        clusters = rows.groupby("participant")["correct"].agg(["sum", "count"])
        return clustered_rate(clusters["sum"], clusters["count"], chance)
    judges = ["judge"] * is_crossed
    groupings = [*judges, "participant"]
    if samples_targets(rows):
        # Someone who built one composite is no cluster apart from its target.
        is_nested = rows.groupby("participant")["target"].nunique().max() == 1
        groupings = [*judges, "target"] if is_nested else [*groupings, "target"]
    return crossed_rate(rows, groupings, chance)
