"""The head of a report: who took part, under which settings, and what was left out."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from facerecall.analysis.page import figure_html, note_html, table_html
from facerecall.analysis.report.flow import flow_figure, flow_table, flows
from facerecall.analysis.report.method import method
from facerecall.analysis.report.publication import save_text
from facerecall.analysis.results import Results
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.setups import stimuli
from facerecall.design.sets import planned_judges
from facerecall.design.study import DEMONSTRATION
from facerecall.design.tasks import tasks
from facerecall.plumbing.files import sha256
from facerecall.records.record import Record
from facerecall.sessions.counts import Counts
from facerecall.settings.models import Settings

_MOST_IDS = 30


def banners(results: Results, settings: Settings) -> list[str]:
    lines = []
    if results.simulated:
        lines.append(
            "Simulated data. No person took part, and nothing here is a finding about people."
        )
    if settings.demonstration or any(r.manifest.settings.demonstration for r in results.records):
        lines.append(DEMONSTRATION)
    return lines


def overview(results: Results, settings: Settings) -> list[str]:
    counted = Counts(settings, results.records)
    judged = sum(len(results.tables[t.table]) for t in tasks().values() if t.is_about_composites)
    is_changed = any(
        r.manifest.settings.judging.tasks != settings.judging.tasks for r in counted.judges
    )
    now = " for the tasks as they are now" * is_changed
    parts = [
        note_html("The data", "h2"),
        note_html(
            f"The tables hold {len(counted.participants)} participants "
            f"({settings.planned_participants} planned) with {len(results.constructions)} "
            f"composites, and {len(counted.judges)} judges "
            f"({planned_judges(settings)} planned{now}) with {judged} judgements. "
            "Practice is never tabulated."
        ),
    ]
    if settings.credit:
        parts.append(note_html(f"Photographs: {settings.credit}"))
    lineups = [results.lineups, results.judgements]
    if reused := sorted({t for f in lineups for t in f[f["same_photograph"] == 1]["target"]}):
        parts.append(
            note_html(
                f"The lineups of {', '.join(reused)} reuse the exposure photograph, so a correct "
                "choice may show recognition of the picture and not of the person."
            )
        )
    if counts := flows(results):
        results.save(figure := flow_figure(counts), flow_table(counts))
        parts.append(figure_html(figure, simulated=results.simulated))
    left_out = results.tables["left_out"][["id", "role", "target", "reason"]]
    if len(left_out):
        parts.append(_words("Left out", left_out, results, folded=len(left_out) > _MOST_IDS))
    if gone := sum(sum(rules.values()) for rules in results.snapshot.withdrawn.values()):
        parts.append(note_html(f"Sessions removed by a withdrawal, and only counted: {gone}."))
    elif left_out.empty:
        parts.append(note_html("Nothing was left out."))
    if results.records:
        parts += _setups(results)
    if paragraphs := method(results, counts):
        save_text(results.archive.folder, "method", paragraphs)
        parts += [note_html("Method", "h2"), *map(note_html, paragraphs)]
    return parts


def _setups(results: Results) -> Iterator[str]:
    setups = results.setups()
    for role in ("participant", "judge", "mock witness"):
        groups: dict[str, list[Record]] = {}
        for record in results.records:
            is_mock = record.judge_kind == "mock_witness"
            if role == ("mock witness" if is_mock else record.manifest.person.role):
                groups.setdefault(setups[record.id], []).append(record)
        rows, first, plural = [], None, role + "es" if role.endswith("s") else role + "s"
        first_shown: dict[str, str] = {}
        for name, records in groups.items():
            facts = _facts(records[0])
            first = first or facts
            changes = [
                f"{key} = {facts.get(key)}"
                for key in first | facts
                if facts.get(key) != first.get(key)
            ]
            shown = {part: file for each in records for part, file in stimuli(each).items()}
            first_shown = first_shown or shown
            changes += [part for part in shown if first_shown.get(part, shown[part]) != shown[part]]
            ids = [record.id for record in records]
            rows.append(
                {
                    "setup": name,
                    "sessions": len(ids),
                    "who": "all"
                    if len(groups) == 1
                    else ", ".join(ids[:_MOST_IDS])
                    + " and more (see sessions.csv)" * (len(ids) > _MOST_IDS),
                    "differences from the first": "; ".join(changes) or "none",
                }
            )
        if len(rows) > 1:
            yield _words(
                f"The {plural} ran under different settings or stimuli, and the tables pool them",
                pd.DataFrame(rows),
                results,
            )
        elif rows:
            yield note_html(
                f"All {plural} ran under the same settings, protocol, face space and stimuli "
                f"({rows[0]['setup']})."
            )
    facts = _facts(results.records[0])
    table = pd.DataFrame([(k, str(v)) for k, v in facts.items()], columns=["setting", "value"])
    yield _words(f"The settings of {setups[results.records[0].id]}", table, results, folded=True)


def _facts(record: Record) -> dict[str, Any]:
    manifest = record.manifest
    scripts = {"protocol script": manifest.protocol, "engine script": manifest.engine}
    return (
        dict(_flat(manifest.setup["settings"], ""))
        | ({"face space": manifest.space_sha256[:12]} if manifest.space_sha256 else {})
        | ({"mugshots": manifest.mugshots_sha256[:12]} if manifest.mugshots_sha256 else {})
        | {name: sha256(each.source.encode())[:12] for name, each in scripts.items() if each}
    )


def _flat(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if name == "targets":
            value = {target.pop("person"): target for target in value}
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, " ".join(value.split()) if isinstance(value, str) else value


def _words(title: str, frame: pd.DataFrame, results: Results, *, folded: bool = False) -> str:
    html = table_html(Table(title, frame, folded=folded), simulated=results.simulated)
    return f'<div class="words">{html}</div>'
