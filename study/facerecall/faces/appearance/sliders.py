"""What each slider does to a face's weights or landmarks."""

from collections.abc import Mapping

import numpy as np

from facerecall.faces.appearance.geometry import ASPECT, EYE_LINE, INDICES
from facerecall.faces.recipe import MOVES
from facerecall.plumbing.arrays import FloatArray

# The effect of one notch.
_SCALE_SDS, _EIGENFEATURE_SDS, _CARICATURE = 0.4, 0.5, 0.1
_SHIFT, _GROWTH, _FACE_WIDTH = 0.003, 0.04, 0.02


def adjusted_weights(
    weights: FloatArray,
    part: str,
    sliders: Mapping[str, float],
    scales: Mapping[str, FloatArray],
    eigenfeatures: Mapping[str, FloatArray],
) -> FloatArray:
    for name, direction in scales.items():
        weights = weights + _SCALE_SDS * sliders.get(f"scale.{name}", 0) * direction
    for number, direction in enumerate(eigenfeatures.get(part, ()), 1):
        weights = weights + _EIGENFEATURE_SDS * sliders.get(f"{part}.type{number}", 0) * direction
    return weights * (1 + _CARICATURE * sliders.get("face.caricature", 0))


def adjusted_shape(shape: FloatArray, sliders: Mapping[str, float]) -> FloatArray:
    if not sliders:
        return shape
    shape = shape.copy()

    def notches(feature: str, move: str) -> float:
        return sliders.get(f"{feature}.{move}", 0)

    for feature in ("eyes", "brows", "nose", "mouth"):
        paired = "apart" in MOVES[feature]
        sides = np.split(np.array(INDICES[feature]), 2 if paired else 1)
        growth = 1 + _GROWTH * np.array([notches(feature, "width"), notches(feature, "height")])
        for outward, indices in zip((-1, 1), sides, strict=False):
            across = outward * notches(feature, "apart") + notches(feature, "right")
            centre = shape[indices].mean(axis=0)
            shift = _SHIFT * np.array([across, -notches(feature, "up")])
            shape[indices] = centre + (shape[indices] - centre) * growth + shift
    outline = shape[INDICES["shape"]]
    low = np.clip((outline[:, 1] - EYE_LINE) / (outline[:, 1].max() - EYE_LINE), 0, 1)
    outline[:, 0] += (outline[:, 0] - ASPECT / 2) * low * _GROWTH * notches("shape", "jaw")
    outline[:, 1] += low**2 * 2 * _SHIFT * notches("shape", "chin")
    shape[INDICES["shape"]] = outline
    shape[:, 0] += (shape[:, 0] - ASPECT / 2) * _FACE_WIDTH * notches("face", "width")
    return shape
