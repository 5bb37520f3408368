"""A study with no composite and no face space."""

import shutil

import pytest

from facerecall.plumbing.errors import UserError
from serving import Server, Visitor
from support import configure, facerecall, rows, take_part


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
