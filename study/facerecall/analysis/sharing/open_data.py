"""Open data: a Psych-DS bundle with a codebook, and lineups as pyWitness reads them."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from facerecall.analysis.method.paragraphs import method
from facerecall.analysis.pywitness import for_pywitness, obstacles
from facerecall.analysis.report.design_check import conformity
from facerecall.analysis.report.flow import flow_table, flows
from facerecall.analysis.results import Results
from facerecall.analysis.sharing.design_export import present_design
from facerecall.analysis.sharing.face_codes import face_codes, names_are_codes, with_codes
from facerecall.analysis.sharing.public_design import hide_other_names, put_in_codes
from facerecall.analysis.tidy.codebook import meaning, private_columns, row_of
from facerecall.analysis.tidy.frames import csv_bytes
from facerecall.authoring import design_file
from facerecall.faces.photographs import open_photograph, png_bytes
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256, write_whole
from facerecall.plumbing.spreadsheets import table_bytes
from facerecall.plumbing.written import files_at
from facerecall.records.archive import Archive
from facerecall.records.derived import derived_files
from facerecall.records.locks import deriving
from facerecall.records.places import EXPORT, EXPORT_FACES
from facerecall.settings.study_toml import read_settings

_DESCRIPTION, _DESIGN = "dataset_description.json", "design.zip"
_PYWITNESS = (
    "These lineups are in pyWitness's format, which `facerecall lineups` also reads. Confidence is "
    "from 0 to 100, and is empty if it was not asked for. For a showup it is from 1 to 11, and "
    "below zero for a rejection, as pyWitness needs. `confidencePercent` is from 0 to 100 in every "
    "row. `innocentSuspect` is 1 where a named innocent suspect took the target's place. A choice "
    "of that person is `suspectId`."
)


def write_export(
    study: Path, *, pilot: bool, free_text: bool, composites: bool
) -> tuple[Path, list[str]]:
    """It replaces the last export, so that nothing left out now can linger from then.

    Returns its folder, and what pyWitness could not do with it.
    """
    with deriving(Archive(study, pilot=pilot).folder):
        results, settings = Results(study, pilot=pilot), read_settings(study / "study.toml")
        if not any(record.counts for record in results.records):
            raise UserError(
                f"{results.archive.sessions}: nobody has finished, so there is nothing to export. "
                + ("Run facerecall simulate first." if pilot else "For the pilot, add --pilot.")
            )
        written, out = derived_files(results.archive.folder), results.archive.folder / EXPORT
        with TemporaryDirectory() as scratch:
            title = settings.title + " (simulated pilot)" * pilot
            notes = _fill(Path(scratch), results, title, free_text, composites)
            written.clear(out)
            for path in files_at([Path(scratch)]):
                written.write(out / path.relative_to(scratch), path.read_bytes())
    notes += [f"{path} is yours, and not part of the export." for path in written.others(out)]
    return out, notes


def _fill(out: Path, results: Results, title: str, free_text: bool, composites: bool) -> list[str]:
    secret = "".join(r.manifest_sha256 + r.events[0].time for r in results.records if r.events)
    names, codes = _pseudonyms(results, secret), face_codes(results, secret)
    study, pilot = results.archive.study, results.simulated
    if codes:
        key = [{"code": code, "person": person} for person, code in codes.items()]
        content = table_bytes(["code", "person"], key, for_excel=True)
        derived_files(results.archive.folder).write(results.archive.folder / EXPORT_FACES, content)
    refused = [record.id for record in results.records if record.lacks_consent]
    kept = {
        name: frame[~frame["id"].isin(refused)] if "id" in frame else frame
        for name, frame in results.tables.items()
    }
    tables = {
        name: _shareable(name, with_codes(frame, codes), names, free_text)
        for name, frame in kept.items()
        if len(frame)
    }
    if composites and "constructions" in tables:
        made = tables["constructions"]
        copies = [
            f"materials/{p}_{t}.png"
            for p, t in zip(made["participant"], made["trial"], strict=True)
        ]
        for source, copy in zip(
            results.constructions.loc[made.index, "composite"], copies, strict=True
        ):
            write_whole(out / copy, png_bytes(open_photograph(study / source), "Simulated" * pilot))
        made["composite"] = copies
    book = pd.DataFrame(
        [
            (name, column, meaning(name, column))
            for name, frame in tables.items()
            for column in frame.columns
        ],
        columns=["table", "column", "meaning"],
    )
    write_whole(out / "codebook.csv", csv_bytes(book))
    for name, frame in tables.items():
        write_whole(out / _path(name), csv_bytes(frame))
    notes = _write_for_pywitness(out, tables)
    counts = flows(results)
    flow = flow_table(counts).frame.reset_index().assign(simulated=int(pilot))
    write_whole(out / "flow.csv", csv_bytes(flow))
    notes += _write_design(out, results, codes)
    paragraphs = method(results)
    readme = [
        f"# {title}",
        *paragraphs,
        "\n".join(f"- `{_path(name)}`: each row is {row_of(name)}." for name in tables),
        "`codebook.csv` explains each column. An empty cell means that the column does not apply. "
        "IDs are pseudonyms.",
        *["`design.zip` has the study's design."] * (out / _DESIGN).exists(),
        *conformity(results),
        *notes,
    ]
    write_whole(out / "README.md", "\n\n".join(readme).encode() + b"\n")
    description = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": title,
        "description": " ".join(paragraphs) or title,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": column, "description": _described(rows)}
            for column, rows in book.groupby("column", sort=False)
        ],
    }
    write_whole(out / _DESCRIPTION, json.dumps(description, indent=1, ensure_ascii=False).encode())
    return notes


def _write_design(out: Path, results: Results, codes: Mapping[str, str]) -> list[str]:
    """The one that was exported last, or else the present one. Returns why there is none."""
    kept = design_file.kept_designs(study := results.archive.study)
    try:
        with design_file.unpacked(kept[-1]) if kept else present_design(study) as (files, about):
            if not names_are_codes(results):
                put_in_codes(files, about, codes)
            hide_other_names(files)
            write_whole(out / _DESIGN, design_file.packed(files))
    except UserError:
        return ["The design is left out, since facerecall export --design fails for this study."]
    return []


def _pseudonyms(results: Results, secret: str) -> dict[str, str]:
    """A typed ID may be a name or a panel's ID. These tell neither it nor the order of arrival."""
    people = pd.concat([results.tables[name][["id", "role"]] for name in ("sessions", "left_out")])
    names: dict[str, str] = {}
    for role, rows in people.drop_duplicates().groupby("role"):
        shuffled = sorted(rows["id"], key=lambda id: sha256(f"{secret}{id}".encode()))
        names |= {id: f"{str(role)[0].upper()}{n:04}" for n, id in enumerate(shuffled, 1)}
    makers = {*results.tables["other_composites"]["participant"]} - names.keys()
    shuffled = sorted(makers, key=lambda name: sha256(f"{secret}{name}".encode()))
    return names | {name: f"M{number:04}" for number, name in enumerate(shuffled, 1)}


