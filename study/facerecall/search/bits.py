"""Faces as strings of bits, which the thesis's three searches share."""

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy.special import ndtri

from facerecall.plumbing.arrays import BoolArray, FloatArray
from facerecall.search.engine import Engine


def decode(bits: BoolArray | FloatArray) -> FloatArray:
    """Turn (..., bits), most significant first, into (...) standard-normal weights."""
    places = 0.5 ** np.arange(1, bits.shape[-1] + 1)
    # ndtri(u) is sqrt(2) erfinv(2u - 1). Taking u mid-interval keeps the ends finite.
    return np.asarray(ndtri(bits @ places + places[-1] / 2), dtype=np.float64)


class BitEngine(Engine):
    """It proposes (faces, dimensions, bits)."""

    class Settings(Engine.Settings):
        bits: int = Field(default=22, ge=1, le=52, description="Bits that encode one weight.")

    settings: Settings

    def decode(self, proposal: BoolArray) -> FloatArray:
        return decode(proposal)

    def draw(self, chances: float | FloatArray, random: Generator) -> BoolArray:
        """A screen's bits, each 1 with its chance."""
        # The thesis's Figure 4.8 has this comparison reversed, which learns away from the pick.
        return random.random((self.faces, self.dimensions, self.settings.bits)) < chances
