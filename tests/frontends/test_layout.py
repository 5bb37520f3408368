from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facerecall.design.screens import Slider, Widgets
from facerecall.faces.standardise import Picture
from facerecall.frontends.psychopy.layout import lay_out
from facerecall.frontends.psychopy.paint import paint
from facerecall.sessions.views import View

SIZES = [(1366, 768), (1280, 1024), (1920, 1080), (2560, 1600), (3440, 1440), (3840, 2160)]


def view_of(
    kind, faces, reference, buttons, text="Click a face.", shape=(51, 76), sliders=0, scale=0
):
    sliders = {f"s{number}": Slider("Less", "More", 6) for number in range(sliders)}
    ratings = tuple(map(str, range(scale)))
    picture = Picture(Image.new("L", shape))
    names = {f"b{number}": "Later picks" for number in range(buttons)}
    return View(
        1,
        kind,
        "",
        1,
        1,
        text,
        [picture] * faces,
        faces,
        picture if reference else None,
        Widgets(names | {rating: rating for rating in ratings}, sliders=sliders, scale=ratings),
        None,
    )


def overlap(a, b):
    return (
        a.x < b.x + b.width
        and b.x < a.x + a.width
        and a.y < b.y + b.height
        and b.y < a.y + a.height
    )


@given(
    st.sampled_from(SIZES),
    st.builds(
        view_of,
        st.just("grid"),
        st.integers(1, 60),
        st.booleans(),
        st.integers(0, 11),
        scale=st.sampled_from([0, 10]),
    )
    | st.builds(
        view_of,
        st.just("panel"),
        st.just(0),
        st.just(True),
        st.integers(3, 12),
        sliders=st.integers(0, 12),
    )
    | st.builds(
        view_of, st.just("lineup"), st.just(7), st.booleans(), st.just(0), shape=st.just((92, 112))
    )
    | st.builds(view_of, st.just("message"), st.just(0), st.just(False), st.integers(1, 4)),
    st.integers(0, 8),
    st.booleans(),
    st.integers(0, 3),
)
def test_nothing_overlaps_leaves_the_window_or_is_stretched(size, view, mugshots, beside, tabs):
    if view.kind in ("grid", "panel"):
        square, own = Picture(Image.new("L", (9, 9))), view.widgets
        view = replace(
            view,
            mugshots=[square] * mugshots,
            beside=square if beside else None,
            slider_ends=dict.fromkeys([*own.sliders][-4:], (square, square)),
            widgets=replace(own, tabs=tuple(name for name in own.buttons if name[0] == "b")[:tabs]),
        )
    layout = lay_out(view, *size)
    faces = [*layout.faces, *filter(None, [layout.reference])]
    boxes = [
        layout.text,
        *faces,
        *layout.mugshots,
        *filter(None, [layout.mugshot_heading, layout.beside, layout.beside_heading]),
        *layout.buttons.values(),
        *(s.row for s in layout.sliders.values()),
    ]
    assert all(0 <= b.x <= size[0] - b.width and 0 <= b.y <= size[1] - b.height for b in boxes)
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    for box in faces:
        image = (view.reference or view.pictures[0]).image
        assert box.width == pytest.approx(box.height * image.width / image.height, abs=0.5)
    assert len({box[2:] for box in layout.faces}) <= 1


def test_thirty_faces_on_the_smallest_screen_are_twice_the_thesis_size():
    assert lay_out(view_of("grid", 30, True, 1), 1366, 768).faces[0].height >= 2 * 76


@pytest.mark.parametrize("text", ["Many words. " * 166, "x" * 2000, "a\n" * 40])
def test_the_longest_text_fits(text):
    view = view_of("message", 0, False, 1, text)
    layout = lay_out(view, 1366, 768)
    box, _ = paint(view, layout)["text"]
    assert box.height <= layout.text.height + 1
    assert box.width <= layout.text.width + 4
