import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from facerecall import FaceSpace
from facerecall.analysis.inspection import Inspection
from facerecall.analysis.results import open_results
from facerecall.analysis.tidy.baselines import Baselines
from facerecall.faces.landmarks import find_landmarks
from facerecall.faces.photographs import open_photograph
from facerecall.faces.recipe import Recipe
from facerecall.faces.standardise import standardise
from support import facerecall, rows, take_part


def photographs(study, *roles):
    table = rows(study / "stimuli/faces.csv")
    return [study / "stimuli" / row["photograph"] for row in table if row["role"] in roles]


def space_of(study):
    return next(study.glob("stimuli/space-*.npz"))


@pytest.mark.slow
def test_errors_equal_those_of_a_plain_singular_value_decomposition(pristine):
    def crop(path):
        image = open_photograph(path)
        return standardise(image, find_landmarks(path, image).points).ravel().astype(float)

    study = pristine("experiment1")
    space, path = FaceSpace.load(space_of(study)), photographs(study, "target")[0]
    training = np.array([*map(crop, photographs(study, "training"))])
    axes = np.linalg.svd(training - training.mean(axis=0), full_matrices=False)[2][:20]
    centred = crop(path) - training.mean(axis=0)
    left = centred - axes @ centred @ axes
    errors = Inspection(space, {"new": space.anatomy.vector(path)}).errors()
    row = errors.set_index(["face", "components"]).loc["new", 20]
    expected = [np.sqrt(np.mean(left**2)), np.linalg.norm(left), 100 * np.mean(np.abs(left) > 5)]
    assert row[["rms_error", "dffs", "percent_off"]].tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_the_appearance_model_rebuilds_its_own_photographs_and_not_others(pristine, grey_space):
    study = pristine("composite")
    paths = {role: photographs(study, role)[0] for role in ("training", "target")}
    faces = {role: grey_space.anatomy.vector(path) for role, path in paths.items()}
    errors = Inspection(grey_space, faces).errors().pivot_table("dffs", "components", "face")
    assert errors["training"].iloc[-1] < 0.1 * errors["target"].iloc[-1]
    assert errors["target"].is_monotonic_decreasing
    first = grey_space.population.weights[0]
    assert errors["training face 1"].iloc[0] == pytest.approx(grey_space.difs(first, 0), rel=0.02)


@pytest.mark.parametrize(("protocol", "tested"), [("experiment1", False), ("composite", True)])
def test_the_report_shows_everything_for_both_models(pristine, tmp_path, protocol, tested):
    study, test = pristine(protocol), tmp_path / "test"
    file = shutil.copy(space_of(study), tmp_path / "<my> space.npz")
    test.mkdir()
    for n, path in enumerate(
        [*photographs(study, "filler")[:3], photographs(study, "training")[0]]
    ):
        shutil.copy(path, test / f"{n}.png")
    Image.new("L", (99, 99)).save(test / "<b>.png")
    facerecall("space", "report", file, *(["--test", test] * tested))
    page = (tmp_path / "<my> space.html").read_text(encoding="utf-8")
    assert page.count("<img") == (11 if tested else 9)
    assert ("Each of 3 held-out" in page) == ("1 of the photographs in test" in page) == tested
    assert "&lt;my&gt;" in page
    assert "<b>" not in page
    assert str(tmp_path) not in page
    assert "left as it is" in facerecall("space", "report", file, "--out", file, code=1)


def test_a_machine_ranks_a_target_first_for_a_face_that_is_drawn_from_it(experiment1):
    take_part(experiment1, "p1")
    results = open_results(experiment1)
    table, targets = results.baselines, results.records[0].manifest.person.targets
    lineups = {
        row["person"]
        for row in rows(experiment1 / "stimuli/faces.csv")
        if row["role"] in ("target", "filler")
    }
    assert set(table["gallery"]) == {len(lineups)}

    # With a space that can draw the lineup photographs themselves, the answer is known.
    materials = results.archive.materials
    pictures = [materials.pictures([target.lineup], "crop")[0] for target in targets]

    class Perfect:
        def draw(self, faces):
            return pictures[:2]

    baselines, maker = Baselines(materials), results.records[0].manifest.person
    made = [SimpleNamespace(target=target, face=Recipe(weights=[0])) for target in targets[:2]]
    [first], [second] = (baselines.ranks(Perfect(), maker, each) for each in made)
    assert first["machine_rank"] == 1 < first["machine_rank_of_projection"]
    assert second["machine_rank"] > 1 == second["machine_rank_of_projection"]


@pytest.mark.slow
def test_another_photograph_of_a_training_person_is_no_test_of_a_space(experiment1, tmp_path):
    (test := tmp_path / "test").mkdir()
    trained = photographs(experiment1, "training")[0]
    Image.open(trained).rotate(3).save(test / "again.png")
    strangers = {path.parent.name: path for path in photographs(experiment1, "filler")}
    for name, path in strangers.items():
        shutil.copy(path, test / f"stranger {name}.png")
    file = next(experiment1.glob("stimuli/space-*.npz"))
    printed = facerecall("space", "report", file, "--test", test, "--out", tmp_path / "a.html")
    assert "again.png: it may show someone who trained" in printed
    assert printed.count("stranger") <= len(strangers) / 4
