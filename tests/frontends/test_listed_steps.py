"""A list's own texts, in a real page and a real window."""

import pytest

from browsing import PHONE, Tab
from facerecall.analysis.results import open_results
from serving import Server
from station import Station
from support import configure, set_in, with_steps

TABLES = """
[steps.story]
kind = "show"
text = "Another witness says that the man had a <b>moustache</b>."
seconds = 2

[steps.feedback]
kind = "show"
text = "Good. You identified the suspect."
only_if = "chose"
"""


@pytest.fixture
def study(lineup):
    with_steps(lineup, ["expose", "story", "lineup", "feedback"], "debrief", tables=TABLES)
    configure(lineup, exposure_seconds=0.3, exposure_tolerance_seconds=5)
    set_in(lineup, "procedure", questions_before=[])
    set_in(lineup, "memory", confidence=False)
    return lineup


def assert_both_texts_were_shown(study):
    steps = open_results(study).tables["steps"].set_index("step")
    assert steps["response"][["story", "feedback"]].tolist() == ["timeout", "continue"]
    assert 1.9 < steps["seconds"]["story"] < 15


def test_a_page_shows_a_timed_text_and_feedback(browser, study):
    with Server(study) as server:
        tab = Tab(browser, server.participant, name="list", **PHONE)
        for step, button in (("consent", "agree"), ("instruction", "continue")):
            assert tab.wait() == step
            tab.choose(button)
        assert "<b>moustache</b>" in tab.at_once("[data-step=show]").inner_text()
        tab.picture("story")
        tab.at_once(".lineup:not(.settling)")
        tab.choose(2)
        assert tab.wait() == "show"
        tab.picture("feedback")
        tab.choose("continue")
        assert not tab.wait()
    assert_both_texts_were_shown(study)


def test_the_window_shows_a_timed_text_and_feedback(display, study):
    with Station(display, study, "p1") as station:
        while (screen := station.next("shown", "finished")).event == "shown":
            station.keep_picture(f"list {screen.step} {screen.label}")
            if "seconds" not in screen.details:
                station.click(
                    screen, 2 if screen.step == "lineup" else next(iter(screen.details["buttons"]))
                )
    assert_both_texts_were_shown(study)
