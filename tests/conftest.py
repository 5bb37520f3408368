import os

# Two test workers share the cores, and the matrices are small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

from facerecall import FaceSpace
from facerecall.authoring.creation import create_study
from facerecall.faces.sets import read_folder, unpack_orl
from facerecall.faces.survey import survey
from facerecall.frontends.simulated.pilot import pilot
from support import SHARED, replace_in

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Build a folder once for all workers. Tests must copy it before they change it."""
    base = tmp_path_factory.getbasetemp()
    root = base if worker_id == "master" else base.parent

    def get(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                build(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get


@pytest.fixture(scope="session")
def orl(once):
    return once("orl", unpack_orl)


@pytest.fixture(scope="session")
def pristine(once):
    """The templates, but for one question that test_screening.py puts back."""

    def build(path):
        create_study(path, path.name, "orl", left_out=pytest.fail)
        shutil.copy(path / "study.toml", path.with_suffix(".toml"))
        replace_in(path / "study.toml", 'questions_before = ["adult"]', "questions_before = []")

    return lambda protocol: once(protocol, build)


@pytest.fixture
def experiment1(pristine, tmp_path):
    return shutil.copytree(pristine("experiment1"), tmp_path / "étude 1")


@pytest.fixture
def experiment2(pristine, tmp_path):
    return shutil.copytree(pristine("experiment2"), tmp_path / "étude 2")


@pytest.fixture
def composite(pristine, tmp_path):
    return shutil.copytree(pristine("composite"), tmp_path / "étude 3")


@pytest.fixture
def delayed(pristine, tmp_path):
    return shutil.copytree(pristine("delayed"), tmp_path / "étude 4")


@pytest.fixture
def naming(pristine, tmp_path):
    return shutil.copytree(pristine("naming"), tmp_path / "étude 5")


@pytest.fixture
def lineup(pristine, tmp_path):
    return shutil.copytree(pristine("lineup"), tmp_path / "étude 6")


@pytest.fixture(scope="session")
def grey_space(pristine):
    """The appearance model of the ORL composite study."""
    return FaceSpace.load(next(pristine("composite").glob("stimuli/space-*.npz")))


@pytest.fixture(scope="session")
def london(shared):
    """(training, held out): every second person's neutral photograph."""
    face_set = read_folder(shared / "faces/london/neutral")
    faces = survey(face_set.folder, face_set.entries)[0]
    return faces[::2], faces[1::2]


@pytest.fixture(scope="session")
def colour_space(once, london):
    fit = FaceSpace.of_model("appearance").fit
    return FaceSpace.load(once("london.npz", lambda path: fit(london[0]).save(path)))


@pytest.fixture
def piloted(once, pristine, tmp_path):
    """Experiment 2 with four simulated participants and 28 simulated judges."""

    def build(path):
        pilot(shutil.copytree(pristine("experiment2"), path), 4, 28, seed=1)

    return shutil.copytree(once("piloted", build), tmp_path / "piloted")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "faces/london").is_dir():
        pytest.skip("the London photographs are not beside this checkout")
    return SHARED


@pytest.fixture
def own_folder(orl, tmp_path):
    """An experimenter's folder: 36 people, with two photographs each, such as s1_2.png."""
    folder = tmp_path / "my faces"
    folder.mkdir()
    for person in range(1, 37):
        for number in (1, 2):
            shutil.copy(orl / f"s{person}/{number}.png", folder / f"s{person}_{number}.png")
    return folder


@pytest.fixture
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
