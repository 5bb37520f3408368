"""A linear mixed model, by REML. Its tests are those of R's lmerTest."""

import math

import numpy as np

from facerecall.analysis.stats.equations import Equations, Predictors
from facerecall.analysis.stats.fits import Fit
from facerecall.analysis.stats.scoring import ROUNDS, scored, toward
from facerecall.analysis.stats.specification import Specification, UnfitError
from facerecall.plumbing.arrays import FloatArray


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
        for round in range(ROUNDS):
            self.variances, self._residual = current[:-1], float(current[-1])
            self._equations = Equations(predictors, weights / self._residual, self.variances)
            self._effects = self._equations.effects(values)
            self._information = _with_residual(self._equations, current, spec.fixed.shape)
            left = values - self._equations.predicted(self._effects)
            squares = np.append(
                self._equations.squares(self._effects), weights @ left**2 / self._residual**2
            )
            better = scored(self._information, squares)
            better[-1] = max(better[-1], self._residual / 10, 1e-4)
            if np.allclose(better, current, rtol=1e-3, atol=1e-5):
                break
            current = toward(current, better, round)

    @property
    def _unit(self) -> float:
        return self._sd

    def _misfit(self, hypothesis: FloatArray, value: float) -> float:
        gap = hypothesis @ self._coefficients - value
        return float(gap @ np.linalg.solve(self._covariance(hypothesis), gap))

    def _reach(self, whole: FloatArray, t: float) -> float:
        return t * math.sqrt(self._covariance(whole).item())


def _with_residual(
    equations: Equations, variances: FloatArray, shape: tuple[int, ...]
) -> FloatArray:
    """Twice the information of all `variances`. The residual's part follows from PVP = P."""
    single, double = equations.traces()
    terms, residual = variances[:-1], variances[-1]
    side = (single - double @ terms) / residual
    own = ((shape[0] - shape[1] - single @ terms) / residual - side @ terms) / residual
    return np.block([[double, side[:, None]], [side, own]])
