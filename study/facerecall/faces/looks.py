"""What a witness would say of a face: its hair, facial hair and skin, measured in a photograph."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from facerecall.faces.landmarks import Points, person_mask
from facerecall.plumbing.arrays import BoolArray, FloatArray, Pixels

_SIDE = 160
# Places are measured from between the eyes, in distances between their outer corners.
_REACH = 2.0
_UNLIKE_SKIN = 12  # CIE76


class Looks(NamedTuple):
    """Colours are CIE L*, a* and b*. The rest are shares, from 0 to 1."""

    skin: FloatArray
    hair: FloatArray
    fringe: float
    """Of the forehead that hair covers."""
    length: float
    """Of the room beside the jaw that hair fills."""
    bulk: float
    """Of the room around the skull that hair fills."""
    beard: float
    """By which the chin and the upper lip are darker than the cheeks."""


def measure_looks(image: Image.Image, points: Points) -> Looks:
    pixels, chin = _upright_head(image, points)
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    is_person = person_mask(pixels) > 0.5
    skin = np.median(lab[_region(0.22, 0.45, 0.2, 0.42)], axis=0)
    crown = _region(0, 0.6, -_REACH, -0.4) & is_person
    depth = np.cumsum(crown, axis=0) * 2 * _REACH / _SIDE
    top = lab[crown & (depth > 0.06) & (depth < 0.35)]
    # Of its darker half, since the lights shine on the rest.
    hair = np.median(top[top[:, 0] <= np.median(top[:, 0])], axis=0) if len(top) else skin
    from_hair, from_skin = (np.linalg.norm(lab - colour, axis=-1) for colour in (hair, skin))
    is_hair = is_person & (from_hair < from_skin) & (from_skin > _UNLIKE_SKIN)
    shaved = _region(0, 0.25, chin - 0.2, chin - 0.04) | _region(
        0.05, 0.22, 0.5 * chin, 0.57 * chin
    )
    return Looks(
        skin,
        hair,
        fringe=float(is_hair[_region(0, 0.45, -0.75, -0.35)].mean()),
        length=float(is_person[_region(0.72, 1.0, 0.55 * chin, 0.95 * chin)].mean()),
        bulk=float(is_person[_region(0, 1.3, -1.8, -0.3)].mean()),
        beard=float(1 - lab[shaved][:, 0].mean() / max(skin[0], 1)),
    )


def _upright_head(image: Image.Image, points: Points) -> tuple[Pixels, float]:
    """A square around the eyes, and how far below them the chin is."""
    left, right, chin = np.array(points)
    across = right - left
    down, step = np.array([-across[1], across[0]]), 2 * _REACH / _SIDE
    corner = (left + right) / 2 - _REACH * (across + down)
    shrink = max(1, int(np.linalg.norm(across) * step))
    pixels = cv2.warpAffine(
        np.asarray(image.reduce(shrink)),
        np.column_stack([step * across, step * down, corner]) / shrink,
        (_SIDE, _SIDE),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    drop = (chin - left) @ down / (across @ across)
    return np.asarray(pixels, np.uint8), float(np.clip(drop, 0.8, 1.8))


def _region(inner: float, outer: float, top: float, bottom: float) -> BoolArray:
    """On both sides of the face's middle."""
    steps = np.linspace(-_REACH, _REACH, _SIDE)
    x, y = np.abs(steps), steps[:, None]
    return np.asarray((inner <= x) & (x < outer) & (top <= y) & (y < bottom))
