"""Rates whose intervals allow for judgements that go together."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from facerecall.analysis.stats.linear import LinearFit
from facerecall.analysis.stats.specification import (
    LEAST_RANDOM_TARGETS,
    UnfitError,
    samples_targets,
    specify,
)
from facerecall.analysis.tidy.design import Design
from facerecall.plumbing.arrays import FloatArray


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
    rate = float(hits.sum() / sizes.sum()) if sizes.sum() else math.nan
    return on_effective_size(rate, _size_by_clusters(hits, sizes), chance)


def rate_of(rows: pd.DataFrame, design: Design, chance: float = 0) -> Rate:
    """Of the column `correct`, allowing for each way in which these rows go together."""
    rate = float(rows["correct"].astype(float).mean())
    prior = 0.5 if is_crossed(rows, design) else 0
    return on_effective_size(rate, effective_size(rows, design), chance, prior)


def effective_size(rows: pd.DataFrame, design: Design) -> float:
    """How many independent answers would tell as much of the rate of `correct`."""
    if not design.is_known:
        return math.nan
    rate = float(rows["correct"].astype(float).mean())
    if rate in (0, 1):  # nothing shows how alike one person's answers are, so assume wholly
        fewest = min(rows[name].nunique() for name in ("participant", "judge") if name in rows)
        return float(fewest) if fewest > 1 else math.nan
    if is_crossed(rows, design):
        with suppress(UnfitError):
            spec = specify(rows, [], design)
            fit = LinearFit(spec, spec.rows["correct"].to_numpy(float))
            size = min(len(rows), rate * (1 - rate) / fit.error(np.ones(1)) ** 2)
            freedom = fit.freedom(np.ones(1))
            if (
                spec.samples_targets
                and (targets := rows["target"].nunique()) < LEAST_RANDOM_TARGETS
            ):
                # So few often seem not to differ at all. These are the df of two such groups.
                freedom = min(freedom, 2 * (targets - 1))
            return size * _shrinking(len(rows), freedom)
    clusters = rows.groupby("participant")["correct"].agg(["sum", "count"]).to_numpy(float)
    return _size_by_clusters(*clusters.T)


def is_crossed(rows: pd.DataFrame, design: Design) -> bool:
    """Whether anything but the participants is a sample."""
    return judges_cross_constructors(rows) or samples_targets(rows, design)


def _size_by_clusters(hits: FloatArray, sizes: FloatArray) -> float:
    clusters, judgements = int(np.count_nonzero(sizes)), float(sizes.sum())
    if clusters < 2:
        return math.nan
    rate = float(hits.sum()) / judgements
    if rate in (0, 1):
        return clusters
    variance = clusters / (clusters - 1) * float(((hits - rate * sizes) ** 2).sum()) / judgements**2
    size = min(judgements, rate * (1 - rate) / variance) if variance else judgements
    return size * _shrinking(judgements, clusters - 1)


def _shrinking(answers: float, freedom: float) -> float:
    """Of the effective size, for a variance that is estimated with so many df."""
    return float(stats.t.ppf(0.975, answers - 1) / stats.t.ppf(0.975, freedom)) ** 2


def on_effective_size(rate: float, effective: float, chance: float = 0, prior: float = 0) -> Rate:
    """With no `prior` this is Clopper and Pearson's interval, and with 0.5 it is Jeffreys's."""
    if math.isnan(effective):
        return Rate(rate, math.nan, math.nan, math.nan)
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
    return "judge" in rows and bool((rows.groupby("judge")["participant"].nunique() > 1).any())
