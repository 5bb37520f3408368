"""Slots and pay, over HTTP: whoever has worked can reach their own payment, whatever comes next."""

import time

import pytest

from facerecall.analysis.results import open_results
from facerecall.settings.online import with_panel_id
from serving import Server, Visitor, at
from support import append, configure, facerecall, only_a_control_group, replace_in, set_in

ADDRESSES = """
[online.prolific.participants]
finished = ["https://p.example/?cc=ONE", "https://p.example/?cc=TWO"]
[online.sona.participants]
finished = ["https://s.example/1?survey_code=%SURVEY_CODE%", "https://s.example/2?survey_code="]
"""
DELAY = 1.5


def prolific(listing, letter="a"):
    return {"panel": "prolific", "panel_id": letter * 24, "panel_study": f"listing{listing}"}


def sona(code, **more):
    return {"panel": "sona", "panel_id": str(code), **more}


def is_full(link):
    return "full" in Visitor(link, panel=prolific(1, "z")).load(consent=False).get("notice", "")


@pytest.fixture
def two_sittings(lineup):
    configure(lineup, delay_hours=DELAY / 3600, filler_minutes=0, questions_before="[]")
    append(lineup, ADDRESSES)
    return lineup


@pytest.mark.slow
def test_a_silent_persons_slot_is_soon_free_and_they_still_finish_and_are_paid(lineup):
    configure(lineup, participants=2, dropout_minutes=0.01, exposure_seconds=3, filler_minutes=0)
    append(lineup, ADDRESSES)
    with Server(lineup) as server:
        link = server.look()["panel_link"]
        done, silent, closer = (Visitor(link, panel=prolific(1, each)) for each in "abc")
        done.load()
        done.go()
        silent.load()
        silent.go(at("exposure"))
        time.sleep(2)  # over dropout_minutes, but within the exposure
        assert is_full(link)
        while is_full(link):
            time.sleep(0.2)

        closer.load()
        closer.go(at("instruction"))  # whose reading takes some seconds
        old_page, reply = closer.page, closer.load()
        closer.page, new_page = old_page, closer.page
        closer.send("leave")  # the farewell of the page before a reload
        time.sleep(2)
        assert is_full(link)
        closer.page = new_page
        closer.send("leave")
        time.sleep(2)
        assert not is_full(link)
        closer.reply = reply
        assert [each.go()["redirect"][-3:] for each in (silent, closer)] == ["ONE", "ONE"]
    assert open_results(lineup).lineups["participant"].nunique() == 3


@pytest.mark.parametrize(
    ("first", "second", "paid"),
    [
        (prolific(1), prolific(2), ["?cc=ONE", "?cc=TWO"]),
        (sona(101), sona(202), ["1?survey_code=101", "2?survey_code=202"]),
        (sona(101), sona(101, sitting=2), ["1?survey_code=101", "2?survey_code=101"]),
    ],
)
def test_each_sign_up_leads_to_its_own_payment_for_good(two_sittings, first, second, paid):
    def payment(visitor):
        return visitor.load()["redirect"].rpartition("/")[2]

    with Server(two_sittings) as server:
        one = Visitor(link := server.look()["panel_link"], panel=first)
        one.load()
        last = one.choose(one.go(at("exposure"))["screen"])
        code = one.go()["return_code"]
        assert "must press the button" in one.reply["advice"]
        time.sleep(DELAY)
        assert one.send("answer", **last) == {"reload": True}  # a tab that was left retrying
        assert payment(one) == payment(Visitor(link, panel=first)) == paid[0]
        server.look(door="closed")
        assert payment(one) == paid[0]
        server.look(door="open")

        two = Visitor(link, one.ticket, second)
        if "ask_return_code" in two.load():
            two.send("open", return_code=code)
        screen = two.go(at("lineup"))["screen"]
        assert payment(one) == paid[0]
        assert one.send("answer", **two.choose(screen)) == {"reload": True}
        assert two.go()["redirect"].endswith(paid[1])
        server.look(door="closed")
        assert [payment(one), payment(two)] == paid
    assert open_results(two_sittings).tables["sessions"]["counted"].tolist() == [1]


