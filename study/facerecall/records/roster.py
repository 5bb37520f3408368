"""Who holds which slot. It rereads only what has changed, so that thousands can enrol."""

import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock

from facerecall.design.people import Judge
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.archive import Archive
from facerecall.records.locks import is_running
from facerecall.records.record import LOG, Record, loose_person, was_given


class Roster:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._ours: dict[str, BaseFileLock] = {}
        """Sessions that this process opened, which need no rereading while they stay open."""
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
        self._watched: dict[str, tuple[int, int] | None] = {}
        self._slots: dict[str, dict[str, int]] = defaultdict(dict)

    def refresh(self) -> None:
        folder = self._archive.sessions
        names = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
        self._ours = {name: lock for name, lock in self._ours.items() if lock.is_locked}
        finished = [name for name, record in self.participants.items() if record.finished]
        if self._names - names or any(self._watched[n] != self._stamp(n) for n in finished):
            self._forget()  # a session was discarded or replaced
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
        for name in stale:
            self._count(name)

    def opened(self, record: Record, lock: BaseFileLock) -> None:
        if (name := record.folder.name) not in self._names:
            self._add(name)
        self._ours[name] = lock
        self.running.add(name)
        self._file(record)
        self._count(name)

    def folders_like(self, id: str) -> list[Path]:
        """Those whose names differ from it in letter case at most."""
        return [self._archive.sessions / name for name in self._spellings.get(id.casefold(), ())]

    def holds_its_slot(self, record: Record) -> bool:
        if not record.finished:
            is_due = (back := record.expected_back) is not None and datetime.now(UTC) < back[1]
            return not record.excluded and (record.folder.name in self.running or is_due)
        return record.counts

    def damaged_slots(self) -> set[int]:
        """Participants whose logs may yet be restored keep their slots."""
        people = (loose_person(self._archive.sessions / name) for name in self.damaged)
        return {each["slot"] for each in people if each.get("role") == "participant"}

    def judges_slots(self, participant: str) -> dict[str, int]:
        """Of that participant's judges who count or are running, by folder name."""
        return self._slots[participant]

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
            record = record or self._archive.read(folder)
        except (UserError, OSError) as error:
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

    def _count(self, name: str) -> None:
        if (record := self.judges.get(name)) and isinstance(judge := record.manifest.person, Judge):
            self._slots[judge.participant].pop(name, None)
            makers = (each for each in self.participants.values() if each.id == judge.participant)
            is_live = judge.kind != "composites" or any(was_given(judge, each) for each in makers)
            if self.holds_its_slot(record) and is_live:
                self._slots[judge.participant][name] = judge.slot

    def _stamp(self, name: str) -> tuple[int, int] | None:
        try:
            facts = (self._archive.sessions / name / LOG).stat()
        except OSError:
            return None
        return facts.st_size, facts.st_mtime_ns
