"""The thesis's genetic algorithm, bred from a few picks or from a rating of every face."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from facerecall.plumbing.arrays import BoolArray, FloatArray
from facerecall.search.bits import BitEngine, decode


class _Breeder(BitEngine):
    class Settings(BitEngine.Settings):
        crossover: Literal["uniform", "one_point", "two_point"] = Field(
            default="uniform",
            description='How two parents\' bits mix: "uniform", "one_point" or "two_point".',
        )
        flip_probability: float = Field(
            default=0.02, ge=0, le=0.5, description="Chance that a child's bit mutates."
        )
        keep_best: bool = Field(default=True, description="Show the best parent again, unchanged.")

    settings: Settings

    def start(self) -> None:
        self.parents: BoolArray = np.empty((0, self.dimensions, self.settings.bits), bool)
        self.fitness: FloatArray = np.empty(0)

    def propose(self, random: Generator) -> BoolArray:
        if not len(self.parents):
            return self.draw(0.5, random)
        chances = self.fitness / self.fitness.sum()
        mothers, fathers = random.choice(self.parents, (2, self.faces), p=chances)
        children = np.where(self._from_mother(random), mothers, fathers)
        children ^= self.draw(self.settings.flip_probability, random)
        if self.settings.keep_best:
            children[random.integers(self.faces)] = self.parents[self.fitness.argmax()]
        return children

    def learn(self, picked: BoolArray, random: Generator) -> None:
        """Of n picks, the best has fitness n and the last has 1."""
        if len(picked):
            self.parents, self.fitness = picked, np.arange(len(picked), 0.0, -1)

    def estimate(self) -> FloatArray:
        if not len(self.parents):
            return np.zeros(self.dimensions)
        return decode(self.parents[self.fitness.argmax()])

    def _from_mother(self, random: Generator) -> BoolArray:
        if self.settings.crossover == "uniform":
            return self.draw(0.5, random)
        places = np.arange(self.parents[0].size).reshape(self.parents[0].shape)
        count = 1 if self.settings.crossover == "one_point" else 2
        cuts = random.integers(1, max(places.size, 2), (count, self.faces, 1, 1))
        return np.asarray((places >= cuts).sum(axis=0) % 2 == 0)


class Genetic(_Breeder):
    class Settings(_Breeder.Settings):
        picks: int = Field(default=3, ge=1, le=5, description="Picks on a screen: the parents.")


class Johnston(_Breeder):
    """Every face is rated, and its rating is its fitness. `tell` takes a ranking of them all."""

    class Settings(_Breeder.Settings):
        faces_per_screen: int = Field(default=20, ge=2, le=1000)

    rating_scale = 9

    @property
    def picks(self) -> int:  # type: ignore[override]
        return self.faces

    def learn_ratings(self, shown: BoolArray, ratings: FloatArray, random: Generator) -> None:
        self.parents, self.fitness = shown, ratings
