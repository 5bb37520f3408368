"""Studies that earlier formats' code wrote, on the ORL faces, with scripted responses.

Format 1: p1 and the judge j1 have finished, and p2 stopped in the middle of a construction.
Format 2 has the appearance model, factors, a video, typed answers, every kind of judge, a batch of
paper pages and a withdrawal. p3 is away between visits, and p5 stopped in a construction.
Format 3 has confirmed lineups, logged consent, a pick before Stop and a skipped trial. p3 stopped
among the sums.
"""

import shutil

import pytest

from facerecall.analysis.results import open_results
from facerecall.gallery.index import Gallery
from support import REPOSITORY, facerecall, replace_in, rows, take_part


@pytest.fixture
def stored(tmp_path):
    def unpack(format):
        shutil.unpack_archive(REPOSITORY / f"tests/stored/format-{format}.tar.xz", tmp_path)
        return tmp_path / "study"

    return unpack


@pytest.mark.parametrize(("format", "tables"), [(1, 8), (2, 16), (3, 16)])
def test_its_tables_come_out_as_they_did(stored, format, tables):
    study = stored(format)
    then = {path: rows(path) for path in study.glob("results/tables/*.csv")}
    facerecall("verify", study)
    facerecall("report", study)
    facerecall("export", study)
    assert len(then) == tables
    for path, old in then.items():
        now = rows(path)
        for column in old[0].keys() - {"setup"} if old else ():
            assert [row[column] for row in now] == [row[column] for row in old]


def test_a_half_done_session_of_format_1_resumes_and_a_new_one_has_the_same_setup(stored):
    study = stored(1)
    assert take_part(study, "p2").views[0].round == 3
    take_part(study, "p3")
    take_part(study, "j2", "judge")
    facerecall("verify", study)
    made = open_results(study).constructions
    assert (len(made), made["setup"].nunique()) == (6, 1)


def test_all_that_was_under_way_in_format_2_carries_on(stored):
    study = stored(2)
    assert take_part(study, "p5").views[0].round == 3
    assert "Back after 30.0 hours." in take_part(study, "p3", away=30 * 3600).notices
    replace_in(answers := study / "results/paper/batch-1/answers.csv", ",,,,", ",1,3,,")
    assert "1 imported, 1 in already" in facerecall("import", study, answers)
    take_part(study, "new")
    facerecall("verify", study)
    assert len(Gallery.load(study.with_name("gallery.npz")).names) == 10


def test_a_half_done_session_of_format_3_resumes_among_its_sums(stored):
    study = stored(3)
    first = take_part(study, "p3").views[0]
    assert (first.round, first.seconds) == (3, 38)
    take_part(study, "new")
    facerecall("verify", study)
