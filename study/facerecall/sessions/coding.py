"""The typed names that are the analyst's to code, straight from the logs."""

from collections.abc import Iterator, Sequence

from facerecall.design.names import score
from facerecall.design.tasks import tasks
from facerecall.records.record import Record
from facerecall.sessions.counts import Counts


def typed_names(records: Sequence[Record]) -> Iterator[tuple[str, str, int | None]]:
    """Each (target, answer, score) that reaches a table."""
    if not records:
        return
    counts = Counts(records[0].manifest.settings, records)
    for record in counts.judges:
        for work in record.works:
            stands = record.judge_kind != "composites" or counts.stands(work.composite)
            target = work.composite.target.person
            for task in (tasks()["naming"], tasks()["photograph_naming"]):
                answers = work.on(task.name) if stands or not task.is_about_composites else []
                for typed in filter(None, (answer.typed for answer in answers)):
                    yield target, typed, score(work.settings, work.codes, target, typed)
