"""Leaving a session out of the results, with a reason. None of its files is touched."""

from datetime import UTC, datetime
from pathlib import Path

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.archive import Archive
from facerecall.records.copies import fingerprint
from facerecall.records.discards import Discard, read_discards, write_discards
from facerecall.records.locks import lock_on
from facerecall.records.record import loose_person
from facerecall.sessions.finding import find_session

LONGEST_REASON = 500


def discard(study: Path, typed: str, reason: str) -> str:
    """Returns the session's ID."""
    if not 0 < len(reason := tidy(reason)) <= LONGEST_REASON:
        raise UserError(
            f"Say why the session is discarded, in up to {LONGEST_REASON} characters. The report "
            "will give that reason."
        )
    return _decide(study, typed, reason)


def take_back(study: Path, typed: str) -> str:
    """Let a discarded session count again. Returns its ID."""
    return _decide(study, typed, "")


def _decide(study: Path, typed: str, reason: str) -> str:
    archive = Archive(study, pilot=False)
    folder = find_session(archive, typed)
    if not folder.is_dir():
        raise UserError(f'{archive.sessions}: "{typed}" has no session, so does not count anyway.')
    id, role = tidy(folder.name), loose_person(folder).get("role", "participant")
    with lock_on(archive.folder):
        discards = read_discards(archive.folder)
        if not (reason or (id in discards and discards[id].reason)):
            raise UserError(f'{folder}: "{id}" is not discarded, so there is nothing to undo.')
        own = Discard(
            role=role, reason=reason, fingerprint=fingerprint(folder), time=datetime.now(UTC)
        )
        write_discards(archive.folder, discards | {id: own})
    return id
