"""The record of the files that facerecall wrote, so that it deletes and overwrites no others.

Every file that a command makes again and again is written and removed through `Written`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from facerecall.plumbing.english import counted
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import refuse_newer_format, sha256, write_whole

RECORD, REPLACED = ".facerecall-written", "replaced"
FORMAT = 1
_MOST_NAMED = 3
_NEW = re.compile(r" \(new( \d+)?\)$")


class Written:
    """Of the files in and below one folder. Several processes can add to it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._record = folder, folder / RECORD

    @property
    def is_begun(self) -> bool:
        return self._record.is_file()

    def write(self, path: Path, content: bytes) -> None:
        """A file of the user's that has this name goes to the folder for replaced files."""
        if self._is_in_the_way(path, content):
            self._set_aside(path)
        self._write(path, content)

    def write_draft(self, path: Path, content: bytes) -> None:
        """For a file that people go on to edit. Theirs stays, and this one goes beside it."""
        stem = path.stem
        later = (f"{stem} (new {n})" if n > 1 else f"{stem} (new)" for n in count(1))
        while self._is_in_the_way(path, content):
            path = path.with_stem(next(later))
        self._write(path, content)

    def refuse_to_replace(self, path: Path) -> None:
        """For a file that the user has named."""
        if path.exists() and not self.is_ours(path):
            raise UserError(f"{path}: it exists already, and is left as it is. Name a new file.")

    def is_ours(self, path: Path) -> bool:
        """Whether it was written here, and is unchanged."""
        return _has_any(path, self._hashes_of(path))

    def is_edited(self, path: Path) -> bool:
        return bool(self._hashes_of(path)) and not self.is_ours(path)

    def ours(self, *places: Path) -> list[Path]:
        """The files at or below those places that were written here, and are unchanged."""
        return [
            path
            for path, hashes in sorted(self._hashes().items())
            if any(map(path.is_relative_to, places)) and _has_any(path, hashes)
        ]

    def others(self, *places: Path) -> list[Path]:
        """All the other files there."""
        return sorted({*files_at(places)} - {*self.ours(*places)})

    def remove(self, *places: Path) -> None:
        """Only what is `ours`, with any folder that this leaves empty."""
        for path in self.ours(*places):
            path.unlink()
            self._remove_empty_folders(path.parent)
        if self.is_begun:
            hashes = self._hashes().items()
            self._begin((path, each) for path, own in hashes if path.exists() for each in own)

    def clear(self, *places: Path) -> None:
        """Like `remove`. A file that was written here and edited since is set aside too."""
        self.remove(*places)
        for path in self._hashes():
            if any(map(path.is_relative_to, places)) and path.is_file():
                self._set_aside(path)
                self._remove_empty_folders(path.parent)

    def make_way(self, *paths: Path) -> None:
        """So that those names are free, whoever's files have them."""
        self.remove(*paths)
        for path in filter(Path.exists, paths):
            self._set_aside(path)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Begin the record with files that were written before there was one."""
        self._begin((path, sha256(path.read_bytes())) for path in paths)

    def notes(self) -> Iterator[str]:
        """What the user should know of their own files."""
        newer = [path for path in self._hashes() if _NEW.search(path.stem) and path.exists()]
        for path in newer[:_MOST_NAMED]:
            theirs = path.with_stem(_NEW.sub("", path.stem))
            yield f"{theirs} may be yours, and is left as it is. The new one is {path.name}."
        if more := newer[_MOST_NAMED:]:
            yield f"The same holds for {counted(len(more), 'more file')}."
        if (replaced := self.folder / REPLACED).is_dir():
            yield f"Files that you had changed, or that were in the way, are kept in {replaced}."

    def _write(self, path: Path, content: bytes) -> None:
        # The record comes first, so that a crash leaves no file of ours that it lacks.
        if not self.is_begun:
            self._begin(())
        if (digest := sha256(content)) not in self._hashes_of(path):
            with self._record.open("ab") as record:
                record.write(self._line(path, digest))
        write_whole(path, content)

    def _is_in_the_way(self, path: Path, content: bytes) -> bool:
        return path.exists() and not (_has_any(path, [sha256(content)]) or self.is_ours(path))

    def _set_aside(self, path: Path) -> None:
        aside = self.folder / REPLACED / path.relative_to(self.folder)
        numbered = (aside.with_stem(f"{path.stem} {n}") if n > 1 else aside for n in count(1))
        aside.parent.mkdir(parents=True, exist_ok=True)
        path.rename(next(each for each in numbered if not each.exists()))

    def _remove_empty_folders(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self.folder:
                folder.rmdir()
                folder = folder.parent

    def _begin(self, files: Iterable[tuple[Path, str]]) -> None:
        lines = (self._line(*each) for each in files)
        write_whole(self._record, json.dumps({"format": FORMAT}).encode() + b"".join(lines))

    def _line(self, path: Path, digest: str) -> bytes:
        return b"\n" + json.dumps([path.relative_to(self.folder).as_posix(), digest]).encode()

    def _hashes_of(self, path: Path) -> set[str]:
        """It parses only the lines that matter, since an export may write thousands of files."""
        name = json.dumps(path.relative_to(self.folder).as_posix()).encode()
        own = (line for line in self._lines() if name in line or b'"format"' in line)
        return self._parsed(own).get(path, set())

    def _hashes(self) -> dict[Path, set[str]]:
        return self._parsed(self._lines())

    def _lines(self) -> list[bytes]:
        return self._record.read_bytes().splitlines() if self.is_begun else []

    def _parsed(self, lines: Iterable[bytes]) -> dict[Path, set[str]]:
        """A line that cannot be read is passed over, which only makes its file the user's."""
        hashes = defaultdict(set)
        for line in lines:
            with suppress(ValueError):
                match json.loads(line):
                    case {"format": found}:
                        refuse_newer_format(self._record, found, FORMAT)
                    case [str(name), str(digest)] if _is_below(Path(name)):
                        hashes[self.folder / name].add(digest)
        return dict(hashes)


def write_named(path: Path, content: bytes) -> None:
    """A file that the user has named. It replaces only an earlier one of ours."""
    written = Written(path.parent)
    if not _has_any(path, [sha256(content)]):
        written.refuse_to_replace(path)
    written.write(path, content)


def files_at(places: Iterable[Path]) -> Iterator[Path]:
    """Those that are files, and the files below those that are folders."""
    for place in places:
        yield from filter(Path.is_file, place.rglob("*") if place.is_dir() else [place])


def _is_below(name: Path) -> bool:
    return not name.anchor and ".." not in name.parts


def _has_any(path: Path, hashes: Iterable[str]) -> bool:
    return bool(hashes) and path.is_file() and sha256(path.read_bytes()) in hashes
