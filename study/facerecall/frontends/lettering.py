"""Drawing text in any script, for the lab's window and for paper."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, features
from PIL.ImageFont import FreeTypeFont

from facerecall.faces.sheets import FONT, font

LINE_SPACING = 1.35
_LONGEST_WORD = 20  # that is made smaller rather than broken


def undrawable(text: str) -> str:
    """Why this computer would draw it wrongly, if it would."""
    if not _font_file(text):
        missing = next(c for c in text if _needed(c) - _characters(FONT))
        return (
            f'no font on this computer has all of its characters, such as "{missing}". Install '
            "one that has, such as Noto Sans for that script."
        )
    is_joined = any(unicodedata.bidirectional(c) in ("R", "AL", "NSM") for c in text)
    if is_joined and not features.check("raqm"):
        return (
            "its script needs the FriBiDi library, which this computer lacks. Install it, or run "
            "the study in a browser."
        )
    return ""


@lru_cache(maxsize=64)
def block(text: str, width: int, height: int, size: int, behind: str, ink: str) -> Image.Image:
    """Centred lines, in the largest type up to `size` that fits."""
    word = max((each for each in text.split() if len(each) <= _LONGEST_WORD), key=len, default="")
    while size > 6 and (
        len(_wrap(text, width, size)) * size * LINE_SPACING > height
        or _font(text, size).getlength(word) > width
    ):
        size -= 1 + size // 20
    lines, face, pitch = _wrap(text, width, size), _font(text, size), size * LINE_SPACING
    widest = max(face.getlength(line) for line, _ in lines)
    image = Image.new("RGB", (int(widest) + 4, round(pitch * len(lines))), behind)
    for number, (line, direction) in enumerate(lines):
        centre = (image.width / 2, pitch * (number + 0.5))
        ImageDraw.Draw(image).text(centre, line, ink, face, anchor="mm", direction=direction)
    return image


def paginate(text: str, width: int, height: int, size: int) -> list[str]:
    """The text if it fits in type of that size, or else pages that each leave two lines free."""
    lines, room = [line for line, _ in _wrap(text, width, size)], int(height / size / LINE_SPACING)
    if len(lines) <= room:
        return [text]
    return ["\n".join(lines[at : at + room - 2]).strip() for at in range(0, len(lines), room - 2)]


def typing_box(text: str, width: int, height: int, size: int, behind: str, ink: str) -> Image.Image:
    """The last lines that fit, with a cursor at their end."""
    size = min(size, height // 2)
    image, pitch, face = (
        Image.new("RGB", (width, height), behind),
        size * LINE_SPACING,
        _font(text, size),
    )
    lines = _wrap(f"{text}|", width - size, size)[-max(1, int((height - size / 2) / pitch)) :]
    for number, (line, direction) in enumerate(lines):
        x, anchor = (width - size / 2, "rm") if direction else (size / 2, "lm")
        place = (x, size + number * pitch)
        ImageDraw.Draw(image).text(place, line, ink, face, anchor=anchor, direction=direction)
    return image


def _wrap(text: str, width: int, size: int) -> list[tuple[str, Literal["rtl"] | None]]:
    """Each line has its paragraph's direction, even if it begins with a word of another script."""
    lines, face = [], _font(text, size)
    for rest in text.splitlines() or [""]:
        strong = (d for d in map(unicodedata.bidirectional, rest) if d in ("L", "R", "AL"))
        direction: Literal["rtl"] | None = (
            "rtl" if next(strong, "L") != "L" and features.check("raqm") else None
        )
        while (length := face.getlength(rest)) > width and len(rest) > 1:
            fits = max(1, int(len(rest) * width / length))
            while fits > 1 and face.getlength(rest[:fits]) > width:
                fits -= 1
            # Chinese and Japanese can be broken anywhere, so need not go far back for a space.
            earliest = fits // 2 if unicodedata.east_asian_width(rest[fits]) == "W" else 0
            end = space if (space := rest.rfind(" ", earliest, fits + 1)) > 0 else fits
            lines.append((rest[:end], direction))
            rest = rest[end:].lstrip()
        lines.append((rest, direction))
    return lines


def _font(text: str, size: int) -> FreeTypeFont:
    return font(size, _font_file(text) or FONT)


def _font_file(text: str) -> str | None:
    """The one that every computer has if it will do, and otherwise an installed one."""
    if (needed := _needed(text)) <= _characters(FONT):
        return FONT
    return next((path for path in _installed() if needed <= _characters(path)), None)


def _needed(text: str) -> set[int]:
    return {ord(c) for c in text if not c.isspace() and unicodedata.category(c) != "Cf"}


@cache
def _installed() -> list[str]:
    def fanciness(path: str) -> tuple[int, str]:
        name = Path(path).stem.casefold()
        return sum(
            word in name for word in ("bold", "italic", "oblique", "serif", "mono", "light", "thin")
        ), path

    return sorted(findSystemFonts(), key=fanciness)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        face = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(face.get_charmap() if face.scalable else ())
