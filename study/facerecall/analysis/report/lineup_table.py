"""A report on any table of lineups in pyWitness's format."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from facerecall.analysis import effects
from facerecall.analysis.discrimination import counts_by_condition, measures_of
from facerecall.analysis.findings import ALL
from facerecall.analysis.lineups import outcomes_table
from facerecall.analysis.page import html_of, page_html
from facerecall.analysis.parts import Finding, Heading
from facerecall.analysis.pywitness import read_lineups
from facerecall.analysis.report.assembly import Assembly, paragraphs_html
from facerecall.analysis.report.overview import SIMULATED
from facerecall.analysis.report.publication import save_parts, save_text
from facerecall.analysis.stats.detection import identifications, shared_limit
from facerecall.analysis.stats.mixed import Fit, fit
from facerecall.analysis.stats.outcomes import memory_factors
from facerecall.plumbing.english import counted
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.spreadsheets import write_table
from facerecall.records.places import PUBLICATION

MEASURES = "measures.csv"
_COLUMNS = ("condition", "measure", "value")
_NAMES = {
    "present": "target_present_lineups",
    "absent": "target_absent_lineups",
    "d'": "d_prime",
    "d' from": "d_prime_low_95",
    "d' to": "d_prime_high_95",
    "area from": "partial_area_low_95",
    "area to": "partial_area_high_95",
}


def write_lineup_report(
    file: Path, by: Sequence[str], where: Sequence[str], out: Path
) -> list[str]:
    """Returns what was found, as sentences."""
    rows = read_lineups(file, by, where)
    _make_room(out)
    simulated, chosen = bool(rows["simulated"].any()), identifications(rows)["confidence"].dropna()
    scale = sorted({*chosen}, reverse=True)
    who = replace(effects.WITNESSES, name="lineups", fit=_fit, confidences=scale)
    parts = [Heading("The lineups"), *effects.own_memory(rows, who)]
    save_parts(out, parts, simulated=simulated)
    write_table(out / MEASURES, _COLUMNS, _measures(rows, scale))

    assembly, sections = (
        Assembly([html_of(each, simulated=simulated) for each in parts], simulated=simulated),
        [],
    )
    for heading, text in (("Analysis", assembly.analysis), ("Results", assembly.results)):
        sections += paragraphs_html(f"{heading}, for a paper", text)
        if text:
            save_text(out, heading.lower(), text)
    people = rows["judge" if "judge" in rows else "participant"].nunique()
    who_saw = counted(people, "person", "people")
    first = f"These results are from {counted(len(rows), 'lineup')}, shown to {who_saw}."
    page = page_html(
        f"The lineups of {file.name}", [SIMULATED] * simulated, [assembly.page([first], sections)]
    )
    write_whole(out / "report.html", page)
    summaries = (each.summary for each in parts if isinstance(each, Finding))
    return [*[SIMULATED] * simulated, first, *filter(None, summaries)]


def _fit(rows: pd.DataFrame) -> Fit:
    groups = ["participant"]
    if "judge" in rows:
        own = [name for name in ("participant", "target") if name in rows]
        rows, groups = (
            rows.assign(composite=rows.groupby(own).ngroup()),
            [*groups, "composite", "judge"],
        )
    return fit(rows, "correct", memory_factors(rows), groups)


def _make_room(out: Path) -> None:
    """An earlier run's files go, and anyone else's are never touched."""
    last = out / MEASURES
    is_ours = last.is_file() and last.read_bytes().startswith(",".join(_COLUMNS).encode())
    names = (MEASURES, "report.html", "tables", PUBLICATION)
    if out.is_file() or (not is_ours and any((out / name).exists() for name in names)):
        raise UserError(f"{out}: it holds other results, and is left as it is. Give another --out.")
    write_table(last, _COLUMNS, [])
    for folder in (out / "tables" / "summaries", out / PUBLICATION):
        if folder.is_dir():
            shutil.rmtree(folder)


def _measures(rows: pd.DataFrame, scale: Sequence[float]) -> Iterator[dict[str, object]]:
    groups = {n: c for n, c in counts_by_condition(rows, scale).items() if all(c.lineups)}
    limit, values = shared_limit([*groups.values()]), list[tuple[str, str, float]]()
    for condition, counts in groups.items():
        own = measures_of(counts, limit) | {"partial area limit": limit}
        values += [(condition, _NAMES.get(name, name), value) for name, value in own.items()]
    for level, line in outcomes_table(rows, "").frame.iterrows():
        names = ("suspect", "filler", "no choice")
        values += [(str(level), f"{line['lineup']} {name}", line[name]) for name in names]
    for condition, name, value in values:
        if not pd.isna(value):
            label = "all" if condition == ALL else condition
            yield dict(zip(_COLUMNS, (label, name.replace(" ", "_"), value), strict=True))
