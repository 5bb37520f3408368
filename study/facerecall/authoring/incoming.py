"""Photographs that wait in a study's folder, so that they can be sorted out before it is made.

They lie as they will in stimuli: under photographs and targets, with one faces.csv above both.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facerecall.authoring.identities import set_aside_lookalikes
from facerecall.authoring.roles import TARGET_FOLDER
from facerecall.faces import findings
from facerecall.faces.catalogue import (
    Entry,
    cells_of,
    edit_catalogue,
    read_catalogue,
    write_catalogue,
)
from facerecall.faces.file_names import infer_entries
from facerecall.faces.landmarks import tem_beside
from facerecall.faces.photographs import OVERLAY_FOLDER, list_photographs
from facerecall.faces.sets import read_folder, usable_faces
from facerecall.faces.survey import Surveyed, find_copies, remember, survey_each
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.progress import track
from facerecall.plumbing.spreadsheets import tables_named

MAIN = "photographs"
FOLDERS = (MAIN, TARGET_FOLDER)
TABLE, _PROBLEMS, _READY = "faces.csv", ".problems.json", "ready"
_BESIDE_PHOTOGRAPHS = ("london_info.csv",)


def copy_in(source: Path, destination: Path) -> None:
    """A folder's photographs, with their landmarks, overlays and table."""
    paths = [source / name for name in list_photographs(source)]
    paths += [*filter(None, map(tem_beside, paths)), *source.glob(f"{OVERLAY_FOLDER}/*/*.png")]
    paths += [*tables_named(source / TABLE), *(source / name for name in _BESIDE_PHOTOGRAPHS)]
    for path in track([*filter(Path.is_file, paths)], "Copying the photographs"):
        write_whole(destination / path.relative_to(source), path.read_bytes())


def look_over(root: Path, *, new_role: str = "") -> None:
    """Give each new photograph a row in the table, and note why any cannot be used."""
    known = (
        {e.photograph for e in read_catalogue(root / TABLE)}
        if tables_named(root / TABLE)
        else set()
    )
    for name in FOLDERS:
        names = list_photographs(root / name) if any((root / name).glob("*")) else []
        if not known.issuperset(f"{name}/{each}" for each in names):
            is_first = not any(each.startswith(f"{name}/") for each in known)
            entries = (
                _guessed(root / name, names) if is_first else infer_entries(root / name, names)
            )
            rows = {
                f"{name}/{e.photograph}": cells_of(replace(e, role=new_role or e.role))
                for e in entries
            }
            edit_catalogue(
                root / TABLE,
                {n: row | {"photograph": n} for n, row in rows.items() if n not in known},
            )
        if (root / name / findings.FILE).exists():
            findings.keep_findings(root, [*findings.read_findings(root / name).values()])
    found = survey_each(root, entries := read_catalogue(root / TABLE))
    faces = [each for each in found if isinstance(each, Surveyed)]
    remember(root, faces)
    problems = {
        entry.photograph: str(each).removeprefix(f"{root / entry.photograph}: ")
        for entry, each in zip(entries, found, strict=True)
        if isinstance(each, UserError)
    }
    problems |= {
        copy.entry.photograph: f"it is the same photograph as {first.path.name}."
        for first, copy in find_copies(
            sorted(faces, key=lambda face: (face.entry.role == "unused", len(face.path.stem)))
        )
    }
    write_whole(root / _PROBLEMS, json.dumps(problems).encode())


def unusable(root: Path) -> dict[str, str]:
    """By photograph, why it could not be used when they were last looked over."""
    return dict(json.loads((root / _PROBLEMS).read_bytes())) if (root / _PROBLEMS).exists() else {}


def ready_folders(root: Path) -> dict[str, Path]:
    """Copies of the photographs that are to be used, each folder with its own table, for init."""
    shutil.rmtree(root / _READY, ignore_errors=True)
    left_out, folders = unusable(root), {}
    entries = [
        e
        for e in read_catalogue(root / TABLE)
        if e.role != "unused" and e.photograph not in left_out
    ]
    for name in FOLDERS:
        if own := [entry for entry in entries if entry.photograph.startswith(f"{name}/")]:
            folders[name] = root / _READY / name
            paths = [root / entry.photograph for entry in own]
            paths += [
                *filter(None, map(tem_beside, paths)),
                *root.glob(f"{name}/{OVERLAY_FOLDER}/*/*"),
            ]
            for path in paths:
                (copy := root / _READY / path.relative_to(root)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(path, copy)
            rows = [replace(e, photograph=e.photograph.removeprefix(f"{name}/")) for e in own]
            write_catalogue(folders[name] / TABLE, rows)
            shutil.copyfile(root / findings.FILE, folders[name] / findings.FILE)
    return folders


def _guessed(folder: Path, names: Sequence[str]) -> list[Entry]:
    """Who is who by the folder's own table, by the files' names, or else by the faces."""
    face_set = read_folder(folder)
    entries = {
        entry.photograph: entry for entry in (*infer_entries(folder, [*names]), *face_set.entries)
    }
    found = survey_each(folder, face_set.entries)
    remember(folder, [each for each in found if isinstance(each, Surveyed)])
    with suppress(UserError):  # whatever stands in the way is for the experimenter to settle
        faces = usable_faces(face_set, lambda _: None)
        entries |= {face.entry.photograph: face.entry for face in faces}
        set_aside_lookalikes(faces, face_set, lambda _: None)
    for draft in folder.glob("faces_draft*.csv"):
        entries |= {entry.photograph: entry for entry in read_catalogue(draft)}
    return [entries[name] for name in names]
