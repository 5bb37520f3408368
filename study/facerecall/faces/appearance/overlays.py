"""Facial hair, glasses and hats: transparent PNG files that follow the landmarks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facerecall.faces.photographs import open_image, png_bytes
from facerecall.faces.recipe import OVERLAYS
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.files import BUNDLED
from facerecall.plumbing.spreadsheets import tidy

TEMPLATE_SIZE = (600, 800)
TEMPLATE_ANCHORS = np.array(
    [
        (181, 376),
        (419, 376),
        (300, 496),
        (232, 558),
        (368, 558),
        (300, 683),
        (113, 435),
        (487, 435),
        (300, 234),
    ],
    dtype=np.float64,
)
"""Where geometry.ANCHORS lie on docs/images/overlay-template.png."""

# For a picture of any other size: its width, and which height in it goes to which on the template.
_FITS = {"glasses": (330, 0.45, 376), "hat": (430, 1.0, 305), "facial_hair": (310, 0.0, 505)}
_MOUSTACHE_WIDTH, _TALLEST = 170, 295
_MOST_OF_A_KIND = 40


def collect_overlays(folder: Path | None) -> dict[str, Any]:
    """The project's overlays and those in `folder`, as arrays for a face space's file."""
    arrays = {}
    for root in filter(None, (BUNDLED / "stimuli/overlays", folder)):
        for path in sorted(root.glob("*/[!.]*")):
            kind = path.parent.name.casefold()
            if path.suffix.lower() != ".png":
                continue
            if kind not in OVERLAYS:
                raise UserError(
                    f"{path.parent}: this is not a kind of overlay. {suggest(kind, OVERLAYS)}"
                )
            arrays[f"overlay/{kind}/{tidy(path.stem)}"] = np.frombuffer(
                png_bytes(_on_template(path, kind)), np.uint8
            )
            if len(overlay_names(arrays, kind)) > _MOST_OF_A_KIND:
                raise UserError(
                    f"{path.parent}: it has more than the limit of {_MOST_OF_A_KIND} overlays. "
                    "Remove some."
                )
    return arrays


def overlay_names(arrays: Mapping[str, Any], kind: str) -> list[str]:
    return [key.split("/", 2)[2] for key in arrays if key.startswith(f"overlay/{kind}/")]


def _on_template(path: Path, kind: str) -> Image.Image:
    image = open_image(path).convert("RGBA")
    opacity = np.asarray(image)[..., 3]
    if opacity.min() == 255 or not opacity.any():
        raise UserError(
            f"{path}: an overlay needs both transparent and visible parts. "
            "Remove its background, and save it as PNG."
        )
    if image.size == TEMPLATE_SIZE:
        return image
    image = image.crop(image.getbbox())
    width, share, level = _FITS[kind]
    if kind == "facial_hair" and image.width > 2 * image.height:
        width = _MOUSTACHE_WIDTH
    height = max(1, min(round(width * image.height / image.width), _TALLEST))
    page = Image.new("RGBA", TEMPLATE_SIZE)
    corner = ((TEMPLATE_SIZE[0] - width) // 2, round(level - share * height))
    page.paste(image.resize((width, height), Image.Resampling.LANCZOS), corner)
    return page
