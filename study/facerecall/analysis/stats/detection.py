"""d', the criterion and the partial area under the ROC, from lineups with and without the target.

With a named innocent suspect, a false identification is a choice of that person. Without one, it
is any choice divided by the lineup's size, as in pyWitness.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from facerecall.plumbing.arrays import FloatArray

PRESENT, ABSENT = 0, 1
"""The order of the two kinds of lineup, in every array here."""


def diagnosticity(hit_rate: float, false_rate: float) -> float:
    return hit_rate / false_rate if false_rate else math.nan


def partial_area(rates: FloatArray, limit: float) -> FloatArray:
    """Under the ROC of (..., 2, confidences) rates, up to a false rate.

    A curve that ends before the limit runs level from there.
    """
    rises, runs = rates[..., PRESENT, :], rates[..., ABSENT, :]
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


class Identifications:
    """One condition's hits and false identifications, by confidence from the highest."""

    def __init__(self, rows: pd.DataFrame, confidences: Sequence[float]) -> None:
        sure = rows["confidence"].astype(float)
        self.rows = rows
        self.kinds = 1 - rows["target_present"].to_numpy(int)
        self.levels = pd.Index(confidences, dtype=float).get_indexer(pd.Index(sure)).clip(0)
        self.worth = (rows["outcome"] == "target").to_numpy(float) + false_identifications(rows)
        """What each row adds to the count of hits or of false identifications."""
        is_whole = (self.kinds == PRESENT) | rows["has_innocent_suspect"].to_numpy(bool)
        self.most = np.where(is_whole, 1, 1 / rows["lineup_size"].to_numpy(int))
        """The most that it could have added."""
        self.lineups = np.bincount(self.kinds, minlength=2)
        self.is_rated = bool(confidences) and bool(sure[self.worth > 0].notna().all())
        sums = np.zeros((2, max(1, len(confidences))))
        np.add.at(sums, (self.kinds, self.levels), self.worth)
        self.rates: FloatArray = sums / np.maximum(self.lineups, 1)[:, None]
        """(2, confidences)."""

    @property
    def bounded_rates(self) -> FloatArray:
        """Of hits and of false identifications. None is within half a response of 0 or 1."""
        half = np.bincount(self.kinds, self.most) / self.lineups**2 / 2
        return np.asarray(np.clip(self.rates.sum(axis=1), half, 1 - half))

    @property
    def is_bounded(self) -> bool:
        return not np.allclose(self.bounded_rates, self.rates.sum(axis=1), rtol=1e-9, atol=0)

    @property
    def d_prime(self) -> float:
        hit, false = ndtri(self.bounded_rates)
        return float(hit - false)

    @property
    def criterion(self) -> float:
        return float(-ndtri(self.bounded_rates).mean())

    @property
    def has_curve(self) -> bool:
        """With no false identification, an ROC has no area under it."""
        return self.is_rated and bool(self.rates[ABSENT].sum() > 0)

    def area(self, limit: float) -> float:
        return float(partial_area(self.rates, limit)) if self.has_curve else math.nan


def shared_limit(conditions: Sequence[Identifications]) -> float:
    """The highest false rate that every ROC reaches."""
    return min((float(c.rates[ABSENT].sum()) for c in conditions if c.has_curve), default=math.nan)
