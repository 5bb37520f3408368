"""Making sure that no person has two names, since they could then have two roles."""

import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from PIL import Image

from facerecall.faces.catalogue import by_person, person_key, write_catalogue
from facerecall.faces.file_names import kinds_named
from facerecall.faces.photographs import sheet_bytes
from facerecall.faces.sets import FaceSet
from facerecall.faces.sheets import sheet_of_groups
from facerecall.faces.survey import Surveyed
from facerecall.gallery.resemblance import Resemblance
from facerecall.loading.prepared import REBUILD
from facerecall.loading.roles import is_apart
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.written import Written

Pair = tuple[Surveyed, Surveyed]

PAIRS_SHEET = "stimuli/lookalikes.png"
# With more people in doubt than both of these, the names are wrong and not merely unlucky.
_FEW, _FEW_SHARE = 5, 0.15
_GROUPS_ON_A_PAGE = 24
_OTHER_SOURCE_MARGIN = 1.5


def set_aside_lookalikes(
    faces: Sequence[Surveyed],
    source: FaceSet,
    left_out: Callable[[str], None],
    targets: Collection[str] = (),
) -> tuple[list[Surveyed], list[Pair]]:
    """Of each two people who may be one, one gets the role "unused". Also gives those pairs."""
    unvouched = {face for face in faces if is_apart(face.entry) or not source.is_published}
    if not unvouched:
        return [*faces], []
    resemblance = Resemblance([face for face in faces if face.entry.role != "unused"])
    people, named = (
        by_person(face.entry for face in resemblance.faces),
        set(map(person_key, targets)),
    )
    pairs = [pair for pair in _doubts(resemblance) if unvouched.intersection(pair)]
    aside: dict[str, Pair] = {}

    def claim(face: Surveyed) -> tuple[bool, bool, bool, int]:
        roles = {row.role for row in people[_key(face)]}
        is_cast = _key(face) in named or bool(roles - {"", "training"})
        return is_cast, is_apart(face.entry), "training" in roles, len(people[_key(face)])

    for pair in pairs:
        kept, other = sorted(pair, key=claim, reverse=True)
        if not {_key(kept), _key(other)} & aside.keys():
            aside[_key(other)] = (kept, other)
    _stop_if_names_are_wrong(resemblance, len(aside), source)
    if both := [pair for pair in aside.values() if claim(pair[1])[0]]:
        raise UserError(*(_two_roles(*pair) for pair in both))
    for kept, other in aside.values():
        left_out(
            f"{other.path}: it may show the same person as {kept.path}. {_remedy(kept, other)}"
        )
    return [
        replace(face, entry=replace(face.entry, role="unused")) if _key(face) in aside else face
        for face in faces
    ], [*aside.values()]


def refuse_lookalikes(folder: Path, faces: Sequence[Surveyed], new: Collection[Surveyed]) -> None:
    """For faces that all have a role. Those that are not `new` have been compared before."""
    newcomers = set(map(_key, new))
    doubts = _doubts(Resemblance(faces)) if new else []
    if pairs := [pair for pair in doubts if {*map(_key, pair)} & newcomers]:
        draw_pairs(folder, pairs)
        raise UserError(
            *(_two_roles(*pair) for pair in pairs),
            f"Look at {folder / PAIRS_SHEET}, correct stimuli/faces.csv, and {REBUILD}.",
        )


def doubtful_pairs(faces: Sequence[Surveyed]) -> list[Pair]:
    """The closest photographs of each two people who may be one, and are not known to differ."""
    return _doubts(Resemblance(faces)) if len(by_person(f.entry for f in faces)) > 1 else []


def draw_pairs(folder: Path, pairs: Sequence[Pair]) -> None:
    Written(folder / "stimuli").write(folder / PAIRS_SHEET, sheet_bytes(sheet_of_groups(pairs)))


