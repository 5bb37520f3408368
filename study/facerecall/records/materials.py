"""Copies of the photographs, face spaces and composites that sessions used, named by hashes.

With these, nothing that is later done to the stimuli folder can change a session or a report.
"""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from facerecall.design.context import Condition
from facerecall.design.people import Composite, Judge, Participant, Photograph, given_to
from facerecall.design.screens import Face, Screen
from facerecall.faces.photographs import open_photograph
from facerecall.faces.recipe import Recipe
from facerecall.faces.space import FaceSpace, Size
from facerecall.faces.standardise import (
    Framing,
    Picture,
    frame_alike,
    inner_face,
    of_one_size,
    resized,
)
from facerecall.gallery.index import Gallery
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import read_stored, sha256, write_whole
from facerecall.records.manifest import Manifest, StoredCondition
from facerecall.settings.factors import Levels

MUGSHOTS = "mugshots.npz"


class _Drawing(NamedTuple):
    face: Face
    space_sha256: str
    caricature_percent: float
    stretch: float


class Materials:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spaces: dict[str, FaceSpace] = {}
        self._pictures: dict[tuple[frozenset[Photograph], Framing], dict[Photograph, Picture]] = {}
        self._lineups: dict[object, dict[object, Picture]] = {}
        self._galleries: dict[str, Gallery] = {}

    def keep(self, source: Path, digest: str, name: str) -> None:
        """`name` gives the copy its ending."""
        copy = self._path(digest, name)
        if not copy.is_file():
            content = source.read_bytes()
            if sha256(content) != digest:
                raise UserError(f"{source}: it has just been changed. Run facerecall check.")
            write_whole(copy, content)

    def space(self, digest: str) -> FaceSpace:
        if digest not in self._spaces:
            self._spaces[digest] = FaceSpace.load(self.intact(digest, "space.npz"))
        return self._spaces[digest]

    def keep_mugshots(self, source: Path) -> str:
        """Returns its hash."""
        self.keep(source, digest := sha256(source.read_bytes()), MUGSHOTS)
        return digest

    def mugshots(self, digest: str) -> Gallery:
        if digest not in self._galleries:
            self._galleries[digest] = Gallery.load(self.intact(digest, MUGSHOTS))
        return self._galleries[digest]

    def keep_composites(self, person: Participant | Judge) -> None:
        """Those whose faces this person has, since their own records hold only the IDs."""
        for each in given_to(person):
            if each.face.weights and not (path := self._composite_path(each.id)).is_file():
                write_whole(path, each.face.model_dump_json().encode())

    def composite(self, id: str) -> Recipe | None:
        """None once it has been withdrawn."""
        if not (path := self._composite_path(id)).is_file():
            return None
        return read_stored(path, path.read_bytes(), Recipe, 1)

    def remove_composites(self, is_going: Callable[[str], bool]) -> None:
        for path in self._folder.glob(self._composite_path("*").name):
            if is_going(path.stem.removeprefix("composite-")):
                path.unlink()

    def with_faces(self, manifest: Manifest) -> Manifest:
        """For running a session. A withdrawn composite gets a stand-in that cannot be drawn."""
        person = manifest.person

        def face(each: Composite) -> Recipe:
            if not manifest.given:
                return Recipe(weights=(0.0,) * self.space(each.space_sha256).dimensions)
            stand_in = Recipe(weights=(each.trial,))
            return each.face if each.face.weights else self.composite(each.id) or stand_in

        composites = tuple(c.model_copy(update={"face": face(c)}) for c in person.composites)
        return manifest.model_copy(
            update={"person": person.model_copy(update={"composites": composites})}
        )

    def condition(self, condition: StoredCondition) -> Condition:
        digest = condition.mugshots_sha256
        mugshots = self.mugshots(digest) if digest else None
        space = self.space(condition.space_sha256) if condition.space_sha256 else None
        return Condition(condition.settings, space, condition.engine, mugshots)

    def conditions(self, manifest: Manifest) -> Callable[[Levels], Condition]:
        """For running that session's protocol."""
        return lambda levels: self.condition(manifest.at(levels))

    def show(
        self, manifest: Manifest, screen: Screen, faces: Sequence[Face], size: Size
    ) -> list[Picture]:
        """Faces as that screen shows them. Every judge sees the same lineups, so those are kept."""
        condition = manifest.during(screen.target, screen.trial)
        framing, judging = condition.settings.display.photographs, condition.settings.judging
        given = [
            manifest.composite_with(face, screen.trial) if isinstance(face, Recipe) else None
            for face in faces
        ]
        is_judge = isinstance(manifest.person, Judge)
        own = [each.face for each in manifest.person.composites]
        drawings = [
            _Drawing(
                face,
                (composite or condition).space_sha256 if isinstance(face, Recipe) else "",
                *(judging.caricature_percent, judging.stretch)
                if is_judge and (composite or face in own)
                else (0, 1),
            )
            for face, composite in zip(faces, given, strict=True)
        ]
        if not faces or screen.kind not in ("lineup", "pair"):
            return self._draw(drawings, framing, size, screen.inner)
        names = [(each.face.model_dump_json(), *each[1:]) for each in drawings]
        if (key := (frozenset(names), framing, size, screen.inner)) not in self._lineups:
            pictures = self._draw(drawings, framing, size, screen.inner)
            self._lineups[key] = dict(zip(names, pictures, strict=True))
        return [self._lineups[key][name] for name in names]

    def _draw(
        self, drawings: Sequence[_Drawing], framing: Framing, size: Size, inner: bool
    ) -> list[Picture]:
        drawn: dict[int, Picture] = {}
        for digest in {each.space_sha256 for each in drawings} - {""}:
            recipes = {
                at: face.scaled(1 + caricature / 100) if caricature else face
                for at, (face, own, caricature, _) in enumerate(drawings)
                if own == digest and isinstance(face, Recipe)
            }
            bare = [face.styled(outer="hidden") if inner else face for face in recipes.values()]
            drawn |= zip(recipes, self.space(digest).draw(bare, size), strict=True)
        shot = {at: d.face for at, d in enumerate(drawings) if isinstance(d.face, Photograph)}
        if shot:
            drawn |= zip(shot, self.pictures([*shot.values()], framing), strict=True)
        pictures = [drawn[at] for at in range(len(drawings))]
        return of_one_size(
            [
                resized(picture, (picture.image.width, round(picture.image.height * each.stretch)))
                for picture, each in zip(
                    map(inner_face, pictures) if inner else pictures, drawings, strict=True
                )
            ]
        )

    def pictures(self, photographs: Sequence[Photograph], framing: Framing) -> list[Picture]:
        """Photographs that are shown together, framed alike."""
        key = (frozenset(photographs), framing)
        if key not in self._pictures:
            faces = [
                (open_photograph(self.intact(p.sha256, p.path)), p.points) for p in photographs
            ]
            self._pictures[key] = dict(zip(photographs, frame_alike(faces, framing), strict=True))
        return [self._pictures[key][photograph] for photograph in photographs]

    def intact(self, digest: str, name: str) -> Path:
        """The path of the copy, once it is seen to be unchanged."""
        path = self._path(digest, name)
        if not path.is_file() or sha256(path.read_bytes()) != digest:
            raise UserError(
                f"{path}: this copy of {name} is missing or changed. "
                "Restore it from a backup, or copy the original from the stimuli folder."
            )
        return path

    def _composite_path(self, id: str) -> Path:
        return self._folder / f"composite-{id}.json"

    def _path(self, digest: str, name: str) -> Path:
        return self._folder / f"{digest[:16]}{PurePosixPath(name).suffix.lower()}"