def _shareable(
    name: str, frame: pd.DataFrame, names: dict[str, str], free_text: bool
) -> pd.DataFrame:
    frame = frame.drop(columns=["started", "slot", "composite", "reason"], errors="ignore")
    people = [column for column in ("id", "judge", "participant") if column in frame]
    frame = frame.assign(**{column: frame[column].map(names) for column in people})
    if not free_text and name == "answers":
        frame = frame.assign(answer=frame["answer"].where(frame["is_free_text"] == 0))
    if not free_text:
        frame = frame.drop(columns=private_columns(name))
    return frame.sort_values(people[0], kind="stable")


def _write_for_pywitness(out: Path, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """Returns what pyWitness could not do with them."""
    notes = []
    for name in (name for name in ("judgements", "lineups") if name in tables):
        table = for_pywitness(tables[name])
        write_whole(out / "pywitness" / f"{name}.csv", csv_bytes(table))
        notes += [f"pywitness/{name}.csv: {each}" for each in obstacles(table)]
    if (out / "pywitness").is_dir():
        write_whole(out / "pywitness/README.md", "\n\n".join([_PYWITNESS, *notes]).encode() + b"\n")
    return notes


def _path(table: str) -> str:
    return f"data/study-{table.replace('_', '')}_data.csv"


def _described(rows: pd.DataFrame) -> str:
    if rows["meaning"].nunique() == 1:
        return str(rows["meaning"].iloc[0])
    return " ".join(
        f"In {', '.join(own['table'])}: {text}."
        for text, own in rows.groupby("meaning", sort=False)
    )
