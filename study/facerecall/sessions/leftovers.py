"""The user's own files, which a withdrawal leaves alone, and which may still hold the person."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from facerecall.plumbing.english import some_of
from facerecall.plumbing.files import TYPED_FILE_LIMIT
from facerecall.plumbing.written import RECORD, REPLACED, files_at
from facerecall.records.archive import Archive
from facerecall.records.copies import folders_under
from facerecall.records.materials import MATERIALS, is_a_material
from facerecall.records.places import DERIVED, MANIFEST
from facerecall.records.removal import is_of_a_session

_ADVICE = (
    "This person's data may still be in the files below. They may be your own work, so they are "
    "left alone. Delete them, or take the person out of them."
)
_TELLING = 4
"""Characters. A shorter ID, such as 7, is in any settings file or script."""
_ZIPPED = (".zip", ".docx", ".xlsx", ".pptx", ".odt", ".ods")
_TEXT = (".xml", ".csv", ".txt", ".html", ".ipynb")
_OF_AN_EXPORT = "dataset_description"


def leftovers(
    archive: Archive,
    emptied: Collection[Path],
    sheets: Collection[Path],
    ids: Collection[str],
    composites: Collection[str],
) -> list[str]:
    """As lines. `emptied` has their sessions' folders, and `sheets` their PDFs."""
    results, study = archive.folder, archive.study
    derived = [results / name for name in (*DERIVED, REPLACED)]
    found = dict.fromkeys(files_at(derived), "among what was made from everyone's data")
    found |= dict(_mentions(archive, ids, composites))
    found |= dict.fromkeys(files_at(emptied), "from their session's folder")
    found |= dict.fromkeys(files_at(sheets), "printed with a page of theirs")
    hidden = [path for path in (study / ".git", *results.glob(".*")) if path.is_dir()]
    found |= dict.fromkeys(hidden, "a hidden folder, which may keep earlier versions of files")
    alike = defaultdict(list)
    for path, why in sorted(found.items()):
        if not any(map(path.parent.is_relative_to, hidden)):
            alike[path.parent, why].append(path.name)
    lines = [f"{folder / some_of(names)} ({why})" for (folder, why), names in alike.items()]
    return [_ADVICE, *lines] if lines else []


def _mentions(
    archive: Archive, ids: Collection[str], composites: Collection[str]
) -> Iterator[tuple[Path, str]]:
    study = archive.study
    reasons = {_any_of(ids): "has that ID", _any_of([_OF_AN_EXPORT]): "has an export"}
    if composites:
        reasons[_any_of(composites)] = "has the code of a composite of theirs"
    passed = {study / "stimuli"}
    if min(map(len, ids)) < _TELLING:
        passed |= {study / name for name in ("study.toml", "protocols", "analysis")}
    for folder, files in folders_under(study, passed):
        is_a_session = folder.parent.name == "sessions" and MANIFEST in files
        for name in sorted(files):
            is_ours = name == RECORD or (is_a_session and is_of_a_session(name))
            is_a_stimulus = folder == archive.folder / MATERIALS and is_a_material(name)
            if is_ours or is_a_stimulus or (path := folder / name) in passed:
                continue
            place, stem = folder.relative_to(study).as_posix(), path.stem.removeprefix("composite-")
            words = f"{place} {stem} {_words_in(path)}"
            if why := next((why for each, why in reasons.items() if each.search(words)), ""):
                yield path, why


def _any_of(names: Collection[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-])({'|'.join(map(re.escape, names))})(?![\w-]|\.\w{{6}}|\.\d)")


def _words_in(path: Path) -> str:
    """Its text or, for a zip file, the names and the text of the files in it."""
    with suppress(OSError, zipfile.BadZipFile, zlib.error, RuntimeError):
        if path.suffix.lower() in _ZIPPED:
            with zipfile.ZipFile(path) as archive:
                parts = (each for each in archive.infolist() if _is_text(each))
                text = b"\n".join(map(archive.read, parts)).decode(errors="replace")
                return "\n".join([*archive.namelist(), text])
        if path.stat().st_size < TYPED_FILE_LIMIT:
            return path.read_text("utf-8", "replace")
    return ""


def _is_text(member: zipfile.ZipInfo) -> bool:
    return member.filename.lower().endswith(_TEXT) and member.file_size < TYPED_FILE_LIMIT
