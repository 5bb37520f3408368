"""Turning a view into a few images. Uploading one for all the faces is quicker than thirty."""

from functools import lru_cache

from PIL import Image, ImageDraw

from facerecall.faces.sheets import font
from facerecall.frontends.psychopy.layout import Box, Layout
from facerecall.session import View

BACKGROUND, INK, BUTTON, HIGHLIGHT = "#303236", "#f4f4f4", "#2f62a8", "#ffc233"
_LINE_SPACING = 1.35
_MOST_ENLARGEMENT = 3  # beyond this, the graphics card enlarges a face just as well

Patch = tuple[Box, Image.Image]


def paint(view: View, layout: Layout) -> dict[str, Patch]:
    """Patches by name. One that has not changed is the same image object as before."""
    patches = {}
    if view.text:
        image = _text(view.text, layout.text.width, layout.text.height, layout.text_size)
        x = min((layout.width - image.width) // 2, layout.text.x + layout.text.width - image.width)
        y = layout.text.y + (layout.text.height - image.height) // 2
        patches["text"] = (Box(x, y, *image.size), image)
    if view.pictures:
        patches["faces"] = _atlas([picture.image for picture in view.pictures], layout.faces)
    if view.reference and layout.reference:
        patches["reference"] = _atlas([view.reference.image], [layout.reference])
    for index, (name, box) in enumerate(layout.buttons.items()):
        patches[f"button {index}"] = (box, _button(view.buttons[name], box.width, box.height))
    return patches


def _atlas(images: list[Image.Image], boxes: list[Box]) -> Patch:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
    scale = min(1.0, _MOST_ENLARGEMENT * images[0].height / boxes[0].height)
    size = (round((right - left) * scale), round((bottom - top) * scale))
    atlas = Image.new("RGB", size, BACKGROUND)
    for image, box in zip(images, boxes, strict=True):
        size = (round(box.width * scale), round(box.height * scale))
        corner = (round((box.x - left) * scale), round((box.y - top) * scale))
        atlas.paste(image.resize(size, Image.Resampling.BICUBIC), corner)
    return Box(left, top, right - left, bottom - top), atlas


@lru_cache(maxsize=8)
def _text(text: str, width: int, height: int, size: int, behind: str = BACKGROUND) -> Image.Image:
    """Centred lines, in the largest type up to `size` that fits."""
    while size > 6 and len(lines := _wrap(text, width, size)) * size * _LINE_SPACING > height:
        size -= 1 + size // 20
    lines = _wrap(text, width, size)
    pitch, widest = size * _LINE_SPACING, max(font(size).getlength(line) for line in lines)
    image = Image.new("RGB", (int(widest) + 4, round(pitch * len(lines))), behind)
    for number, line in enumerate(lines):
        centre = (image.width / 2, pitch * (number + 0.5))
        ImageDraw.Draw(image).text(centre, line, INK, font(size), anchor="mm")
    return image


def _wrap(text: str, width: int, size: int) -> list[str]:
    lines = []
    for rest in text.splitlines():
        while (length := font(size).getlength(rest)) > width and len(rest) > 1:
            fits = max(1, int(len(rest) * width / length))
            while fits > 1 and font(size).getlength(rest[:fits]) > width:
                fits -= 1
            end = space if (space := rest.rfind(" ", 0, fits + 1)) > 0 else fits
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        lines.append(rest)
    return lines or [""]


@lru_cache(maxsize=8)
def _button(label: str, width: int, height: int) -> Image.Image:
    image = Image.new("RGB", (width, height), BUTTON)
    words = _text(label, width - height // 4, height, round(0.42 * height), BUTTON)
    image.paste(words, ((width - words.width) // 2, (height - words.height) // 2))
    return image
