"""Which targets and fillers a study gets."""

import json
import shutil
import tomllib
from itertools import cycle

import pytest

from serving import Server, Visitor
from support import configure, events, facerecall, replace_in, rows, set_in, take_part

# Model-labelled from London's photographs. White men who plainly fit.
SHAVEN = {"021", "037", "105", "172"}
BLOND = {"012", "068", "125", "128"}
BEARDED = {"004", "017", "022", "033", "037", "092", "101", "105", "108", "131", "140"}


def targets_of(study):
    return tomllib.loads((study / "study.toml").read_text(encoding="utf-8"))["targets"]


def init(study, folder, *more, protocol="experiment1"):
    return facerecall("init", study, "--protocol", protocol, "--faces", folder, *more)


def test_fillers_share_the_targets_hair_and_facial_hair(shared, tmp_path):
    named = ("--target", "031", "--target", "022", "--target", "097")
    init(tmp_path / "study", shared / "faces/london/neutral", *named)
    fillers = {
        target["person"]: set(target["fillers"][:6]) for target in targets_of(tmp_path / "study")
    }
    assert not fillers["031"] & (SHAVEN | BLOND)
    assert fillers["031"] & BEARDED <= {"140"}  # whose beard is grey, and so no darker than skin
    assert len(fillers["022"] & BEARDED) >= 5
    assert not fillers["022"] & (SHAVEN | BLOND)


def test_a_target_whom_nobody_matches_is_not_chosen(shared, tmp_path):
    init(tmp_path / "study", shared / "faces/london/neutral")
    assert not {t["person"] for t in targets_of(tmp_path / "study")} & {"031", *SHAVEN}


def test_a_spare_filler_lets_any_lineup_lack_its_target(experiment2):
    set_in(experiment2, "judging", target_absent=True)
    set_in(experiment2, "memory", target_absent=True)
    views = take_part(experiment2, "p1").views + take_part(experiment2, "j1", "judge").views
    lineups = [view for view in views if view.kind == "lineup"]
    assert [(len(v.pictures), v.widgets.enabled) for v in lineups] == [(7, ["not_there"])] * 6


def memory_lineups(study, id):
    """For each target, each lineup's label, fillers and position."""
    found = {}
    for row in events(study, id, "shown"):
        if row["step"] == "lineup":
            details = json.loads(row["details"])
            fillers = {face["person"] for face in details["faces"]} - {row["target"]}
            found.setdefault(row["target"], []).append((row["label"], fillers, details["answer"]))
    return found.values()


@pytest.mark.parametrize("first", ["before", "after"])
def test_every_lineup_of_a_target_has_its_own_fillers_and_position(first, experiment2):
    script, after = experiment2 / "protocols/experiment2.py", 'lineup(trial, target, label="after")'
    replace_in(script, after, f"{after}\n        yield from {after.replace('after', 'later')}")
    if first == "after":
        replace_in(script, 'yield from lineup(trial, target, label="before")', "")
    else:
        assert "--recast --lineups 3" in facerecall("check", experiment2, code=1)
        facerecall("rebuild", experiment2, "--recast", "--lineups", 3)
    for id in ("p1", "p2"):
        take_part(experiment2, id)
        for lineups in memory_lineups(experiment2, id):
            labels, fillers, positions = zip(*lineups, strict=True)
            assert (labels[0], *labels[-2:]) == (first, "after", "later")
            assert len(set.union(*fillers)) == 6 * len(set(positions)) == 6 * len(labels)


def test_lineups_that_may_mix_sexes_take_no_real_person_until_confirmed(own_folder, tmp_path):
    study = tmp_path / "study"
    assert "no new person can begin" in init(study, own_folder)
    facerecall("simulate", study, "--participants", 1, "--judges", 1)
    for command in (["check"], ["run", "--participant", "p1"], ["judge"], ["sheets"]):
        assert "gives no sex" in facerecall(*command, study, code=1)
    with Server(study) as server:
        assert "facerecall confirm" in server.printed
        assert "not open" in Visitor(server.participant).load()["notice"]
        assert not (study / "results/sessions").exists()
        assert facerecall("confirm", study).count("Confirmed") == 3
        assert "screen" in Visitor(server.participant).load()
    set_in(study, "judging", target_absent=True)
    assert "ready to run" in facerecall("check", study)

    first, second, _ = targets_of(study)
    other = next(name for name in second["fillers"] if name not in first["fillers"])
    configure(study, fillers=json.dumps([other, *first["fillers"][1:]]))
    assert f'the lineups of "{first["person"]}", so' in facerecall("check", study, code=1)


def test_filling_in_the_sexes_recasts_the_fillers(shared, tmp_path):
    (folder := tmp_path / "faces").mkdir()
    for path in sorted(shared.glob("faces/london/neutral/*.jpg"))[:60]:
        shutil.copy(path, folder / f"p{path.name[:3]}.jpg")
    init(study := tmp_path / "study", folder)
    info = rows(shared / "faces/london/london_info.csv")
    sexes = {f"p{row['face_id']}": row["face_gender"] for row in info}
    table, before = rows(study / "stimuli/faces.csv"), targets_of(study)
    spellings = {"female": cycle(["F", "female", "Woman"]), "male": cycle(["M", "Male"])}
    lines = [
        f"{r['photograph']};{r['person']};{r['role']};{next(spellings[sexes[r['person']]])};mine"
        for r in table
    ]
    (study / "stimuli/faces.csv").write_text(
        "\n".join(["photograph;person;role;sex;notes", *lines])
    )
    assert "more than one sex" in facerecall("rebuild", study)

    facerecall("rebuild", study, "--recast")

    assert [each["person"] for each in targets_of(study)] == [each["person"] for each in before]
    for target in targets_of(study):
        assert {sexes[name] for name in target["fillers"][:6]} == {sexes[target["person"]]}
    assert {row["notes"] for row in rows(study / "stimuli/faces.csv")} == {"mine"}
    assert "# Everything random derives" in (study / "study.toml").read_text(encoding="utf-8")
    take_part(study, "p1")
