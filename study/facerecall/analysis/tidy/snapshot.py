"""A study's data at one moment, so that a report made while people answer agrees with itself."""

from dataclasses import replace

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.frozen import Frozen
from facerecall.records.archive import Archive
from facerecall.records.discards import Discard
from facerecall.records.record import Record
from facerecall.records.withdrawals import withdrawn


class Snapshot(Frozen):
    logs: dict[str, tuple[int, bool]]
    """By folder, how many events a log had, and whether its last line was torn."""
    spoilt_pages: dict[str, str]
    withdrawn: dict[str, dict[str, int]]
    naming_codes: dict[str, int | None]
    discards: dict[str, Discard]

    def read_again(self, archive: Archive) -> list[Record]:
        """The sessions as they were. A log only grows, so its first events are those of then."""
        records, archive.codes, archive.discards = [], self.naming_codes, self.discards
        for name, (count, was_torn) in self.logs.items():
            record = archive.read(archive.sessions / name)
            if not record and withdrawn(archive.folder) != self.withdrawn:
                continue  # screened out since then, and so with nothing in any table of results
            if not record or len(record.events) < count:
                raise UserError(f"{archive.sessions / name}: it has just changed. Report again.")
            torn = (record.torn or b"?") if was_torn else b""
            records.append(replace(record, events=record.events[:count], torn=torn))
        return records


def take_snapshot(archive: Archive) -> tuple[Snapshot, list[Record]]:
    records, problems = archive.read_all()
    if problems:
        raise UserError(*problems)
    snapshot = Snapshot(
        logs={each.folder.name: (len(each.events), bool(each.torn)) for each in records},
        spoilt_pages=archive.spoilt_pages(),
        withdrawn={role: dict(rules) for role, rules in withdrawn(archive.folder).items()},
        naming_codes=dict(archive.codes),
        discards=dict(archive.discards),
    )
    return snapshot, records
