"""The appearance model as one vector: shape-free colour, and then the landmarks' places."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facerecall.faces.anatomy import Anatomy
from facerecall.faces.appearance import sampling
from facerecall.faces.appearance.geometry import (
    INDICES,
    Warp,
    aligned,
    frame_size,
    landmarks_of,
    resized,
)
from facerecall.faces.appearance.painter import Painter
from facerecall.faces.landmarks import find_mesh
from facerecall.faces.photographs import is_grey, open_photograph
from facerecall.faces.recipe import Look
from facerecall.plumbing.arrays import FloatArray


class AppearanceAnatomy(Anatomy):
    def __init__(self, arrays: Mapping[str, Any], warp: Warp, painter: Painter) -> None:
        self._arrays, self._warp, self._painter = arrays, warp, painter
        self._face = painter.regions.bare[painter.regions.box]
        self.importance = self._joined(self._face[..., None], arrays["shape_weight"])

    @cached_property
    def components(self) -> FloatArray:  # type: ignore[override]
        pairs = zip(self._painter.components, self._arrays["shape_components"], strict=True)
        return np.array([self._joined(colour, moves) for colour, moves in pairs])

    def vector(self, photograph: Path) -> FloatArray:
        image, painter, arrays = open_photograph(photograph), self._painter, self._arrays
        points, regions = landmarks_of(find_mesh(photograph, image)), painter.regions
        small, whole = (
            sampling.shape_free(image, points, self._warp, height)
            for height in (painter.height, int(arrays["full_height"]))
        )
        gain = sampling.exposure_gain(sampling.whites(small, regions), arrays["whites"])
        lit = sampling.evenly_lit(whole, gain, regions, painter.mean.shape[-1])
        colour = sampling.face_colour(lit, resized(lit, frame_size(regions.height)), regions)
        colour = resized(colour, (self._face.shape[1], len(self._face)))
        if is_grey(small):
            colour = sampling.tinted(colour, painter.mean)
        moves = aligned(points, arrays["head"])[:, :2] - self._warp.mean
        return self._joined(colour - painter.mean, moves)

    def mask(self, feature: str) -> FloatArray:
        regions, moves = self._painter.regions, np.zeros((len(self._warp.mean), 1))
        moves[INDICES[feature]] = 1
        own = (
            regions.features[feature][regions.box][..., None] if feature in regions.features else 0
        )
        return self._joined(own, moves)

    def levels(self, vector: FloatArray) -> FloatArray:
        colour = sampling.brightness(self._colour(vector))[self._face > 0.5]
        return np.asarray(np.minimum(colour, 255).mean(axis=-1), np.float64)

    def picture(self, vector: FloatArray) -> Image.Image:
        shape = self._warp.mean + vector[self._painter.mean.size :].reshape(-1, 2)
        pixels = self._painter.paint(self._colour(vector)[None], shape[None], [Look()])[0]
        height, width = pixels.shape[:2]  # without hair, most of the frame is empty
        box = (0.12 * width, 0.16 * height, 0.88 * width, 0.92 * height)
        return Image.fromarray(pixels.squeeze()).crop(box)

    def _colour(self, vector: FloatArray) -> Any:
        mean = self._painter.mean
        return mean + vector[: mean.size].reshape(mean.shape).astype(np.float32)

    def _joined(self, colour: Any, moves: Any) -> FloatArray:
        parts = ((colour, self._painter.mean), (moves, self._warp.mean))
        return np.concatenate([np.broadcast_to(a, like.shape).ravel() for a, like in parts])
