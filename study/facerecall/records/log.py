"""events.csv: one line per event, appended and flushed to disk before the session moves on.

A spare copy follows it line by line, under a name that no spreadsheet opens.
"""

import csv
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from itertools import count, islice
from pathlib import Path
from typing import Any

from facerecall.design.reading.logged import Event
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.records.places import SPARE_LOG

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


def read_intact(path: Path) -> tuple[list[Event], bytes, Path]:
    """As `read_log`, and the file that was read. That is the spare if the log has been changed."""
    try:
        return *read_log(path), path
    except UserError:
        spare = path.with_name(SPARE_LOG)
        with suppress(UserError, OSError):
            events, torn = read_log(spare)
            # After a power cut, the spare may lack the last rows.
            rows = re.findall(rb'(?m)^"?(\d{1,9})"?[,;\t]', path.read_bytes())
            if not torn and len(events) >= max(map(int, rows), default=1):
                return events, torn, spare
        raise


def first_line(path: Path) -> bytes:
    """That of the first event, as the session wrote it. Empty if there is none."""
    found = []
    for each in (path, path.with_name(SPARE_LOG)):
        with suppress(OSError), each.open("rb") as file:
            if (line := b"".join(islice(file, 1, 2))).endswith(b"\n"):
                found.append(line := line.rstrip())
                if line == _sealed(line.rpartition(b",")[0]):
                    return line
    return found[0] if found else b""


def restore(path: Path) -> Path:
    """Put the spare's content back in a log that was changed. Returns where that one is kept."""
    aside = _unused(path, "edited-{}.csv")
    write_whole(aside, path.read_bytes())
    write_whole(path, path.with_name(SPARE_LOG).read_bytes())
    return aside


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
    aside = _unused(path, "torn-{}.txt")
    write_whole(aside, torn)
    os.truncate(path, path.stat().st_size - len(torn))
    return aside


def _unused(beside: Path, pattern: str) -> Path:
    names = (beside.with_name(pattern.format(number)) for number in count(1))
    return next(name for name in names if not name.exists())


class LogWriter:
    def __init__(self, path: Path, rows: int) -> None:
        self._path, self._is_batching = path, False
        try:
            self._file = path.open("ab", buffering=0)
        except OSError as error:
            raise _unwritable(path, error) from None
        self._opened = os.fstat(self._file.fileno())
        self._rows, self._size = self._synced = rows, self._opened.st_size
        self._spare, self._unspared = path.with_name(SPARE_LOG), b""
        with suppress(OSError):  # the log is whole without it
            content = path.read_bytes()
            if self._spare.exists() and not content.startswith(self._spare.read_bytes()):
                self._spare.rename(_unused(path, "torn-{}.txt"))
            self._spare.write_bytes(content)

    def append(self, event: Event) -> None:
        """When this returns, the event is on the disk. In a `batch`, it is when that ends."""
        details = json.dumps(event.details, separators=(",", ":")) if event.details else ""
        cells = {**vars(event), "details": details}.values()
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(
            [
                self._rows + 1,
                *(" ".join(c.splitlines()) if isinstance(c, str) else c for c in cells),
            ]
        )
        line = rest = _sealed(text.getvalue().encode()) + b"\n"
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise self._undone(error) from None
        self._rows, self._size = self._rows + 1, self._size + len(line)
        self._unspared += line
        if not self._is_batching:
            self.sync()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Events that share one wait for the disk."""
        self._is_batching = True
        try:
            yield
        finally:
            self._is_batching = False
            self.sync()

    def sync(self) -> None:
        if (self._rows, self._size) == self._synced:
            return
        try:
            if not os.path.samestat(self._opened, self._path.stat()):
                raise OSError(0, "another program replaced it")
            os.fsync(self._file.fileno())
        except OSError as error:
            raise self._undone(error) from None
        self._synced = self._rows, self._size
        lines, self._unspared = self._unspared, b""
        with suppress(OSError), self._spare.open("ab", buffering=0) as spare:
            spare.write(lines)

    def _undone(self, error: OSError) -> UserError:
        """Take back whatever may not have reached the disk."""
        self._rows, self._size = self._synced
        self._unspared = b""
        with suppress(OSError):
            self._file.truncate(self._size)
        return _unwritable(self._path, error)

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
        "by a spreadsheet, or damaged. Restore it from a backup, or go on without this session "
        "by running facerecall discard."
    )
