"""events.csv: one line per event, appended and flushed to disk before the session moves on."""

import csv
import io
import json
import os
import zlib
from contextlib import suppress
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

from facerecall.design.logged import Event
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole

csv.field_size_limit(2**30)  # a grid's weights fill one cell


class _Floats(dict[str, float]):
    """Weights are rounded, so a large study has millions of them and few different ones."""

    def __missing__(self, text: str) -> float:
        return self.setdefault(text, float(text)) if len(self) < 200_000 else float(text)


_NAMES = [each.name for each in fields(Event)]
COLUMNS = ["row", *_NAMES, "check"]
_HEADER = ",".join(COLUMNS).encode()
_READERS: dict[str, Any] = {
    **dict.fromkeys(["screen", "trial", "round", "position", "correct"], int),
    **dict.fromkeys(["elapsed", "seconds"], float),
    "details": json.JSONDecoder(parse_float=_Floats().__getitem__).decode,
}


def read_log(path: Path) -> tuple[list[Event], bytes]:
    """The events, and the torn last line if a crash left one. Other damage is an error."""
    if not path.is_file():
        raise UserError(f"{path}: the log is missing. Restore it from a backup.")
    *lines, torn = path.read_bytes().split(b"\n")
    lines = [line.removesuffix(b"\r") for line in lines]
    if lines[:1] != [_HEADER] and (lines or not _HEADER.startswith(torn)):
        raise _damaged(path, 1)
    events = []
    for row, line in enumerate(lines[1:], 1):
        body = line.rpartition(b",")[0]
        if line != _sealed(body) or not body.startswith(b"%d," % row):
            raise _damaged(path, row + 1)
        cells = zip(_NAMES, next(csv.reader([body.decode()]))[1:], strict=True)
        events.append(
            Event(**{name: _READERS.get(name, str)(cell) for name, cell in cells if cell})
        )
    return events, torn


def create_log(path: Path) -> None:
    write_whole(path, _HEADER + b"\n")


def set_aside(path: Path, torn: bytes) -> Path:
    """Move a torn last line to a file of its own, so that the log can go on."""
    names = (path.with_name(f"torn-{number}.txt") for number in count(1))
    aside = next(name for name in names if not name.exists())
    write_whole(aside, torn)
    os.truncate(path, path.stat().st_size - len(torn))
    return aside


class LogWriter:
    def __init__(self, path: Path, rows: int) -> None:
        self._path, self._rows = path, rows
        try:
            self._file = path.open("ab", buffering=0)
        except OSError as error:
            raise _unwritable(path, error) from None

    def append(self, event: Event) -> None:
        """When this returns, the event is on the disk."""
        details = json.dumps(event.details, separators=(",", ":")) if event.details else ""
        cells = {**vars(event), "details": details}.values()
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(
            [
                self._rows + 1,
                *(" ".join(c.splitlines()) if isinstance(c, str) else c for c in cells),
            ]
        )
        rest, start = _sealed(text.getvalue().encode()) + b"\n", self._file.tell()
        try:
            if not os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):
                raise OSError(0, "another program replaced it")
            while rest:
                rest = rest[self._file.write(rest) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(start)
                self._file.seek(start)
            raise _unwritable(self._path, error) from None
        self._rows += 1

    def close(self) -> None:
        self._file.close()


def _sealed(body: bytes) -> bytes:
    # The letter keeps spreadsheets from taking the checksum for a number.
    return b"%s,c%08x" % (body, zlib.crc32(body))


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(
        f"{path}: it cannot be written ({error.strerror}). Earlier responses are safe. Free some "
        "disk space, allow writing, or close the program that has it open. Then resume the "
        "session with the same ID."
    )


def _damaged(path: Path, line: int) -> UserError:
    return UserError(
        f"{path}, line {line}: this is not what the session wrote. The log was edited, re-saved "
        "by a spreadsheet, or damaged. Restore it from a backup, or move this session's folder "
        "out of the study to go on without it."
    )
