"""Rates whose intervals allow for judgements that go together."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


@dataclass(frozen=True)
class Rate:
    rate: float
    low: float
    high: float
    p_above_chance: float
    """One-sided."""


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
    yes, no = effective * rate, effective * (1 - rate)
    p = float(stats.beta.cdf(chance, yes, no + 1)) if yes else 1.0
    return Rate(
        rate,
        low=float(stats.beta.ppf(0.025, yes, no + 1)) if yes else 0.0,
        high=float(stats.beta.ppf(0.975, yes + 1, no)) if no else 1.0,
        p_above_chance=p if effective >= 1 else math.nan,
    )


def sign_test(worse: int, better: int) -> float:
    """The two-sided p for a change. With one pair a person, it is McNemar's exact test."""
    return float(stats.binomtest(worse, worse + better).pvalue) if worse + better else math.nan
