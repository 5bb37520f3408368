"""Groups that only describe a face, or see another participant's composite of it."""

import numpy as np
import pytest
from PIL import Image

from facerecall.analysis.results import open_results
from serving import Server, Visitor, at
from support import configure, facerecall, replace_in, report, rows, set_in, take_part

DAY = 25 * 3600


@pytest.fixture
def study(delayed):
    configure(delayed, filler_minutes=0, control_minutes=0.1, faces_per_screen=4, hair="false")
    return delayed


def until_yoked(study):
    """First visits, up to the first of the yoked group, who stops before the composite."""
    groups = {}
    while "yoked" not in groups:
        id = f"p{len([*study.glob('results/sessions/*')])}"
        visit = take_part(study, id, until=lambda view: "Someone else saw" in view.text)
        groups.setdefault(visit.person.levels["group"], id)
    return groups


@pytest.mark.parametrize("seed", [1, 2])
def test_each_yoked_participant_sees_a_composite_of_their_own_that_came_before(study, seed):
    configure(study, seed=seed, participants=8)
    visits = {f"p{number}": take_part(study, f"p{number}") for number in range(8)}
    groups = [visit.person.levels["group"] for visit in visits.values()]
    assert sorted(groups) == sorted(["control", "composite", "description", "yoked"] * 2)
    assert all(groups[:n].count("yoked") <= groups[: n - 1].count("composite") for n in range(1, 9))
    for visit, group in zip(visits.values(), groups, strict=True):
        assert any("as fully" in view.text for view in visit.views) == (group == "description")
    for id in visits:
        take_part(study, id, away=DAY)
    results = open_results(study)
    seen = results.lineups.dropna(subset="seen_composite_id")
    made = results.constructions.set_index("composite_id").loc[seen["seen_composite_id"]]
    assert ({*seen["condition"]}, made.index.nunique()) == ({"yoked"}, 4)
    assert made["target"].tolist() == seen["target"].tolist()
    view = next(
        v for v in visits[seen["participant"].iloc[0]].views if v.step == "composite_viewing"
    )
    saved = Image.open(study / made["composite"].iloc[0])
    assert np.array_equal(view.pictures[0].image, saved)


def test_a_yoked_participant_outlasts_the_withdrawal_of_the_maker(study):
    groups = until_yoked(study)
    take_part(study, groups["yoked"], until=lambda view: view.step == "composite_viewing")
    steps = [view.step for view in take_part(study, groups["yoked"]).views]
    assert steps.count("composite_viewing") == 2
    facerecall("withdraw", study, groups["composite"], "--yes")
    assert not [*study.glob("results/materials/composite-*")]
    assert b"weights" not in (study / f"results/sessions/{groups['yoked']}/events.csv").read_bytes()
    take_part(study, groups["yoked"], away=DAY)
    assert len(open_results(study).lineups) == 2
    facerecall("verify", study)


def test_nobody_is_yoked_while_the_only_builder_is_still_at_work(study):
    configure(study, participants=4, exposure_seconds=0.1, exposure_tolerance_seconds=5)
    with Server(study) as server:
        panel, visitors = server.look()["panel_link"], []
        for number in range(4):
            visitors.append(Visitor(panel, panel={"panel": "sona", "panel_id": f"7{number}"}))
            visitors[-1].load()
        assert "not open just now" in visitors[3].reply["notice"]
        for visitor in visitors[:3]:
            visitor.go()
        assert "ask_return_code" in visitors[3].load()  # others from SONA are due back by now
        visitors[3].send("open", is_first_visit=True)
        visitors[3].agree()
        assert len(visitors[3].go(at("composite_viewing"))["screen"]["faces"]) == 1


def test_a_yoked_group_needs_one_that_builds(study):
    replace_in(study / "study.toml", "composite = {}\n", "")
    assert "no other group builds" in facerecall("check", study, code=1)


@pytest.mark.slow
def test_a_pilot_recovers_the_planted_harm_to_the_yoked_group(study):
    configure(study, participants=48, remembered_percent=85, picks=1, describe="[]")
    replace_in(
        study / "study.toml",
        "sees_composite = true",
        "sees_composite = true, simulation.remembered_percent = 15",
    )
    set_in(study, "judging", protocol="")
    set_in(study, "memory", target_absent=False)
    facerecall("simulate", study)
    report(study, "--pilot", notebook="0_memory")
    found = {
        r["contrast"]: r
        for r in rows(study / "results/pilot/tables/summaries/memory_contrasts.csv")
    }
    harm, none = found["yoked against control"], found["description against control"]
    assert float(harm["high_95"]) < 0.2
    for row in rows(study / "results/pilot/tables/summaries/memory_rates.csv"):
        planted = 15 if row["condition"] == "yoked" else 85
        assert float(row["low_95"]) < planted < float(row["high_95"])
    assert float(none["low_95"]) < 1 < float(none["high_95"])
    method = (study / "results/pilot/publication/method.txt").read_text("utf-8")
    assert "they then saw another participant's composite of it for 30 seconds" in method
    assert "photographs of 26 people" in method
