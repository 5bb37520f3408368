"""Who has finished, and what is still needed."""

from dataclasses import dataclass

from facerecall.design.settings import Settings
from facerecall.records.archive import Archive
from facerecall.records.locks import is_running
from facerecall.records.record import Record, judges_of


@dataclass(frozen=True)
class ParticipantStatus:
    id: str
    state: str
    composites: int
    judges: int


@dataclass(frozen=True)
class Status:
    participants: list[ParticipantStatus]
    judges_finished: int
    participants_needed: int
    judges_needed: int
    """For the composites that exist."""
    notes: list[str]
    problems: list[str]


def status(archive: Archive, settings: Settings) -> Status:
    records, problems = archive.read_all()
    judges = {id: sum(each.counts for each in own) for id, own in judges_of(records).items()}
    notes = []
    for record in records:
        if record.manifest.person.role == "judge" and not record.counts:
            notes.append(f"Judge {record.id}: {_state(record)}.")
        for made in record.constructions:
            if made.faults:
                faults = ", and ".join(made.faults)
                notes.append(f"Left out: {record.id}'s trial of {made.target.person}, as {faults}.")
    participants = [
        ParticipantStatus(r.id, _state(r), sum(not c.faults for c in r.constructions), judges[r.id])
        for r in sorted(records, key=lambda record: record.manifest.person.slot)
        if r.manifest.person.role == "participant"
    ]
    usable = [each for each in participants if each.state == "finished" and each.composites]
    quota = settings.judging.judges_per_participant
    return Status(
        participants,
        sum(judges.values()),
        max(0, settings.participants - len(usable)),
        sum(max(0, quota - each.judges) for each in usable),
        notes,
        problems,
    )


def _state(record: Record) -> str:
    if record.excluded:
        return f"excluded, {record.excluded}"
    if record.finished:
        return "finished"
    doing = "running" if is_running(record.folder) else "stopped"
    return f"{doing} at screen {len(record.answers) + 1}"
