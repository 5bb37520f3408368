"""What lies around a face: a style's hair and ears, and the neck."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from facerecall.faces.appearance.dyeing import HAIR_COLOURS, dyed
from facerecall.faces.appearance.geometry import (
    Floats,
    blur,
    frame_size,
    resized,
    wide_blur,
)
from facerecall.faces.appearance.hair import Library, Style
from facerecall.faces.appearance.neck import smooth_depth
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.faces.appearance.sampling import in_channels
from facerecall.faces.appearance.wearing import Wardrobe

BLUR = 0.022  # of the frame's height

HeadKey = tuple[int | None, bool, str | None, str | None]
"""The style, whether it is blurred, the hat and the dye."""


@dataclass(frozen=True)
class Head:
    """On the mean shape."""

    base: Floats
    """All of it that does not depend on the face."""
    opacity: Floats
    """The face's, in its box."""
    uncovered: Floats
    """Where skin can be seen."""
    skin: Floats | None = None
    """What is added for each unit of the face's skin colour."""
    rim: Floats | None = None
    """Weights in the face's box for measuring that colour."""


class Heads:
    def __init__(self, arrays: Mapping[str, Any], regions: Regions, wardrobe: Wardrobe) -> None:
        self._arrays, self._regions, self._wardrobe = arrays, regions, wardrobe
        self._library, self._height = Library(arrays), regions.height
        self.head = lru_cache(maxsize=max(2, 2**21 // self._height**2))(self._make_head)

    def _make_head(self, hair: int | None, blurred: bool, hat: str | None, dye: str | None) -> Head:
        regions, backdrop = self._regions, self._arrays["backdrop"].astype(np.float32)

        def in_box(mask: Floats) -> Floats:
            return np.repeat(mask[regions.box][..., None], len(backdrop), axis=-1)

        if hair is None:
            return Head(
                (1 - regions.bare)[..., None] * backdrop, in_box(regions.bare), regions.bare
            )
        style = self._library.style(hair, self._height)
        if dye:
            colour = in_channels(HAIR_COLOURS[dye], len(backdrop))
            style = dyed(style, self._library.cover(hair, style), colour, backdrop, regions)
        rim = self._rim(style)
        own = np.maximum(np.tensordot(rim, style.head, axes=2), 1)
        head, skin, rest = style.head, style.skin, style.rest
        # In a space of format 1, each style has its donor's neck, and no mask of its hair.
        has_neck = "neck" in self._arrays
        scalp = self._scalp(hair, style) if has_neck and not dye else np.zeros_like(head)
        if hat:
            covered = self._wardrobe.under_hat(hat)
            free = 1 - covered[..., None]
            recoloured, scalp = (rest - head * (1 - skin[..., None])) * free, scalp * free
            head, skin = head + covered[..., None] * (backdrop - head), skin * (1 - covered)
            rest = head * (1 - skin[..., None]) + recoloured
        jaw = ramp(regions.down, 0.45, 0.65) * ramp(regions.depth, -0.15, -0.06)
        layers = [rest - scalp, _shading(head / own, own, jaw) * skin[..., None] + scalp / own]
        inset = regions.inset
        if has_neck:
            neck, crisp_jaw = self._neck
            over = neck[..., -1:] * (1 - style.fringe[..., None])
            layers = [layers[0] * (1 - over), layers[1] * (1 - over) + neck[..., :-1] * over]
            skin, inset = np.maximum(skin, over[..., 0]), np.maximum(inset, crisp_jaw)
        opacity = inset * (1 - style.fringe)
        if blurred:
            layers = [blur(layer, BLUR * self._height) for layer in layers]
            opacity = inset * (1 - blur(style.fringe, BLUR * self._height) * regions.hairy)
        base, per_tone = (layer * (1 - opacity[..., None]) for layer in layers)
        uncovered = np.asarray(opacity + (1 - opacity) * skin, np.float32)
        return Head(base, in_box(opacity), uncovered, per_tone, rim[regions.box])

    def _rim(self, style: Style) -> Floats:
        """The two skin colours are compared where they meet, but above any beard."""
        regions = self._regions
        rim: Any = ramp(regions.depth, 0.0, 0.03) * ramp(regions.inset, 1.0, 0.8)
        rim = rim * style.skin**4 * (1 - style.fringe) ** 2
        rim = rim * ramp(regions.down, 0.7, 0.4) + 1e-4 * regions.clear  # never empty
        return np.asarray(rim / rim.sum() / 2 + regions.clear / regions.clear.sum() / 2, np.float32)

    def _scalp(self, number: int, style: Style) -> Floats:
        """The donor's skin between the first hairs, which would be a halo on another colour."""
        near = ramp(wide_blur(style.skin[..., None], self._height / 100), 0.0, 0.2)
        is_solid = ramp(self._library.cover(number, style) + style.skin, 0.9, 1.0)
        paler = np.maximum(style.head - 1.2 * self._library.colours[number], 0)
        return np.asarray(paler * near * ((1 - style.skin) * is_solid)[..., None], np.float32)

    @cached_property
    def _neck(self) -> tuple[Floats, Floats]:
        """With the opacity of a face whose jaw lies on it."""
        regions = self._regions
        neck = resized(self._arrays["neck"].astype(np.float32), frame_size(self._height))
        return neck, ramp(smooth_depth(regions), -0.008, 0.012) * ramp(regions.down, 0.3, 0.6)


def _shading(ratios: Floats, own: Floats, jaw: Floats) -> Floats:
    """The donor's light and shade, without what only suits their own skin.

    Dark skin has stronger highlights and shadows, which would look like stains on pale skin.
    Light reflected under the jaw would look like a seam.
    """
    logs = np.log(np.maximum(ratios, 0.02))
    light = logs.mean(axis=-1, keepdims=True)
    contrast = np.clip(own.mean() / 130, 0.55, 1)
    softened = np.where(light > 0, 0.35 * np.tanh(contrast * light / 0.35), contrast * light)
    softened -= jaw[..., None] * np.maximum(softened + 0.12, 0)
    return np.asarray(
        np.exp(softened + 0.1 * np.tanh(contrast**2 * (logs - light) / 0.1)), np.float32
    )
