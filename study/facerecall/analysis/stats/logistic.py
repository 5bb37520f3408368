"""A logistic mixed model. For its tests, REML is applied to the working response.

That is penalised quasi-likelihood (Breslow and Clayton, 1993).
"""

import math
from functools import cached_property

import numpy as np
from scipy import optimize
from scipy.special import expit, logit

from facerecall.analysis.stats.equations import Equations, Predictors
from facerecall.analysis.stats.fits import Fit
from facerecall.analysis.stats.laplace import Estimates, is_separated, maximum_likelihood
from facerecall.analysis.stats.scoring import ROUNDS, scored, toward
from facerecall.analysis.stats.specification import Specification, UnfitError
from facerecall.plumbing.arrays import FloatArray

_GREATEST_VARIANCE = 25
_RIDGE = 1e-4
_FLATTENING = 0.346
"""A variance v of the log odds divides the average effect by the root of 1 + 0.346 v."""
_TRUST = 25
"""The expected stretch counts as much as an estimate of five standard errors."""
_ADDED = 0.25
"""So much of a right and of a wrong answer is added to an average cell of a logistic model."""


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
        for round in range(ROUNDS):
            self.variances = current
            self._equations, working = self._around(linear)
            self._effects = self._equations.effects(working)
            single, self._information = self._equations.traces()
            known = single - self._information @ current
            better = scored(self._information, self._equations.squares(self._effects) - known)
            better = np.minimum(better, np.minimum(4 * current + 0.5, _GREATEST_VARIANCE))
            change = self._equations.predicted(self._effects) - linear
            if np.allclose(better, current, rtol=1e-2, atol=1e-3) and np.abs(change).max() < 0.02:
                break
            linear, current = linear + np.clip(change, -2, 2), toward(current, better, round)
        self._effects, self._least = self._best(self._effects)
        self._equations = self._around(self._equations.predicted(self._effects))[0]

    @cached_property
    def laplace(self) -> Estimates | None:
        """The maximum-likelihood estimates, unless they are infinite or have run away."""
        if is_separated(self.spec.fixed, self._answers):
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
        for _ in range(ROUNDS):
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
