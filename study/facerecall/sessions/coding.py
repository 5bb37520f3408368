"""The typed names that are the analyst's to code, straight from the logs."""

from collections.abc import Iterator, Sequence

from facerecall.design.steps.naming import NAMING
from facerecall.design.steps.photograph_naming import PHOTOGRAPH_NAMING
from facerecall.design.steps.typed_names import score_of
from facerecall.records.record import Record
from facerecall.sessions.counts import Counts


def typed_names(records: Sequence[Record]) -> Iterator[tuple[str, str, int | None]]:
    """Each (target, answer, score) that reaches a table."""
    if not records:
        return
    counts = Counts(records[0].manifest.settings, records)
    for record in counts.judges:
        for step in record.history.of(NAMING, PHOTOGRAPH_NAMING):
            is_of_a_composite = step.kind is NAMING and record.judge_kind == "composites"
            if step.first.typed and (not is_of_a_composite or counts.stands(step.composites[0])):
                yield step.stamp.target, step.first.typed, score_of(step)
