"""Where things go. Every size is a share of the window's height, given here in pixels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from facerecall.faces.standardise import Picture
from facerecall.session import View

_MARGIN, _GAP, _BAR = 0.02, 0.012, 0.09
_TALLEST_FACE, _EXPOSURE = 0.42, 0.8


class Box(NamedTuple):
    """From the window's top left."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


@dataclass(frozen=True)
class Layout:
    width: int
    text: Box
    text_size: int
    faces: list[Box]
    reference: Box | None
    buttons: dict[str, Box]


def lay_out(view: View, width: int, height: int) -> Layout:
    wide = width / height

    def box(x: float, y: float, across: float, down: float) -> Box:
        return Box(*(round(value * height) for value in (x, y, across, down)))

    if not view.pictures:
        across = min(1.3, wide - 4 * _MARGIN)
        pitch = min(0.32, (wide - 2 * _MARGIN) / max(len(view.buttons), 1))
        left = (wide - pitch * len(view.buttons) + 0.04) / 2
        buttons = {
            name: box(left + index * pitch, 0.78, pitch - 0.04, 0.09)
            for index, name in enumerate(view.buttons)
        }
        size = 0.1 if len(view.text) < 16 else 0.038
        text = box((wide - across) / 2, 0.08, across, 0.66)
        return Layout(width, text, round(size * height), [], None, buttons)

    # Room for two buttons is always kept, so that the prompt stays put when one appears.
    room = 0.44 if view.kind == "grid" else 0
    text = box(_MARGIN, 0.005, wide - 2 * _MARGIN - room, _BAR - 0.01)
    buttons = {
        name: box(wide - _MARGIN - 0.2 - index * 0.22, 0.015, 0.2, _BAR - 0.03)
        for index, name in enumerate(reversed(list(view.buttons)))
    }
    left, top, across, down = _MARGIN, _BAR, wide - 2 * _MARGIN, 1 - _BAR - _MARGIN
    reference = None
    if view.reference and view.kind == "grid":
        side = 0.18 * wide
        reference = _tile(box(left, top, side, down), 1, view.reference, 0, height)[0]
        left, across = left + side + 0.05, across - side - 0.05
    elif view.reference:
        reference = _tile(box(left, top, across, 0.42), 1, view.reference, 0, height)[0]
        top, down = top + 0.45, down - 0.45
    tallest = _EXPOSURE if view.kind == "exposure" else _TALLEST_FACE
    area = box(left, top, across, down)
    faces = _tile(area, view.cells, view.pictures[0], round(_GAP * height), tallest * height)
    return Layout(
        width, text, round(0.032 * height), faces[: len(view.pictures)], reference, buttons
    )


def _tile(area: Box, count: int, picture: Picture, gap: int, tallest: float) -> list[Box]:
    """The largest equal boxes of the picture's shape that fit, in centred rows."""
    aspect = picture.image.width / picture.image.height

    def tall(rows: int) -> int:
        columns = math.ceil(count / rows)
        by_width = (area.width - gap * (columns - 1)) / columns / aspect
        return int(min(tallest, by_width, (area.height - gap * (rows - 1)) / rows))

    rows = max(range(1, count + 1), key=tall)
    columns, height = math.ceil(count / rows), tall(rows)
    width = round(height * aspect)
    top = area.y + (area.height - rows * (height + gap) + gap) // 2
    boxes = []
    for index in range(count):
        row, column = divmod(index, columns)
        in_row = min(columns, count - row * columns)
        left = area.x + (area.width - in_row * (width + gap) + gap) // 2
        boxes.append(Box(left + column * (width + gap), top + row * (height + gap), width, height))
    return boxes
