"""Linear and logistic mixed models, with tests that hold their level in small samples.

Variances are estimated by REML, and df are Satterthwaite's, as in lmerTest. The logistic model
applies both to its working response (Breslow and Clayton, 1993).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import expit, logit

from facerecall.analysis.stats.equations import Equations, Predictors
from facerecall.analysis.stats.laplace import Estimates, maximum_likelihood
from facerecall.analysis.stats.specification import TARGET, Specification, UnfitError
from facerecall.plumbing.arrays import FloatArray

_NONE = 1e-7
"""A variance that stands for 0, since the equations divide by it."""
_GREATEST_VARIANCE = 25
_RIDGE = 1e-4
_ROUNDS = 60
_FLATTENING = 0.346
"""A variance v of the log odds divides the average effect by the root of 1 + 0.346 v."""
_TRUST = 25
"""The expected stretch counts as much as an estimate of five standard errors."""
_ADDED = 0.25
"""So much of a right and of a wrong answer is added to an average cell of a logistic model."""


@dataclass(frozen=True)
class FTest:
    statistic: float
    freedom: int
    error_freedom: float

    @property
    def p(self) -> float:
        return float(stats.f.sf(self.statistic, self.freedom, self.error_freedom))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    t: float
    freedom: float

    @property
    def p(self) -> float:
        """Two-sided."""
        return 2 * float(stats.t.sf(abs(self.t), self.freedom))


class Fit(ABC):
    """Its methods take weights for the cells' means, and the factors that those compare."""

    spec: Specification
    variances: FloatArray
    """Of the random terms."""
    _equations: Equations
    _effects: FloatArray
    _information: FloatArray
    """Twice that of the variances, with the residual's last if it is estimated."""
    _residual: float | None

    @property
    def _coefficients(self) -> FloatArray:
        return self._effects[-self.spec.fixed.shape[1] :]

    @property
    @abstractmethod
    def _unit(self) -> float:
        """What turns the coefficients into values on the reported scale."""

    @property
    def means(self) -> FloatArray:
        """Of the cells."""
        return self._coefficients[: len(self.spec.cells)] * self._unit

    @property
    def sds(self) -> FloatArray:
        return np.asarray(np.sqrt(self.variances) * self._unit)

    @abstractmethod
    def _misfit(self, hypothesis: FloatArray, value: float) -> float:
        """How much worse the fit is if each row of weights sums to that value, as a chi-square."""

    @abstractmethod
    def _reach(self, whole: FloatArray, t: float) -> float:
        """How far from its estimate a weighted sum must be put for its test to give that t."""

    def test(self, hypothesis: FloatArray, factors: Sequence[str]) -> FTest:
        """That each row of (constraints, cells) gives 0."""
        whole = self._padded(hypothesis)
        statistic = self._misfit(whole, 0) / len(whole)
        return FTest(statistic, len(whole), self._freedom(whole, factors))

    def t(self, weights: FloatArray, value: float = 0) -> float:
        """Of the difference between that sum and the value."""
        # A test against 0 needs no unit, which a logistic model is slow to find.
        return self._t(self._padded(weights), value / self._unit if value else 0)

    def _t(self, whole: FloatArray, value: float) -> float:
        gap = float(whole[0] @ self._coefficients) - value
        return math.copysign(math.sqrt(self._misfit(whole, value)), gap)

    def freedom(self, weights: FloatArray, factors: Sequence[str] = ()) -> float:
        return self._freedom(self._padded(weights), factors)

    def estimate(self, weights: FloatArray, factors: Sequence[str] = ()) -> Estimate:
        """Its 95% interval holds the values that its test does not reject."""
        whole, freedom = self._padded(weights), self.freedom(weights, factors)
        centre, t = float(whole[0] @ self._coefficients), float(stats.t.ppf(0.975, freedom))
        low, high = (self._unit * (centre + self._reach(whole, each)) for each in (-t, t))
        return Estimate(float(weights @ self.means), low, high, self.t(weights), freedom)

    def symmetric(self, weights: FloatArray) -> Estimate:
        """With an interval from its standard error, which is quicker and does for a mean."""
        value, error = float(weights @ self.means), self.error(weights)
        freedom = self.freedom(weights, self.spec.of_targets)
        reach = float(stats.t.ppf(0.975, freedom)) * error
        return Estimate(value, value - reach, value + reach, value / error, freedom)

    def error(self, weights: FloatArray) -> float:
        return self._unit * math.sqrt(self._covariance(self._padded(weights)).item())

    def _padded(self, weights: FloatArray) -> FloatArray:
        others = self.spec.fixed.shape[1] - len(self.spec.cells)
        return np.pad(np.atleast_2d(weights), ((0, 0), (0, others)))

    def _covariance(self, whole: FloatArray) -> FloatArray:
        return np.asarray(whole @ self._equations.fixed_columns[-whole.shape[1] :] @ whole.T)

    def _freedom(self, whole: FloatArray, factors: Sequence[str]) -> float:
        """For several constraints, Fai and Cornelius's (1996) blend of their df."""
        most = self.spec.most_freedom(factors)
        each = np.array(
            [
                min(self._satterthwaite(row), 1e6)
                for row in np.linalg.eigh(self._covariance(whole))[1].T @ whole
            ]
        )
        if each.min() <= 2:
            return float(np.clip(each.min(), 1, max(1, most)))
        mean = (each / (each - 2)).mean()
        return float(min(2 * mean / (mean - 1), max(1, most)))

    def _satterthwaite(self, row: FloatArray) -> float:
        variance = self._covariance(row[None]).item()
        slopes = self._equations.squares(self._equations.fixed_columns @ row)
        is_estimated = self.variances > 2 * _NONE
        share = float(slopes @ self.variances) / variance  # which is due to the random effects
        if self._residual is not None:
            slopes = np.append(slopes, variance * (1 - share) / self._residual)
            is_estimated = np.append(is_estimated, True)
        if not is_estimated.any():
            return math.inf
        information = self._information[np.ix_(is_estimated, is_estimated)]
        size = np.sqrt(information.diagonal())
        inverse = np.linalg.pinv(information / np.outer(size, size), 1e-10, hermitian=True)
        slopes = slopes[is_estimated] / size
        doubt = float(slopes @ inverse @ slopes)
        if self._residual is None:
            # The binomial part is known, and no estimate falls below it. Without this, a test
            # rejects 3% of the time where members hardly differ, and loses ten points of power.
            doubt *= share
        return variance**2 / doubt if doubt > 0 else math.inf


