"""The files that derive from the logs, and which of them an earlier release wrote.

Releases up to 0.3.0 kept no record of those. One of their files is known by its name, by a sign in
its content, and by its time. Anything that may be the user's stays the user's. Where copying has
reset the times, only files that show by their content that they are ours are taken.
"""

import statistics
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.written import Written
from facerecall.records.places import EXPORT, LOG, REPORT, TABLES
from facerecall.records.record import read_record

_TABLE = b",simulated\n"
_NEVER_SAVED_IN_WORD = b"2013-12-23T23:15:00Z</dcterms:modified>"
_OF_A_REPORT = {
    REPORT: b"",
    "tables/*.csv": _TABLE,
    "tables/summaries/*.csv": _TABLE,
    "notebooks/*.ipynb": b"",
    "publication/*.tex": b"% Needs \\usepackage{booktabs}",
    "publication/*.pdf": b"Matplotlib",
    "publication/*.png": b"Matplotlib",
    "publication/*.docx": _NEVER_SAVED_IN_WORD,
    **{f"publication/{name}.txt": b"" for name in ("method", "analysis", "results")},
}
_LAST_OF_AN_EXPORT = "export/dataset_description.json"
_OF_AN_EXPORT = {
    "export/data/study-*_data.csv": _TABLE,
    _LAST_OF_AN_EXPORT: b"schema.org",
    "export/README.md": b"IDs are pseudonyms",
    "export/codebook.csv": b"table,column,meaning\n",
    "export/flow.csv": _TABLE,
    "export/design.zip": b"design.json",
    "export/materials/P*_*.png": b"",
    "export/pywitness/README.md": b"pyWitness",
    "export/pywitness/*.csv": b"responseType",
    "export_faces.csv": b"code,person\n",
}
_TOLD_BY_TIME = (".txt", ".tex", ".md", "publication/*.png", "publication/*.pdf")
_LONGEST_RUN, _WRITING_THE_TABLES, _SAME_TIME = 3600, 60, 5


def derived_files(folder: Path) -> Written:
    """The record of a results folder."""
    written = Written(folder)
    if not written.is_begun and (earlier := [*_written_earlier(folder)]):
        written.adopt(earlier)
    return written


def _written_earlier(folder: Path) -> Iterator[Path]:
    if any((folder / name).exists() for name in (TABLES, EXPORT)) and _has_lost_its_times(folder):
        signs = (_OF_A_REPORT | _OF_AN_EXPORT).items()
        for pattern, sign in ((p, sign) for p, sign in signs if not p.endswith(_TOLD_BY_TIME)):
            yield from _signed(folder, pattern, sign)
        return
    if tables := [path.stat().st_mtime for path in folder.glob("tables/**/*.csv")]:
        is_whole = (folder / REPORT).is_file()
        cut_short = statistics.median(tables) + _WRITING_THE_TABLES
        end = (folder / REPORT).stat().st_mtime if is_whole else cut_short
        yield from _of_one_run(folder, _OF_A_REPORT, end)
    if (last := folder / _LAST_OF_AN_EXPORT).is_file():
        yield from _of_one_run(folder, _OF_AN_EXPORT, last.stat().st_mtime)


def _of_one_run(folder: Path, signs: Mapping[str, bytes], end: float) -> Iterator[Path]:
    for pattern, sign in signs.items():
        for path in _signed(folder, pattern, sign):
            if end - _LONGEST_RUN <= path.stat().st_mtime <= end:
                yield path


def _signed(folder: Path, pattern: str, sign: bytes) -> Iterator[Path]:
    return (path for path in folder.glob(pattern) if path.is_file() and sign in _content(path))


def _has_lost_its_times(folder: Path) -> bool:
    """Whether it has logs, and none still bears the time of its last event."""
    has_logs = False
    for log in folder.glob(f"sessions/*/{LOG}"):
        with suppress(UserError):
            if events := read_record(log.parent).events:
                has_logs, written = True, datetime.fromisoformat(events[-1].time).timestamp()
                if abs(log.stat().st_mtime - written) < _SAME_TIME:
                    return False
    return has_logs


def _content(path: Path) -> bytes:
    if path.suffix != ".docx":
        return path.read_bytes()
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as document:
        return document.read("docProps/core.xml")
    return b""
