"""Real pages in Chromium at a phone's size, and what is logged of the device."""

import pytest
from playwright.sync_api import expect

from browsing import LAPTOP, Tab
from facerecall.analysis.results import open_results
from serving import Server
from support import (
    add_video,
    append,
    beeps_in,
    configure,
    facerecall,
    report,
    set_in,
    take_part,
    usual,
)

SMALL_PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
TABLET = SMALL_PHONE | {"viewport": {"width": 768, "height": 950}}
# It keeps what is played, as a listener's ears would.
LISTEN = """
const made = URL.createObjectURL;
URL.createObjectURL = (blob) => ((window.lastBlob = blob), made(blob));
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () { return play.call((window.playing = this)); };
"""


def heard(tab):
    tab.page.wait_for_function("() => window.playing?.loop && playing.currentTime > 0")
    read = "async () => [...new Uint8Array(await lastBlob.arrayBuffer())]"
    return beeps_in(bytes(tab.page.evaluate(read)))


def fits_a_finger(tab):
    """Nothing runs off the side, and every control is 44 pixels each way."""
    boxes = [each.bounding_box() for each in tab.page.locator("main :is(button, a):visible").all()]
    width = tab.page.viewport_size["width"]
    assert tab.page.evaluate("document.documentElement.scrollWidth") == width
    assert all(min(box["width"], box["height"]) >= 44 for box in boxes), boxes


@pytest.mark.slow
def test_a_whole_lineup_study_with_a_video_on_a_small_phone(browser, lineup):
    add_video(lineup, sound="sine")
    configure(lineup, filler_minutes=0.04, exposure_tolerance_seconds=5)
    append(lineup, '[online.prolific.participants]\nfinished = "https://p.example/?cc=C1DONE"')
    with Server(lineup) as server:
        link = f"{server.look()['panel_link']}?PROLIFIC_PID={'a' * 24}"
        tab, steps = Tab(browser, link, name="360", **SMALL_PHONE), []
        tab.page.evaluate(f"() => {{ {LISTEN} }}")
        while step := tab.wait(".none"):
            steps.append(step)
            tab.picture(f"{len(steps):02} {step}")
            if step in ("exposure", "filler_task"):
                tab.wait()
                continue
            fits_a_finger(tab)
            if step == "sound_check":
                tab.choose("no_sound" if steps.count(step) == 1 else str(heard(tab)))
            elif step == "lineup":
                tab.choose(2)
            elif tab.page.locator(".entry").count():
                tab.page.keyboard.type("34")
                tab.choose("typed")
            else:
                tab.choose("70" if step == "confidence" else tab.buttons()[0])
        tab.picture("end")
        fits_a_finger(tab)
        expect(tab.page.locator(".advice")).to_contain_text("completion code is C1DONE")
    results = open_results(lineup)
    assert results.lineups[["position", "confidence"]].to_numpy().tolist() == [[2, 70]]
    row = results.tables["sessions"].iloc[0]
    assert row[["device", "exposure_width", "sound_checks"]].tolist() == ["phone", 344, 2]
    assert 130 < row["face_width"] < 180
    report(lineup)
    method = (lineup / "results/publication/method.txt").read_text("utf-8")
    assert "they used a phone (n = 1)" in method
    assert "passed a check that they could hear" in method


def test_whoever_cannot_hear_is_screened_out(lineup):
    add_video(lineup, sound="sine")

    def deaf(view):
        answer = usual(view)
        return type(answer)("no_sound", 3) if view.sound else answer

    steps = [view.step for view in take_part(lineup, "p1", answer=deaf).views]
    assert steps == ["consent", *["sound_check"] * 3]
    assert "Screened out: 1 participant." in facerecall("status", lineup)
    facerecall("simulate", lineup, "--participants", 2)
    assert open_results(lineup, pilot=True).tables["sessions"]["sound_checks"].tolist() == [1, 1]


