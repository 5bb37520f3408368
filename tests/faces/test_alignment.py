import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from facerecall.faces.landmarks import find_landmarks, read_tem
from facerecall.faces.photographs import open_photograph
from facerecall.faces.standardise import frame_alike, standardise
from facerecall.plumbing.errors import UserError


def crop_of(path):
    image = open_photograph(path)
    return standardise(image, find_landmarks(path, image).points).astype(float)


def test_the_crop_has_the_thesis_margins():
    # At 250 pixels between the eye corners the margins are the thesis's own: 22, 100 and 10.
    image = Image.new("L", (600, 700), 0)
    ImageDraw.Draw(image).rectangle((150 - 22, 200 - 100, 400 + 22, 530 + 10), fill=100)
    ImageDraw.Draw(image).rectangle((150, 200, 400, 530), fill=200)
    crop = standardise(image, ((150, 200), (400, 200), (275, 530)))
    assert crop.shape == (76, 51)
    assert crop.min() > 85
    rows, columns = np.nonzero(crop > 150)
    assert rows.min() == pytest.approx(76 * 100 / 440, abs=0.6)
    assert rows.max() + 1 == pytest.approx(76 * 430 / 440, abs=0.6)
    assert (columns.min(), columns.max() + 1) == (4, 47)


def test_size_tilt_place_and_camera_orientation_do_not_change_the_crop(orl, tmp_path):
    original = open_photograph(orl / "s5/1.png")
    scene = Image.new("RGB", (1500, 1000), "grey")
    scene.paste(original.resize((276, 336)), (900, 300))
    exif = Image.Exif()
    exif[0x0112] = 6
    scene.rotate(12, Image.BICUBIC).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    assert np.abs(crop_of(tmp_path / "a.jpg") - crop_of(orl / "s5/1.png")).mean() < 8
    assert np.abs(crop_of(orl / "s9/1.png") - crop_of(orl / "s5/1.png")).mean() > 16


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.full((4, 4), 0x8000, np.uint16)).save(tmp_path / "deep.png")
    assert open_photograph(tmp_path / "deep.png").getpixel((0, 0)) == (128, 128, 128)


def test_automatic_landmarks_agree_with_those_of_londons_makers(shared, tmp_path):
    for source in sorted(shared.glob("faces/london/neutral/*.jpg"))[::10]:
        copy = shutil.copy(source, tmp_path)
        found = find_landmarks(tmp_path / source.name, open_photograph(tmp_path / copy)).points
        marked = np.loadtxt(source.with_suffix(".tem"), skiprows=1, max_rows=189)[[18, 27, 129]]
        assert np.abs(found - marked).max() < 0.09 * (marked[1, 0] - marked[0, 0])
        assert np.array_equal(find_landmarks(source, open_photograph(source)).points, marked)


@pytest.mark.parametrize(
    "text", ["3\n10.5\t20\n60\t21\n35\t90\n", "\ufeff3\r\n\r\n10,5 20\r\n60 21\r\n35  90\r\n0"]
)
def test_a_three_point_tem_is_read_as_people_save_it(text, tmp_path):
    (tmp_path / "a.tem").write_text(text, encoding="utf-8")
    assert read_tem(tmp_path / "a.tem").points == ((10.5, 20), (60, 21), (35, 90))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("68\n1 2\n", "189 or 3"),
        ("3\n1 2\n3 4\n", "189 or 3"),
        ("3\n1 2\nx y\n5 6", "line 3"),
        ("3\n60 20\n10 20\n35 90", "upright"),
        ("3\n10 20\n600 20\n35 90", "outside the photograph"),
    ],
)
def test_a_bad_tem_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "a.tem").write_text(text)
    with pytest.raises(UserError, match=cause):
        find_landmarks(tmp_path / "a.png", Image.new("RGB", (100, 100)))


def test_a_large_colour_photograph_does_not_stand_out_in_a_lineup():
    small = (Image.new("RGB", (92, 112), "grey"), ((22, 50), (70, 50), (46, 100)))
    large = (Image.new("RGB", (3000, 2000), "red"), ((900, 800), (1200, 800), (1050, 1200)))
    a, b = frame_alike([small, large], "whole")
    assert (a.image.size, a.image.mode) == (b.image.size, b.image.mode) == ((92, 112), "L")
    assert a.points[2][1] - a.points[0][1] == pytest.approx(b.points[2][1] - b.points[0][1])


@pytest.mark.parametrize("width", [150, 110])
def test_one_tightly_cropped_photograph_leaves_everyone_their_chin(width):
    roomy = (Image.new("RGB", (600, 800), "red"), ((260, 300), (340, 300), (300, 400)))
    eyes = ((width / 2 - 40, 35), (width / 2 + 40, 35))
    brow_to_chin = (Image.new("RGB", (width, 142), "red"), (*eyes, (width / 2, 135)))
    pictures = frame_alike([roomy, brow_to_chin, roomy], "whole")
    for picture in pictures:
        assert picture.image.size == pictures[1].image.size
        assert np.allclose(picture.points, pictures[1].points, atol=0.5)
        assert 20 < picture.points[0][1] < picture.points[2][1] < picture.image.height
