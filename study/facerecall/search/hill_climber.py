"""The thesis's stochastic hill climber: the current face among variants of it."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from facerecall.plumbing.arrays import BoolArray, FloatArray
from facerecall.search.bits import BitEngine, decode


class HillClimber(BitEngine):
    class Settings(BitEngine.Settings):
        flip_probability: float = Field(
            default=0.05, gt=0, le=0.5, description="Chance that a bit differs in a variant."
        )

    settings: Settings

    def start(self) -> None:
        self.current: BoolArray | None = None

    def propose(self, random: Generator) -> BoolArray:
        if self.current is None:
            return self.draw(0.5, random)
        flips = self.draw(self.settings.flip_probability, random)
        flips[random.integers(self.faces)] = False
        return self.current ^ flips

    def learn(self, picked: BoolArray, random: Generator) -> None:
        if len(picked):
            self.current = picked[0]

    def estimate(self) -> FloatArray:
        return np.zeros(self.dimensions) if self.current is None else decode(self.current)
