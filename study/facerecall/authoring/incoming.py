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
from facerecall.faces import findings
from facerecall.faces.catalogue import (
    Entry,
    by_person,
    cells_of,
    edit_catalogue,
    person_key,
    plain_name,
    read_catalogue,
    write_catalogue,
)
from facerecall.faces.file_names import infer_entries
from facerecall.faces.landmarks import tem_beside
from facerecall.faces.photographs import OVERLAY_FOLDER, list_photographs
from facerecall.faces.sets import FaceSet, read_folder
from facerecall.faces.survey import Surveyed, find_copies, remember, survey, survey_each
from facerecall.loading.roles import TARGET_FOLDER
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
            entries = (_guessed if is_first else _by_name)(root / name, names)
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
        for first, copy in _copies(faces)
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
    is_listed = any(tables_named(folder / name) for name in (TABLE, *_BESIDE_PHOTOGRAPHS))
    entries = {entry.photograph: entry for entry in _by_name(folder, names)}
    listed = read_folder(folder) if is_listed else FaceSet(folder, [*entries.values()])
    entries |= {entry.photograph: entry for entry in listed.entries}
    faces = survey(folder, listed.entries)[0]
    remember(folder, faces)
    copies = {copy.entry.photograph for _, copy in _copies(faces)}
    if not is_listed:  # "ada_1 - Copy" would make a person of "ada_1"
        originals = [name for name in names if name not in copies]
        entries |= {entry.photograph: entry for entry in _by_name(folder, originals)}
        entries |= {name: _alone(name) for name in copies}
    named = [replace(face, entry=entries[face.entry.photograph]) for face in faces]
    with suppress(UserError):  # it then writes a draft, or leaves the pairs to the experimenter
        set_aside_lookalikes(
            [face for face in named if face.entry.photograph not in copies],
            replace(listed, is_inferred=not is_listed),
            lambda _: None,
        )
    for draft in folder.glob("faces_draft*.csv"):
        entries |= {entry.photograph: entry for entry in read_catalogue(draft)}
    return [entries[name] for name in names]


def _by_name(folder: Path, names: Sequence[str]) -> list[Entry]:
    """Where the names do not tell, each is a person, and the faces will be compared."""
    try:
        return infer_entries(folder, [*names])
    except UserError:
        return [*map(_alone, names)]


def _alone(name: str) -> Entry:
    return Entry(name, plain_name(name.rpartition(".")[0].replace("/", " ")))


def _copies(faces: Sequence[Surveyed]) -> list[tuple[Surveyed, Surveyed]]:
    """(original, copy). The original is in use, has company, and has the shorter name."""
    people = by_person(face.entry for face in faces)

    def claim(face: Surveyed) -> tuple[bool, bool, int]:
        is_alone = len(people[person_key(face.entry.person)]) == 1
        return face.entry.role == "unused", is_alone, len(face.path.stem)

    return find_copies(sorted(faces, key=claim))
