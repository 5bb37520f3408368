"""Putting facial hair, glasses and hats on a head, at one size."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facerecall.faces.appearance.geometry import (
    ANCHORS,
    ASPECT,
    Floats,
    affine,
    blur,
    frame_size,
    pixel_centres,
    resized,
    to_bytes,
)
from facerecall.faces.appearance.hair import unpacked
from facerecall.faces.appearance.overlays import TEMPLATE_ANCHORS, TEMPLATE_SIZE
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.plumbing.arrays import FloatArray, Pixels


class Wardrobe:
    def __init__(self, arrays: Mapping[str, Any], mean: FloatArray, regions: Regions) -> None:
        self._arrays, self._mean, self._regions, self._height = (
            arrays,
            mean,
            regions,
            regions.height,
        )
        self._overlay = lru_cache(maxsize=16)(self._make_overlay)

    def under_hat(self, name: str) -> Floats:
        """Hair that the hat would flatten: everything above its widest part."""
        opacity = self.placed("hat", name, self._mean)[..., 3]
        widths = (opacity > 0.5).sum(axis=1)
        level = np.flatnonzero(widths >= 0.97 * widths.max())[-1] / self._height
        across, down = np.moveaxis(pixel_centres(self._height), -1, 0)
        # Below that, hair widens gradually from the hat's edge.
        beyond = np.abs(across - ASPECT / 2) - widths.max() / self._height / 2
        flattened = ramp(down - level - 1.5 * np.maximum(beyond + 0.015, 0), 0.015, -0.015)
        outside = ramp(blur(opacity, 0.008 * self._height), 0.98, 0.8)
        return flattened * outside * ramp(self._regions.depth, 0.0, -0.05)

    def grow(self, frame: Floats, name: str, tint: ArrayLike) -> None:
        """Grey facial hair takes on the hair's colour. Coloured facial hair keeps its own."""
        layer = self.placed("facial_hair", name, self._mean)
        colour = layer[..., :3]
        if np.ptp(colour, axis=-1).max() < 3:
            colour = colour * (np.asarray(tint, np.float32) / 128)
        frame *= 1 - layer[..., 3:]
        frame += colour if frame.shape[-1] == 3 else colour.mean(axis=-1, keepdims=True)

    def wear(
        self, picture: Pixels, kind: str, name: str, shape: FloatArray, softness: float
    ) -> None:
        """Glasses and hats are stiff: they move and stretch with the head, but do not bend."""
        layer = self.placed(kind, name, shape)
        layer = blur(layer, softness) if softness else layer
        rows = np.flatnonzero(layer[..., 3].max(axis=1) > 0.004)
        band = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0, 1)
        colour = (
            layer[band, :, :3]
            if picture.shape[-1] == 3
            else layer[band, :, :3].mean(axis=-1, keepdims=True)
        )
        picture[band] = to_bytes(picture[band] * (1 - layer[band, :, 3:]) + colour)

    def placed(self, kind: str, name: str, shape: FloatArray) -> Floats:
        """(height, width, 4), with colour already multiplied by opacity."""
        source = TEMPLATE_ANCHORS * self._height / TEMPLATE_SIZE[1] - 0.5
        destination = shape[ANCHORS] * self._height - 0.5
        matrix = affine(source, destination)
        # The best overall fit, then shifted so that it is exact where it rests.
        rests = {"glasses": [0, 1], "facial_hair": [2, 3, 4], "hat": [0, 1, 8]}[kind]
        matrix[:, 2] += (destination - source @ matrix[:, :2].T - matrix[:, 2])[rests].mean(axis=0)
        return np.asarray(
            cv2.warpAffine(self._overlay(kind, name), matrix, frame_size(self._height)), np.float32
        )

    def _make_overlay(self, kind: str, name: str) -> Floats:
        layer = unpacked(self._arrays[f"overlay/{kind}/{name}"]).astype(np.float32)
        layer[..., 3] /= 255
        layer[..., :3] *= layer[..., 3:]
        return np.asarray(resized(layer, frame_size(self._height)))