@pytest.mark.parametrize(("was_here", "sessions"), [(True, 1), (False, 2)])
def test_a_first_visit_in_a_browser_that_did_one_is_asked_about(two_sittings, was_here, sessions):
    with Server(two_sittings) as server:
        (one := Visitor(link := server.look()["panel_link"], panel=sona(101))).load()
        one.go()
        time.sleep(DELAY)
        assert "consent" in Visitor(link, panel=sona(7)).send("open", is_first_visit=True)
        two = Visitor(link, one.ticket, sona(202))
        assert "Was that you?" in two.send("open", is_first_visit=True)["ask_if_same"]
        if "consent" in two.send("open", is_first_visit=True, was_here=was_here):
            two.agree()
        assert two.go()["redirect"].endswith(f"{1 + was_here}?survey_code=202")
    assert len([*two_sittings.glob("results/sessions/*")]) == sessions


def test_a_late_return_is_told_on_either_link_and_is_paid(two_sittings):
    configure(two_sittings, return_window_hours=0.1 / 3600)
    with Server(two_sittings) as server:
        (one := Visitor(link := server.look()["panel_link"], panel=prolific(1))).load()
        one.go()
        time.sleep(DELAY + 0.2)
        assert "has now passed" in one.load()["notice"]
        assert one.reply["redirect"].endswith("ONE")
        two = Visitor(link, panel=prolific(2))
        assert "has passed" in two.load()["screen"]["text"]
        assert two.go()["redirect"].endswith("TWO")


def test_with_no_address_or_a_closed_study_people_are_told_how_to_be_paid(lineup):
    with Server(lineup) as server:
        link = server.look()["panel_link"]
        done, halfway = (Visitor(link, panel=sona(code)) for code in (101, 102))
        done.load()
        assert "your SONA code is 101" in done.go()["advice"]
        halfway.load()
        halfway.go(at("lineup"))
        server.look(door="closed")
        assert "to be paid or credited for them" in halfway.load()["advice"]


@pytest.mark.parametrize(
    "end", ["=XXXX", "=%SURVEY_CODE%", "=%survey_code%", "=", "=XXX", "=${e://Field/id}", "=[id]"]
)
def test_a_sona_address_works_however_its_own_pages_say_to_end_it(end):
    start = "https://school.example/webstudy_credit.aspx?credit_token=a1&survey_code"
    assert with_panel_id(start + end, "sona", "4071") == f"{start}=4071"


@pytest.mark.parametrize(
    ("section", "address"),
    [
        ("sona.participants", '"https://s.example/credit?credit_token=a1"'),
        ("prolific.participants", '"https://p.example/?cc="'),
        ("prolific.participants", '"https://p.example/?cc=A,https://p.example/?cc=B"'),
        ("prolific.participants", '["https://p.example/?cc=A", "https://p.example/?cc=B"]'),
        ("prolific.participants", '"https://s.example/credit?survey_code=XXXX"'),
        ("prolific.judges", '"https://p.example/?cc=A"'),
    ],
)
def test_an_address_that_could_pay_nobody_fails_the_check(lineup, section, address):
    append(lineup, f"[online.{section}]\nfinished = {address}")
    assert f"online.{section}.finished" in facerecall("check", lineup, code=1)


def test_only_the_chosen_devices_are_admitted_but_any_can_fetch_its_pay(two_sittings):
    set_in(two_sittings, "online", devices=["Computer", "tablet"])
    with Server(two_sittings) as server:
        visitor = Visitor(server.look()["panel_link"], panel=prolific(1))
        refusal = visitor.send("open", device="phone", consent=True)["notice"]
        assert "a computer, a tablet" in refusal
        assert "return your submission" in refusal
        assert not (two_sittings / "results/sessions").exists()
        visitor.load()
        assert "a computer" in visitor.send("open", device="phone")["notice"]
        visitor.load()
        visitor.go()
        assert visitor.send("open", device="phone")["redirect"].endswith("ONE")


@pytest.mark.parametrize("builds", [True, False])
def test_room_is_asked_for_only_while_a_composite_is_to_come(delayed, builds):
    only_a_control_group(delayed)
    configure(delayed, builds=str(builds).lower(), delay_hours=0, targets_per_participant=1)
    with Server(delayed) as server:
        visitor, widths = Visitor(server.participant), {}
        widths["consent"] = visitor.load(consent=False)["least_window"][0]
        visitor.agree()

        def note(reply):
            step = "exposure" if "exposure" in reply else reply.get("screen", {}).get("step")
            widths.setdefault(step, reply.get("least_window", [0])[0])

        visitor.go(note)
    needed = [widths[step] for step in ("consent", "exposure", "lineup")]
    assert needed == ([1000, 1000, 0] if builds else [0, 280, 0])


