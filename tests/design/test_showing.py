"""The kind of step that shows a text."""

from facerecall.analysis.method.paragraphs import method
from facerecall.analysis.results import open_results
from support import configure, facerecall, take_part, texts_in, with_steps

TABLES = """
[steps.story]
kind = "show"
text = "He had a {moustache}. See https://panel.example/done?cc=SECRET"
seconds = 360

[steps.notice]
kind = "show"
text = "Take your time."
"""


def test_a_text_stays_for_its_time_or_until_a_click_and_is_part_of_the_delay(lineup):
    with_steps(lineup, "questions_before", ["expose", "story", "notice", "lineup"], tables=TABLES)
    configure(lineup, debrief="false")
    story, notice = (view for view in take_part(lineup, "p1").views if view.step == "show")
    assert (story.text[:21], story.seconds, story.widgets.enabled) == (
        "He had a {moustache}.",
        360,
        [],
    )
    assert (notice.seconds, notice.widgets.enabled) == (None, ["continue"])

    results = open_results(lineup)
    steps = results.tables["steps"].set_index("step").loc[["story", "notice"]]
    assert steps[["response", "seconds"]].to_numpy().tolist() == [
        ["timeout", 360],
        ["continue", 10],
    ]
    assert results.lineups["delay_minutes"].tolist() == [round(370 / 60, 4)]
    assert "read “He had a {moustache}. See [an address]” for 6 minutes, read “Take" in " ".join(
        method(results)
    )
    facerecall("export", lineup, "--design", lineup / "design.zip")
    shared = texts_in(lineup)["design.zip/study.toml"]
    assert "Take your time." in shared
    assert "SECRET" not in shared
