"""Forgetting someone who was screened out, and keeping only that there was such a person."""

from pathlib import Path

from facerecall.design.screening import SCREENED_OUT
from facerecall.records.archive import Archive
from facerecall.records.log import create_log
from facerecall.records.marks import session_mark
from facerecall.records.places import LOG, SPARE_LOG
from facerecall.records.removal import remove_session
from facerecall.records.withdrawals import Departure, count_departures


def forget_session(archive: Archive, folder: Path, role: str) -> None:
    departure = Departure(role, SCREENED_OUT, mark=session_mark(folder))
    # With an empty log, whatever is left at each moment reads as a session that has not begun.
    (folder / SPARE_LOG).unlink(missing_ok=True)
    create_log(folder / LOG)
    remove_session(folder)
    count_departures(archive.folder, archive.private, [departure])