def _doubts(resemblance: Resemblance) -> list[Pair]:
    people = by_person(face.entry for face in resemblance.faces)

    def is_known_apart(one: Surveyed, other: Surveyed) -> bool:
        names = {person_key(name) for row in people[_key(one)] for name in row.differs_from}
        return bool(names & {_key(other), "everyone"})

    # Photographs from a small folder of another source look alike for that reason alone.
    beyond_doubt = resemblance.lookalikes(_OTHER_SOURCE_MARGIN)
    return [
        (a, b)
        for a, b in resemblance.lookalikes()
        if not (is_known_apart(a, b) or is_known_apart(b, a))
        and not (is_apart(a.entry) and is_apart(b.entry) and (a, b) not in beyond_doubt)
    ]


def _stop_if_names_are_wrong(resemblance: Resemblance, doubled: int, source: FaceSet) -> None:
    people = len(resemblance.people)
    several = sum(len(own) > 1 for own in resemblance.people.values())
    mixed = len(resemblance.unlike_themselves()) if source.is_inferred else 0
    if is_mixed := mixed > max(_FEW, several / 2):
        why = f"the photographs that share a name seem to show different people, for {mixed} names"
    elif doubled > max(_FEW, _FEW_SHARE * people):
        why = f"it has {people} people by name, but {doubled} of them look like one of the others"
    else:
        return
    groups = resemblance.groups(by_names_too=not is_mixed)
    try:
        draft = _write_draft(source.folder, groups)
    except OSError as error:
        raise UserError(
            f"{source.folder}: {why}. A table of who is who cannot be written there "
            f"({error.strerror}). Copy the photographs to a folder of your own, and use that."
        ) from None
    raise UserError(
        f"{source.folder}: {why}. Going by the faces, there are {len(groups)} people. "
        f"{draft} says who seems to be who, and {draft.with_suffix('.pdf').name} shows them. "
        "Correct the person column. Under kind, say which photographs are neutral, smiling and so "
        "on, since a lineup must not mix them. Fill in sex, save the table as faces.csv, and run "
        "the command again."
    )


def _write_draft(folder: Path, groups: Sequence[Sequence[Surveyed]]) -> Path:
    """It never replaces an earlier draft, which may have been half corrected."""
    names = (f"faces_draft_{n}.csv" if n > 1 else "faces_draft.csv" for n in count(1))
    paths = (folder / name for name in names)
    path = next(each for each in paths if not (each.exists() or each.with_suffix(".pdf").exists()))
    taken, named, faces = set[str](), [], [face for group in groups for face in group]
    kinds = dict(zip(faces, kinds_named([face.path.stem for face in faces]), strict=True))
    for group in groups:
        first = group[0].entry.person
        options = (f"{first} ({n})" if n > 1 else first for n in count(1))
        taken.add(person_key(person := next(n for n in options if person_key(n) not in taken)))
        named.append(
            [_renamed(face, person, face.entry.kind or kinds[face], folder) for face in group]
        )
    inside = [face for group in named for face in group if face.path.is_relative_to(folder)]
    write_catalogue(path, [face.entry for face in inside])
    # A PDF, since a PNG in this folder would be taken for one more photograph.
    pages: list[Image.Image] = [
        sheet_of_groups(named[at : at + _GROUPS_ON_A_PAGE])
        for at in range(0, len(named), _GROUPS_ON_A_PAGE)
    ]
    pages[0].save(content := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:])
    write_whole(path.with_suffix(".pdf"), content.getvalue())
    return path


def _renamed(face: Surveyed, person: str, kind: str, folder: Path) -> Surveyed:
    path = face.path.relative_to(folder) if face.path.is_relative_to(folder) else face.path
    return replace(
        face, entry=replace(face.entry, photograph=path.as_posix(), person=person, kind=kind)
    )


def _two_roles(one: Surveyed, other: Surveyed) -> str:
    return (
        f"{other.path}: it may show the same person as {one.path}, and both have a part in the "
        f"study. {_remedy(one, other)}"
    )


def _remedy(one: Surveyed, other: Surveyed) -> str:
    return (
        "If so, give them one name in faces.csv. If not, type "
        f'"{one.entry.person}" in the differs_from column for "{other.entry.person}".'
    )


def _key(face: Surveyed) -> str:
    return person_key(face.entry.person)
