"""CMA-ES, from the cmaes package, as an outside peer."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from facerecall.plumbing.arrays import FloatArray
from facerecall.search.engine import Engine


class CMAES(Engine):
    """CMA-ES moves toward the better half of a ranked generation, and away from the worse.

    So a generation is the picks, and as many fresh draws to stand for the faces passed over.
    """

    class Settings(Engine.Settings):
        picks: int = Field(default=2, ge=2, le=5, description="Picks on a screen, best first.")
        step_size: float = Field(
            default=0.5, gt=0, le=2, description="The SD of the first screen's weights."
        )

    settings: Settings

    def start(self) -> None:
        from cmaes import CMA  # it takes a second to import

        # Draws follow the covariance's eigenvectors, which equal variances would leave arbitrary.
        self._optimiser = CMA(
            np.zeros(self.dimensions),
            self.settings.step_size,
            population_size=2 * self.picks,
            cov=np.diag(np.linspace(1.05, 0.95, self.dimensions)),
        )

    def propose(self, random: Generator) -> FloatArray:
        return self._sample(self.faces, random)

    def learn(self, picked: FloatArray, random: Generator) -> None:
        if len(picked):
            better = np.resize(picked, (self.picks, self.dimensions))
            ranked = [*better, *self._sample(self.picks, random)]
            self._optimiser.tell([(face, rank) for rank, face in enumerate(ranked)])

    def estimate(self) -> FloatArray:
        return np.array(self._optimiser.mean)

    def _sample(self, count: int, random: Generator) -> FloatArray:
        self._optimiser.reseed_rng(int(random.integers(2**32)))
        return np.array([self._optimiser.ask() for _ in range(count)])
