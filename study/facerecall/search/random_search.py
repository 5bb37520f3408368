"""Random search, the floor: new faces each time, beside the best so far."""

import numpy as np
from numpy.random import Generator

from facerecall.plumbing.arrays import FloatArray
from facerecall.search.engine import Engine


class RandomSearch(Engine):
    def start(self) -> None:
        self.best: FloatArray | None = None

    def propose(self, random: Generator) -> FloatArray:
        faces = random.standard_normal((self.faces, self.dimensions))
        if self.best is not None:
            faces[random.integers(self.faces)] = self.best
        return faces

    def learn(self, picked: FloatArray, random: Generator) -> None:
        if len(picked):
            self.best = picked[0]

    def estimate(self) -> FloatArray:
        return np.zeros(self.dimensions) if self.best is None else self.best.copy()
