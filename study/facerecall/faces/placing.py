"""Putting a composite that was made elsewhere into the frame that all of a study's share."""

from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facerecall.faces.landmarks import Points
from facerecall.faces.standardise import Picture, face_length, resized
from facerecall.plumbing.arrays import BoolArray, IntArray, Pixels

USUAL_FRAME = Picture(Image.new("RGB", (300, 400)), ((92, 190), (208, 190), (150, 350)))
"""For a study that draws no composites of its own."""
_HEIGHT = 400
_PLAIN = 14  # grey levels, which leaves room for a JPEG file's noise and a scanner's
_MARGIN, _FEATHER = 12, 8  # pixels of the frame

Box = tuple[int, int, int, int]


def placed(image: Image.Image, points: Points | None, frame: Picture) -> tuple[Picture, int]:
    """Without its borders, and with the eyes and chin where `frame` has them.

    Also gives how far down it reaches, if it ends in a cut neck. All are then cut off there.
    """
    frame = resized(frame, (round(_HEIGHT * frame.image.width / frame.image.height), _HEIGHT))
    box = _within_borders(np.asarray(image.convert("L")))
    content, least = image.crop(box), min(_HEIGHT, round(frame.marks[2][1]) + _MARGIN)
    if points:
        scale = face_length(frame.marks) / face_length(points)
        eyes = np.mean(points[:2], axis=0) - box[:2]
        corner = np.mean(frame.marks[:2], axis=0) - scale * eyes
        marks = scale * (np.array(points) - box[:2]) + corner
    else:
        room, marks = np.array([frame.image.width, least]), np.array(frame.marks)
        scale = min((room - 2 * _MARGIN) / content.size)
        corner = (room - scale * np.array(content.size)) / 2
    wide, tall = (max(1, round(scale * side)) for side in content.size)
    content, (x, y) = content.resize((wide, tall), Image.Resampling.LANCZOS), map(round, corner)
    ground = _ground(np.asarray(content))
    canvas = Image.new("RGB", frame.image.size, tuple(ground.tolist()))
    canvas.paste(content, (x, y), _feathered(np.asarray(content), ground))
    is_cut = (np.abs(np.asarray(content)[-1] - ground).max(axis=1) > 2 * _PLAIN).mean() > 0.25
    bottom = int(np.clip(y + tall, least, _HEIGHT)) if is_cut else _HEIGHT
    return Picture(canvas, cast(Points, tuple(map(tuple, marks.round(2).tolist())))), bottom


def in_frame(picture: Picture, size: tuple[int, int]) -> Picture:
    """In colour, that wide, and cut off at that height."""
    coloured = Picture(picture.image.convert("RGB"), picture.marks)
    height = round(size[0] * picture.image.height / picture.image.width)
    whole = resized(coloured, (size[0], max(height, size[1])))
    return Picture(whole.image.crop((0, 0, *size)), whole.points)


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


def _ground(pixels: Pixels) -> IntArray:
    """The colour of its top corners."""
    reach = max(1, pixels.shape[1] // 25)
    corners = np.concatenate([pixels[:reach, :reach], pixels[:reach, -reach:]]).reshape(-1, 3)
    return np.asarray(np.median(corners, axis=0), np.int64)


def _feathered(pixels: Pixels, ground: IntArray) -> Image.Image:
    """A mask that fades its background out at the top and sides, and keeps any face or line."""
    rows, columns = np.indices(pixels.shape[:2])
    inside = np.minimum(rows, np.minimum(columns, columns[:, ::-1])) / _FEATHER
    unlike = np.abs(pixels - ground).max(axis=2) / (4 * _PLAIN) - 1
    return Image.fromarray(np.rint(255 * np.maximum(inside, unlike).clip(0, 1)).astype(np.uint8))
