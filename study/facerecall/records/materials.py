"""Copies of the photographs and face spaces that sessions used, named by their hashes.

With these, nothing that is later done to the stimuli folder can change a session or a report.
"""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from facerecall.design.context import Condition
from facerecall.design.people import Photograph
from facerecall.design.screens import Face, Screen
from facerecall.faces.photographs import open_photograph
from facerecall.faces.recipe import Recipe
from facerecall.faces.space import FaceSpace, Size
from facerecall.faces.standardise import Framing, Picture, frame_alike, inner_face
from facerecall.gallery.index import Gallery
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256, write_whole
from facerecall.records.manifest import Manifest, StoredCondition
from facerecall.settings.factors import Levels

MUGSHOTS = "mugshots.npz"


class Materials:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spaces: dict[str, FaceSpace] = {}
        self._pictures: dict[tuple[frozenset[Photograph], Framing], dict[Photograph, Picture]] = {}
        self._lineups: dict[object, dict[str, Picture]] = {}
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

    def condition(self, condition: StoredCondition) -> Condition:
        digest = condition.mugshots_sha256
        mugshots = self.mugshots(digest) if digest else None
        return Condition(
            condition.settings, self.space(condition.space_sha256), condition.engine, mugshots
        )

    def conditions(self, manifest: Manifest) -> Callable[[Levels], Condition]:
        """For running that session's protocol."""
        return lambda levels: self.condition(manifest.at(levels))

    def show(
        self, manifest: Manifest, screen: Screen, faces: Sequence[Face], size: Size
    ) -> list[Picture]:
        """Faces as that screen shows them. Every judge sees the same lineups, so those are kept."""
        condition = manifest.during(screen.target)
        digest, framing = condition.space_sha256, condition.settings.display.photographs

        def make(faces: Sequence[Face]) -> list[Picture]:
            recipes = [face for face in faces if isinstance(face, Recipe)]
            if recipes:
                bare = [r.styled(outer="hidden") for r in recipes] if screen.inner else recipes
                pictures = self.space(digest).draw(bare, size)
            else:
                pictures = self.pictures([f for f in faces if isinstance(f, Photograph)], framing)
            return list(map(inner_face, pictures)) if screen.inner else pictures

        if not faces or screen.kind not in ("lineup", "pair"):
            return make(faces) if faces else []
        names = [face.model_dump_json() for face in faces]
        if (key := (frozenset(names), digest, framing, size, screen.inner)) not in self._lineups:
            self._lineups[key] = dict(zip(names, make(faces), strict=True))
        return [self._lineups[key][name] for name in names]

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

    def _path(self, digest: str, name: str) -> Path:
        return self._folder / f"{digest[:16]}{PurePosixPath(name).suffix.lower()}"
