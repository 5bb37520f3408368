"""A study's design as a zip file: all that makes the study, but for its pictures and data."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import AfterValidator

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import read_stored, read_typed_text, sha256, write_whole
from facerecall.plumbing.frozen import Frozen

ABOUT, KEPT = "design.json", "designs"
"""In the zip; and in a study, the folder for each design that it exported or was made from."""
CODE_FOLDERS, CODE_ENDINGS = ("protocols", "engines", "analysis"), (".py", ".ipynb")
FORMAT = 1
_LATEST = "latest.json"
_MOST_BYTES, _MOST_FILES = 50_000_000, 6000


def _within_a_study(name: str) -> str:
    parts = PurePosixPath(name).parts
    if not parts or any(part in ("/", "..") or {*part} & {*":\\"} for part in parts):
        raise ValueError(f"{name} lies outside the study")
    return name


class Stimulus(Frozen):
    sha256: str
    size: int


class About(Frozen):
    format: Literal[1] = 1
    release: str
    exported: datetime
    stimuli: dict[Annotated[str, AfterValidator(_within_a_study)], Stimulus]
    """By their paths in the study."""
    cast: dict[str, tuple[str, ...]]
    """As in prepared.json."""


class _Latest(Frozen):
    format: Literal[1] = 1
    name: str


def packed(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


@contextmanager
def unpacked(file: Path) -> Iterator[tuple[Path, About]]:
    """In a temporary folder."""
    with TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(file) as archive:
                members = [each for each in archive.infolist() if not each.is_dir()]
                if len(members) > _MOST_FILES or sum(m.file_size for m in members) > _MOST_BYTES:
                    raise UserError(f"{file}: it holds more than a design's limit of 50 MB.")
                for member in members:
                    (path := Path(scratch, _within_a_study(member.filename))).parent.mkdir(
                        parents=True, exist_ok=True
                    )
                    path.write_bytes(archive.read(member))
            # Someone who unzips a design and zips it again often adds a folder around it.
            about = min(Path(scratch).rglob(ABOUT), key=lambda path: len(path.parts))
        except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, IsADirectoryError):
            raise UserError(
                f"{file}: it is not a design, or it is damaged. Give the zip file that "
                "facerecall export --design wrote."
            ) from None
        yield about.parent, read_stored(file, about.read_bytes(), About, FORMAT)


def files_of(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def keep(study: Path, folder: Path, about: About) -> Path:
    """A design that the study has already keeps the time of its first export."""
    files = {name: path.read_bytes() for name, path in files_of(folder).items()}
    facts = {name: sha256(content) for name, content in files.items()}
    facts[ABOUT] = about.model_dump_json(exclude={"exported"})
    path = study / KEPT / f"design-{sha256(json.dumps(facts).encode())[:8]}.zip"
    if not path.exists():
        write_whole(path, packed(files))
    write_whole(study / KEPT / _LATEST, _Latest(name=path.name).model_dump_json().encode())
    return path


def kept_designs(study: Path) -> list[Path]:
    """The earliest first."""

    def exported(file: Path) -> datetime:
        with unpacked(file) as (_, about):
            return about.exported

    return sorted(study.glob(f"{KEPT}/design-{'[0-9a-f]' * 8}.zip"), key=exported)


def latest_design(study: Path) -> Path | None:
    """The one that was exported last, even if it had been exported before."""
    kept, note = kept_designs(study), study / KEPT / _LATEST
    name = read_stored(note, note.read_bytes(), _Latest, 1).name if note.exists() else ""
    return next((each for each in kept if each.name == name), kept[-1] if kept else None)


def code_in(path: Path) -> str:
    """What a script or notebook would run."""
    text = read_typed_text(path)
    if path.suffix == ".py":
        return text
    try:
        cells = json.loads(text)["cells"]
        return "\n".join("".join(each["source"]) for each in cells if each["cell_type"] == "code")
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{path}: it is not a notebook. Repair it, or move it out.") from None
