"""A study's results folder: real people's, or the pilot's. The two never mix."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import read_table, tidy
from facerecall.records.materials import Materials
from facerecall.records.naming_codes import Codes
from facerecall.records.record import END_MARK, LOG, MANIFEST, Record, cut_short, read_record

SPOILT_COLUMNS = ("page", "reason")
_LEAST_FREE_BYTES = 100_000_000


class Archive:
    def __init__(self, study: Path, *, pilot: bool) -> None:
        if not (study / "study.toml").is_file():
            raise UserError(
                f"{study}: there is no study.toml here. Give a study's folder, "
                "or make a study with facerecall init."
            )
        self.study, self.pilot = study, pilot
        self.folder = study / "results" / "pilot" if pilot else study / "results"
        self.sessions = self.folder / "sessions"
        self.spoilt = self.folder / "paper" / "spoilt.csv"
        self.codes: Mapping[str, int | None] = {}
        """Of typed names, as `read_codes` last found them. They can decide who is excluded."""
        self.materials = Materials(self.folder / "materials")

    def read_codes(self) -> None:
        self.codes = Codes(self.folder).codes

    def folders(self) -> list[Path]:
        return sorted(self.sessions.iterdir()) if self.sessions.is_dir() else []

    def read(self, folder: Path) -> Record | None:
        """None if no session has begun in that folder."""
        if not (folder / MANIFEST).is_file():
            # The manifest is written after the empty log, and before its first event.
            if (folder / LOG).is_file() and (folder / LOG).read_bytes().count(b"\n") > 1:
                raise UserError(f"{folder / MANIFEST}: it is missing. Restore it from a backup.")
            return None
        record = read_record(folder, self.codes)
        if record.manifest.simulated != self.pilot:
            kind = "simulated" if record.manifest.simulated else "real"
            raise UserError(
                f"{folder}: this session is {kind}, and the others here are not. Move it out."
            )
        if record.id != tidy(folder.name):
            raise UserError(
                f'{folder}: it holds the session of "{record.id}". '
                "Give the folder that name again, or move it out of the study if it is a copy."
            )
        return record

    def read_all(self) -> tuple[list[Record], list[str]]:
        """The sessions that can be read, and what is wrong with the others."""
        records: list[Record] = []
        problems: list[str] = []
        try:
            self.read_codes()
        except UserError as error:
            problems.extend(error.problems)
        for folder in self.folders():
            try:
                has_ended = (folder / END_MARK).exists()  # asked first, as it may end meanwhile
                if record := self.read(folder):
                    if has_ended and not record.finished:
                        raise cut_short(folder)
                    records.append(record)
            except UserError as error:
                problems.extend(error.problems)
        return records, problems

    def spoilt_pages(self) -> dict[str, str]:
        """Why each was spoilt, by its code, unless it has been corrected and imported since."""
        rows = read_table(self.spoilt, SPOILT_COLUMNS).values() if self.spoilt.exists() else ()
        return {
            row["page"]: row["reason"]
            for row in rows
            if not (self.sessions / f"paper-{row['page']}" / MANIFEST).exists()
        }

    def storage_problems(self) -> list[str]:
        place = next(each for each in (self.sessions, self.folder, self.study) if each.is_dir())
        try:
            TemporaryFile(dir=place).close()
        except OSError as error:
            return [
                f"{place}: it cannot be written ({error.strerror}). Move the study to a folder "
                "that can."
            ]
        if shutil.disk_usage(place).free < _LEAST_FREE_BYTES:
            return [f"{place}: its disk has less than 100 MB free. Make room before a session."]
        return []
