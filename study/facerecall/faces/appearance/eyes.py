"""Giving the irises a colour that the witness has named."""

import numpy as np

from facerecall.faces.appearance.geometry import INDICES, Floats
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.faces.recipe import SIDES

EYE_COLOURS = {
    "black": (40, 32, 30),
    "dark_brown": (56, 42, 35),
    "brown": (78, 57, 44),
    "hazel": (90, 77, 56),
    "green": (80, 87, 72),
    "grey": (90, 93, 95),
    "blue": (76, 89, 105),
    "light_blue": (104, 119, 134),
}
"""As they come out in a photograph, which is darker than their names suggest."""
_CENTRE = 8  # among an eye's landmarks
_IRIS, _PUPIL = 0.053, 0.02


class Iris:
    def __init__(self, regions: Regions, side: str) -> None:
        x, y = regions.landmarks[np.split(np.array(INDICES["eyes"]), 2)[SIDES.index(side)][_CENTRE]]
        right, down = (regions.right[regions.box] - x), (regions.down[regions.box] - y)
        rows, columns = np.nonzero(np.hypot(right, down) < _IRIS + 0.01 + regions.pixel)
        self._box = (slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1))
        right, down, soft = right[self._box], down[self._box], 0.003 + regions.pixel / 2
        radius, angle = np.hypot(right, down), np.arctan2(down, right)
        open_part = ramp(down, -0.028 - soft, -0.02 + soft) * ramp(down, 0.046 + soft, 0.04 - soft)
        self._opacity = ramp(radius, _IRIS + soft, _IRIS - soft) * open_part
        self._ring = self._opacity * ramp(radius, _PUPIL, 0.03) * ramp(radius, 0.05, 0.038) + 1e-6
        self._ring /= self._ring.sum()
        fibres = 1 + 0.09 * np.sin(23 * angle) * np.sin(9 * angle + 1) * (regions.pixel < 0.005)
        light = (
            fibres
            * (0.6 + 0.55 * ramp(down, -0.03, 0.025))
            * (0.6 + 0.4 * ramp(radius, _IRIS, 0.04))
        )
        self._light = (light / (light * self._ring).sum()).astype(np.float32)
        self._pupil = ramp(radius, _PUPIL + soft, _PUPIL - soft)[..., None]

    def tint(self, face: Floats, colour: Floats) -> None:
        """In place, in the face's box. The face keeps its own glints and some of its shading."""
        eye = face[self._box]
        own = eye.mean(axis=-1)
        usual = float((own * self._ring).sum()) + 8
        iris = (self._light * ((own + 8) / usual) ** 0.3)[..., None] * colour
        iris += self._pupil * (22 - iris)
        eye += (self._opacity * ramp(own - usual, 75, 25))[..., None] * (iris - eye)
