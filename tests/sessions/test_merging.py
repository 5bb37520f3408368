"""Copies of a study that run apart, and are brought together."""

import re
import shutil
from collections import Counter
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facerecall.analysis.results import open_results
from facerecall.design.planning.plan import group_of
from facerecall.design.planning.stations import Share, Station
from facerecall.design.screens import Response
from facerecall.records.visitors import Arrival, write_arrivals
from facerecall.sessions.enrolment import Enrolment
from facerecall.settings.models import Settings
from serving import Server, Visitor
from support import configure, facerecall, replace_in, report, rows, set_in, take_part, usual


def copy_of(study):
    return shutil.copytree(study, study.with_name("the other copy"))


def files(folder):
    return {p: p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


def names(study):
    return sorted(path.name for path in study.glob("results/sessions/*"))


@given(
    st.integers(1, 6),
    st.integers(1, 60),
    st.lists(st.integers(0, 70), min_size=1, max_size=5),
    st.integers(0, 9),
)
def test_stations_share_no_slot_and_keep_the_groups_nearly_even(groups, planned, counts, seed):
    between = {"f": {str(n): {} for n in range(groups)}} if groups > 1 else {}
    settings = Settings(
        format=1,
        title="",
        protocol="p",
        targets=(),
        participants=planned,
        between=between,
        seed=seed,
    )
    shares = [Share(settings, Station(number=n + 1, of=len(counts))) for n in range(len(counts))]
    slots = [
        slot
        for share, people in zip(shares, counts, strict=True)
        for slot in islice(filter(share.__contains__, count()), people)
    ]
    assert len({*slots}) == len(slots)
    assert all(sum(slot in share for share in shares) == 1 for slot in range(planned))
    sizes = Counter(group_of(settings, slot)[0].get("f", "0") for slot in slots)
    sizes = [sizes[str(n)] for n in range(groups)]
    assert max(sizes) - min(sizes) <= len(counts)


def test_two_stations_merged_twice_lose_nobody_and_have_even_groups(experiment2):
    configure(experiment2, participants=12)
    with (experiment2 / "study.toml").open("a") as file:
        file.write("\n[between.group]\na = {}\nb = {}\nc = {}\n")
    other = copy_of(experiment2)
    for number, (study, people) in enumerate([(experiment2, 4), (other, 1)], 1):
        assert "share is 6 of the 12" in facerecall("station", study, number, "--of", 2)
        for person in range(people):
            take_part(study, f"s{number}p{person}")
        take_part(study, None, "judge")
    before = files(other)
    assert "Sessions: 2 added" in facerecall("merge", experiment2, other)
    merged = files(experiment2)
    assert "Sessions: 2 here already" in (printed := facerecall("merge", experiment2, other))
    assert (files(experiment2), files(other)) == (merged, before)
    assert "shared a slot" not in printed
    assert names(experiment2)[:2] == ["judge-s1-001", "judge-s2-001"]
    assert "Verified 7 sessions and 10 composites" in facerecall("verify", experiment2)
    results = open_results(experiment2)
    people = results.sessions.query("role == 'participant'")
    assert sorted(Counter(people["condition"]).values()) in ([1, 2, 2], [1, 1, 3])
    assert {*results.judgements["participant"]} == {"s1p0", "s2p0"}


@pytest.fixture
def unplanned(experiment2):
    """Two plain copies, each with a p1 and a judge-001 of its own."""
    copies = experiment2, copy_of(experiment2)

    def another(view):
        return Response("face", 10, 1) if view.step == "best_choice" else usual(view)

    for answer, study in zip((usual, another), copies, strict=True):
        take_part(study, "p1", answer=answer)
        take_part(study, None, "judge")
    return copies


def test_equal_ids_are_both_kept_and_their_shared_slot_is_reported(unplanned):
    study, other = unplanned
    printed = facerecall("merge", study, other)
    assert '"p1" of' in printed
    assert "2 here already" in facerecall("merge", study, other)
    _, judge, _, person = names(study)
    assert f"shared a slot, so the plan is less even than it was meant to be: p1 and {person}" in (
        facerecall("verify", study)
    )
    judged = open_results(study).judgements
    assert {*zip(judged["judge"], judged["participant"], strict=True)} == {
        ("judge-001", "p1"),
        (judge, person),
    }
    report(study)
    assert "shared a slot" in (study / "results/report.html").read_text("utf-8")
    facerecall("merge", other, study)
    assert len(names(other)) == 4


def test_sessions_that_were_copied_to_the_wrong_place_stop_a_report_until_merged(unplanned):
    study, other = unplanned
    shutil.copytree(other / "results/sessions", stray := study / "results/sessions/sessions")
    for command in ("verify", "report", "status"):
        assert f'facerecall merge "{study}" "{stray}"' in facerecall(command, study, code=1)
    facerecall("merge", study, stray)
    assert "Verified 4 sessions" in facerecall("verify", study)


def test_a_withdrawal_is_not_undone_by_a_merge_in_either_direction(experiment2):
    for id in ("p1", "p2"):
        take_part(experiment2, id)
    take_part(experiment2, "j1", "judge")
    other = copy_of(experiment2)
    facerecall("withdraw", experiment2, "p1", "--yes")
    assert "1 withdrawn" in facerecall("merge", experiment2, other)
    assert names(experiment2) == ["j1", "p2"]
    assert not [*experiment2.glob("results/materials/composite-*")]
    assert f'withdraw "{other}" p1' in facerecall("merge", other, experiment2, code=1)


def test_a_session_that_went_on_is_brought_up_to_date_and_one_that_forked_is_kept(experiment2):
    for id in ("moved", "forked"):
        take_part(experiment2, id, until=lambda view: view.step == "construction")
    other = copy_of(experiment2)
    for study, id in ((other, "moved"), (other, "forked"), (experiment2, "forked")):
        take_part(study, id)
    ours = files(experiment2 / "results/sessions/forked")
    printed = facerecall("merge", experiment2, other, code=1)
    assert "1 brought up to date" in printed
    assert "carried on in both copies" in printed
    assert files(experiment2 / "results/sessions/forked") == ours
    assert len([*experiment2.glob("results/set_aside/*/composite-*.png")]) == 2
    assert "Verified 2 sessions and 4 composites" in facerecall("verify", experiment2)


def test_another_study_is_refused(experiment1, experiment2):
    take_part(experiment2, "p1")
    assert "so nothing was merged" in facerecall("merge", experiment1, experiment2, code=1)
    assert not names(experiment1)


def test_a_merge_locks_nobody_out_and_gives_newcomers_links(experiment1):
    other = shutil.copytree(experiment1, experiment1.with_name("other"))
    facerecall("station", other, 2, "--of", 2)
    for study, id in ((experiment1, "online-001"), (other, "online-001"), (other, "online-s2-001")):
        take_part(study, id, until=lambda view: view.step == "construction")
    facerecall("withdraw", other, "online-001", "--yes")
    facerecall("merge", experiment1, other)
    with Server(experiment1) as server:
        links = {each["id"]: each["link"] for each in server.look()["personal"]}
        for id in ("online-001", "online-s2-001"):
            assert Visitor(links[id]).load()["screen"]["step"] == "construction"


def test_withdraw_asks_which_of_two_people_with_one_id_is_meant(unplanned):
    study, other = unplanned
    facerecall("merge", study, other)
    before, merged = names(study), names(study)[-1]
    printed = facerecall("withdraw", study, "p1", "--yes", code=1)
    assert names(study) == before
    offered = re.findall(r"(p1\.\w{6}): the participant who began on", printed)
    (own,) = {*offered} - {merged}
    facerecall("withdraw", study, merged, "--yes")
    assert own in facerecall("withdraw", study, "p1", "--yes", code=1)
    assert "p1" in names(study)
    facerecall("withdraw", study, own, "--yes")
    assert names(study) == before[:2]


@pytest.mark.parametrize("part", ["..", ".", "results", "results/sessions"])
def test_any_folder_above_or_inside_a_copy_brings_all_of_it(experiment2, tmp_path, part):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "gone")
    take_part(experiment2, "p1")
    other = shutil.copytree(experiment2, tmp_path / "stick/room 2")
    facerecall("withdraw", other, "gone", "--yes")
    take_part(other, "j1", "judge", answer=names_it("Bob"))
    report(other)
    replace_in(other / "results/naming_codes.csv", "Bob,", "Bob,1")
    write_arrivals(other / "private", [Arrival("j1", "prolific", "a" * 24)])
    for _ in range(2):
        given = (other / part).resolve()
        assert "was withdrawn" in facerecall("merge", experiment2, given, code=1)
        assert "was withdrawn" in facerecall("export", experiment2, code=1)
    assert "gone" not in {maker.id for maker in Enrolment(experiment2).counts().participants}
    facerecall("withdraw", experiment2, "gone", "--yes")
    assert [row["people"] for row in rows(experiment2 / "results/withdrawn.csv")] == ["1"]
    assert rows(experiment2 / "private/visitors.csv")[0]["panel_id"] == "a" * 24
    assert open_results(experiment2).naming["correct"].tolist() == [1, 1]


def names_it(name):
    return lambda view: Response("typed", 5, text=name) if view.widgets.entry else usual(view)


def test_a_name_that_two_copies_code_differently_is_reported_until_they_agree(experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    take_part(experiment2, "j1", "judge", answer=names_it("Bob"))
    report(experiment2)
    other = copy_of(experiment2)
    for study, code in ((experiment2, 1), (other, 0)):
        replace_in(study / "results/naming_codes.csv", "Bob,", f"Bob,{code}")
    for _ in range(2):
        assert "is coded 1 here" in facerecall("merge", experiment2, other, code=1)
    replace_in(other / "results/naming_codes.csv", "Bob,0", "Bob,1")
    facerecall("merge", experiment2, other)
