"""Who has finished, and what is still needed."""

from collections import Counter
from dataclasses import dataclass

from facerecall.records.archive import Archive
from facerecall.records.locks import is_running
from facerecall.records.record import Record, judges_of
from facerecall.settings.factors import label
from facerecall.settings.models import Settings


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
        notes += [
            f"Left out: {record.id}'s trial of {each.target.person}, as {each.fault_words}."
            for each in record.trials
            if each.faults
        ]
    participants = [
        ParticipantStatus(r.id, _state(r), sum(not c.faults for c in r.constructions), judges[r.id])
        for r in sorted(records, key=lambda record: record.manifest.person.slot)
        if r.manifest.person.role == "participant"
    ]
    usable = [r for r in records if r.counts and r.trials]
    groups = Counter(label(r.manifest.person.levels) for r in usable if r.manifest.person.levels)
    if groups:
        notes.append(
            "Finished: " + "; ".join(f"{n} in {name}" for name, n in sorted(groups.items())) + "."
        )
    judging, makers = settings.judging, [record for record in usable if record.judgeable]
    kinds = Counter(r.judge_kind for r in records if r.counts)
    quota = judging.judges_per_participant
    short = [quota - judges[record.id] for record in makers]
    short += [quota - kinds["mean_face"]] * bool(judging.mean_face and makers)
    short += [
        judging.mock_witnesses - sum(_is_current_mock(record, settings) for record in records)
    ]
    return Status(
        participants,
        sum(judges.values()) + kinds["mean_face"] + kinds["mock_witness"],
        max(0, settings.participants - len(usable)),
        sum(max(0, each) for each in short),
        notes,
        problems,
    )


def _is_current_mock(record: Record, settings: Settings) -> bool:
    def lineups(each: Settings) -> object:
        return each.targets, each.judging.lineup_size, each.memory.lineup_size

    is_mock = record.judge_kind == "mock_witness"
    return is_mock and record.counts and lineups(record.manifest.settings) == lineups(settings)


def _state(record: Record) -> str:
    return record.state(is_running=not record.finished and is_running(record.folder))
