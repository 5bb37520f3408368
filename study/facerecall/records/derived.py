"""The files that derive from the logs, and which of them an earlier release wrote.

Releases up to 0.3.0 kept no record of those. One of their files is known by its name, by a sign in
its content, and by its time. Anything that may be the user's stays the user's. So does
everything, once copying has reset the times.
"""

import statistics
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.written import Written
from facerecall.records.places import LOG, REPORT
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
_LONGEST_RUN, _WRITING_THE_TABLES, _SAME_TIME = 3600, 60, 5


def derived_files(folder: Path) -> Written:
    """The record of a results folder."""
    written = Written(folder)
    earlier = [] if written.is_begun else [*_written_earlier(folder)]
    if earlier and not _has_lost_its_times(folder):
        written.adopt(earlier)
    return written


def _written_earlier(folder: Path) -> Iterator[Path]:
    if tables := [path.stat().st_mtime for path in folder.glob("tables/**/*.csv")]:
        is_whole = (folder / REPORT).is_file()
        cut_short = statistics.median(tables) + _WRITING_THE_TABLES
        end = (folder / REPORT).stat().st_mtime if is_whole else cut_short
        yield from _of_one_run(folder, _OF_A_REPORT, end)
    if (last := folder / _LAST_OF_AN_EXPORT).is_file():
        yield from _of_one_run(folder, _OF_AN_EXPORT, last.stat().st_mtime)


def _of_one_run(folder: Path, signs: Mapping[str, bytes], end: float) -> Iterator[Path]:
    for pattern, sign in signs.items():
        for path in filter(Path.is_file, folder.glob(pattern)):
            if end - _LONGEST_RUN <= path.stat().st_mtime <= end and sign in _content(path):
                yield path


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
