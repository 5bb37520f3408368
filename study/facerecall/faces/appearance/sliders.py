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
            width, height, apart, right, up = (
                notches(feature, move, side) for move in ("width", "height", "apart", "right", "up")
            )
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


def local_moves(look: Look, field: Regions) -> Floats | float:
    """How far each place on the mean shape moves, in frame heights, for ears and brows.

    Ears have no landmarks, and parting a brow's would bend the whole top of the head.
    """
    total: Floats | float = 0.0
    for outward, side in zip((-1, 1), SIDES, strict=True):
        size, out, thickness = (
            look.notches(name, side) for name in ("ears.size", "ears.out", "brows.thickness")
        )
        if size or out:
            total = total + _ear(field, outward, size, out)
        if thickness:
            total = total + _brow(field, outward, thickness)
    return total * (1 / (field.pixel * field.height))


def _ear(field: Regions, outward: int, size: float, out: float) -> Floats:
    beyond, below = outward * field.right - half_width(field), field.down - 0.14
    near = ramp(beyond, 0.55, 0.15) * ramp(np.abs(below), 0.55, 0.2)
    wider = _EAR_WIDTH * (out + 0.6 * size) * np.clip(beyond, 0, 0.14)
    taller = _EAR_HEIGHT * size * np.clip(below, -0.25, 0.25) * ramp(beyond, -0.01, 0.06)
    return np.asarray(np.dstack([outward * wider, taller]) * near[..., None], np.float32)


def _brow(field: Regions, outward: int, thickness: float) -> Floats:
    own = field.landmarks[np.split(np.array(INDICES["brows"]), 2)[outward > 0]]
    middle = (own[:5] + own[:4:-1])[::-1] / 2  # its top and its bottom, from the nose outward
    across = outward * field.right
    below = field.down - np.interp(across, outward * middle[:, 0], middle[:, 1])
    near = ramp(across, 0.02, 0.11) * ramp(across, 0.6, 0.47) * ramp(below, 0.15, 0.04)
    apart = (_THICKNESS**thickness - 1) * np.clip(below, -0.04, 0.03) * ramp(below, -0.2, -0.05)
    return np.asarray(np.dstack([0 * apart, apart * near]), np.float32)
