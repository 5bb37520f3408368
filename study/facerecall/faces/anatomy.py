"""A face space laid open as a linear model, so that one inspection serves both kinds."""

from abc import ABC, abstractmethod
from pathlib import Path

from PIL import Image

from facerecall.plumbing.arrays import FloatArray


class Anatomy(ABC):
    """A face is a vector of its differences from the mean face."""

    components: FloatArray
    """(dimensions, length): how the vector changes with one SD of each weight."""
    importance: FloatArray
    """(length,): a vector times this has DIFS as its length."""

    @abstractmethod
    def vector(self, photograph: Path) -> FloatArray:
        """The aligned face in a photograph, before the space has had any say."""

    @abstractmethod
    def mask(self, feature: str) -> FloatArray:
        """(length,): from 0 to 1, how far each number belongs to one of FEATURES."""

    @abstractmethod
    def levels(self, vector: FloatArray) -> FloatArray:
        """The face's pixels in a row, in grey levels, where errors are measured."""

    @abstractmethod
    def picture(self, vector: FloatArray) -> Image.Image: ...
