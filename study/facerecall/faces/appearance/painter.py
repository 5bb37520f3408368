"""Drawing faces at one size. Whatever does not change from face to face is made once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cv2
import numpy as np

from facerecall.faces.appearance.geometry import (
    ANCHORS,
    ASPECT,
    Floats,
    Warp,
    affine,
    blur,
    frame_size,
    pixel_centres,
    remap,
    resized,
)
from facerecall.faces.appearance.hair import Library, unpacked
from facerecall.faces.appearance.overlays import TEMPLATE_ANCHORS, TEMPLATE_SIZE
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.faces.appearance.sampling import brightness
from facerecall.faces.recipe import Look, Outer
from facerecall.plumbing.arrays import FloatArray, Pixels

_BLUR = 0.022  # of the frame's height
_DEFAULT_HAIR_COLOUR = 50.0


@dataclass(frozen=True)
class _Head:
    """What lies around a face, on the mean shape."""

    base: Floats
    """All of it that does not depend on the face."""
    opacity: Floats
    """The face's, in its box."""
    skin: Floats | None = None
    """What is added for each unit of the face's skin colour."""
    rim: Floats | None = None
    """Weights in the face's box for measuring that colour."""


class Painter:
    def __init__(self, arrays: Mapping[str, Any], warp: Warp, height: int) -> None:
        self._arrays, self._warp, self._library = arrays, warp, Library(arrays)
        self.height, self.regions = height, Regions(warp.mean, height)
        rows, columns = self.regions.box
        self._size = (columns.stop - columns.start, rows.stop - rows.start)
        self.mean: Floats = resized(arrays["mean_colour"], self._size)
        self._pixels = pixel_centres(height) * height - np.float32(0.5)
        self._head = lru_cache(maxsize=max(2, 2**21 // height**2))(self._make_head)
        self._overlay = lru_cache(maxsize=16)(self._make_overlay)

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
                self._grow(frame, worn["facial_hair"], look.hair)
            back = self._warp.backward(fields[row]) * np.float32(self.height)
            places = cv2.add(cv2.resize(back, frame_size(self.height)), self._pixels)
            pictures[row] = remap(_to_bytes(frame), places, border=cv2.BORDER_REFLECT)
            for kind in ("glasses", "hat"):
                if kind in worn:
                    softness = _BLUR * self.height * (kind == "hat" and look.outer == "blurred")
                    self._wear(pictures[row], kind, worn[kind], shapes[row], softness)
        return pictures

    def _dress(self, colour: Floats, hair: int | None, outer: Outer, hat: str | None) -> Floats:
        colour = brightness(colour)
        head = self._head(None if outer == "hidden" else hair, outer == "blurred", hat)
        if head.skin is None or head.rim is None:
            frame = head.base.copy()
        else:
            tone = head.rim.ravel() @ colour.reshape(-1, colour.shape[-1])
            frame = head.skin * np.tile(tone, (head.skin.shape[1], 1))
            frame += head.base
        colour *= head.opacity
        frame[self.regions.box] += colour
        return frame

    def _make_head(self, hair: int | None, blurred: bool, hat: str | None) -> _Head:
        regions, backdrop = self.regions, self._arrays["backdrop"].astype(np.float32)

        def in_box(mask: Floats) -> Floats:
            return np.repeat(mask[regions.box][..., None], len(backdrop), axis=-1)

        if hair is None:
            return _Head((1 - regions.bare)[..., None] * backdrop, in_box(regions.bare))
        style = self._library.style(hair, self.height)
        head, skin = style.head, style.skin
        # The skin colours are compared where the two meet, but above any beard.
        rim = (
            ramp(regions.depth, 0.0, 0.03)
            * ramp(regions.inset, 1.0, 0.8)
            * skin**4
            * (1 - style.fringe) ** 2
        )
        rim = rim * ramp(regions.down, 0.7, 0.4) + 1e-4 * regions.clear  # never empty
        rim = np.divide(rim, rim.sum()) / 2 + regions.clear / regions.clear.sum() / 2
        own = np.maximum(np.tensordot(rim, head, axes=2), 1)
        if hat:
            covered = self._under_hat(hat)
            head, skin = head + covered[..., None] * (backdrop - head), skin * (1 - covered)
        jaw = ramp(regions.down, 0.45, 0.65) * ramp(regions.depth, -0.15, -0.06)
        layers = [head * (1 - skin[..., None]), _shading(head / own, own, jaw) * skin[..., None]]
        inset = regions.inset
        if "neck" in self._arrays:  # in a space of format 1, each style has its donor's
            neck = resized(self._arrays["neck"].astype(np.float32), frame_size(self.height))
            over = neck[..., -1:] * (1 - style.fringe[..., None])
            layers = [layers[0] * (1 - over), layers[1] * (1 - over) + neck[..., :-1] * over]
            inset = np.maximum(
                inset, ramp(regions.depth, -0.008, 0.012) * ramp(regions.down, 0.3, 0.6)
            )
        opacity = inset * (1 - style.fringe)
        if blurred:
            layers = [blur(layer, _BLUR * self.height) for layer in layers]
            opacity = inset * (1 - blur(style.fringe, _BLUR * self.height) * regions.hairy)
        base, per_tone = (layer * (1 - opacity[..., None]) for layer in layers)
        return _Head(base, in_box(opacity), per_tone, np.asarray(rim[regions.box], np.float32))

    def _under_hat(self, name: str) -> Floats:
        """Hair that the hat would flatten: everything above its widest part."""
        opacity = self._placed("hat", name, self._warp.mean)[..., 3]
        widths = (opacity > 0.5).sum(axis=1)
        level = np.flatnonzero(widths >= 0.97 * widths.max())[-1] / self.height
        across, down = np.moveaxis(pixel_centres(self.height), -1, 0)
        # Below that, hair widens gradually from the hat's edge.
        beyond = np.abs(across - ASPECT / 2) - widths.max() / self.height / 2
        flattened = ramp(down - level - 1.5 * np.maximum(beyond + 0.015, 0), 0.015, -0.015)
        outside = ramp(blur(opacity, 0.008 * self.height), 0.98, 0.8)
        return flattened * outside * ramp(self.regions.depth, 0.0, -0.05)

    def _grow(self, frame: Floats, name: str, hair: int | None) -> None:
        """Grey facial hair takes on the hair's colour. Coloured facial hair keeps its own."""
        layer = self._placed("facial_hair", name, self._warp.mean)
        colour = layer[..., :3]
        if np.ptp(colour, axis=-1).max() < 3:
            tint = _DEFAULT_HAIR_COLOUR if hair is None else self._library.colours[hair]
            colour = colour * (np.asarray(tint, np.float32) / 128)
        frame *= 1 - layer[..., 3:]
        frame += colour if frame.shape[-1] == 3 else colour.mean(axis=-1, keepdims=True)

    def _wear(
        self, picture: Pixels, kind: str, name: str, shape: FloatArray, softness: float
    ) -> None:
        """Glasses and hats are stiff: they move and stretch with the head, but do not bend."""
        layer = self._placed(kind, name, shape)
        layer = blur(layer, softness) if softness else layer
        rows = np.flatnonzero(layer[..., 3].max(axis=1) > 0.004)
        band = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0, 1)
        colour = (
            layer[band, :, :3]
            if picture.shape[-1] == 3
            else layer[band, :, :3].mean(axis=-1, keepdims=True)
        )
        picture[band] = _to_bytes(picture[band] * (1 - layer[band, :, 3:]) + colour)

    def _placed(self, kind: str, name: str, shape: FloatArray) -> Floats:
        """(height, width, 4), with colour already multiplied by opacity."""
        source = TEMPLATE_ANCHORS * self.height / TEMPLATE_SIZE[1] - 0.5
        destination = shape[ANCHORS] * self.height - 0.5
        matrix = affine(source, destination)
        # The best overall fit, then shifted so that it is exact where it rests.
        rests = {"glasses": [0, 1], "facial_hair": [2, 3, 4], "hat": [0, 1, 8]}[kind]
        matrix[:, 2] += (destination - source @ matrix[:, :2].T - matrix[:, 2])[rests].mean(axis=0)
        return np.asarray(
            cv2.warpAffine(self._overlay(kind, name), matrix, frame_size(self.height)), np.float32
        )

    def _make_overlay(self, kind: str, name: str) -> Floats:
        layer = unpacked(self._arrays[f"overlay/{kind}/{name}"]).astype(np.float32)
        layer[..., 3] /= 255
        layer[..., :3] *= layer[..., 3:]
        return np.asarray(resized(layer, frame_size(self.height)))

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


def _mix(weights: FloatArray, components: Floats) -> Floats:
    flat = weights.astype(np.float32) @ components.reshape(len(components), -1)
    return flat.reshape(len(weights), *components.shape[1:])


def _to_bytes(image: Any) -> Pixels:
    rounded = cv2.convertScaleAbs(np.maximum(image, 0, out=image))
    return np.asarray(rounded, np.uint8).reshape(image.shape)