class LinearFit(Fit):
    def __init__(
        self, spec: Specification, values: FloatArray, weights: FloatArray | None = None
    ) -> None:
        """`weights` are each row's precision, up to a common factor."""
        self.spec = spec
        weights = np.ones(len(values)) if weights is None else weights / weights.mean()
        means = np.bincount(spec.cell, values) / np.bincount(spec.cell)
        self._sd = math.sqrt(np.mean(weights * (values - means[spec.cell]) ** 2))
        if not self._sd > 1e-9 * max(1e-9, np.abs(means).max()):
            raise UnfitError("within each condition every answer is the same")
        values = values / self._sd
        predictors = Predictors(spec.fixed, spec.random)
        current = np.append(np.full(len(spec.random), 0.05), 1)
        for round in range(_ROUNDS):
            self.variances, self._residual = current[:-1], float(current[-1])
            self._equations = Equations(predictors, weights / self._residual, self.variances)
            self._effects = self._equations.effects(values)
            self._information = _with_residual(self._equations, current, spec.fixed.shape)
            left = values - self._equations.predicted(self._effects)
            squares = np.append(
                self._equations.squares(self._effects), weights @ left**2 / self._residual**2
            )
            better = _scored(self._information, squares)
            better[-1] = max(better[-1], self._residual / 10, 1e-4)
            if np.allclose(better, current, rtol=1e-3, atol=1e-5):
                break
            current = _toward(current, better, round)

    @property
    def _unit(self) -> float:
        return self._sd

    def _misfit(self, hypothesis: FloatArray, value: float) -> float:
        gap = hypothesis @ self._coefficients - value
        return float(gap @ np.linalg.solve(self._covariance(hypothesis), gap))

    def _reach(self, whole: FloatArray, t: float) -> float:
        return t * math.sqrt(self._covariance(whole).item())


