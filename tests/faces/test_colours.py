"""Each file holds one skin colour, coded for its colour space by the standards' own matrices."""

import struct

import numpy as np
import pytest
from PIL import ExifTags, Image

from facerecall.faces.photographs import open_photograph
from facerecall.plumbing.errors import UserError

SKIN = (214, 150, 120)
# Red, green and blue as XYZ under D50, from the ICC's registry, and the exponent.
SRGB = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
SPACES = {
    "P3": ([(0.5151, 0.2412, -0.0011), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)], 2.2),
    "Adobe": ([(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)], 2.2),
    "ProPhoto": ([(0.7977, 0.288, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249)], 1.8),
}
D50 = (0.9642, 1, 0.8249)


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(65536 * number) for number in numbers))


def icc(space, tags, kind=b"mntr", connection=b"XYZ "):
    """A version 2 profile."""
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*D50)} | tags
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content + bytes(-len(content) % 4)
    header = struct.pack(">I4xI", start + len(data), 0x02100000) + kind + space + connection
    header += bytes(12) + b"acsp" + bytes(28) + fixed(*D50)
    return header.ljust(128, b"\0") + table + data


def curve(gamma):
    return b"curv\0\0\0\0" + struct.pack(">IH", 1, round(256 * gamma))


def profile_of(name):
    (red, green, blue), gamma = SPACES[name]
    colours = {b"r": red, b"g": green, b"b": blue}
    tags = {key + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz) for key, xyz in colours.items()}
    return icc(b"RGB ", tags | {key + b"TRC": curve(gamma) for key in colours})


def skin_in(name, encode=None):
    colours, gamma = SPACES[name]
    light = ((np.array(SKIN) / 255 + 0.055) / 1.055) ** 2.4
    light = np.linalg.solve(np.transpose(colours), light @ np.array(SRGB))
    coded = encode(light) if encode else light ** (1 / gamma)
    return Image.new("RGB", (64, 64), tuple(round(255 * each) for each in coded))


def colour_of(path):
    return open_photograph(path).getpixel((20, 20))


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "heic"])
def test_a_profile_is_converted_to_srgb(name, ending, tmp_path):
    skin_in(name).save(path := tmp_path / f"a.{ending}", icc_profile=profile_of(name))
    assert skin_in(name).getpixel((0, 0)) != pytest.approx(SKIN, abs=6)
    assert colour_of(path) == pytest.approx(SKIN, abs=3)
    assert "icc_profile" not in open_photograph(path).info  # or a viewer would convert it again


def test_a_cameras_adobe_rgb_and_a_phones_p3_need_no_profile(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    skin_in("Adobe").save(tmp_path / "_DSC0001.JPG", exif=exif)
    assert colour_of(tmp_path / "_DSC0001.JPG") == pytest.approx(SKIN, abs=3)
    phone = skin_in("P3", lambda light: 1.055 * light ** (1 / 2.4) - 0.055)
    phone.save(tmp_path / "a.heic", save_nclx_profile=True, color_primaries=12)
    assert colour_of(tmp_path / "a.heic") == pytest.approx(SKIN, abs=3)


def test_inks_are_converted_by_their_profile(tmp_path):
    # On this press, black ink lowers L* evenly from 100 to 0. L* = 50 is 119 in sRGB.
    corners = b"".join(bytes([255 * (1 - corner % 2), 128, 128]) for corner in range(16))
    ramp, matrix = bytes(range(256)), fixed(1, 0, 0, 0, 1, 0, 0, 0, 1)
    table = b"mft1\0\0\0\0" + bytes([4, 3, 2, 0]) + matrix + 4 * ramp + corners + 3 * ramp
    press = icc(b"CMYK", {b"A2B0": table, b"A2B1": table}, b"prtr", b"Lab ")
    Image.new("CMYK", (64, 64), (0, 60, 0, 128)).save(tmp_path / "a.jpg", icc_profile=press)
    assert colour_of(tmp_path / "a.jpg") == pytest.approx((119, 119, 119), abs=3)


def test_grey_and_transparent_images_are_converted_too(tmp_path):
    linear = icc(b"GRAY", {b"kTRC": curve(1)})
    Image.new("L", (64, 64), 55).save(tmp_path / "grey.png", icc_profile=linear)
    assert colour_of(tmp_path / "grey.png") == pytest.approx((128, 128, 128), abs=2)
    cut_out = skin_in("P3").convert("RGBA")
    cut_out.putpixel((0, 0), (0, 0, 0, 0))
    cut_out.save(tmp_path / "cut.png", icc_profile=profile_of("P3"))
    assert colour_of(tmp_path / "cut.png") == pytest.approx(SKIN, abs=3)
    assert open_photograph(tmp_path / "cut.png").getpixel((0, 0)) == (208, 208, 208)


def test_a_damaged_profile_is_not_passed_over(tmp_path):
    skin_in("P3").save(tmp_path / "a.png", icc_profile=profile_of("P3")[:140])
    with pytest.raises(UserError, match=r"a\.png: it is damaged"):
        open_photograph(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("white", "kind"), [(1, np.float32), (255, np.float32), (65535, np.float32), (255, np.int32)]
)
def test_a_floating_point_or_32_bit_tiff_is_scaled(white, kind, tmp_path):
    Image.fromarray(np.full((64, 64), 0.6 * white).astype(kind)).save(tmp_path / "a.tif")
    assert colour_of(tmp_path / "a.tif") == pytest.approx((153, 153, 153), abs=1)
