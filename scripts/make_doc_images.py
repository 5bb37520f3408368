"""Remake docs/images from generated faces. The one argument is london, or that set's folder."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facerecall import FaceSpace
from facerecall.faces.recipe import Recipe
from facerecall.faces.sets import obtain
from facerecall.faces.sheets import sheet
from facerecall.faces.survey import survey

REPOSITORY = Path(__file__).parents[1]
IMAGES = REPOSITORY / "docs/images"
sys.path.append(str(REPOSITORY / "tests"))
from lab import Station, virtual_screen  # noqa: E402


def random_faces(space, count):
    rows = np.random.default_rng(1).normal(size=(count, space.dimensions))
    faces = [Recipe(weights=row) for row in rows]
    if space.model == "appearance":
        faces = [face.styled(hair=space.hair_by_likeness(face)[0]) for face in faces]
    return [(picture.image, "") for picture in space.draw(faces)]


def screenshots(space):
    with TemporaryDirectory() as scratch, virtual_screen(1366, 768) as display:
        space.save(Path(scratch, "space.npz"))
        with Station(
            display, Path(scratch, "space.npz"), Path(scratch, "out"), "construct"
        ) as station:
            for action in (
                "continue",
                "answer.male",
                "skip",
                "skip",
                3,
                2,
                "adjust",
                "tab.eyes",
                "done",
            ):
                screen = station.next("shown")
                if name := {"adjust": "construction", "done": "adjust"}.get(action):
                    station.screenshot().save(IMAGES / f"{name}.jpg", quality=88)
                station.click(screen, action)


def main():
    IMAGES.mkdir(exist_ok=True)
    face_set = obtain(sys.argv[1], Path())
    faces = survey(face_set.folder, [e for e in face_set.entries if e.kind == "neutral"])[0]
    appearance, eigenfaces = (
        FaceSpace.of_model(m).fit(faces) for m in ("appearance", "eigenfaces")
    )
    tiles = random_faces(appearance, 16)
    rows = [
        ("The appearance model", tiles[:8]),
        ("", tiles[8:]),
        ("The thesis's eigenfaces, from the same photographs", random_faces(eigenfaces, 8)),
    ]
    sheet(rows, 256).save(IMAGES / "models.jpg", quality=88)
    screenshots(appearance)


main()
