"""Changing a study's cast by command, and its settings in place."""

import tomllib

from hypothesis import given
from hypothesis import strategies as st

from facerecall.faces import findings
from facerecall.settings.editing import with_changes
from support import facerecall, replace_in, rows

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
