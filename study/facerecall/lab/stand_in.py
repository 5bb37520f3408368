"""A quick imitation of a network, from weights straight to its vectors."""

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist

from facerecall.plumbing.arrays import FloatArray

_HELD_OUT = 0.1
_NEARNESS, _LINEAR, _RIDGE = 0.8, 0.2, 0.1


def sample_faces(count: int, dimensions: int, seed: int) -> FloatArray:
    """From plain faces to caricatures, since searches visit both."""
    random = np.random.default_rng(seed)
    return random.standard_normal((count, dimensions)) * random.uniform(0.4, 1.5, (count, 1))


class StandIn:
    """Kernel ridge regression. Faces are near if a linear fit gives them near vectors."""

    def __init__(self, weights: FloatArray, vectors: FloatArray) -> None:
        kept = round(len(weights) * (1 - _HELD_OUT))
        self._known, self._mean = weights[:kept], vectors[:kept].mean(axis=0)
        centred = vectors[:kept] - self._mean
        slopes = np.linalg.lstsq(self._known - self._known.mean(axis=0), centred, rcond=None)[0]
        axes, lengths, _ = np.linalg.svd(slopes, full_matrices=False)
        self._metric = axes * lengths / max(float(np.linalg.norm(lengths)), 1e-12)
        self._places = self._known @ self._metric
        self._mix = solve(self._kernel(self._known) + _RIDGE * np.eye(kept), centred)
        errors, spread = self(weights[kept:]) - vectors[kept:], vectors[kept:] - self._mean
        self.explained = 1 - float((errors**2).sum() / max((spread**2).sum(), 1e-12))
        """The share of the network's variance, on faces that were left out of the fit."""

    def __call__(self, weights: FloatArray) -> FloatArray:
        return np.asarray(self._mean + self._kernel(weights) @ self._mix)

    def _kernel(self, weights: FloatArray) -> FloatArray:
        near = np.exp(-_NEARNESS * cdist(weights @ self._metric, self._places, "sqeuclidean"))
        return np.asarray(near + _LINEAR / weights.shape[1] * weights @ self._known.T + 1)
