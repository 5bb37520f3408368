"""One jaw line and neck for every hairstyle, so that the outline belongs to the face."""

import numpy as np

from facerecall.faces.appearance.geometry import INDICES, Floats, blur
from facerecall.faces.appearance.regions import Regions, ramp

_WIDTH = 0.72  # of the face's
_SHADOW_REDNESS = np.array([0.95, 1.0, 1.06], np.float32)


def drawn_neck(regions: Regions, channels: int) -> Floats:
    """(height, width, channels + 1): light as a share of the face's skin colour, then opacity.

    It also lies under the edge of the lower face.
    """
    across, down, depth = np.abs(regions.right), regions.down, smooth_depth(regions)
    half = _WIDTH * half_width(regions) + 0.2 * (down - 1) ** 2 + 4 * np.maximum(down - 1.1, 0) ** 3
    column = ramp(half - across, -regions.pixel, regions.pixel) * (down > 0.5)
    jaw = ramp(depth, -0.008 - regions.pixel, -0.008 + regions.pixel)

    turn = np.minimum(across / half, 1)
    light = 1.02 - 0.22 * turn**3
    light *= 1 - (0.36 - 0.16 * turn**2) * ramp(depth, -0.3, -0.02)  # the chin's shadow
    muscles = across - (0.12 + 0.5 * (1.38 - down))
    light *= 1 - 0.06 * np.exp(-((muscles / 0.06) ** 2)) * ramp(down, 1.0, 1.2)
    light += ramp(depth, 0.0, 0.05) * (0.86 - light)
    grain = np.random.default_rng(0).normal(size=depth.shape).astype(np.float32)
    light *= 1 + 0.06 * blur(grain, 0.003 / regions.pixel) * min(1, 0.0033 / regions.pixel)
    shades = light[..., None] ** (_SHADOW_REDNESS if channels == 3 else 1)
    opacity = np.maximum(column, jaw) * ramp(down, 0.22, 0.42)
    return np.dstack([shades, opacity]).astype(np.float32)


def smooth_depth(regions: Regions) -> Floats:
    """Without the steps of the outline's pixels, which a crisp edge would show."""
    return np.asarray(blur(regions.depth, 0.007 / regions.pixel))


def half_width(regions: Regions) -> float:
    return float(np.abs(regions.landmarks[INDICES["shape"], 0]).max())


def below_the_ears(regions: Regions) -> Floats:
    """Where a donor's own skin and clothes are cut away."""
    ears = np.hypot(
        (np.abs(regions.right) - half_width(regions) - 0.06) / 0.16, (regions.down - 0.16) / 0.31
    )
    outside = ramp(ears, 0.94, 1.03) * ramp(regions.down, 0.2, 0.26)
    under_the_face = ramp(regions.depth, -0.01, 0.01)
    return outside + under_the_face * (ramp(regions.down, 0.42, 0.46) - outside)
