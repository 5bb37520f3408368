"""Drawing faces at one size. Whatever does not change from face to face is made once."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from facerecall.faces.appearance.geometry import (
    Floats,
    Warp,
    frame_size,
    pixel_centres,
    remap,
    resized,
    to_bytes,
)
from facerecall.faces.appearance.hair import Library
from facerecall.faces.appearance.heads import BLUR, Heads
from facerecall.faces.appearance.regions import Regions
from facerecall.faces.appearance.sampling import brightness
from facerecall.faces.appearance.wearing import Wardrobe
from facerecall.faces.recipe import Look, Outer
from facerecall.plumbing.arrays import FloatArray, Pixels

_DEFAULT_HAIR_COLOUR = 50.0


class Painter:
    def __init__(self, arrays: Mapping[str, Any], warp: Warp, height: int) -> None:
        self._arrays, self._warp, self._library = arrays, warp, Library(arrays)
        self.height, self.regions = height, Regions(warp.mean, height)
        rows, columns = self.regions.box
        self._size = (columns.stop - columns.start, rows.stop - rows.start)
        self.mean: Floats = resized(arrays["mean_colour"], self._size)
        self._pixels = pixel_centres(height) * height - np.float32(0.5)
        self._wardrobe = Wardrobe(arrays, warp.mean, self.regions)
        self._heads = Heads(arrays, self.regions, self._wardrobe)

    @cached_property
    def components(self) -> Floats:
        """(dimensions, rows, columns, channels): the change in colour per SD of each weight."""
        components = np.empty((len(self._arrays["sigma"]), *self.mean.shape), np.float32)
        for row, step in enumerate(self._arrays["colour_steps"]):
            stored = self._arrays["colour_components"][row]
            components[row] = resized(stored.astype(np.float32), self._size) * step
        return components

    def colours(self, weights: FloatArray, features: Mapping[str, FloatArray]) -> Floats:
        """Shape-free faces from (faces, dimensions) weights. Features may have their own."""
        colours = _mix(weights, self.components)
        colours += self.mean
        for name, own in features.items():
            box, components = self._feature_components[name]
            colours[:, box[0], box[1]] += _mix(own - weights, components)
        # The normal curve's pale tail would burn out to white, so stop at the palest real skin.
        level, slopes, palest = self._lightness
        for colour, lightness in zip(colours, level + weights @ slopes, strict=True):
            if lightness > palest:
                colour *= np.float32(palest / lightness)
        return colours

    def paint(self, colours: Floats, shapes: FloatArray, looks: Sequence[Look]) -> Pixels:
        """(faces, height, width, channels)"""
        pictures = np.empty((len(looks), *self._pixels.shape[:2], colours.shape[-1]), np.uint8)
        fields = self._warp.forward(shapes)
        for row, look in enumerate(looks):
            worn = {
                kind: name
                for kind, name in look.overlays.items()
                if kind != "hat" or look.outer != "hidden"
            }
            frame = self._dress(colours[row], look.hair, look.outer, worn.get("hat"))
            if "facial_hair" in worn:
                tint = (
                    _DEFAULT_HAIR_COLOUR if look.hair is None else self._library.colours[look.hair]
                )
                self._wardrobe.grow(frame, worn["facial_hair"], tint)
            back = self._warp.backward(fields[row]) * np.float32(self.height)
            places = cv2.add(cv2.resize(back, frame_size(self.height)), self._pixels)
            pictures[row] = remap(to_bytes(frame), places, border=cv2.BORDER_REFLECT)
            for kind in ("glasses", "hat"):
                if kind in worn:
                    softness = BLUR * self.height * (kind == "hat" and look.outer == "blurred")
                    self._wardrobe.wear(pictures[row], kind, worn[kind], shapes[row], softness)
        return pictures

    def _dress(self, colour: Floats, hair: int | None, outer: Outer, hat: str | None) -> Floats:
        colour = brightness(colour)
        head = self._heads.head(None if outer == "hidden" else hair, outer == "blurred", hat)
        if head.skin is None or head.rim is None:
            frame = head.base.copy()
        else:
            tone = head.rim.ravel() @ colour.reshape(-1, colour.shape[-1])
            frame = head.skin * np.tile(tone, (head.skin.shape[1], 1))
            frame += head.base
        colour *= head.opacity
        frame[self.regions.box] += colour
        return frame

    @cached_property
    def _lightness(self) -> tuple[float, Floats, float]:
        """Of the cheeks: the mean face's, its change per weight, and the training faces' most."""
        cheeks = self.regions.clear[self.regions.box] > 0
        level, slopes = (
            float(self.mean[cheeks].mean()),
            self.components[:, cheeks].mean(axis=(1, 2)),
        )
        return level, slopes, level + float((self._arrays["training_weights"] @ slopes).max())

    @cached_property
    def _feature_components(self) -> dict[str, tuple[tuple[slice, slice], Floats]]:
        found = {}
        for name, whole in self.regions.features.items():
            mask = whole[self.regions.box]
            rows, columns = np.nonzero(mask)
            box = (slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1))
            found[name] = (box, self.components[:, box[0], box[1]] * mask[box][..., None])
        return found


def _mix(weights: FloatArray, components: Floats) -> Floats:
    flat = weights.astype(np.float32) @ components.reshape(len(components), -1)
    return flat.reshape(len(weights), *components.shape[1:])