class LogisticFit(Fit):
    """A test compares deviances, since Wald's loses its power as a rate nears 0 or 1."""

    def __init__(self, spec: Specification, answers: FloatArray) -> None:
        if np.ptp(answers) == 0:
            raise UnfitError("every answer is the same")
        self.spec, self._residual = spec, None
        # Rows that the model cannot tell apart are fitted as one count.
        facts = np.column_stack([spec.fixed, *(term.member for term in spec.random)])
        _, first, which = np.unique(facts, axis=0, return_index=True, return_inverse=True)
        self._sizes = np.bincount(which.ravel()).astype(float)
        self._observed = np.bincount(which.ravel(), answers) / self._sizes
        self._fixed, self._terms = spec.fixed[first], [t.of_rows(first) for t in spec.random]
        self._predictors = Predictors(self._fixed, self._terms)
        self._answers = answers
        added = _ADDED * len(spec.cells) / len(answers)
        self._shares = (self._observed + added) / (1 + 2 * added)
        rates = np.bincount(spec.cell, (answers + added) / (1 + 2 * added)) / np.bincount(spec.cell)
        linear = logit(np.clip(rates, 1e-3, 1 - 1e-3))[spec.cell[first]]
        current = np.full(len(spec.random), 0.1)
        for round in range(_ROUNDS):
            self.variances = current
            self._equations, working = self._around(linear)
            self._effects = self._equations.effects(working)
            single, self._information = self._equations.traces()
            known = single - self._information @ current
            better = _scored(self._information, self._equations.squares(self._effects) - known)
            better = np.minimum(better, np.minimum(4 * current + 0.5, _GREATEST_VARIANCE))
            change = self._equations.predicted(self._effects) - linear
            if np.allclose(better, current, rtol=1e-2, atol=1e-3) and np.abs(change).max() < 0.02:
                break
            linear, current = linear + np.clip(change, -2, 2), _toward(current, better, round)
        self._effects, self._least = self._best(self._effects)
        self._equations = self._around(self._equations.predicted(self._effects))[0]

    @cached_property
    def laplace(self) -> Estimates | None:
        """The maximum-likelihood estimates, unless they are infinite or have run away."""
        groups = [self.spec.cell]
        if self.spec.has_fixed_targets:
            groups.append(pd.factorize(self.spec.rows[TARGET])[0])
        for group in groups:
            if np.isin(np.bincount(group, self._answers) / np.bincount(group), (0, 1)).any():
                return None
        return maximum_likelihood(self._observed, self._sizes, self._fixed, self._terms)

    @cached_property
    def _unit(self) -> float:
        """How much larger the maximum-likelihood estimates are than the penalised ones.

        The penalty shrinks each person's effect, and with it all log odds by about one factor. That
        changes no test against 0, but an interval must be stretched again. The factor follows from
        the two fits' variances (Zeger, Liang and Albert, 1988), and clear estimates correct it.
        """
        if not (self.laplace and self._terms):
            return 1
        fixed, count = self._coefficients, len(self._coefficients)
        random = self._equations.predicted(self._effects) - self._fixed @ fixed
        spreads = (np.sum(self.laplace.sds**2), np.average(random**2, weights=self._sizes))
        expected = math.sqrt((1 + _FLATTENING * spreads[0]) / (1 + _FLATTENING * spreads[1]))
        sure = np.linalg.solve(self._covariance(np.eye(count)), fixed)
        seen = float(self.laplace.coefficients @ sure)
        return max(1, (seen + _TRUST * expected) / (float(fixed @ sure) + _TRUST))

    @property
    def means(self) -> FloatArray:
        return self.laplace.coefficients[: len(self.spec.cells)] if self.laplace else super().means

    @property
    def sds(self) -> FloatArray:
        return self.laplace.sds if self.laplace else super().sds

    def _around(self, linear: FloatArray) -> tuple[Equations, FloatArray]:
        """The equations and the working response of one step of Newton's method."""
        spread = np.maximum(expit(linear) * expit(-linear), 1e-10)
        equations = Equations(self._predictors, self._sizes * spread, self.variances, _RIDGE)
        return equations, linear + (self._shares - expit(linear)) / spread

    def _deviance(self, effects: FloatArray) -> float:
        """With the penalty on the effects."""
        linear, fixed = self._equations.predicted(effects), self._predictors.fixed
        misfit = 2 * self._sizes @ (np.logaddexp(0, linear) - self._shares * linear)
        penalty = (effects[:-fixed] ** 2).sum() + _RIDGE * (effects[-fixed:] ** 2).sum()
        return float(misfit + penalty)

    def _best(
        self, start: FloatArray, hypothesis: FloatArray | None = None, value: float = 0
    ) -> tuple[FloatArray, float]:
        """The effects with the least deviance at these variances, and that deviance."""

        def allowed(effects: FloatArray, equations: Equations) -> FloatArray:
            if hypothesis is None:
                return effects
            fixed, pull = hypothesis.shape[1], equations.fixed_columns @ hypothesis.T
            gap = hypothesis @ effects[-fixed:] - value
            return np.asarray(effects - pull @ np.linalg.solve(hypothesis @ pull[-fixed:], gap))

        effects = allowed(start, self._equations)
        deviance = self._deviance(effects)
        for _ in range(_ROUNDS):
            equations, working = self._around(self._equations.predicted(effects))
            step = allowed(equations.effects(working), equations) - effects
            while (lower := self._deviance(effects + step)) > deviance + 1e-9:
                step /= 2
            effects, gain, deviance = effects + step, deviance - lower, lower
            if gain < 1e-3:
                break
        return effects, deviance

    def _misfit(self, hypothesis: FloatArray, value: float) -> float:
        return max(0, self._best(self._effects, hypothesis, value)[1] - self._least)

    def _reach(self, whole: FloatArray, t: float) -> float:
        centre = float(whole[0] @ self._coefficients)
        wald = t * math.sqrt(self._covariance(whole).item())
        near, far = 0.0, 1.1

        def excess(share: float) -> float:
            return abs(self._t(whole, centre + share * wald)) - abs(t) if share else -abs(t)

        while excess(far) < 0:
            if abs(far * wald) > 40:
                return math.copysign(math.inf, t)
            near, far = far, 1.6 * far
        return wald * float(optimize.brentq(excess, near, far, xtol=1e-3))