@pytest.mark.parametrize(
    ("rule", "sign", "said"),
    [
        ("automation", {"is_driven": True}, "used a browser that a program drove"),
        ("pasted_text", {"is_pasted": True}, "pasted an answer"),
    ],
)
def test_a_sign_excludes_only_if_asked_to_and_leaves_the_person_paid(lineup, rule, sign, said):
    set_in(lineup, "exclusions", **{rule: True})
    append(lineup, ADDRESSES)
    with Server(lineup) as server:
        visitor = Visitor(server.look()["panel_link"], panel=prolific(1))
        visitor.send("answer", **visitor.choose(visitor.load()["screen"]), **sign)
        assert visitor.go()["redirect"].endswith("ONE")
    assert open_results(lineup).tables["left_out"]["rule"].tolist() == [said]


@pytest.mark.slow
def test_a_later_link_that_is_opened_early_still_gets_its_own_sitting(two_sittings):
    configure(two_sittings, targets_per_participant=2)
    replace_in(two_sittings / "study.toml", 'TWO"]', 'TWO", "https://p.example/?cc=THREE"]')
    with Server(two_sittings) as server:
        link = server.look()["panel_link"]
        one, two, three = (Visitor(link, panel=prolific(number)) for number in (1, 2, 3))
        named = Visitor(link, panel=prolific(9) | {"sitting": 2})
        assert "earlier one first" in named.load()["notice"]
        one.load()
        assert "earlier one first" in named.load()["notice"]
        one.go()
        assert "You are early" in three.load()["notice"]
        for visitor, code in ((two, "TWO"), (three, "THREE")):
            time.sleep(DELAY)
            visitor.load()
            assert visitor.go()["redirect"].endswith(code)
        bare = Visitor(link, panel=prolific(1) | {"panel_study": ""})
        assert [each.load()["redirect"][-3:] for each in (one, two, three)] == ["ONE", "TWO", "REE"]
        assert "redirect" not in bare.load()


def test_a_link_that_names_no_listing_gives_the_earlier_code_too(two_sittings):
    with Server(two_sittings) as server:
        visitor = Visitor(server.look()["panel_link"], panel=prolific(1) | {"panel_study": ""})
        for wait in (DELAY, 0):
            visitor.load()
            visitor.go()
            time.sleep(wait)
    assert "code is TWO. The code for visit 1 was ONE." in visitor.reply["advice"]


def test_a_student_who_lost_their_exposure_or_their_browser_gets_no_second_session(two_sittings):
    with Server(two_sittings) as server:
        (one := Visitor(link := server.look()["panel_link"], panel=sona(101))).load()
        one.go(at("exposure"))
        elsewhere = Visitor(link, panel=sona(101))
        assert "somewhere else" in elsewhere.load()["ask_return_code"]
        elsewhere.send("open", return_code=server.look()["people"][0]["return_code"])
        assert "no further visit" in elsewhere.go()["end"]
        two = Visitor(link, one.ticket, sona(202))
        assert "ask_if_same" in two.load()
        assert "cancel your sign-up" in two.send("open", was_here=True)["advice"]
        assert not Visitor(link, panel=sona(303, sitting=2)).load()["may_be_new"]
    assert len([*two_sittings.glob("results/sessions/*")]) == 1


def test_one_address_goes_to_the_later_sign_up_and_an_early_end_is_known_again(lineup):
    configure(lineup, delay_hours=DELAY / 3600, filler_minutes=0, questions_before="[]")
    append(lineup, '[online.sona.participants]\nfinished = "https://s.example/?survey_code=XXXX"')
    with Server(lineup) as server:
        (lost := Visitor(link := server.look()["panel_link"], panel=sona(801))).load()
        lost.go(at("exposure"))
        lost.load()
        assert "no further visit" in lost.go()["end"]
        assert "ask_if_same" in Visitor(link, lost.ticket, sona(802)).load()

        (one := Visitor(link, panel=sona(101))).load()
        code = one.go()["return_code"]
        assert "early" in Visitor(link, panel=sona(202)).send("open", return_code=code)["notice"]
        time.sleep(DELAY)
        one.load()
        assert one.go()["redirect"].endswith("=202")
