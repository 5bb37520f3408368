"""Any responses, undos and restarts come to the same state as the responses alone."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facerecall.design.screens import FACE, SLIDER_POSITIONS, TIMEOUT, TYPED, Response
from facerecall.sessions.enrolment import Enrolment
from support import configure, facerecall, set_in

# Which of a screen's responses to give, whether to go back instead, and whether to restart first.
MOVES = st.tuples(st.integers(0, 10**6), st.integers(0, 4), st.integers(0, 5))


@pytest.fixture(scope="module")
def study(pristine, tmp_path_factory):
    folder = shutil.copytree(pristine("composite"), tmp_path_factory.mktemp("replay") / "study")
    configure(folder, filler_minutes=0, faces_per_screen=4)
    set_in(folder, "procedure", free_description=True)
    return folder


def response(screen, number, undo):
    widgets = screen.widgets
    if screen.once:
        return Response(TIMEOUT, screen.seconds)
    if "back" in widgets.enabled and not undo:
        return Response("back", 1)
    faces = [Response(FACE, 1, n + 1) for n in range(screen.clickable_faces)]
    others = [Response(name, 1, text='a,"\nb' * (name == TYPED)) for name in widgets.enabled]
    others += [Response(name, 1, number % SLIDER_POSITIONS + 1) for name in widgets.sliders]
    choices = (faces if number % 2 else others) or faces or others
    return choices[number // 2 % len(choices)]


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), moves=st.lists(MOVES, min_size=40, max_size=70))
def test_any_responses_undos_and_restarts_replay_to_the_same_screen(study, seed, moves):
    shutil.rmtree(study / "results/sessions", ignore_errors=True)
    desk = Enrolment(study)
    session = desk.open("participant", "p1")
    for place, (number, undo, restart) in enumerate(moves):
        if session.finished:
            break
        if not restart:
            before = (session.token, session.screen)
            session.close()
            session = desk.open("participant", "p1")
            assert (session.token, session.screen) == before
        session.shown({})
        assert session.respond(session.token, response(session.screen, number + seed * place, undo))
    session.close()
    facerecall("verify", study)
