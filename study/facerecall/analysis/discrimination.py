"""How well people told the target from an innocent person: d', the ROC, and their tests."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from facerecall.analysis import findings
from facerecall.analysis.confidence import accuracy_by_confidence, roc
from facerecall.analysis.findings import ALL, DIFFERENCE, Scale, quoted
from facerecall.analysis.lineups import Choosers, innocent_person
from facerecall.analysis.models import conditions, contrasts_frame, pooled_without_factors
from facerecall.analysis.parts import Finding, Heading, Part
from facerecall.analysis.stats import detection
from facerecall.analysis.stats.detection import Counts
from facerecall.analysis.stats.mixed import Contrast
from facerecall.analysis.tables import Table
from facerecall.plumbing.english import listed

D_PRIME = "d\N{PRIME}"
_MOST_PAIRED, _MOST_LINES = 6, 5
_AREA = replace(DIFFERENCE, decimals=4)


def discrimination(rows: pd.DataFrame, who: Choosers) -> list[Part]:
    """d', and with confidence the ROC and the accuracy at each level."""
    is_rated = bool(rows["confidence"].notna().any())
    groups = counts_by_condition(rows, who.confidences if is_rated else ())
    parts: list[Part] = []
    if not rows["target_present"].all():
        parts.append(Heading("Telling the target from an innocent person", 3))
        parts += [
            f"There is no {D_PRIME} for {quoted(level)}, since it needs lineups with and without "
            "the target."
            for level, counts in groups.items()
            if not all(counts.lineups)
        ]
        if not (groups := {level: c for level, c in groups.items() if all(c.lineups)}):
            return parts
        parts += _measures(groups, rows, who)
    if rated := {level: counts for level, counts in groups.items() if counts.is_rated}:
        parts += [] if rows["target_present"].all() else roc(rated, who.confidences, who.name)
        parts += [Heading("Accuracy by confidence", 3)]
        parts += _by_confidence(rated, who)
    if is_rated and (unrated := {n: c for n, c in groups.items() if n not in rated}):
        words = _lack_of_confidence(unrated)
        parts += [Finding(words, words), words]
    return parts


def _by_confidence(groups: dict[str, Counts], who: Choosers) -> list[Part]:
    """Showups that have a scale of their own get a chart of their own."""
    showups = {n: c for n, c in groups.items() if (c.rows["lineup_size"] == 1).all()}
    kinds = [(groups, who.confidences, who.name)]
    if who.showup_confidences:
        lineups = {name: counts for name, counts in groups.items() if name not in showups}
        kinds = [
            (lineups, who.lineup_confidences, who.name),
            (showups, who.showup_confidences, f"{who.name}_showups"),
        ]
    return [
        part
        for own, scale, name in kinds
        if own
        for part in accuracy_by_confidence(
            {level: Counts(counts.rows, scale) for level, counts in own.items()}, scale, name
        )
    ]


