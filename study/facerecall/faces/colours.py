"""Converting a photograph's colours to sRGB, which the window, browsers and paper all assume."""

import io
from functools import cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFilter

from facerecall.plumbing.arrays import FloatArray

# The modes that a profile of each colour space describes. The first is the one to convert from.
_MODES = {
    "RGB": ("RGB", "RGBA", "P", "PA", "L", "LA"),
    "GRAY": ("L", "LA"),
    "CMYK": ("CMYK",),
}
# The x and y of red, green and blue. All have the white of D65.
_PRIMARIES = {
    "sRGB": ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    "Adobe RGB": ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)),
    "Display P3": ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
    "BT.2020": ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
}
_WHITE = (0.3127, 0.3290)
_HEIF_PRIMARIES = {9: "BT.2020", 12: "Display P3"}  # ITU-T H.273, table 2
_ADOBE_GAMMA = 563 / 256
_TABLE_SIDE = 52


def in_srgb(image: Image.Image) -> Image.Image:
    """It keeps any transparency. An image that names no colour space is taken for sRGB."""
    if profile := image.info.get("icc_profile"):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        modes = _MODES.get(source.profile.xcolor_space.strip(), ())
        if image.mode not in modes:  # an editor left the profile of what the image once was
            return image
        transform = ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            modes[0],
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
        converted = transform.apply(image.convert(modes[0]))
    elif space := _named_space(image):
        converted = image.convert("RGB").filter(_table(space))
    else:
        return image
    if image.has_transparency_data:
        converted.putalpha(image.convert("RGBA").getchannel("A"))
    converted.info = {
        k: v for k, v in image.info.items() if k not in ("icc_profile", "transparency")
    }
    return converted


def _named_space(image: Image.Image) -> str:
    """Cameras embed no profile for Adobe RGB, and mark it in EXIF instead (DCF 2.0, 4.4.5)."""
    exif = image.getexif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    is_uncalibrated = tags.get(ExifTags.Base.ColorSpace) == 0xFFFF and ExifTags.IFD.Interop in tags
    if is_uncalibrated and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03":
        return "Adobe RGB"
    return _HEIF_PRIMARIES.get(image.info.get("nclx_profile", {}).get("color_primaries"), "")


@cache
def _table(space: str) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, _TABLE_SIDE)
    coded = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    if space == "Adobe RGB":
        light = coded**_ADOBE_GAMMA
    else:
        light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    light = np.clip(light @ np.linalg.solve(_to_xyz("sRGB"), _to_xyz(space)).T, 0, 1)
    coded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, coded.astype(np.float32))


def _to_xyz(space: str) -> FloatArray:
    *colours, white = ([x / y, 1, (1 - x - y) / y] for x, y in (*_PRIMARIES[space], _WHITE))
    columns = np.array(colours).T
    return np.asarray(columns * np.linalg.solve(columns, white))
