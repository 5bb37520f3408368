"""Cutting a face set into folds. A fold's people are targets and fillers, and the rest train."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from facerecall.authoring.identities import set_aside_lookalikes
from facerecall.faces.attributes import sex_of
from facerecall.faces.catalogue import Entry, by_person
from facerecall.faces.landmarks import tem_beside
from facerecall.faces.photographs import open_photograph
from facerecall.faces.sets import FaceSet, usable_faces
from facerecall.faces.space import FaceSpace
from facerecall.faces.standardise import Picture
from facerecall.faces.survey import Surveyed
from facerecall.lab.perception import squares
from facerecall.lab.plan import Settings
from facerecall.loading.roles import (
    LEAST_TRAINING_PEOPLE,
    best_first,
    exposure_and_lineup,
    for_training,
)
from facerecall.plumbing.archives import archive_bytes
from facerecall.plumbing.arrays import FloatArray, Pixels
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256, write_whole

if TYPE_CHECKING:
    from facerecall.faces.appearance.model import Appearance

_SPACE, _PEOPLE = "space.npz", "people.npz"


class Fold:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with np.load(folder / _PEOPLE, allow_pickle=False) as file:
            self.people: list[str] = file["people"].tolist()
            self.sexes: list[str] = file["sexes"].tolist()
            self.weights: FloatArray = file["weights"]
            """The exposure photographs' projections."""
            self.exposures: Pixels = file["exposures"]
            self.lineups: Pixels = file["lineups"]

    @cached_property
    def space(self) -> FaceSpace:
        return FaceSpace.load(self.folder / _SPACE)

    @cached_property
    def plainest_hair(self) -> int:
        """The style that is most like all the others. It says nothing about any target."""
        library = cast("Appearance", self.space).hair
        return min(range(len(library)), key=lambda style: library.unlikeness(style).sum())

    def fillers(self, target: int) -> list[int]:
        """Everyone else in the fold who is of the target's sex."""
        return [n for n, sex in enumerate(self.sexes) if sex == self.sexes[target] and n != target]


open_fold = lru_cache(maxsize=1)(Fold)


def prepare_folds(
    face_set: FaceSet, settings: Settings, work: Path, say: Callable[[str], None]
) -> list[Path]:
    """Each fold's folder. Those that an earlier sweep made from the same faces are kept."""
    entries = [entry for entry in face_set.entries if entry.role != "unused"]
    paths = [face_set.folder / entry.photograph for entry in entries]
    files = [path for path in (*paths, *map(tem_beside, paths)) if path and path.is_file()]
    rows = [{k: v for k, v in asdict(entry).items() if v != ()} for entry in entries]
    facts = [settings.face_model, settings.folds, settings.seed, rows]
    key = sha256(json.dumps([*facts, [sha256(path.read_bytes()) for path in files]]).encode())
    folders = [work / f"faces-{key[:12]}" / f"fold-{n + 1}" for n in range(settings.folds)]
    if all((folder / _PEOPLE).is_file() for folder in folders):
        return folders

    def left_out(why: str) -> None:
        say(f"Left out: {why}")

    # Roles mean nothing here, where everyone is a target in one fold and trains the others.
    face_set = replace(face_set, entries=[replace(entry, role="") for entry in entries])
    faces = set_aside_lookalikes(usable_faces(face_set, left_out), face_set, left_out)[0]
    faces = [face for face in faces if face.entry.role != "unused"]
    people = _dealt(faces, settings, str(face_set.folder))
    surveyed = {face.entry.photograph: face for face in faces}
    kinds = set.intersection(*({entry.kind for entry in rows} for rows in people))
    for number, folder in enumerate(folders):
        if (folder / _PEOPLE).is_file():
            continue
        say(f"Fitting fold {number + 1} of {settings.folds}.")
        others = [rows for at, rows in enumerate(people) if at % settings.folds != number]
        training = [entry for rows in others for entry in for_training(rows, len(others))]
        space = FaceSpace.of_model(settings.face_model).fit(
            [surveyed[entry.photograph] for entry in training]
        )
        pairs = [
            [surveyed[e.photograph] for e in exposure_and_lineup(rows, kinds or {rows[0].kind})]
            for rows in people[number :: settings.folds]
        ]
        _save(folder, space, *zip(*pairs, strict=True))
    return folders


def _dealt(faces: Sequence[Surveyed], settings: Settings, source: str) -> list[list[Entry]]:
    """Each person's photographs, in an order that gives every fold its share of each sex."""
    turns = {face.entry.photograph: face.landmarks.turn for face in faces}
    people = [best_first(rows, turns) for rows in by_person(f.entry for f in faces).values()]
    training = len(people) * (settings.folds - 1) // settings.folds
    if training < LEAST_TRAINING_PEOPLE or len(people) < settings.folds:
        raise UserError(
            f"{source}: with {settings.folds} folds, its {len(people)} people leave {training} to "
            f"train each face space, and the least is {LEAST_TRAINING_PEOPLE}. Add photographs of "
            "more people, or use more folds."
        )
    order = np.random.default_rng(settings.seed).permutation(len(people))
    return sorted((people[index] for index in order), key=lambda rows: sex_of(rows[0].attributes))


def _save(
    folder: Path, space: FaceSpace, exposures: Sequence[Surveyed], lineups: Sequence[Surveyed]
) -> None:
    def seen(faces: Sequence[Surveyed]) -> Pixels:
        return np.vstack(
            [squares([Picture(open_photograph(f.path), f.landmarks.points)]) for f in faces]
        )

    space.save(folder / _SPACE)
    people = {
        "people": [face.entry.person for face in exposures],
        "sexes": [sex_of(face.entry.attributes) for face in exposures],
        "weights": [space.project(face.path) for face in exposures],
        "exposures": seen(exposures),
        "lineups": seen(lineups),
    }
    write_whole(folder / _PEOPLE, archive_bytes(people, 1))