def _lack_of_confidence(groups: dict[str, Counts]) -> str:
    chosen = detection.identifications(pd.concat([counts.rows for counts in groups.values()]))
    words = f"There is no ROC{_where(groups)}, since some choices have no confidence."
    if "line" not in chosen:
        return words
    lines = sorted(chosen[chosen["confidence"].isna()]["line"])
    more = [f"{len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
    named = listed([*map(str, lines[:_MOST_LINES]), *more])
    return f"{words} Fill in or remove {'line' if len(lines) == 1 else 'lines'} {named}."


def _where(names: Collection[str]) -> str:
    """Words that name those conditions, or none if they include the whole study."""
    return "" if ALL in names else f" for {listed(map(quoted, names))}"


def _without_an_interval(groups: dict[str, Counts], value: pd.Series, low: pd.Series) -> list[str]:
    """The conditions that have a value and were resampled, and still got no interval."""
    lacking = value.index[np.isfinite(value) & low.isna()]
    return [name for name in lacking if len(groups[name].resampled)]


def counts_by_condition(rows: pd.DataFrame, confidences: Sequence[float]) -> dict[str, Counts]:
    return {level: Counts(own, confidences) for level, own in conditions(rows).items()}


def _measures(groups: dict[str, Counts], rows: pd.DataFrame, who: Choosers) -> list[Part]:
    limit = detection.shared_limit([*groups.values()])
    frame = pd.DataFrame.from_dict(
        {n: measures_of(c, limit) for n, c in groups.items()}, orient="index"
    )
    measures = D_PRIME + " and the partial area under the ROC" * (limit > 0)
    shown = frame.dropna(axis=1, how="all").rename_axis("condition")
    table, method = (
        Table(measures, shown, name=f"{who.name}_d_prime", decimals=3),
        _method(rows, limit),
    )
    note = (
        f"{method}. They need {detection.LEAST_PEOPLE} people. There is no {D_PRIME} where a rate "
        "is 0 or 1, and no interval where that is so in over 2.5% of resamples."
    )
    if pooled_without_factors(rows) is not rows and len(groups) > 1:
        return [table, note]
    pairs = [*combinations(groups, 2)][: None if len(groups) <= _MOST_PAIRED else len(groups) - 1]
    gaps = {(a, b): detection.difference(groups[a], groups[b], limit) for a, b in pairs}
    d_primes, areas = (
        [
            Contrast(name, f"{b} against {a}", own, (a, b))
            for (a, b), g in gaps.items()
            if (own := g[n])
        ]
        for n, name in enumerate(("d'", "partial area"))
    )
    summary, first = _sentences(
        f"Discriminability ({D_PRIME}){who.by}", frame.loc[:, "d'":"d' to"], d_primes, DIFFERENCE
    )
    more, second = _sentences(
        "The partial area under the ROC", frame.loc[:, "partial area":"area to"], areas, _AREA
    )
    summary = f"{summary} {more}".strip()
    if flat := [quoted(n) for n, c in groups.items() if not c.rates[1].sum() and n != ALL]:
        lack = f"There were no false identifications for {listed(flat)}, so no such measure."
        summary, second = f"{summary} {lack}".strip(), f"{second} {lack}".strip()
    if near := _without_an_interval(groups, frame["d'"], frame["d' from"]):
        lack = f"A rate is too near 0 or 1 to give {D_PRIME} an interval{_where(near)}."
        summary, first = f"{summary} {lack}", f"{first} {lack}"
    if pinned := _without_an_interval(groups, frame["partial area"], frame["area from"]):
        where = _where(pinned)
        lack = (
            f"The answers are too few or too alike to give the area an interval or a test{where}."
        )
        summary, second = f"{summary} {lack}", f"{second} {lack}"
    how = f"measured by {measures}. {method}"
    parts: list[Part] = [table]
    if contrasts := d_primes + areas:
        how += ". Each difference was tested by dividing it by its bootstrap standard deviation"
        differences = contrasts_frame(contrasts, DIFFERENCE).rename_axis("measure")
        parts.append(
            Table(
                f"Differences in {measures}",
                differences,
                name=f"{who.name}_differences",
                decimals=4,
            )
        )
    has_intervals = any(len(counts.resampled) for counts in groups.values())
    if has_intervals and (result := f"{first} {second}".strip()):
        parts.append(Finding(summary, result, (f"discriminability{who.by}", how)))
    return [*parts, note]


def _sentences(
    subject: str, columns: pd.DataFrame, contrasts: list[Contrast], scale: Scale
) -> tuple[str, str]:
    """For the summary, and for the Results. `columns` has the values and their intervals."""
    values = {str(n): (a, b, c) for n, a, b, c in columns.itertuples() if math.isfinite(a)}
    if not values:
        return "", ""
    plain, apa = findings.levels_sentences(subject, values, scale.decimals)
    return (
        f"{plain} {findings.comparisons_summary(contrasts, scale)}".strip(),
        f"{apa} {findings.comparisons_result(contrasts, scale)}".strip(),
    )


def _method(rows: pd.DataFrame, limit: float) -> str:
    absent = rows[rows["target_present"] == 0]
    is_named = absent["has_innocent_suspect"].astype(bool)
    named, divided = (
        f"choices of {innocent_person(absent[is_named])}",
        "all choices, divided by the lineup's size",
    )
    way = f"{named} where there was one, and otherwise {divided}"
    way = named if is_named.all() else way if is_named.any() else divided
    samples = listed(f"{name}s" for name in detection.sampled(rows))
    return (
        f"False identifications in target-absent lineups were {way}. "
        + (
            f"Partial areas ran to a false identification rate of {limit:.4f}, the highest that "
            "every curve reached. "
        )
        * (limit > 0)
        + f"Intervals came from {detection.RESAMPLES:,} bootstrap resamples of {samples}"
    )


def measures_of(counts: Counts, limit: float) -> dict[str, float]:
    (d, area), again = (counts.measures(each, limit) for each in (counts.rates, counts.resampled))
    hit, false = counts.rates.sum(axis=1)
    areas = again[:0, 1] if detection.is_pinned(again[:, 1]) else again[:, 1]
    return {
        "present": counts.lineups[0],
        "absent": counts.lineups[1],
        "hit rate": hit,
        "false rate": false,
        "diagnosticity": detection.diagnosticity(hit, false),
        "d'": d,
        **dict(zip(("d' from", "d' to"), detection.interval(again[:, 0]), strict=True)),
        "partial area": area,
        **dict(zip(("area from", "area to"), detection.interval(areas), strict=True)),
    }
