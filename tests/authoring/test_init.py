import errno
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from support import facerecall, report, rows, take_part


def init(study, folder, *more, protocol="experiment1", code=0):
    return facerecall("init", study, "--protocol", protocol, "--faces", folder, *more, code=code)


def targets_of(study):
    return tomllib.loads((study / "study.toml").read_text(encoding="utf-8"))["targets"]


def people_of(study, role):
    return {row["person"] for row in rows(study / "stimuli/faces.csv") if row["role"] == role}


@pytest.mark.parametrize(("protocol", "targets"), [("experiment1", 3), ("experiment2", 2)])
def test_orl_studies_hold_out_targets_and_matched_fillers(pristine, protocol, targets):
    study = pristine(protocol)
    roles = [people_of(study, role) for role in ("training", "target", "filler", "practice")]
    assert sum(map(len, roles)) == len(set.union(*roles)) == 40
    assert len(roles[0]) >= 20
    assert len(roles[1]) == targets
    looks = {
        row["person"]: (row["sex"], row["skin"], row["glasses"], row["facial_hair"])
        for row in rows(study / "stimuli/faces.csv")
    }
    for target in targets_of(study):
        fillers = target["fillers"] + target.get("second_fillers", [])
        assert len(set(fillers)) == (7 if targets == 3 else 14)
        assert set(fillers) <= roles[2]
        main = target["fillers"][:6] + target.get("second_fillers", [])[:6]
        assert {looks[filler] for filler in main} == {looks[target["person"]]}
    for sheet in ("contact_sheet.png", "lineups.png"):
        assert Image.open(study / "stimuli" / sheet).height > 500


def test_unusable_photographs_are_each_named_and_the_rest_make_a_study(own_folder, orl, tmp_path):
    Image.new("RGB", (300, 300), "white").save(own_folder / "wall.JPG")
    pair = Image.new("L", (260, 160), 60)
    pair.paste(Image.open(orl / "s38/1.png"), (20, 20))
    pair.paste(Image.open(orl / "s39/1.png"), (150, 20))
    pair.save(own_folder / "pair.png")
    (own_folder / "cut.png").write_bytes((orl / "s40/1.png").read_bytes()[:900])
    Image.open(own_folder / "s5_1.png").save(own_folder / "zed.jpg", quality=90)
    Image.open(orl / "s37/1.png").convert("RGB").save(own_folder / "IMG_0412.HEIC", "HEIF")
    (own_folder / "half.heic").write_bytes((own_folder / "IMG_0412.HEIC").read_bytes()[:700])
    shutil.copy(own_folder / "s5_1.png", own_folder / "s5_1 - Copy.png")
    for junk in ("Thumbs.db", ".DS_Store", "._s1_1.png"):
        (own_folder / junk).write_bytes(b"junk")

    printed = init(tmp_path / "study", own_folder, "--target", "S5")

    for line in (
        "wall.JPG: no face",
        "pair.png: it shows 2 faces",
        "cut.png: it is damaged",
        "half.heic: it is damaged",
        "s5_1 - Copy.png: it is the same photograph",
        "zed.jpg: it is the same photograph",
    ):
        assert line in printed
    assert "._s1" not in printed
    own = [r for r in rows(tmp_path / "study/stimuli/faces.csv") if "/s5_" in r["photograph"]]
    assert [(row["person"], row["role"]) for row in own] == [("s5", "target")] * 2
    assert "IMG_0412.HEIC" in (tmp_path / "study/stimuli/faces.csv").read_text()
    assert "the least is 20" in printed
    assert "a demonstration, not for a study" in printed
    assert "s5" in people_of(tmp_path / "study", "target") - people_of(
        tmp_path / "study", "training"
    )
    shutil.rmtree(own_folder)
    moved = (tmp_path / "study").rename(tmp_path / "elsewhere")
    facerecall("confirm", moved)
    assert "ready to run" in facerecall("check", moved)


