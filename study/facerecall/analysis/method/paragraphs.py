"""The Method's paragraphs, in order."""

from collections.abc import Iterator

from facerecall.analysis.method.factors import design
from facerecall.analysis.method.judging import judging, other_composites
from facerecall.analysis.method.materials import materials
from facerecall.analysis.method.people import exclusions, lost_trials, people
from facerecall.analysis.method.procedure import procedure
from facerecall.analysis.report.flow import (
    BEGAN,
    TRIALS,
    flows,
    left_out_by_condition,
    people_left_out,
)
from facerecall.analysis.results import Results
from facerecall.plumbing.english import listed, quoted


def method(results: Results) -> list[str]:
    """There are none until someone counts. A report adds one on the analysis."""
    out, steps = {*people_left_out(results)["id"]}, flows(results)
    records = [record for record in results.records if record.counts and record.id not in out]
    if not records:
        return []
    participants = [record for record in records if not record.judge_kind]
    judges = [record for record in records if record.judge_kind]
    parts = [
        ["SIMULATED: no person took part, and the times are modelled."] * results.simulated,
        [
            *people("participant", participants, steps["participants"], results),
            *lost_trials(steps[TRIALS]),
        ]
        if participants
        else [],
        design(participants, judges, results.setups(), is_pilot=results.simulated),
        [*materials(records, results), *other_composites(results)],
        procedure(participants, results) if participants else [],
        [*people("judge", judges, steps["judges"], results), *judging(judges, results)]
        if judges
        else [],
        [*exclusions(participants, judges), *_by_condition(results)],
    ]
    return [text for part in parts if (text := " ".join(part))]


def _by_condition(results: Results) -> Iterator[str]:
    for role, rows in left_out_by_condition(results).groupby("role"):
        counts = zip(rows["left out"], rows[BEGAN], rows["condition"], strict=True)
        words = listed(f"{out} of {began} in {quoted(name)}" for out, began, name in counts)
        yield f"The {role!s}s who were left out were {words}."
