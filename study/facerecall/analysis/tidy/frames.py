"""From sessions to tidy tables: one row per thing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from facerecall.analysis.tidy.baselines import Baselines
from facerecall.analysis.tidy.codebook import COLUMNS, FACTOR
from facerecall.analysis.tidy.session_rows import Row, answer_rows, left, left_out, session_row
from facerecall.analysis.tidy.setups import setup_names
from facerecall.analysis.tidy.snapshot import Snapshot
from facerecall.analysis.tidy.trial_rows import construction_rows, memory_rows, trial_names
from facerecall.design.decisions import lineup_row
from facerecall.design.people import Judge
from facerecall.faces.catalogue import person_key
from facerecall.plumbing.spreadsheets import write_table
from facerecall.records.archive import Archive
from facerecall.records.record import Record, judges_of
from facerecall.records.trials import Construction

_WHOLE_NUMBERS = (
    *("position", "target_position", "rank", "rating", "confidence", "correct", "lineup_size"),
    *("sequential", "target_present", "same_photograph", "window_width", "window_height"),
)


def valid_constructions(records: Sequence[Record]) -> list[tuple[Record, Construction]]:
    return [
        (record, made)
        for record in records
        if record.counts
        for made in record.constructions
        if not made.faults
    ]


def tidy_tables(
    archive: Archive, records: Sequence[Record], snapshot: Snapshot
) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    rows["sessions"] = [session_row(record) for record in records]
    rows["left_out"] = [row for record in records for row in left_out(record)]
    rows["left_out"] += [
        {"id": f"paper-{code}", "role": "judge", "target": "", "rule": "spoilt the page"}
        | {"reason": f"a spoilt page: {reason}"}
        for code, reason in snapshot.spoilt_pages.items()
    ]
    counted = [record for record in records if record.counts]
    judges, baselines = judges_of(counted), Baselines(archive.materials)
    for record in counted:
        own = [*_participant_rows(archive, record, judges[record.id], baselines, snapshot)]
        for table, row in (*own, *_baseline_rows(record, snapshot)):
            rows[table].append(row)
    used = {row.get("judge") for table in rows.values() for row in table}
    for record in counted:
        if isinstance(record.manifest.person, Judge) and record.id not in used:
            rows["left_out"].append(left(record, "judged composites that are not in the tables"))
        else:
            rows["answers"] += answer_rows(record)
    rows["judgements"].sort(key=lambda row: (row["judge"], row["order"]))
    _respell_targets(rows)
    setups = setup_names(records)
    for table, who in (("sessions", "id"), ("constructions", "participant")):
        for row in rows[table]:
            row["setup"] = setups[row[who]]
    levels = (target.levels for record in records for target in record.manifest.person.targets)
    factors = [FACTOR + name for name in dict.fromkeys(name for each in levels for name in each)]
    tables = {name: _frame(name, rows[name], factors, archive.pilot) for name in COLUMNS}
    settings = (record.manifest.settings for record in records)
    declared = {
        FACTOR + n: [*own] for each in settings for n, own in (each.between | each.within).items()
    }
    for frame in tables.values():
        frame.attrs["levels"] = declared | {"lineup": ["before", "after", "later"]}
    return tables


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    columns, cells = [*map(str, frame.columns)], frame.astype(object).where(frame.notna(), None)
    rows = (dict(zip(columns, row, strict=True)) for row in cells.itertuples(index=False))
    write_table(path, columns, rows)


def _participant_rows(
    archive: Archive,
    record: Record,
    judges: Sequence[Record],
    baselines: Baselines,
    snapshot: Snapshot,
) -> Iterator[tuple[str, Row]]:
    for trial in record.trials:
        if trial.faults:
            continue
        rows = [*memory_rows(trial)]
        if isinstance(trial, Construction):
            rows += [each for judge in judges for each in _judged(judge, trial.trial, snapshot)]
            votes = [row for table, row in rows if table == "judgements"]
            rows += construction_rows(archive, record, trial, votes, baselines)
        names = trial_names(record, trial)
        yield from ((table, names | row) for table, row in rows)


def _baseline_rows(record: Record, snapshot: Snapshot) -> Iterator[tuple[str, Row]]:
    judge = record.manifest.person
    if not isinstance(judge, Judge) or judge.kind == "composites":
        return
    for each in judge.composites:
        for table, row in _judged(record, each.trial, snapshot):
            row |= {"target": each.target.person, "task": table.replace("judgements", "lineup")}
            row["version"] = judge.participant.strip("()")
            yield "mean_face" if judge.kind == "mean_face" else "mock_witnesses", row


def _judged(record: Record, trial: int, snapshot: Snapshot) -> Iterator[tuple[str, Row]]:
    """What one judge made of one composite."""
    judge, who = record.manifest.person, {"judge": record.id}
    given = [each.target for each in getattr(judge, "composites", ()) if each.trial == trial]
    for order, decision in enumerate(record.judgements, 1):
        if decision.shown.trial == trial:
            members = ";".join(sorted(face["person"] for face in decision.faces))
            yield (
                "judgements",
                who | {"order": order, "members": members} | lineup_row(decision, given[0]),
            )
    for answer in record.answers:
        own = who | {"seconds": answer.seconds}
        if (answer.shown.step, answer.shown.trial) == ("likeness", trial):
            yield "likeness", own | {"rating": int(answer.response.response)}
        elif (answer.shown.step, answer.shown.trial) == ("naming", trial):
            code = snapshot.code(given[0].person, answer.typed)
            yield "naming", own | {"answer": answer.typed or None, "correct": code}


def _frame(name: str, rows: list[Row], factors: list[str], simulated: bool) -> pd.DataFrame:
    *columns, last = COLUMNS[name]
    columns += factors if "condition" in columns else []
    frame = pd.DataFrame(rows, columns=columns).assign(**{last: int(simulated)})
    # Whole numbers with gaps would otherwise be written as 3.0.
    gappy = [column for column in _WHOLE_NUMBERS if column in frame and frame[column].isna().any()]
    return frame.astype(dict.fromkeys(gappy, "Int64"))


def _respell_targets(tables: dict[str, list[Row]]) -> None:
    """One spelling for each target, even if study.toml's changed from 014 to 14 halfway."""
    spellings: dict[str, str] = {}
    for row in (row for rows in tables.values() for row in rows if row.get("target")):
        target = spellings.setdefault(person_key(row["target"]), row["target"])
        row.update(
            {name: target for name in ("condition", "target") if row.get(name) == row["target"]}
        )
