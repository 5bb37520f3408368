"""What each slider does to a face's weights or landmarks."""

from collections.abc import Mapping

import numpy as np

from facerecall.faces.appearance.geometry import ASPECT, EYE_LINE, INDICES, Floats
from facerecall.faces.appearance.neck import half_width
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.faces.recipe import PAIRED, SIDES, Look
from facerecall.plumbing.arrays import FloatArray

# The effect of one notch.
_SCALE_SDS, _EIGENFEATURE_SDS, _CARICATURE = 0.4, 0.5, 0.1
_SHIFT, _GROWTH, _FACE_WIDTH = 0.003, 0.04, 0.02
_THICKNESS, _EAR_WIDTH, _EAR_HEIGHT = 1.12, 0.1, 0.04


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


def adjusted_shape(shape: FloatArray, look: Look) -> FloatArray:
    if not look.sliders:
        return shape
    shape = shape.copy()

    def notches(feature: str, move: str, side: str = "") -> float:
        return look.notches(f"{feature}.{move}", side)

    for feature in ("eyes", "brows", "nose", "mouth"):
        halves = np.split(np.array(INDICES[feature]), 2 if feature in PAIRED else 1)
        for outward, side, indices in zip((-1, 1), SIDES, halves, strict=False):
            width, height, apart, right, up, thickness = (
                notches(feature, move, side)
                for move in ("width", "height", "apart", "right", "up", "thickness")
            )
            if thickness:  # a brow's landmarks run along its top, and then back along its bottom
                top, bottom = indices[:5], indices[:4:-1]
                spread = (shape[top] - shape[bottom]) * (_THICKNESS**thickness - 1)
                shape[top] += 0.6 * spread
                shape[bottom] -= 0.4 * spread
            centre = shape[indices].mean(axis=0)
            growth = 1 + _GROWTH * np.array([width, height])
            shift = _SHIFT * np.array([outward * apart + right, -up])
            shape[indices] = centre + (shape[indices] - centre) * growth + shift
    outline = shape[INDICES["shape"]]
    low = np.clip((outline[:, 1] - EYE_LINE) / (outline[:, 1].max() - EYE_LINE), 0, 1)
    outline[:, 0] += (outline[:, 0] - ASPECT / 2) * low * _GROWTH * notches("shape", "jaw")
    outline[:, 1] += low**2 * 2 * _SHIFT * notches("shape", "chin")
    shape[INDICES["shape"]] = outline
    shape[:, 0] += (shape[:, 0] - ASPECT / 2) * _FACE_WIDTH * notches("face", "width")
    return shape


def ear_moves(look: Look, field: Regions) -> Floats | float:
    """How far each place on the mean shape moves, in frame heights. Ears have no landmarks."""
    total: Floats | float = 0.0
    for outward, side in zip((-1, 1), SIDES, strict=True):
        size, out = (look.notches(name, side) for name in ("ears.size", "ears.out"))
        if size or out:
            beyond, below = outward * field.right - half_width(field), field.down - 0.14
            near = ramp(beyond, 0.55, 0.15) * ramp(np.abs(below), 0.55, 0.2)
            wider = _EAR_WIDTH * (out + 0.6 * size) * np.clip(beyond, 0, 0.14)
            taller = _EAR_HEIGHT * size * np.clip(below, -0.25, 0.25) * ramp(beyond, -0.01, 0.06)
            moves = np.dstack([outward * wider, taller]) * near[..., None]
            total = total + (moves / (field.pixel * field.height)).astype(np.float32)
    return total
