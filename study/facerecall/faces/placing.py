"""Putting a composite that was made elsewhere into the frame that all of a study's share."""

from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from facerecall.faces.landmarks import Points
from facerecall.faces.standardise import Picture, face_length, resized
from facerecall.plumbing.arrays import BoolArray, Pixels

COMPOSITE_HEIGHT = 400
USUAL_FRAME = Picture(Image.new("RGB", (300, 400)), ((98, 182), (202, 182), (150, 326)))
"""For a study that draws no composites of its own."""
_PLAIN = 14  # grey levels, which leaves room for a JPEG file's noise and a scanner's
_HEAD = 0.86  # of the frame, for a picture in which no face was found

Box = tuple[int, int, int, int]


def placed(image: Image.Image, points: Points | None, frame: Picture) -> Picture:
    """Without its borders, and with the eyes and chin where `frame` has them."""
    aspect = frame.image.width / frame.image.height
    frame = resized(frame, (round(COMPOSITE_HEIGHT * aspect), COMPOSITE_HEIGHT))
    size, box = np.array(frame.image.size), _within_borders(np.asarray(image.convert("L")))
    content = image.crop(box)
    if points:
        scale = face_length(frame.marks) / face_length(points)
        eyes = np.mean(points[:2], axis=0) - box[:2]
        corner = np.mean(frame.marks[:2], axis=0) - scale * eyes
    else:
        scale = _HEAD * min(size / content.size)
        corner = (size - scale * np.array(content.size)) / 2
    picture = _on_canvas(content, scale, corner.round().astype(int).tolist(), frame.image.size)
    marks = scale * (np.array(points) - box[:2]) + corner if points else np.array(frame.marks)
    return Picture(picture, cast(Points, tuple(map(tuple, marks.round(2).tolist()))))


def _within_borders(grey: Pixels) -> Box:
    """A frame may have a margin inside it, so plain lines go until no side has one."""
    left, top, (bottom, right) = 0, 0, grey.shape
    while True:
        inside = grey[top:bottom, left:right].astype(np.int16)
        rows, columns = (np.flatnonzero(_is_marked(lines)) for lines in (inside, inside.T))
        if not (len(rows) and len(columns)):
            return left, top, right, bottom
        box = (left + columns[0], top + rows[0], left + columns[-1] + 1, top + rows[-1] + 1)
        if box == (left, top, right, bottom):
            return left, top, right, bottom
        left, top, right, bottom = map(int, box)


def _is_marked(lines: NDArray[np.int16]) -> BoolArray:
    unlike = np.abs(lines - np.median(lines, axis=1, keepdims=True)) > _PLAIN
    return np.asarray(unlike.mean(axis=1) > 0.004)


def _on_canvas(
    content: Image.Image, scale: float, corner: list[int], size: tuple[int, int]
) -> Image.Image:
    """What it does not cover takes the colour of its top corners, and a neck runs on down."""
    wide, tall = (max(1, round(scale * side)) for side in content.size)
    pixels = np.asarray(content := content.resize((wide, tall), Image.Resampling.LANCZOS))
    reach = max(1, wide // 25)
    corners = np.concatenate([pixels[:reach, :reach], pixels[:reach, -reach:]]).reshape(-1, 3)
    ground = np.median(corners, axis=0)
    canvas = Image.new("RGB", size, tuple(ground.astype(int).tolist()))
    below = size[1] - corner[1] - tall
    if below > 0 and (np.abs(pixels[-1] - ground).max(axis=1) > 2 * _PLAIN).mean() > 0.25:
        neck = content.crop((0, tall - 1, wide, tall)).resize((wide, below))
        canvas.paste(neck.filter(ImageFilter.GaussianBlur(3)), (corner[0], corner[1] + tall))
    canvas.paste(content, (corner[0], corner[1]))
    return canvas
