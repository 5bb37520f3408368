import re
import shutil

import pytest

from facerecall.loading.study_folder import load_study
from support import configure, facerecall, replace_in, rows, set_in


def first(study, role):
    return next(row for row in rows(study / "stimuli/faces.csv") if row["role"] == role)


def test_all_problems_are_listed_at_once(experiment2):
    replace_in(experiment2 / "study.toml", "exposure_seconds =", "exposure_secs =")
    configure(experiment2, learning_rate=7)
    configure(experiment2, person='"nobody"')
    missing = first(experiment2, "filler")["photograph"]
    (experiment2 / "stimuli" / missing).unlink()
    next(experiment2.glob("stimuli/space-*.npz")).write_bytes(b"other")
    printed = facerecall("check", experiment2, code=1)
    assert (
        'timing.exposure_secs: there is no such setting here. Did you mean "exposure_seconds"'
        in printed
    )
    assert '"nobody" is not a person' in printed
    assert "engine.learning_rate: '7' is not allowed" in printed
    assert f"{missing}: there is no such file" in printed
    assert "the face space is missing, or is not the one" in printed


def test_a_training_face_as_target_is_refused_until_the_space_is_rebuilt(experiment1):
    person = first(experiment1, "training")["person"]
    old = load_study(experiment1)
    configure(experiment1, person=f'"{person}"')
    for command in (["check"], ["rebuild"], ["simulate"], ["run", "--participant", "p1"]):
        assert f'"{person}" is also a training face' in facerecall(*command, experiment1, code=1)

    table = experiment1 / "stimuli/faces.csv"
    table.write_text(
        re.sub(rf",{person},(training|unused),", f",{person},target,", table.read_text())
    )
    assert "not those that the face space was fitted on" in facerecall("check", experiment1, code=1)
    facerecall("rebuild", experiment1)
    new = load_study(experiment1)
    assert new.targets[0].person == person
    assert new.people("training") == old.people("training") - 1


def test_a_targets_photograph_cannot_train_under_another_name(experiment1):
    stimuli = experiment1 / "stimuli"
    shutil.copy(stimuli / first(experiment1, "target")["photograph"], stimuli / "new.png")
    with (stimuli / "faces.csv").open("a") as table:
        table.write("new.png,someone,training\n")
    assert "it is the same photograph as" in facerecall("rebuild", experiment1, code=1)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.toml", "format = 1", "format = 2", "Upgrade facerecall"),
        ("study.toml", "{seconds}", "{second}", 'Did you mean "seconds"'),
        ("study.toml", '"Stop"', '""', "text.button_stop"),
        ("study.toml", 'features = "shown"', 'features = "hidden"', "needs face_model"),
        ("study.toml", "hair = false", "hair = true", 'needs face_model = "appearance"'),
        ("study.toml", 'model = "eigenfaces"', 'model = "Appearance"', "facerecall rebuild"),
        ("study.toml", "describe = []", 'describe = ["sexx"]', "controls.describe"),
        (
            "stimuli/faces.csv",
            ".png,s2,training",
            ".jpg,s2,training",
            r"s2/\d+\.jpg: there is no such file",
        ),
        ("stimuli/faces.csv", ",female,", ",male,", "attributes have changed"),
        (
            "protocols/experiment2.py",
            "target, seconds=seconds",
            'target, seconds="15"',
            r"\.py, line",
        ),
        (
            "protocols/experiment2.py",
            "yield from expose(",
            "print(end='') if 1 else expose(",
            "before expose",
        ),
        ("study.toml", "seed = 1", "seed = 1,5", "line"),
        pytest.param("study.toml", "seed = 1", "seed = " + "[" * 3000, "look like", id="deep"),
        pytest.param("study.toml", "seed = 1", "seed = " + "9" * 5000, "look like", id="long"),
        pytest.param(
            "stimuli/faces.csv", ",s2,training", f",{'9' * 5000},x", "not a role", id="name"
        ),
        ("study.toml", "lineup_after =", "lineup_afterr =", 'Did you mean "lineup_after"'),
        ("study.toml", "demonstration = true", "demonstration = false", "filler for two targets"),
        ("study.toml", "lineup_size = 7", "lineup_size = 9", "list of 7 fillers"),
        ("study.toml", '"Continue"', '"\U0010fffd"', "no font on this computer"),
        ("stimuli/faces.csv", ",filler,", ",filer,", 'Did you mean "filler"'),
        ("stimuli/faces.csv", ",target,,no", ",target,,yes", "only one is famous"),
        ("stimuli/faces.csv", ",target,,", ",target,smiling,", "no kind of photograph in common"),
        (
            "protocols/experiment2.py",
            "timing.filler_minutes)",
            "timing.filler)",
            r"experiment2\.py, line \d+: AttributeError",
        ),
        ("protocols/experiment2.py", "yield from expose", "yield expose", 'Write "yield from"'),
        ("protocols/experiment2.py", "yield from expose", "expose", 'Write "yield from"'),
        ("protocols/judging.py", '"judge_welcome"', '"hello"', 'has no "hello"'),
        ("protocols/judging.py", "def procedure(", "def procedure((", r"judging\.py, line"),
    ],
)
def test_a_bad_edit_is_named(experiment2, file, old, new, message):
    replace_in(experiment2 / file, old, new)
    assert re.search(message, facerecall("check", experiment2, code=1))


def test_approved_wording_that_is_never_shown_and_doubtful_names_are_pointed_out(naming):
    set_in(naming, "text", debrief="Ours.", judge_consent="Ours too.")
    set_in(naming, "procedure", debrief=False)
    set_in(naming, "judging", consent=False)
    text = (path := naming / "study.toml").read_text(encoding="utf-8")
    path.write_text(text.replace("names = [", 'names = ["Mara", ', 2), encoding="utf-8")
    printed = facerecall("check", naming)
    assert "text.debrief is never shown, since procedure.debrief is off" in printed
    assert "text.judge_consent is never shown in the lab" in printed
    assert '"mara" counts as right for 2 targets' in printed
    path.write_text(text.replace("names = [", 'names = ["Ada, King", ', 1), encoding="utf-8")
    assert "Give each name on its own" in facerecall("check", naming, code=1)
