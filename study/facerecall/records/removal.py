"""Removing sessions. Only the files that a session writes go, and they are known by their names."""

import re
from contextlib import suppress
from pathlib import Path

from facerecall.records.archive import Archive
from facerecall.records.derived import derived_files
from facerecall.records.locks import LOCK
from facerecall.records.materials import MATERIALS, is_a_material
from facerecall.records.places import DERIVED, END_MARK, LOG, MANIFEST, SPARE_LOG
from facerecall.records.withdrawals import WITHDRAWN

HALF_WRITTEN = re.compile(r"\.[0-9a-f]{32}\.part")
"""What `write_whole` leaves if it is killed."""
_NUMBERED = re.compile(r"composite-\d+\.png|(torn|unsent)-\d+\.txt|edited-\d+\.csv")
# Either of these tells whose session it was, if its removal is cut short.
_LAST = (MANIFEST, SPARE_LOG, LOG)


def is_of_a_session(name: str) -> bool:
    is_numbered = _NUMBERED.fullmatch(name) or HALF_WRITTEN.fullmatch(name)
    return bool(is_numbered) or name in (*_LAST, END_MARK, LOCK)


def remove_session(folder: Path) -> None:
    """The folder goes too, unless it holds something else."""
    own = [path for path in folder.glob("*") if is_of_a_session(path.name) and path.is_file()]
    for path in sorted(own, key=lambda path: _LAST.index(path.name) if path.name in _LAST else -1):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()


def empty_archive(archive: Archive) -> None:
    """The pilot's, or the try-outs'."""
    if not archive.folder.is_dir():
        return
    derived_files(archive.folder).remove(*(archive.folder / name for name in DERIVED))
    for folder in filter(Path.is_dir, archive.folders()):
        remove_session(folder)
    for path in archive.folder.glob(f"{MATERIALS}/*"):
        if is_a_material(path.name):
            path.unlink()
    (archive.folder / WITHDRAWN).unlink(missing_ok=True)
