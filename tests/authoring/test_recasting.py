"""Changing a study's cast by command, and its settings in place."""

import re
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facerecall.faces import findings
from facerecall.loading.study_folder import load_study
from facerecall.settings.editing import with_changes
from support import facerecall, replace_in, rows, take_part

TYPED = """# About it all
title = "Old" # beside
[timing]
# About the delay
delay_hours = 0

[between.delay]
short = { timing.delay_hours = 0 }
long = { timing.delay_hours = 2 }

# About the wording
[text]
"""


def targets_of(study):
    return tomllib.loads((study / "study.toml").read_text(encoding="utf-8"))["targets"]


def roles_of(study):
    table = rows(study / "stimuli/faces.csv")
    return {row["person"]: row["role"] for row in table if row["role"] != "unused"}


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_wording_reads_back_as_it_was_typed_and_comments_stay(wording):
    changes = [(["text", "hello"], wording), (["title"], wording), (["between", "delay"], None)]
    changed = with_changes(TYPED, changes)
    read = tomllib.loads(changed)
    assert (read["title"], read["text"]["hello"]) == (wording, wording)
    assert not read.get("between")
    for comment in ("# About it all", "# beside", "# About the delay", "# About the wording"):
        assert comment in changed


def test_a_training_face_who_becomes_a_filler_leaves_the_face_space(experiment2):
    target, roles = targets_of(experiment2)[0], roles_of(experiment2)
    new = next(person for person, role in roles.items() if role == "training")
    spaces = {*experiment2.glob("stimuli/space-*.npz")}
    facerecall("rebuild", experiment2, "--swap", target["person"], target["fillers"][0], new)
    assert targets_of(experiment2)[0]["fillers"] == [new, *target["fillers"][1:]]
    assert roles_of(experiment2)[new] == "filler"
    assert {*experiment2.glob("stimuli/space-*.npz")} - spaces
    assert "ready to run" in facerecall("check", experiment2)


def test_a_swap_that_would_give_someone_two_parts_changes_nothing(experiment2):
    one, other = targets_of(experiment2)
    before = (experiment2 / "study.toml").read_bytes()
    for new in (other["person"], one["fillers"][1], "nobody"):
        swap = ["--swap", one["person"], one["fillers"][0], new]
        assert "cannot be a filler" in facerecall("rebuild", experiment2, *swap, code=1)
    assert (experiment2 / "study.toml").read_bytes() == before


def test_a_target_who_stays_keeps_their_settings_and_a_new_one_stops_training(experiment2):
    replace_in(experiment2 / "study.toml", 'description = ""', 'description = "Mine"')
    staying = targets_of(experiment2)[1]["person"]
    new = next(person for person, role in roles_of(experiment2).items() if role == "training")
    facerecall("rebuild", experiment2, "--target", staying, "--target", new)
    found = {each["person"]: each.get("description", "") for each in targets_of(experiment2)}
    assert found == {staying: "Mine", new: ""}
    assert roles_of(experiment2)[new] == "target"
    assert "ready to run" in facerecall("check", experiment2)


def test_a_rebuild_is_the_same_with_its_findings_damaged(experiment2):
    before = (experiment2 / "stimuli/prepared.json").read_bytes()
    (experiment2 / "stimuli" / findings.FILE).write_bytes(b"damaged")
    facerecall("rebuild", experiment2)
    assert (experiment2 / "stimuli/prepared.json").read_bytes() == before


@pytest.mark.parametrize("template", ["experiment2", "lineup"])
@pytest.mark.parametrize("was_a_filler", [False, True])
def test_a_target_who_stays_keeps_the_fillers_that_were_picked(request, template, was_a_filler):
    study = request.getfixturevalue(template)
    first = targets_of(study)[0]
    named = {name for each in targets_of(study) for name in re.findall(r"s\d+", str(each))}
    picked, free = sorted(roles_of(study).keys() - named)[:2]
    facerecall("rebuild", study, "--swap", first["person"], first["fillers"][0], picked)
    before = targets_of(study)[0]["fillers"]
    new = before[2] if was_a_filler else free
    facerecall("rebuild", study, "--target", first["person"], "--target", new)
    after = targets_of(study)[0]["fillers"]
    assert [old == now for old, now in zip(before, after, strict=True)] == [
        n != new for n in before
    ]
    facerecall("confirm", study)
    assert "ready to run" in facerecall("check", study)


def test_a_target_that_a_camera_named_has_no_accepted_name_until_it_is_renamed(
    own_folder, orl, tmp_path
):
    (known := tmp_path / "known").mkdir()
    for number, name in ((37, "IMG_4151"), (38, "Ben")):
        shutil.copy(orl / f"s{number}/1.png", known / f"{name}.png")
    options = ("--protocol", "naming", "--faces", own_folder, "--target-faces", known)
    printed = facerecall("init", study := tmp_path / "study", *options)
    assert 'Target "IMG_4151" has no accepted name' in printed
    assert "someone else's" in facerecall("rebuild", study, "--rename", "IMG_4151", "S1", code=1)
    facerecall("rebuild", study, "--rename", "IMG_4151", "Ada King")
    assert {each["person"]: each["names"] for each in targets_of(study)} == {
        "Ada King": ["Ada King"],
        "Ben": ["Ben"],
    }
    take_part(study, "p1", until=lambda view: True)
    assert "two people" in facerecall("rebuild", study, "--rename", "Ada King", "Ada", code=1)


def test_a_filler_is_renamed_in_every_list(experiment2):
    old = targets_of(experiment2)[0]["fillers"][0]
    before = str(targets_of(experiment2))
    facerecall("rebuild", experiment2, "--rename", old, "Cy")
    assert str(targets_of(experiment2)) == before.replace(f"'{old}'", "'Cy'")
    assert {each.filler_choice for each in load_study(experiment2).targets} == {"cast"}
