"""Steps of Fisher's scoring, by which REML finds a model's variances."""

import numpy as np
from scipy import optimize

from facerecall.plumbing.arrays import FloatArray

NONE = 1e-7
"""A variance that stands for 0, since the equations divide by it."""
ROUNDS = 60


def scored(information: FloatArray, squares: FloatArray) -> FloatArray:
    """One step of Fisher's scoring, to variances that are not negative."""
    if not len(squares):
        return squares
    size = np.sqrt(np.maximum(information.diagonal(), 1e-30))
    values, vectors = np.linalg.eigh(information / np.outer(size, size))
    roots = np.sqrt(np.maximum(values, 1e-9))
    found = optimize.nnls(
        roots[:, None] * vectors.T, vectors.T @ (squares / size) / roots, maxiter=1000
    )[0]
    return np.asarray(np.maximum(found / size, NONE))


def toward(current: FloatArray, better: FloatArray, round: int) -> FloatArray:
    """Scoring can swing between two answers for ever, so later steps go only part of the way."""
    if round < 8:
        return better
    partly = current + (better - current) * 4 / round
    return np.where((better <= NONE) & (partly < 1e-3), NONE, partly)
