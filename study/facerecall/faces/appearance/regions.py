"""Soft masks of the mean shape, at one size."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from facerecall.faces.appearance.geometry import (
    ASPECT,
    CORNERS_AND_CHIN,
    EYE_LINE,
    INDICES,
    STEP,
    Floats,
    frame_size,
    pixel_centres,
)
from facerecall.plumbing.arrays import FloatArray

_REACH = {"eyes": 0.075, "brows": 0.07, "nose": 0.09, "mouth": 0.11}


def ramp(values: Floats, zero: float, one: float) -> Floats:
    """A smooth step from 0 where the values are `zero` to 1 where they are `one`."""
    share = np.asarray((values - zero) / (one - zero))
    np.clip(share, 0, 1, out=share)
    rest = 3 - 2 * share
    share *= share
    share *= rest
    return np.asarray(share, dtype=np.float32)


class Regions:
    """Masks are (height, width). Distances count face lengths, from the eye line to the chin."""

    def __init__(self, mean: FloatArray, height: int) -> None:
        self.height, self._mean = height, mean
        self._length = float(mean[CORNERS_AND_CHIN[2], 1] - EYE_LINE)
        outline = mean[INDICES["shape"]]
        low = np.floor(outline.min(axis=0) * STEP - 0.05).clip(0).astype(int) * height // STEP
        high = np.ceil(outline.max(axis=0) * STEP + 0.05).astype(int) * height // STEP
        self.box = (slice(low[1], high[1]), slice(low[0], high[0]))
        """The part of the frame that holds the face."""
        places = (
            pixel_centres(height) - np.array([ASPECT / 2, EYE_LINE], np.float32)
        ) / np.float32(self._length)
        self.right: Floats = places[..., 0]
        self.down: Floats = places[..., 1]
        self.landmarks: FloatArray = (mean - (ASPECT / 2, EYE_LINE)) / self._length
        """As (right, down)."""
        self.pixel = 1 / (height * self._length)
        self.brow_line = float(mean[INDICES["brows"], 1].min() - EYE_LINE) / self._length

    @cached_property
    def depth(self) -> Floats:
        """How far inside the face's outline each pixel is. Negative outside."""
        outline = self._mean[[*INDICES["shape"], INDICES["shape"][0]]]
        curve = CubicSpline(np.arange(len(outline)), outline, bc_type="periodic")
        return -self._distance([curve(np.linspace(0, len(outline) - 1, 300))])

    @cached_property
    def gaps(self) -> dict[str, Floats]:
        """How far each pixel is from each feature."""
        gaps = {}
        for name in _REACH:
            points = self._mean[INDICES[name]].astype(np.float32)
            sides = np.split(points, 2) if name in ("eyes", "brows") else [points]
            gaps[name] = self._distance([np.asarray(cv2.convexHull(side))[:, 0] for side in sides])
        return gaps

    @cached_property
    def features(self) -> dict[str, Floats]:
        """1 on each feature, and fading around it. They never add up to more than 1."""
        masks = {
            name: ramp(self.gaps[name], 1.6 * reach, 0.3 * reach) for name, reach in _REACH.items()
        }
        claims = {
            name: masks[name] / (np.maximum(self.gaps[name], 0) + 0.004) ** 3 for name in masks
        }
        cover, total = (
            np.maximum.reduce(list(masks.values())),
            sum(claims.values()) + np.float32(1e-9),
        )
        return {name: (cover * claim / total).astype(np.float32) for name, claim in claims.items()}

    @cached_property
    def clear(self) -> Floats:
        """Skin that has no feature, beard or fringe on it."""
        apart = np.minimum.reduce(list(self.gaps.values())) > 0.05
        level = (self.down > self.brow_line - 0.05) & (self.down < 0.42)
        return np.asarray((apart & level & (self.depth > 0.12)).astype(np.float32))

    @cached_property
    def hairy(self) -> Floats:
        """Where hair may fall across the face: the forehead and temples."""
        forehead = ramp(self.down, self.brow_line + 0.1, self.brow_line)
        temples = ramp(self.depth, 0.13, 0.07) * ramp(self.down, 0.5, 0.3)
        off_features = ramp(np.minimum(self.gaps["brows"], self.gaps["eyes"]), 0.015, 0.06)
        return np.asarray(np.maximum(forehead, temples) * off_features)

    @cached_property
    def bare(self) -> Floats:
        """The face's opacity when it is drawn alone."""
        return ramp(self.depth, -0.012, 0.025)

    @cached_property
    def inset(self) -> Floats:
        """Its opacity over a head: crisp at the jaw, and fading across the forehead."""
        fade = 0.045 + 0.17 * ramp(self.down, 0.0, self.brow_line - 0.12)
        return ramp(self.depth / fade, 0, 1)

    def _distance(self, polygons: list[Any]) -> Floats:
        fine = max(self.height, 512)
        inside = np.zeros(frame_size(fine)[::-1], np.uint8)
        corners = [np.rint((polygon * fine - 0.5) * 16).astype(np.int32) for polygon in polygons]
        cv2.fillPoly(inside, corners, (1,), shift=4)
        outward, inward = (
            cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
            for mask in (1 - inside, inside)
        )
        signed = cv2.resize(outward - inward, frame_size(self.height), interpolation=cv2.INTER_AREA)
        return np.asarray(signed / (fine * self._length), dtype=np.float32)
