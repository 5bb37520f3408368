"""Reading a folder of photographs as a gallery."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from facerecall.faces.catalogue import person_key
from facerecall.faces.file_names import EXPRESSION, infer_entries
from facerecall.faces.photographs import list_photographs
from facerecall.faces.sets import listed_faces
from facerecall.gallery.index import EIGENFACES, Gallery, Member
from facerecall.gallery.metric import LEAST_PEOPLE
from facerecall.gallery.reading import PAPER_SIDE, Method, read_face
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256
from facerecall.plumbing.progress import track
from facerecall.plumbing.spreadsheets import tables_named

MOST_PHOTOGRAPHS = 20_000
_USUAL_OF_ONE_PERSON, _MOST_OF_ONE_OF_FEW = 30, 10


def open_gallery(
    path: Path, method: Method | None = None, eigenfaces: int | None = None, pgm: Path | None = None
) -> Gallery:
    """A folder, or a saved index, which has its own method. `pgm` gets the paper's files."""
    if eigenfaces and method != "paper":
        raise UserError("--eigenfaces: only the paper's method has them. Add --method paper.")
    if path.is_dir():
        members, set_aside = read_members(path, method or "texture")
        gallery = Gallery.of(members, method or "texture", eigenfaces or EIGENFACES, set_aside)
        if pgm:
            _write_pgm(pgm, members, gallery)
        return gallery
    gallery = Gallery.load(path)
    own, count = gallery.metric.method, len(gallery.metric.axes)
    if method not in (None, own) or min(eigenfaces or count, len(gallery.names) - 1) != count:
        how = gallery.metric.basis
        raise UserError(f"{path}: it compares by {how}. For another way, give the photographs.")
    return gallery


def read_members(folder: Path, method: Method) -> tuple[list[Member], list[str]]:
    """The usable photographs, and why each of the others is set aside."""
    names, set_aside = _names(folder)
    members = []
    for photograph, (name, person) in track(list(names.items()), "Reading the gallery"):
        try:
            reading = read_face(path := folder / photograph, method)
        except UserError as error:
            set_aside += error.problems
        else:
            members.append(Member.of(name, person, photograph, sha256(path.read_bytes()), reading))
    if len({member.numbers.tobytes() for member in members[:1000]}) < 2:
        raise UserError(
            *set_aside, f"{folder}: a gallery needs two different usable photographs. Add some."
        )
    return members, [problem.removeprefix(str(folder / "_")[:-1]) for problem in set_aside]


def _names(folder: Path) -> tuple[dict[str, tuple[str, str]], list[str]]:
    """For each photograph, the name of its match and its likely person. Then those left out."""
    photographs = list_photographs(folder, MOST_PHOTOGRAPHS)
    if tables_named(folder / "faces.csv"):
        listed, spellings = listed_faces(folder, photographs), dict[str, str]()
        return {
            entry.photograph: (spellings.setdefault(person_key(entry.person), entry.person),) * 2
            for entry in listed.entries
        }, [*listed.left_out]
    if owners := _owners(photographs):
        return {name: (owner or name,) * 2 for name, owner in owners.items()}, []
    people = photographs
    with suppress(UserError):  # names that are in doubt are taken for different people
        people = [person_key(entry.person) for entry in infer_entries(folder, photographs)]
    return {name: (name, person) for name, person in zip(photographs, people, strict=True)}, []


def _owners(photographs: Sequence[str]) -> dict[str, str]:
    """Each photograph's folder, if there seems to be one for each person. Otherwise nothing."""
    for depth in (1, None):
        owners = {name: "/".join(name.split("/")[:-1][:depth]) for name in photographs}
        sizes = Counter(filter(None, owners.values()))
        counts = sorted(sizes.values())
        if len(sizes) >= LEAST_PEOPLE:
            fits = counts[len(counts) // 2] <= _USUAL_OF_ONE_PERSON
        else:  # these could as well be men and women, or two batches
            fits = len(sizes) > 1 and counts[-1] <= _MOST_OF_ONE_OF_FEW and all(owners.values())
        if fits and not any(EXPRESSION.fullmatch(name.casefold()) for name in sizes):
            return owners
    return {}


def _write_pgm(folder: Path, members: Sequence[Member], gallery: Gallery) -> None:
    """The paper's files: each crop, the mean face, and the eigenfaces around mid-grey."""
    metric, digits = gallery.metric, len(str(len(gallery.metric.axes)))
    images = {"mean": metric.mean} | {
        f"eigenface-{number:0{digits}}": 128 + 127 * axis / np.abs(axis).max()
        for number, axis in enumerate(metric.axes, 1)
    }
    for member in members:  # ann.jpg and ann.png must not become one file
        stem = f"faces/{member.photograph.rpartition('.')[0]}"
        images[f"faces/{member.photograph}" if stem in images else stem] = member.numbers
    for name, numbers in images.items():
        (path := folder / f"{name}.pgm").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.rint(numbers).astype(np.uint8).reshape(PAPER_SIDE, PAPER_SIDE)).save(
            path
        )
