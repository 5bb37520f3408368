"""A log that someone opened and saved in a spreadsheet."""

import shutil

import pytest

from facerecall.analysis.results import open_results
from support import facerecall, take_part, through_excel


def resave(study, id):
    def as_excel_would(text):
        return text.replace(".0,", ",").replace(",", ";").replace("\n", "\r\n")

    through_excel(log := study / f"results/sessions/{id}/events.csv", as_excel_would)
    return log


def test_a_finished_session_still_counts_and_is_known_for_the_same_one(experiment1, tmp_path):
    take_part(experiment1, "p1")
    before = open_results(experiment1).tables
    other = shutil.copytree(experiment1, tmp_path / "other")
    saved = resave(experiment1, "p1").read_bytes()
    assert "1 finished" in facerecall("status", experiment1)
    assert "saved by a spreadsheet" in facerecall("verify", experiment1, code=1)
    assert all(
        before[name].equals(frame) for name, frame in open_results(experiment1).tables.items()
    )
    assert "1 here already" in facerecall("merge", experiment1, other)
    assert (experiment1 / "results/sessions/p1/events.csv").read_bytes() == saved
    assert "is restored" in facerecall("verify", experiment1, "--restore")
    assert (experiment1 / "results/sessions/p1/edited-1.csv").read_bytes() == saved


@pytest.mark.parametrize("where", ["here", "on another copy"])
def test_an_unfinished_session_goes_on_and_the_edited_file_is_kept(experiment1, tmp_path, where):
    take_part(experiment1, "p1", until=lambda view: (view.step, view.round) == ("construction", 3))
    log = resave(experiment1, "p1")
    saved = log.read_bytes()
    study = experiment1 if where == "here" else shutil.copytree(experiment1, tmp_path / "other")
    assert take_part(study, "p1").views[0].round == 3
    if study != experiment1:
        facerecall("merge", experiment1, study)
    assert log.with_name("edited-1.csv").read_bytes() == saved
    assert facerecall("verify", experiment1).endswith("Verified 1 session and 3 composites.\n")


def test_a_spare_that_lacks_the_last_rows_is_not_taken_for_the_whole(experiment1):
    take_part(experiment1, "p1", until=lambda view: view.step == "construction")
    spare = resave(experiment1, "p1").with_name("events.spare")
    spare.write_bytes(b"".join(spare.read_bytes().splitlines(keepends=True)[:-1]))
    assert "Restore it from a backup" in facerecall("status", experiment1, code=1)
