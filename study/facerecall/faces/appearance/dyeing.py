"""Giving any hairstyle a colour that the witness has named."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from facerecall.faces.appearance.geometry import Floats, blur, wide_blur
from facerecall.faces.appearance.hair import Style
from facerecall.faces.appearance.regions import Regions, ramp

HAIR_COLOURS = {
    "black": (29, 27, 28),
    "dark_brown": (47, 38, 34),
    "brown": (69, 55, 46),
    "light_brown": (96, 78, 63),
    "dark_blond": (124, 105, 84),
    "blond": (162, 142, 114),
    "auburn": (76, 47, 38),
    "ginger": (126, 82, 56),
    "dark_grey": (76, 75, 75),
    "grey": (120, 119, 117),
    "white": (168, 166, 162),
}
"""As they come out in a photograph, which is darker than their names suggest."""
_LEAST_HAIR = 0.002  # of the frame


def dyed(style: Style, cover: Floats, colour: Floats, backdrop: Floats, regions: Regions) -> Style:
    """`cover` says how much of each pixel is hair."""
    if (cover > 0.9).mean() < _LEAST_HAIR:
        return style
    scale, light = regions.height / 256, style.head.mean(axis=-1)
    behind = np.maximum(1 - style.skin - cover, 0)
    is_skin = ramp(style.skin, 0.9, 1) * ramp(light / np.median(light[regions.clear > 0]), 0.6, 0.8)
    skin_nearby = _nearby(style.head, is_skin, 4 * scale)
    hair_nearby = _nearby(light[..., None], ramp(cover, 0.9, 1), 4 * scale)[..., 0]
    hair_nearby = np.minimum(hair_nearby, np.median(light[cover > 0.9]))

    # At the hairline, single hairs are told from the skin by how dark they are.
    palest = 0.92 * skin_nearby.mean(axis=-1)
    darkness = ramp((palest - light) / np.maximum(palest - hair_nearby, 1), 0.1, 1.1)
    trust = ramp(palest / (hair_nearby + 1), 1.25, 1.8) * ramp(behind, 0.1, 0.0)
    trust *= ramp(regions.down, 0.0, -0.15) * np.maximum(regions.depth < 0.05, regions.hairy)
    trust *= ramp(wide_blur(is_skin[..., None], 5 * scale)[..., 0], 0.005, 0.05)
    darkness *= ramp(wide_blur(cover[..., None], 3 * scale)[..., 0], 0.02, 0.2)  # near other hair
    is_shine = ramp(light / palest, 0.7, 1) * ramp(regions.depth, -0.3, -0.2)  # on a forehead
    traced = np.maximum(darkness, ramp(blur(cover, 1.5 * scale), 0.8, 1) * (1 - is_shine))
    cover = cover + trust * (traced - cover)

    skin = np.maximum(1 - cover - behind, 0)
    hair = _coloured(_shading(light, cover, skin, float(colour.mean()) / 170, regions), colour)
    cheeks = np.median(style.head[regions.clear > 0], axis=0)
    # The donor's own hair left its colour and its shadows on the forehead, so that is made plain.
    bare = cheeks * (1.03 - 0.4 * wide_blur(cover[..., None], 4 * scale))
    grain = np.clip(light / (blur(light, scale) + 1), 0.97, 1.03)[..., None]
    forehead = ramp(regions.down, -0.05, -0.25)[..., None]
    return replace(
        style,
        head=style.head + forehead * (bare * grain - style.head),
        skin=skin,
        fringe=np.maximum(style.fringe, cover * regions.hairy),
        rest=cover[..., None] * hair + behind[..., None] * backdrop,
    )


def _shading(
    light: Floats, cover: Floats, skin: Floats, paleness: float, regions: Regions
) -> Floats:
    """In natural logs. Fair hair has less shine than dark, and is darker where it is deep."""
    logs, scale = np.log(light + 12), regions.height / 256
    # Thin hair has skin or backdrop mixed into it, so only its finest detail is its own.
    thick = ramp(blur(cover, 1.3 * scale), 0.75, 0.99)
    fine = logs - blur(logs, 0.5 * scale)
    middling, broad = (_nearby(logs[..., None], thick, n * scale)[..., 0] for n in (1.2, 7))
    own = (
        middling
        + thick * (logs - middling)
        - 0.55 * broad
        + (1 - 0.6 * thick) * np.clip(fine, -0.1, 0.1)
    )
    steps = np.linspace(-2.6, 2.6, 27)
    normal = np.interp(own, np.quantile(own[cover > 0.9], ndtr(steps)), steps)
    roots = ramp(wide_blur(skin[..., None], 2.5 * scale)[..., 0], 0.0, 0.35)
    deep = 0.4 * roots + 0.45 * ramp(regions.depth, -0.3, 0.0) * ramp(regions.down, -0.1, 0.6)
    return np.asarray((0.36 - 0.17 * paleness) * normal * (0.6 + 0.4 * thick) - paleness * deep)


def _coloured(shading: Floats, colour: Floats) -> Floats:
    """Shadows are richer in colour than highlights."""
    ceiling = np.log(232 / colour.max())
    shading = np.where(shading > 0, ceiling * np.tanh(shading / ceiling), shading)[..., None]
    tint = np.log(colour / colour.mean()) * (1 - 0.5 * np.tanh(shading))
    return np.asarray(colour.mean() * np.exp(shading + tint), np.float32)


def _nearby(image: Floats, known: Floats, sigma: float) -> Floats:
    weight = known[..., None]
    overall = (image * weight).sum(axis=(0, 1)) / (weight.sum() + 1e-6)
    near = wide_blur(image * weight, sigma) + 1e-3 * overall
    return np.asarray(near / (wide_blur(weight, sigma) + 1e-3), np.float32)
