"""The sessions of a study. It rereads only what has changed, so that thousands can enrol."""

import os
import time
from collections import defaultdict, deque
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock

from facerecall.design.people import Judge
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.archive import Archive
from facerecall.records.discards import DISCARDED
from facerecall.records.locks import is_running
from facerecall.records.naming_codes import FILE
from facerecall.records.places import LOG
from facerecall.records.record import Record, loose_person

_STALE_SECONDS = 1


class Roster:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._ours: dict[str, BaseFileLock] = {}
        """Sessions that this process opened, which need no rereading while they stay open."""
        self._closed: deque[str] = deque()
        self._decision_stamps: list[tuple[int, ...] | None] = []
        self._listed_at = 0.0
        self._folder_stamp: tuple[int, ...] | None = None
        self._forget()

    def _forget(self) -> None:
        self.participants: dict[str, Record] = {}
        self.judges: dict[str, Record] = {}
        """Like `participants`, by folder name. Damaged sessions are in neither."""
        self.damaged: dict[str, str] = {}
        """What is wrong with each."""
        self.running: set[str] = set()
        self._names: set[str] = set()
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._watched: dict[str, tuple[int, ...] | None] = {}
        self._changed: dict[str, Record] | None = None
        self._marks: set[str] = set()
        with suppress(UserError):  # check and report name it
            self._marks = self._archive.marks()

    def refresh(self) -> None:
        folder = self._archive.sessions
        self._listed_at, self._folder_stamp = time.monotonic(), _stamp_of(folder)
        names = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
        self._ours = {name: lock for name, lock in self._ours.items() if lock.is_locked}
        finished = [name for name, record in self.participants.items() if record.finished]
        is_replaced = any(self._watched[name] != self._stamp(name) for name in finished)
        if self._has_new_decisions() or self._names - names or is_replaced:
            self._forget()
        for name in names - self._names:
            self._add(name)
        stale = [
            name
            for name, stamp in self._watched.items()
            if not (name in self._ours and name in self.running)
            and (name in self.running or stamp is None or stamp != self._stamp(name))
        ]
        for name in stale:
            self._read(name)
        for record in filter(None, map(self.judges.get, self._watched.keys() - self.running)):
            self._file(record)  # their time to come back may have run out

    def catch_up(self) -> None:
        """Like `refresh`, but may take a second to see what others did to a session of theirs."""
        is_stale = time.monotonic() - self._listed_at > _STALE_SECONDS
        if is_stale or self._folder_stamp != _stamp_of(self._archive.sessions):
            self.refresh()
        while self._closed:
            name = self._closed.popleft()
            if name in self._ours and not self._ours[name].is_locked:  # or it was opened again
                del self._ours[name]
                self._read(name)

    def changed_judges(self) -> list[Record] | None:
        """Since this was last asked. None if anything else has changed too."""
        changed, self._changed = self._changed, {}
        return None if changed is None else [*changed.values()]

    def opened(self, record: Record, lock: BaseFileLock) -> None:
        if (name := record.folder.name) not in self._names:
            self._add(name)
        self._ours[name] = lock
        self.running.add(name)
        self._file(record)
        self._folder_stamp = _stamp_of(self._archive.sessions)

    def closed(self, name: str) -> None:
        """Any thread may say this at any time. It saves asking a thousand locks at each arrival."""
        self._closed.append(name)

    def removed(self, name: str) -> None:
        """By this process. It saves reading every other session again."""
        self._names.discard(name)
        self.running.discard(name)
        for table in (self.participants, self.judges, self._watched, self._ours):
            table.pop(name, None)
        with suppress(ValueError):
            self._spellings[tidy(name).casefold()].remove(name)
        self._changed = None

    def folders_like(self, id: str) -> list[Path]:
        """Those whose names differ from it in letter case at most."""
        return [self._archive.sessions / name for name in self._spellings.get(id.casefold(), ())]

    def damaged_slots(self) -> set[int]:
        """Participants whose logs may yet be restored keep their slots."""
        people = (loose_person(self._archive.sessions / name) for name in self.damaged)
        return {each["slot"] for each in people if each.get("role") == "participant"}

    @property
    def records(self) -> list[Record]:
        return [*self.participants.values(), *self.judges.values()]

    def _has_new_decisions(self) -> bool:
        archive = self._archive
        before = (archive.codes, archive.discards)
        files = (archive.folder / FILE, archive.folder / DISCARDED, archive.study / "study.toml")
        stamps = [*map(_stamp_of, files)]
        if stamps != self._decision_stamps:
            self._decision_stamps = stamps
            with suppress(UserError, OSError):  # it turns nobody away. check and report name it
                archive.read_decisions()
        return (archive.codes, archive.discards) != before

    def _add(self, name: str) -> None:
        self._names.add(name)
        self._spellings[tidy(name).casefold()].append(name)
        self._watched[name] = None

    def _read(self, name: str) -> None:
        stamp, folder, record = self._stamp(name), self._archive.sessions / name, None
        if stamp is not None and stamp == self._watched[name]:
            record = self.participants.get(name) or self.judges.get(name)
        # Someone else's damaged log must not turn a person away. check and report name it.
        self.damaged.pop(name, None)
        try:
            if not record:
                self._archive.refuse_withdrawn(folder, self._marks)
                record = self._archive.read(folder)
        except (UserError, OSError) as error:
            if not self._archive.why_discarded(folder):
                self.damaged[name] = str(error)
        self._watched[name] = stamp if record else None
        self.running.discard(name)
        if record:
            self._file(record)
            if not record.finished and (name in self._ours or is_running(folder)):
                self.running.add(name)
            elif record.finished and name in self.judges:
                del self._watched[name]

    def _file(self, record: Record) -> None:
        is_judge = isinstance(record.manifest.person, Judge)
        (self.judges if is_judge else self.participants)[record.folder.name] = record
        if is_judge and self._changed is not None:
            self._changed[record.folder.name] = record
        else:
            self._changed = None

    def _stamp(self, name: str) -> tuple[int, ...] | None:
        return _stamp_of(self._archive.sessions / name / LOG)


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns, facts.st_nlink
