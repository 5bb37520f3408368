"""The thesis's face space: a mean face plus a weighted sum of eigenfaces."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from facerecall.faces.anatomy import Anatomy
from facerecall.faces.landmarks import find_landmarks
from facerecall.faces.photographs import open_photograph
from facerecall.faces.recipe import Recipe
from facerecall.faces.space import FaceSpace, Size, principal_components
from facerecall.faces.standardise import Picture, standardise
from facerecall.faces.survey import Surveyed
from facerecall.plumbing.arrays import FloatArray, Pixels

# Rows and columns of the crop. The face's shape is what they leave: the cheeks and the jaw.
_BOXES = {
    "brows": np.s_[:12, :],
    "eyes": np.s_[12:24, :],
    "nose": np.s_[24:45, 15:36],
    "mouth": np.s_[45:61, 11:40],
}


class Eigenfaces(FaceSpace):
    model = "eigenfaces"

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        super().__init__(arrays)
        self.mean: FloatArray = arrays["mean"]
        """(height, width) grey levels."""
        self.eigenfaces: FloatArray = arrays["eigenfaces"]
        """(dimensions, height, width), orthonormal."""

    @classmethod
    def _fit(cls, faces: Sequence[Surveyed], overlays: Path | None) -> dict[str, Any]:
        crops = np.array([face.crop for face in faces], dtype=np.float64)
        mean = crops.mean(axis=0)
        centred = (crops - mean).reshape(len(faces), -1)
        sigma, weights = principal_components(centred @ centred.T)
        eigenfaces = ((weights / sigma).T @ centred / (len(faces) - 1)).reshape(-1, *mean.shape)
        return {"mean": mean, "eigenfaces": eigenfaces, "sigma": sigma, "training_weights": weights}

    @cached_property
    def anatomy(self) -> Anatomy:
        return _Anatomy(self)

    def encode(self, faces: ArrayLike) -> FloatArray:
        """Turn (..., height, width) standardised faces into (..., dimensions) weights."""
        centred = np.asarray(faces, dtype=np.float64) - self.mean
        return np.tensordot(centred, self.eigenfaces, axes=([-2, -1], [1, 2])) / self.sigma

    def decode(self, weights: ArrayLike) -> FloatArray:
        """Turn (..., dimensions) weights into (..., height, width) unclipped grey levels."""
        return self.mean + np.tensordot(np.asarray(weights) * self.sigma, self.eigenfaces, axes=1)

    def render(self, weights: ArrayLike) -> Pixels:
        return np.clip(np.rint(self.decode(weights)), 0, 255).astype(np.uint8)

    def draw(self, faces: Sequence[Recipe], size: Size = "grid") -> list[Picture]:
        drawn = self.render([face.weights for face in faces])
        return [Picture(Image.fromarray(pixels)) for pixels in drawn]


class _Anatomy(Anatomy):
    def __init__(self, space: Eigenfaces) -> None:
        self._mean = space.mean
        self.components = space.eigenfaces.reshape(space.dimensions, -1) * space.sigma[:, None]
        self.importance = np.ones(space.mean.size)

    def vector(self, photograph: Path) -> FloatArray:
        image = open_photograph(photograph)
        return (standardise(image, find_landmarks(photograph, image).points) - self._mean).ravel()

    def mask(self, feature: str) -> FloatArray:
        inside = np.zeros(self._mean.shape)
        for box in _BOXES.values() if feature == "shape" else [_BOXES[feature]]:
            inside[box] = 1
        return (1 - inside if feature == "shape" else inside).ravel()

    def levels(self, vector: FloatArray) -> FloatArray:
        return self._mean.ravel() + vector

    def picture(self, vector: FloatArray) -> Image.Image:
        pixels = np.clip(np.rint(self.levels(vector)), 0, 255).astype(np.uint8)
        return Image.fromarray(pixels.reshape(self._mean.shape))
