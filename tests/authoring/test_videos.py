"""Videos as people really cut and convert them."""

import base64
import re

import pytest

from facerecall.authoring.videos import read_video
from facerecall.design.screens import Widgets
from facerecall.frontends.web.pictures import for_browser
from facerecall.plumbing.errors import UserError
from facerecall.sessions.views import View
from support import ffmpeg

PICTURE = "-f lavfi -i testsrc=160x90:30:d={}"


def test_a_clip_that_was_cut_without_recoding_lasts_as_long_as_it_plays(tmp_path):
    ffmpeg(f"{PICTURE.format(8)} -pix_fmt yuv420p", tmp_path / "in.mp4")
    ffmpeg("-ss 3 -i", tmp_path / "in.mp4", "-t 3 -c copy", tmp_path / "cut.mp4")
    assert read_video(tmp_path, "cut.mp4").seconds == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_sound_that_outlasts_the_picture_does_not_count(name, tmp_path):
    ffmpeg(f"{PICTURE.format(2)} -f lavfi -i sine=d=5 -pix_fmt yuv420p", tmp_path / name)
    assert read_video(tmp_path, name).seconds == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("name", "coder", "called"),
    [("a.webm", "libaom-av1 -cpu-used 8", "AV1"), ("a.mp4", "libx265", "HEVC")],
)
def test_another_codec_is_named_with_one_that_works(name, coder, called, tmp_path):
    ffmpeg(f"{PICTURE.format(0.2)} -pix_fmt yuv420p -c:v {coder}", tmp_path / name)
    with pytest.raises(UserError, match=f"coded as {called}.* WebM with VP9"):
        read_video(tmp_path, name)


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_browser_gets_a_video_without_its_notes(name, tmp_path):
    notes = "-metadata title=Ada -metadata location=+51.5-000.1/ -metadata:s:v title=Ada"
    ffmpeg(f"{PICTURE.format(1)} -pix_fmt yuv420p {notes}", tmp_path / name)
    view = View(1, "exposure", "", 1, 1, "", [], 0, None, Widgets(), 1, video=tmp_path / name)
    sent = base64.b64decode(for_browser(view)["video"])
    assert b"Ada" in (tmp_path / name).read_bytes()
    assert not re.search(rb"Ada|\+51\.5|loci", sent)
    (tmp_path / name).write_bytes(sent)
    assert read_video(tmp_path, name).seconds == 1
