"""What judges were given, and what they did with it."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from facerecall.analysis.method.procedure import lineups
from facerecall.analysis.method.words import spread, times
from facerecall.analysis.results import Results
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.design.tasks import tasks
from facerecall.plumbing.english import counted, either, listed, quoted
from facerecall.records.record import Record
from facerecall.settings.models import SOURCE

SEES = {
    "participant": "one participant's composites",
    "condition": "one composite of each target, all from one condition",
    "mixed": "one composite of each target, with the conditions rotated",
    "all": "every composite",
}


def other_composites(results: Results) -> Iterator[str]:
    others = results.other_composites
    if len(members := others["member_ids"].dropna()):
        sizes = either(str(size) for size in sorted(members.str.count(";") + 1))
        yield (
            f"The judges also saw {counted(len(members), 'average')}, each of {sizes} "
            "participants' composites of one target in one condition. An average was the mean in "
            "face space, scaled to lie as far from the mean face as its members did, with their "
            "commonest hair."
        )
    if len(outside := others.dropna(subset="image")):
        counts = Counter(outside[FACTOR + SOURCE])
        conditions = listed(f"{count} in {quoted(name)}" for name, count in counts.items())
        yield (
            f"In all, {counted(len(outside), 'composite was', 'composites were')} "
            f"made elsewhere: {conditions}. [Say how they were made.] Borders were removed, and "
            "every composite was shown in one frame and at one size."
        )


def judging(judges: Sequence[Record], results: Results) -> Iterator[str]:
    groups: dict[tuple[str, tuple[str, ...]], list[Record]] = {}
    for record in (record for record in judges if record.judge_kind == "composites"):
        settings = record.manifest.settings.judging
        groups.setdefault((settings.sees, settings.tasks), []).append(record)
    for (sees, _), records in groups.items():
        yield from _one_group(sees, records, results, is_all=len(records) == len(judges))
    if groups:
        yield from _presentation([record for records in groups.values() for record in records])
    about = [results.tables[t.table] for t in tasks().values() if t.is_about_composites]
    if len(pairs := pd.concat(rows[["composite_id", "judge"]] for rows in about).drop_duplicates()):
        yield f"A composite had {spread(pairs['composite_id'].value_counts(), 'judge')}."
    if results.naming["knew_target"].notna().any():
        yield (
            "A composite was scored only for judges who named its photograph (conditional naming)."
        )
    if len(results.judgements):
        yield from lineups(results.judgements, "that the composite's maker had studied")
    for table, words in (
        ("mean_face", "saw the mean face in place of composites, as a control"),
        ("mock_witnesses", "tested the lineups' fairness, as mock witnesses"),
    ):
        if count := results.tables[table]["judge"].nunique():
            yield f"Of the judges, {count} {words}."


def _one_group(
    sees: str, records: Sequence[Record], results: Results, *, is_all: bool
) -> Iterator[str]:
    ids, given = {r.id for r in records}, [c for r in records for c in r.manifest.given]
    others = ["averages"] * any(c.members for c in given)
    others += ["composites from elsewhere"] * any(not c.space_sha256 for c in given)
    has_conditions = len({(c.target.person, *c.target.levels.values()) for c in given}) > len(
        {c.target.person for c in given}
    )
    words = (
        SEES[sees]
        if has_conditions or sees in ("participant", "all")
        else "one composite of each target"
    )
    words += f", or else a set of {either(others)}" * (sees == "participant" and bool(others))
    if len({len(record.manifest.given) for record in records}) > 1:
        words = words.replace("one composite of each", "at most one composite of each")
    who = "Each judge" if is_all else f"Of the judges, {len(ids)}{' each' * (len(ids) > 1)}"
    order = ", in counterbalanced order" * any(len(r.manifest.given) > 1 for r in records)
    yield f"{who} saw {words}{order}."
    has_begun = False
    for task in tasks().values():
        if count := len(ids.intersection(results.tables[task.table]["judge"])):
            who = "They" if count == len(ids) else f"Of these, {count}"
            yield f"{who} {'then ' * has_begun}{task.method}."
            has_begun = True


def _presentation(judges: Sequence[Record]) -> Iterator[str]:
    """What no factor varied. The design has the rest."""
    ways = [work.settings.judging for record in judges for work in record.works]
    first = ways[0]
    if all(each.inner_faces for each in ways):
        yield "Only the inner part of each face was shown."
    if first.stretch != 1 and all(each.stretch == first.stretch for each in ways):
        yield f"Composites were shown at {times(first.stretch)} their height."
    if (percent := first.caricature_percent) and all(e.caricature_percent == percent for e in ways):
        yield f"Composites were caricatured by {percent:g}%."
