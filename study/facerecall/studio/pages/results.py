"""Coding typed names, the report, the export, and withdrawing someone."""

from typing import Any

from pydantic import Field

from facerecall.design.study import CATALOGUE
from facerecall.faces.catalogue import by_person, person_key, read_catalogue
from facerecall.records.archive import Archive
from facerecall.records.naming_codes import Codes
from facerecall.records.places import EXPORT, MANIFEST, PUBLICATION
from facerecall.sessions.withdrawal import Withdrawal
from facerecall.studio.workspace import Change, ConflictError, Workspace

DOWNLOADS = ("tables", PUBLICATION, EXPORT)


class OfData(Change):
    pilot: bool


class Coding(OfData):
    target: str
    answer: str
    was: bool | None
    code: bool | None


class Exporting(OfData):
    free_text: bool
    composites: bool


class Withdrawing(Change):
    id: str = Field(min_length=1, max_length=100)
    is_sure: bool = False


def view(workspace: Workspace) -> dict[str, Any]:
    settings, entries = workspace.settings(), read_catalogue(workspace.folder / CATALOGUE)
    people = by_person(entry for entry in entries if entry.role == "target")
    return {
        "is_named": any("naming" in task for task in settings.judging.tasks),
        "targets": {
            each.person: {"names": each.names, "path": rows[0].photograph}
            for each in settings.targets
            if (rows := people.get(person_key(each.person)))
        },
        "people": [
            {"id": each.id, "role": each.manifest.person.role, "began": each.events[0].time}
            for each in Archive(workspace.folder, pilot=False).read_all()[0]
            if each.events
        ],
        "real": _data(Archive(workspace.folder, pilot=False)),
        "pilot": _data(Archive(workspace.folder, pilot=True)),
    }


def _data(archive: Archive) -> dict[str, Any]:
    report, codes = archive.folder / "report.html", Codes(archive.folder)
    sources = [*archive.sessions.glob("*/events.csv"), *[codes.path] * codes.path.exists()]
    made = report.stat().st_mtime if report.is_file() else None
    return {
        "sessions": sum(1 for _ in archive.sessions.glob(f"*/{MANIFEST}")),
        "reported": made,
        "is_outdated": bool(made and any(path.stat().st_mtime > made for path in sources)),
        "downloads": [name for name in DOWNLOADS if (archive.folder / name).is_dir()],
        "answers": [
            {"target": target, "answer": answer, "code": None if code is None else bool(code)}
            for target, answer, code in codes.answers()
        ],
    }


def gather(workspace: Workspace, change: OfData) -> None:
    """Bring the names to code up to date."""
    command = ["list-names", workspace.folder, *["--pilot"] * change.pilot]
    workspace.start("gather", "Gathering the typed names", command, can_stop=True)


def code(workspace: Workspace, change: Coding) -> None:
    with workspace.alone():
        codes = Codes(Archive(workspace.folder, pilot=change.pilot).folder)
        if (change.target, change.answer, change.was) not in codes.answers():
            raise ConflictError(
                "That answer has been coded elsewhere, and your code was not saved. The page now "
                "shows the codes as they are."
            )
        codes.code(change.target, change.answer, change.code)


def report(workspace: Workspace, change: OfData) -> None:
    options = [workspace.folder, *["--pilot"] * change.pilot]
    commands = (["verify", *options, "--restore"], ["report", *options])
    workspace.start("report", "Making the report", *commands, can_stop=True)


def export(workspace: Workspace, change: Exporting) -> None:
    options = ["--pilot"] * change.pilot + ["--free-text"] * change.free_text
    options += ["--composites"] * change.composites
    workspace.start("export", "Exporting", ["export", workspace.folder, *options])


def withdraw(workspace: Workspace, change: Withdrawing) -> list[str]:
    """What would be removed or, once the experimenter is sure, which files are left to look at."""
    with workspace.alone(), Withdrawal(workspace.folder, change.id, pilot=False) as withdrawal:
        if not change.is_sure:
            return workspace.plain([*withdrawal.summary()])
        withdrawal.carry_out()
    return workspace.plain(withdrawal.leftovers())


ACTIONS = (gather, code, report, export, withdraw)
