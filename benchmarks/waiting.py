"""How long an experimenter waits, against release 0.2.0, and with 2,000 photographs."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from common import REPOSITORY, london, milliseconds, record

# isort: split
from PIL import Image
from playwright.sync_api import sync_playwright

from facerecall.faces.catalogue import edit_catalogue, read_catalogue

sys.path.append(str(REPOSITORY / "tests"))
from serving_studio import Studio
from studio_user import User

EARLIER = "1ad2d4a"
REPEATS = 2


def seconds(source, *words):
    command = [sys.executable, "-m", "facerecall", *map(str, words)]
    variables = os.environ | {"PYTHONPATH": str(source / "study")}
    return milliseconds(lambda: subprocess.run(command, env=variables, check=True)) / 1000


def change_a_filler(study, role):
    """By hand, as both releases allow. The newcomer had that role, and the old filler gets it."""
    text, table = (study / "study.toml").read_text(), study / "stimuli/faces.csv"
    old, entries = tomllib.loads(text)["targets"][0]["fillers"][0], read_catalogue(table)
    new = next(each.person for each in entries if each.role == role)
    roles = {old: "unused", new: "filler"}
    edit_catalogue(
        table, {e.photograph: {"role": roles[e.person]} for e in entries if e.person in roles}
    )
    (study / "study.toml").write_text(text.replace(f'"{old}"', f'"{new}"', 1))
    return old, new


def one_round(source, study):
    taken = {"init": seconds(source, "init", study, "--protocol=composite", "--faces", sys.argv[1])}
    old, new = change_a_filler(study, "training")
    taken["rebuild, with a filler who trained the face space"] = seconds(source, "rebuild", study)
    table = study / "stimuli/faces.csv"
    roles = {old: "filler", new: "unused"}
    entries = [each for each in read_catalogue(table) if each.person in roles]
    edit_catalogue(table, {each.photograph: {"role": roles[each.person]} for each in entries})
    text = (study / "study.toml").read_text()
    (study / "study.toml").write_text(text.replace(f'"{new}"', f'"{old}"', 1))
    taken["rebuild, with a filler who was unused"] = seconds(source, "rebuild", study)
    shutil.rmtree(study)
    return taken


def commands(scratch):
    archive = subprocess.check_output(["git", "archive", EARLIER], cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / "earlier")
    rounds = [
        [one_round(source, scratch / "study") for source in (scratch / "earlier", REPOSITORY)]
        for _ in range(REPEATS)
    ]
    for name in rounds[0][0]:
        earlier, now = (min(each[which][name] for each in rounds) for which in (0, 1))
        yield {
            "work": name,
            "seconds": round(now, 1),
            "seconds_before": round(earlier, 1),
            "times_as_fast": round(earlier / now, 1),
        }


def faces_page(scratch):
    """London's photographs, each saved about ten times at other angles, as 1,020 people."""
    faces, folder, lines = london("neutral") + london("smiling"), scratch / "many", []
    folder.mkdir()
    for face in faces:
        image = Image.open(face.path).reduce(3)
        for copy in range(10):
            name = f"{face.entry.person}-{copy}_{face.entry.kind}.jpg"
            image.rotate(copy - 5, Image.BILINEAR, fillcolor="lightgrey").save(folder / name)
            lines.append(f"{name},{face.entry.person}-{copy},{face.entry.kind}")
    (folder / "faces.csv").write_text("\n".join(["photograph,person,kind", *lines]))
    with Studio(scratch / "sorting") as studio, sync_playwright() as playwright:
        studio.does("start/choose", template="lineup")
        user = User(playwright.chromium.launch(executable_path=shutil.which("chromium")), studio)
        search = user.page.get_by_label("Search")
        steps = {
            "looking over 2,040 photographs": lambda: (
                studio.does("start/begin", folder=str(folder)),
                user.sees("2,040 photographs"),
            ),
            "opening their Faces page": lambda: (
                user.page.reload(),
                user.sees("2,040 photographs"),
            ),
            "selecting them all": lambda: (
                user.click("Select all"),
                user.sees("photographs selected"),
            ),
            "saving an attribute of them all": lambda: (
                user.click("Female"),
                user.sees("Click to select"),
            ),
            "searching them": lambda: (search.fill("001-3"), user.sees("Select all 1")),
        }
        for name, step in steps.items():
            yield {"work": name, "seconds": round(milliseconds(step) / 1000, 1)}


with TemporaryDirectory() as scratch:
    record("waiting", [*commands(Path(scratch)), *faces_page(Path(scratch))])
