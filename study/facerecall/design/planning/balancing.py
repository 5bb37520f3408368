"""Dealing out one variable of a plan, so that it is crossed with each of the others.

Each person in turn gets the values that have so far been rarest beside their trials' other values.
That is minimisation, as clinical trials use it. It keeps every start of the plan even, and not only
its end, so a study can stop early or grow.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.optimize import linear_sum_assignment

from facerecall.plumbing.arrays import BoolArray, FloatArray, IntArray

NONE = -1
"""The value of a variable that does not apply to a trial."""
# For each try at a block, how far it strays from the choices that look best at the time.
_NOISES = (0.001, *[0.5] * 13, *[2.0] * 8)
_MUST = 1e9


@dataclass(frozen=True)
class Deal:
    """Arrays are (people, trials of each), for everyone up to the end of the block to be dealt."""

    shares: Sequence[float]
    """How often each value should occur."""
    against: Sequence[tuple[IntArray, float]]
    """The other variables, each with how much it matters to be crossed with it."""
    where: BoolArray
    """The trials that get a value."""
    strata: IntArray
    """A person's trials that have the same number here get the values in their shares."""

    def continued(self, earlier: IntArray, random: Generator) -> IntArray:
        """The values of everyone, given those of the people before this block."""
        rows, weights = self._rows()
        # For each value of each other variable: how much more often each value came than was due.
        excess, due = np.zeros((len(weights), len(self.shares))), np.array(self.shares)
        done = self.where[: len(earlier)]
        gains = np.eye(len(due))[earlier[done]] - due
        np.add.at(excess, rows[: len(earlier)][done], gains[:, None])
        tries = (
            self._try(len(earlier), rows, weights, excess.copy(), random, noise)
            for noise in _NOISES
        )
        return np.vstack([earlier, min(tries, key=lambda each: each[0])[1]])

    def _rows(self) -> tuple[IntArray, FloatArray]:
        """For each trial, its row of `excess` by each other variable. Then each row's weight."""
        rows, weights = [], [0.0]
        for values, weight in self.against:
            rows.append(np.where(values == NONE, 0, values + len(weights)))
            weights += [weight] * (int(values.max()) + 1)
        return np.stack(rows, axis=-1), np.array(weights)

    def _try(
        self,
        start: int,
        rows: IntArray,
        weights: FloatArray,
        excess: FloatArray,
        random: Generator,
        noise: float,
    ) -> tuple[float, IntArray]:
        """How uneven the plan is on the way through one dealing of the block, and that dealing."""
        due, unevenness = np.array(self.shares), 0.0
        gains, values = np.eye(len(due)) - due, np.full(self.where.shape, NONE)
        for person in range(start, len(values)):
            strata = self.strata[person]
            for stratum in random.permutation(np.unique(strata[self.where[person]])):
                trials = np.flatnonzero(self.where[person] & (strata == stratum))
                own = rows[person, trials]
                costs = ((excess[own] - due) * weights[own][..., None]).sum(axis=1)
                chosen = _cheapest(costs + random.normal(0, noise, costs.shape), due)
                values[person, trials] = chosen
                np.add.at(excess, own, gains[chosen][:, None])
            # Studies are planned in fours, so that is where it matters most to be even.
            unevenness += float(weights @ (excess**2).sum(axis=1)) * (4 if person % 4 == 3 else 1)
        return unevenness, values[start:]


def _cheapest(costs: FloatArray, shares: FloatArray) -> IntArray:
    """A value for each row of (trials, values) costs. Each value comes as often as its share."""
    if len(costs) == 1:
        return np.asarray(costs.argmin(axis=1))
    due = np.round(len(costs) * shares, 6)
    certain = np.repeat(np.arange(len(shares)), due.astype(int))
    cards = np.concatenate([certain, np.flatnonzero(due % 1)])
    prices = costs[:, cards] - _MUST * (np.arange(len(cards)) < len(certain))
    return np.asarray(cards[linear_sum_assignment(prices)[1]])
