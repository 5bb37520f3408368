"""Factors that belong to targets."""

import shutil
from collections import Counter

import pytest

from facerecall import FaceSpace
from facerecall.analysis.results import open_results
from facerecall.loading.study_folder import load_study
from facerecall.plumbing.files import sha256
from support import append, configure, facerecall, replace_in, report, rows, take_part


@pytest.mark.slow
def test_a_pilot_recovers_a_planted_difference_between_groups_of_targets(tmp_path):
    study = tmp_path / "study"
    facerecall(
        *("init", study, "--protocol", "lineup", "--faces", "orl"),
        *("--target-factor", "Glasses=no,yes", "--targets", 8),
    )
    glasses = {row["person"]: row["glasses"] for row in rows(study / "stimuli/faces.csv")}
    for level, percent in (("no", 75), ("yes", 30)):
        planted = f"{level} = {{ simulation.remembered_percent = {percent} }}"
        replace_in(study / "study.toml", f"{level} = {{}}", planted)
    configure(study, participants=32, targets_per_participant=8, filler_minutes=0)
    facerecall("simulate", study)
    report(study, "--pilot", notebook="0_memory")
    lineups = rows(study / "results/pilot/tables/lineups.csv")
    assert all(row["factor_glasses"] == glasses[row["target"]] for row in lineups)
    assert Counter(row["factor_glasses"] for row in lineups) == {"no": 128, "yes": 128}
    [found] = rows(study / "results/pilot/tables/summaries/memory_contrasts.csv")
    assert float(found["low_95"]) < (30 / 70) / (75 / 25) < float(found["high_95"]) < 1


def test_a_target_that_fits_no_level_is_named(experiment1):
    append(experiment1, "[by_target.glasses]\nround = {}\nsquare = {}")
    assert "must fit one of its levels (round, square)" in facerecall("check", experiment1, code=1)
    append(experiment1, "oval = { timing.exposure_seconds = 3 }")
    assert "cannot vary in that way" in facerecall("check", experiment1, code=1)


def test_each_group_can_have_a_face_space_of_its_own(shared, tmp_path):
    (faces := tmp_path / "faces").mkdir()
    table = ["photograph,person,sex,differs_from"]
    people = rows(shared / "faces/london/london_info.csv")
    for sex in ("female", "male"):
        for row in [row for row in people if row["face_gender"] == sex][:28]:
            name = f"{int(row['face_id']):03}"
            shutil.copy(shared / f"faces/london/neutral/{name}_03.jpg", faces)
            table.append(f"{name}_03.jpg,{name},{sex},everyone")
    (faces / "faces.csv").write_text("\n".join(table))
    study = tmp_path / "study"
    facerecall(
        *("init", study, "--protocol", "experiment1", "--faces", faces, "--fillers", 2),
        *("--target-factor", "sex", "--space-for-each", "--targets", 2),
    )
    training = [row for row in rows(study / "stimuli/faces.csv") if row["role"] == "training"]
    person = take_part(study, "p1").person
    for target in person.targets:
        own = (row for row in training if row["sex"] == target.levels["sex"])
        space = FaceSpace.load(load_study(study).at(target.levels).space_path)
        assert {*space.trained_on} == {
            sha256((study / "stimuli" / row["photograph"]).read_bytes()) for row in own
        }
        assert len(target.weights) == space.dimensions
    configure(study, sees='"condition"', mean_face="true", judges_per_participant=1)
    assert [take_part(study, None, "judge").person.kind for _ in "ab"] == [
        "composites",
        "mean_face",
    ]
    assert sorted(open_results(study).judgements["factor_sex"]) == ["female", "male"]
    facerecall("verify", study)