def test_a_target_who_trains_in_another_photograph_is_refused(own_folder, tmp_path):
    (own_folder / "faces.csv").write_text(
        "photograph;person;role\ns1_1.png;014;Target\ns1_2.png;14;training\n"
    )
    assert "composites would be too good" in init(tmp_path / "study", own_folder, code=1)
    assert not (tmp_path / "study").exists()


def test_too_few_people_are_refused_with_the_number_needed(own_folder, tmp_path):
    for path in own_folder.glob("s3*"):
        path.unlink()
    printed = init(tmp_path / "study", own_folder, code=1)
    assert "28 usable people" in printed
    assert "needs 42" in printed


def test_an_existing_folder_is_left_alone(tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    assert "exists already" in init(tmp_path, "orl", code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_an_init_that_fails_or_is_killed_does_not_block_the_next(own_folder, tmp_path, monkeypatch):
    study, killed, copy = tmp_path / "study", tmp_path / "killed", shutil.copyfile

    def fill_the_disk(source, destination, **options):
        if study in Path(destination).parents and Path(destination).name == "s20_1.png":
            shutil.copytree(study, killed)  # what a kill at this moment would leave
            raise OSError(errno.ENOSPC, "No space left on device", str(destination))
        return copy(source, destination, **options)

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    assert "No space left" in init(study, own_folder, code=1)
    assert not study.exists()
    (killed / ".DS_Store").write_bytes(b"")
    init(killed, own_folder)
    assert sorted(path.name for path in killed.iterdir()) == [
        ".DS_Store",
        "analysis",
        "protocols",
        "stimuli",
        "study.toml",
    ]


def test_a_familiar_target_needs_equally_familiar_fillers(own_folder, tmp_path):
    (tmp_path / "known").mkdir()
    (own_folder / "s36_2.png").unlink()
    (own_folder / "s36_1.png").rename(tmp_path / "known/dean.png")
    more = ("--familiar", tmp_path / "known")
    printed = init(tmp_path / "study", own_folder, *more, protocol="experiment2", code=1)
    assert '"dean" needs 12 equally well-known fillers' in printed


def test_a_famous_target_is_not_learned_and_stands_among_the_famous(shared, own_folder, tmp_path):
    known, study = tmp_path / "known", tmp_path / "study"
    known.mkdir()
    for path in sorted(shared.glob("faces/london/smiling/*.jpg"))[:15]:
        shutil.copy(path, known)
    init(study, own_folder, "--familiar", known, "--target", "004", protocol="experiment2")
    facerecall("confirm", study)
    sessions = [take_part(study, id) for id in ("p1", "p2")]
    assert [session.person.targets[0].person == "004" for session in sessions] == [True, False]
    assert "learning" not in {view.step for view in sessions[0].views}
    for target in sessions[0].person.targets:
        folders = {photograph.path.split("/")[0] for photograph in target.photographs}
        assert folders == {"familiar" if target.person == "004" else "photographs"}
    assert "Apart from them" in take_part(study, "j1", "judge").views[-1].text


@pytest.mark.slow
def test_a_study_of_londons_neutral_folder_runs_to_its_report(shared, tmp_path):
    study = tmp_path / "study"
    init(study, shared / "faces/london/neutral", protocol="experiment2")
    info = {
        row["face_id"]: (row["face_gender"], row["face_eth"])
        for row in rows(shared / "faces/london/london_info.csv")
    }
    uses = Counter()
    for target in targets_of(study):
        fillers = target["fillers"] + target.get("second_fillers", [])
        assert {info[filler] for filler in fillers} == {info[target["person"]]}
        uses.update(fillers)
    assert set(uses.values()) == {1}
    facerecall("simulate", study, "--participants", 2, "--judges", 4)
    facerecall("verify", study, "--pilot")
    report(study, "--pilot")
    page = (study / "results/pilot/report.html").read_text(encoding="utf-8")
    assert "reuse the exposure photograph" in page
    assert "DeBruine" in page
    assert "for a demonstration" not in page