@pytest.mark.slow
def test_sorted_faces_can_be_enlarged_and_stay_so(browser, naming):
    configure(naming, delay_hours=0, targets_per_participant=2)
    set_in(naming, "judging", tasks=["sorting"], sees="participant")
    set_in(naming, "exclusions", least_known_percent=0)
    take_part(naming, "p1")
    with Server(naming) as server:
        tab = Tab(browser, server.judge, name="sorting", **SMALL_PHONE)
        while tab.wait() != "sorting":
            tab.choose("no" if "no" in tab.buttons() else tab.buttons()[0])
        tab.picture("all at once")
        tab.page.get_by_role("button", name="Larger faces").tap()
        for _ in range(2):
            (last := tab.page.locator(".face").last).scroll_into_view_if_needed()
            assert last.bounding_box()["width"] > 150
            expect(tab.page.locator(".reference img")).to_be_in_viewport(ratio=1)
            tab.picture("larger")
            tab.choose(10)
            tab.wait()


@pytest.mark.slow
def test_typing_pasting_and_scripts_are_told_apart_and_exclude_nobody(browser, experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    with Server(experiment2) as server:
        for device, is_honest in ((TABLET, True), (LAPTOP, False)):
            tab = Tab(browser, server.judge, **device)
            tab.page.add_init_script("delete Navigator.prototype.webdriver")
            tab.page.reload()
            while (step := tab.wait()) and step != "naming":
                tab.choose("no" if "no" in tab.buttons() else tab.buttons()[0])
            tab.page.keyboard.type("Ada")
            if not is_honest:
                for keys in ("Control+A", "Control+X", "Control+V"):
                    tab.page.keyboard.press(keys)
                tab.page.reload()
                tab.wait()
            tab.page.keyboard.press("Enter")
            tab.at_once(".settling")
            tab.wait()
            tab.choose("unknown") if is_honest else tab.page.evaluate(
                "document.querySelector('[name=unknown]').click()"
            )
            tab.at_once(".end")
    results = open_results(experiment2)
    judges = results.tables["sessions"].query("role == 'judge'").sort_values("device")
    found = judges[["device", "automation", "pasted_answers", "counted"]].to_numpy().tolist()
    assert found == [["computer", 1, 1, 1], ["tablet", 0, 0, 1]]
    assert sorted(results.naming["pasted"].dropna()) == [0, 1]


@pytest.mark.slow
def test_confirming_a_japanese_word_in_safaris_order_hands_nothing_in(browser, experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    safari = """(box) => {
        box.dispatchEvent(new CompositionEvent("compositionend", { data: "山田" }));
        box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 229 }));
    }"""
    with Server(experiment2) as server:
        tab = Tab(browser, server.judge, **LAPTOP)
        while tab.wait() != "naming":
            tab.choose("no" if "no" in tab.buttons() else tab.buttons()[0])
        tab.page.keyboard.insert_text("山田")
        tab.page.locator("input").evaluate(safari)
        tab.page.wait_for_timeout(200)
        tab.page.keyboard.insert_text("太郎")
        tab.page.keyboard.press("Enter")
        tab.at_once(".settling")
    (judge,) = (record for record in open_results(experiment2).records if record.judge_kind)
    assert judge.answers[-1].typed == "山田太郎"


@pytest.mark.slow
@pytest.mark.parametrize("role", ["participant", "judge"])
def test_every_button_is_on_view_on_a_phone_that_is_held_sideways(
    browser, lineup, experiment2, role
):
    if role == "judge":
        tasks = ["naming", "lineup", "sorting", "likeness"]
        set_in(experiment2, "judging", tasks=tasks, lineup_size=6, target_absent=True)
        configure(experiment2, targets_per_participant=1)
        take_part(experiment2, "p1")
    else:
        take_part(lineup, "online-001", until=lambda view: view.step == "lineup")
    with Server(experiment2 if role == "judge" else lineup) as server:
        sideways = SMALL_PHONE | {"viewport": {"width": 667, "height": 280}}
        tab, steps = Tab(browser, getattr(server, role), name="sideways", **sideways), []
        while step := tab.wait():
            if tab.page.locator("img").count():
                steps.append(step)
                tab.picture(step)
                for control in tab.page.locator("main :is(button, input, img):visible").all():
                    expect(control).to_be_in_viewport(ratio=0.99)
            tab.choose(
                1 if step == "sorting" else "no" if "no" in tab.buttons() else tab.buttons()[0]
            )
    assert len(steps) == (4 if role == "judge" else 1)
