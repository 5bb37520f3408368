"""From a file to the numbers that each method compares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facerecall.faces.landmarks import find_landmarks, find_mesh
from facerecall.faces.photographs import open_photograph
from facerecall.faces.standardise import HEIGHT, WIDTH, Picture, frame_alike, sample_box
from facerecall.gallery.texture import texture
from facerecall.plumbing.arrays import FloatArray, Pixels

Method = Literal["texture", "paper"]

PAPER_SIDE = 230
_PUPILS = [468, 473]
_PUPILS_IN_CROP = np.array([(11.0, 17.3), (40.0, 17.3)])
_THUMBNAIL = 200


@dataclass(frozen=True)
class Reading:
    numbers: NDArray[Any]
    """One row: the texture, or the pixels of the paper's crop."""
    thumbnail: Image.Image


def read_face(path: Path, method: Method) -> Reading:
    """An image that already is the thesis's crop, or the paper's, is not cut again."""
    image = open_photograph(path)
    is_crop = image.size == (WIDTH, HEIGHT) and np.asarray(image.convert("L")).std() > 1
    if method == "texture":
        if is_crop:
            return read_picture(Picture(image.convert("L")))
        return read_picture(Picture(image, find_landmarks(path, image).points))
    if image.size == (PAPER_SIDE, PAPER_SIDE) and path.suffix.lower() == ".pgm":
        crop = np.asarray(image.convert("L"))
    else:
        crop = paper_crop(
            image, _PUPILS_IN_CROP if is_crop else find_mesh(path, image)[_PUPILS, :2]
        )
    return Reading(crop.ravel(), Image.fromarray(crop).reduce(2))


def read_picture(picture: Picture) -> Reading:
    """For the texture method."""
    framed = (
        frame_alike([(picture.image, picture.points)], "whole")[0] if picture.points else picture
    )
    thumbnail = framed.image.copy()
    thumbnail.thumbnail((_THUMBNAIL, _THUMBNAIL))
    return Reading(texture(picture.crop), thumbnail)


def paper_crop(image: Image.Image, pupils: FloatArray) -> Pixels:
    """With j between the eyes, a level square of 2j from j/2 left of and above the left eye."""
    left, right = pupils
    across = right - left
    down = np.array([-across[1], across[0]])
    return sample_box(image, left - (across + down) / 2, 2 * across, 2 * down, (PAPER_SIDE,) * 2)
