import numpy as np
import pytest
from PIL import features

from facerecall.frontends import lettering


def ink(text):
    pixels = np.asarray(lettering.block(text, 600, 100, 40, "white", "black").convert("L")) < 128
    columns = np.flatnonzero(pixels.any(axis=0))
    return pixels[:, columns[0] : columns[-1] + 1]


@pytest.mark.skipif(not features.check("raqm"), reason="needs FriBiDi")
def test_arabic_is_joined_and_runs_from_the_right():
    assert ink("سلم").any(axis=0).all()  # apart, its three letters would have gaps between them
    rows = np.flatnonzero(ink("سلم .")[:, 0])
    assert len(rows) < 8  # the full stop is at the left


def test_a_script_that_the_usual_font_lacks_is_drawn_in_an_installed_one():
    if lettering.undrawable("一"):
        pytest.skip("needs a Chinese font")
    stroke = ink("一")  # one level stroke, where a missing character would be a tall box
    assert stroke.any(axis=1).sum() < stroke.shape[1] / 4


def test_text_that_would_come_out_wrong_is_named(monkeypatch):
    assert "\U0010fffd" in lettering.undrawable("a \U0010fffd")
    monkeypatch.setattr(features, "check", lambda _: False)
    assert "FriBiDi" in lettering.undrawable("سلم")
    assert not lettering.undrawable("Größe")


def test_a_word_is_moved_to_the_next_line_whole():
    pages = lettering.paginate("A distinctive " * 3, 130, 90, 20)
    assert " ".join(pages).split() == ["A", "distinctive"] * 3
