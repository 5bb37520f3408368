"""One way of asking for consent, in the lab and in a browser."""

import json
import tomllib

import pytest

from facerecall.design.screens import Response
from serving import Server, Visitor
from support import append, configure, events, facerecall, set_in, take_part

LEVELS = """
[between.story]
open = { text.participant_consent = "We test your {memory}." }
cover = { text.participant_consent = "We test your taste." }
"""


def agreed(study, id):
    shown, response = (
        row for row in events(study, id) if row["step"] == "consent" and row["event"] != "started"
    )
    assert response["response"] == "agree"
    return json.loads(shown["details"])["text"]


def group_text(study, id):
    manifest = json.loads((study / "results/sessions" / id / "session.json").read_text("utf-8"))
    level = manifest["person"]["levels"]["story"]
    return {"open": "We test your {memory}.", "cover": "We test your taste."}[level]


def test_a_browser_shows_and_logs_the_consent_of_the_persons_own_group(experiment2):
    append(experiment2, LEVELS)
    with Server(experiment2) as server:
        assert "judge_consent is still the example" in server.printed
        assert "participant_consent is still the example" not in server.printed
        links = [each["link"] for each in server.look()["personal"][:2]]
        visitors = [Visitor(link) for link in links]
        read = [visitor.load(consent=False)["consent"] for visitor in visitors]
        assert not (experiment2 / "results/sessions").exists()
        for visitor in reversed(visitors):
            assert visitor.agree()["screen"]["step"] == "instruction"
    ids = ["online-001", "online-002"]
    assert len(set(read)) == 2
    assert read == [agreed(experiment2, id) for id in ids]
    assert read == [group_text(experiment2, id) for id in ids]


def test_a_text_that_changed_while_it_was_read_is_asked_about_again(experiment2):
    with Server(experiment2) as server:
        (visitor := Visitor(server.participant)).load(consent=False)
        server.kill()
        set_in(experiment2, "text", participant_consent="Revised.")
        server.start()
        assert visitor.agree()["screen"]["text"] == "Revised."
    assert not events(experiment2, "online-001", "response")


def test_both_roles_are_asked_once_in_the_lab_and_a_sheet_may_be_long(experiment2):
    assert facerecall("check", experiment2).count("is still the example") == 2
    sheet = "\n\n".join(["Words. " * 70 + "End."] * 40)
    set_in(experiment2, "text", participant_consent=sheet, judge_consent="Judge?")
    set_in(experiment2, "judging", consent=True)
    configure(experiment2, consent="true")
    assert "is still the example" not in facerecall("check", experiment2)
    take_part(experiment2, "p1")
    take_part(experiment2, "j1", "judge")
    assert (agreed(experiment2, "p1"), agreed(experiment2, "j1")) == (sheet, "Judge?")
    assert (
        len(take_part(experiment2, "j2", "judge", answer=lambda _: Response("decline", 1)).views)
        == 1
    )
    facerecall("sheets", experiment2, "--judges", 1)


@pytest.mark.parametrize(("name", "most"), [("purpose", 2000), ("judge_consent", 20000)])
def test_a_text_past_its_limit_is_named(experiment2, name, most):
    set_in(experiment2, "text", **{name: "x" * (most + 1)})
    printed = facerecall("check", experiment2, code=1)
    assert name in printed
    assert f"at most {most} characters" in printed


def test_a_lineup_studys_examples_are_of_a_lineup_and_are_pointed_out(lineup):
    texts = tomllib.loads((lineup / "study.toml").read_text(encoding="utf-8"))["text"]
    assert "likeness" not in texts["participant_consent"]
    assert "your kind of device" in texts["participant_consent"]
    assert "lineup" in texts["debrief"]
    assert facerecall("check", lineup).count("is still the example") == 2
