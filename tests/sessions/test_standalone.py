import numpy as np
import pytest
from PIL import Image

from facerecall.faces.recipe import Recipe
from facerecall.plumbing.errors import UserError
from facerecall.records.record import read_record
from facerecall.sessions.standalone import open_construction
from support import facerecall, take_part, usual


def space_of(study):
    return next(study.glob("stimuli/space-*.npz"))


def build(space, folder, screens=1000):
    with open_construction(space, folder) as session:
        while not session.finished and (view := session.view()).token <= screens:
            session.shown({})
            session.respond(view.token, usual(view))
        return session.view()


@pytest.mark.parametrize("protocol", ["experiment1", "composite"])
def test_a_composite_resumes_and_is_saved_as_png_and_pdf(pristine, protocol, tmp_path):
    space, out = space_of(pristine(protocol)), tmp_path / "case 7"
    assert build(space, out, screens=8).token == build(space, out, screens=0).token == 9
    build(space, out)
    assert "is finished" in facerecall("construct", space, "--out", out)
    assert (
        Image.open(out / "composite.png").tobytes() == Image.open(out / "composite-1.png").tobytes()
    )
    assert (out / "composite.pdf").read_bytes().startswith(b"%PDF")


def test_other_peoples_files_and_other_spaces_are_refused(pristine, tmp_path):
    build(space_of(pristine("composite")), tmp_path / "a", screens=2)
    with pytest.raises(UserError, match="another face space"):
        open_construction(space_of(pristine("experiment1")), tmp_path / "a")
    with pytest.raises(UserError, match="holds other files"):
        open_construction(space_of(pristine("composite")), tmp_path)
    assert "not one finished composite" in facerecall(
        "average", tmp_path / "a", "--out", tmp_path / "m", code=1
    )


def test_the_average_is_the_mean_face_made_as_distinctive_as_its_members(
    grey_space, pristine, tmp_path
):
    folders = [tmp_path / name for name in "abc"]
    for folder in folders:
        build(space_of(pristine("composite")), folder)
    faces = [read_record(folder).composites[1] for folder in folders]
    facerecall("average", *folders, "--out", tmp_path / "mean.png")
    weights = np.array([face.weights for face in faces])
    members, plain = (
        np.linalg.norm(w * grey_space.sigma, axis=-1) for w in (weights, weights.mean(0))
    )
    assert members.mean() > 1.1 * plain
    mean = Recipe(weights=weights.mean(0) * members.mean() / plain, look=faces[0].look)
    expected = np.asarray(grey_space.draw([mean], "full")[0].image, int)
    drawn = np.asarray(Image.open(tmp_path / "mean.png"), int)
    unmoved = grey_space.draw([Recipe(weights=weights.mean(0), look=mean.look)], "full")[0].image
    # The stored weights are rounded, which can move a pixel at an edge.
    assert np.abs(drawn - expected).mean() < 0.1 * np.abs(drawn - np.asarray(unmoved)).mean()
    assert (tmp_path / "mean.pdf").exists()
    assert "exists already" in facerecall(
        "average", *folders, "--out", tmp_path / "mean.png", code=1
    )


def test_only_different_composites_of_one_target_are_averaged(composite, pristine, tmp_path):
    def average(*paths, code):
        return facerecall("average", *paths, "--out", tmp_path / "mean.png", code=code)

    for id in ("p1", "p2"):  # they meet the targets in opposite orders
        take_part(composite, id)
    build(space_of(pristine("experiment1")), tmp_path / "other")
    first, swapped, same = (
        composite / f"results/sessions/p{n}/composite-{k}.png" for n, k in ((1, 1), (2, 1), (2, 2))
    )
    assert "another target" in average(first, swapped, code=1)
    assert "given twice" in average(first, first, code=1)
    assert "another face space" in average(first, tmp_path / "other", code=1)
    average(first, same, code=0)
