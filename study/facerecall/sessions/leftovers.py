"""The user's own files, which a withdrawal leaves alone, and which may still hold the person."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from facerecall.plumbing.files import TYPED_FILE_LIMIT
from facerecall.plumbing.written import RECORD, REPLACED, files_at
from facerecall.records.archive import Archive
from facerecall.records.copies import folders_under
from facerecall.records.materials import MATERIALS, is_a_material
from facerecall.records.places import DERIVED, MANIFEST
from facerecall.records.removal import is_of_a_session

_TELLING = 4
"""Characters. A shorter ID, such as 7, is in any settings file or script."""
_OFFICE = (".docx", ".xlsx", ".pptx", ".odt", ".ods")


def leftovers(archive: Archive, emptied: Collection[Path], names: Collection[str]) -> list[str]:
    """A sentence for each. `emptied` has the folders of their sessions, and `names` their IDs."""
    results, study = archive.folder, archive.study
    found = dict.fromkeys(_mentions(archive, names), "holds the same text as that ID")
    derived = [results / name for name in (*DERIVED, REPLACED)]
    found |= dict.fromkeys(files_at(derived), "lies among what was made from everyone's data")
    found |= dict.fromkeys(files_at(emptied), "lay in their session's folder")
    hidden = [path for path in (study / ".git", *results.glob(".*")) if path.is_dir()]
    found |= dict.fromkeys(hidden, "is a hidden folder, and may hold earlier versions of files")
    return [
        f"{path} {why}. It is left as it is, so check whether it holds this person's data."
        for path, why in sorted(found.items())
        if not any(map(path.parent.is_relative_to, hidden))
    ]


def _mentions(archive: Archive, names: Collection[str]) -> Iterator[Path]:
    study = archive.study
    pattern = re.compile(rf"(?<![\w.-])({'|'.join(map(re.escape, names))})(?![\w-]|\.\w{{6}}|\.\d)")
    passed = {study / "stimuli"}
    if min(map(len, names)) < _TELLING:
        passed |= {study / name for name in ("study.toml", "protocols", "analysis")}
    for folder, files in folders_under(study, passed):
        is_a_session = folder.parent == archive.sessions and MANIFEST in files
        for name in sorted(files):
            is_ours = name == RECORD or (is_a_session and is_of_a_session(name))
            if is_ours or (folder == archive.folder / MATERIALS and is_a_material(name)):
                continue
            path, place = folder / name, folder.relative_to(study).as_posix()
            stem = path.stem.removeprefix("composite-")
            if path not in passed and pattern.search(f"{place} {stem} {_words_in(path)}"):
                yield path


def _words_in(path: Path) -> str:
    """Its text or, for a zip file, the names of the files in it."""
    with suppress(OSError, zipfile.BadZipFile, zlib.error, RuntimeError):
        if path.suffix.lower() in (".zip", *_OFFICE):
            with zipfile.ZipFile(path) as archive:
                if path.suffix.lower() == ".zip":
                    return "\n".join(archive.namelist())
                parts = (each for each in archive.infolist() if each.file_size < TYPED_FILE_LIMIT)
                return b"\n".join(map(archive.read, parts)).decode(errors="replace")
        if path.stat().st_size < TYPED_FILE_LIMIT:
            return path.read_text("utf-8", "replace")
    return ""