def _with_residual(
    equations: Equations, variances: FloatArray, shape: tuple[int, ...]
) -> FloatArray:
    """Twice the information of all `variances`. The residual's part follows from PVP = P."""
    single, double = equations.traces()
    terms, residual = variances[:-1], variances[-1]
    side = (single - double @ terms) / residual
    own = ((shape[0] - shape[1] - single @ terms) / residual - side @ terms) / residual
    return np.block([[double, side[:, None]], [side, own]])


def _scored(information: FloatArray, squares: FloatArray) -> FloatArray:
    """One step of Fisher's scoring, to variances that are not negative."""
    if not len(squares):
        return squares
    size = np.sqrt(np.maximum(information.diagonal(), 1e-30))
    values, vectors = np.linalg.eigh(information / np.outer(size, size))
    roots = np.sqrt(np.maximum(values, 1e-9))
    found = optimize.nnls(
        roots[:, None] * vectors.T, vectors.T @ (squares / size) / roots, maxiter=1000
    )[0]
    return np.asarray(np.maximum(found / size, _NONE))


def _toward(current: FloatArray, better: FloatArray, round: int) -> FloatArray:
    """Scoring can swing between two answers for ever, so later steps go only part of the way."""
    if round < 8:
        return better
    partly = current + (better - current) * 4 / round
    return np.where((better <= _NONE) & (partly < 1e-3), _NONE, partly)
