"""A study with no composite and no face space."""

import json
import shutil

import pytest

from facerecall.analysis.results import open_results
from facerecall.design.screens import FACE, Response
from facerecall.plumbing.errors import UserError
from facerecall.settings.toml_files import read_toml
from serving import Server, Visitor
from support import configure, events, facerecall, rows, set_in, take_part, usual


def test_it_needs_no_training_faces_and_has_no_judges(orl, tmp_path):
    (faces := tmp_path / "faces").mkdir()
    for person in range(1, 9):
        shutil.copy(orl / f"s{person}/1.png", faces / f"s{person}.png")
    study = tmp_path / "study"
    facerecall("init", study, "--protocol", "lineup", "--faces", faces, "--targets", 1)
    facerecall("confirm", study)
    assert "ready to run" in facerecall("check", study)
    assert not [*study.rglob("*.npz")]
    steps = [view.step for view in take_part(study, "p1").views]
    assert [s for s in steps if s in ("exposure", "construction", "lineup", "confidence")] == [
        "exposure",
        "lineup",
        "confidence",
    ]
    with pytest.raises(UserError, match="has no judges"):
        take_part(study, "j1", "judge")
    assert "Judges" not in facerecall("status", study)
    facerecall("verify", study)
    facerecall("rebuild", study, "--recast")
    assert {row["role"] for row in rows(study / "stimuli/faces.csv")} == {"target", "filler"}


def test_it_runs_in_a_browser(lineup):
    configure(lineup, filler_minutes=0, exposure_seconds=0.1, exposure_tolerance_seconds=5)
    with Server(lineup) as server:
        (visitor := Visitor(server.participant)).load()
        assert "end" in visitor.go()
        assert (server.judge, server.look()["participants_finished"]) == (None, 1)


def test_a_step_that_needs_a_face_space_is_refused(lineup, composite):
    shutil.copy(composite / "protocols/composite.py", lineup / "protocols/lineup.py")
    assert 'face_model: it is "none"' in facerecall("check", lineup, code=1)


def first_filler(study):
    """Of the first target, with that target."""
    target = read_toml(study / "study.toml", 1)["targets"][0]
    return target["person"], target["fillers"][0]


def choosing(study, id, person):
    """That person wherever they are shown, and otherwise the first face."""

    def answer(view):
        if view.step != "lineup":
            return usual(view)
        shown = [face["person"] for face in json.loads(events(study, id)[-1]["details"])["faces"]]
        position = shown.index(person) + 1 if person in shown else 1
        return Response("yes", 3) if view.kind == "pair" else Response(FACE, 3, position)

    return answer


def test_a_named_innocent_suspect_takes_the_targets_place_and_only_that(lineup):
    target, suspect = first_filler(lineup)
    configure(lineup, innocent_suspect=f'"{suspect}"', filler_minutes=0)
    for id in (f"p{number}" for number in range(24)):
        take_part(lineup, id, answer=choosing(lineup, id, suspect))
    found = open_results(lineup).lineups
    named = found[found["has_innocent_suspect"] == 1]
    assert named.index.equals(found[found["picked"] == suspect].index)
    assert {*zip(named["target"], named["target_present"], named["outcome"], strict=True)} == {
        (target, 0, "suspect")
    }
    assert (len(named), named["position"].nunique() >= 5) == (6, True)
    assert "suspect" not in {*found.drop(named.index)["outcome"]}

    facerecall("rebuild", lineup, "--recast")
    assert not any(suspect in t["fillers"] for t in read_toml(lineup / "study.toml", 1)["targets"])
    set_in(lineup, "memory", target_absent=False)
    assert "every lineup holds its target" in facerecall("check", lineup, code=1)


def test_a_showup_is_one_face_who_is_the_suspect(lineup):
    configure(lineup, filler_minutes=0, lineup_size=1)
    for id in ("p1", "p2", "p3", "p4"):
        views = take_part(lineup, id, answer=choosing(lineup, id, "")).views
        assert [len(view.pictures) for view in views if view.step == "lineup"] == [1]
        assert not any("one at a time" in view.text for view in views)
    found = open_results(lineup).lineups
    assert sorted(found["outcome"]) == ["suspect", "suspect", "target", "target"]
    assert not found["sequential"].any()
    set_in(lineup, "memory", target_absent=False)
    assert "memory: A showup needs target_absent" in facerecall("check", lineup, code=1)


def test_a_lineup_that_comes_long_after_its_time_is_left_out(lineup):
    take_part(lineup, "p1", until=lambda view: "asked to identify" in view.text)
    take_part(lineup, "p1", away=3600)
    assert "the lineup began 65." in open_results(lineup).left_out["reason"].iloc[-1]
