"""One outcome of a study: its rates, its model, and what can be said of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from facerecall.analysis import findings
from facerecall.analysis.figures import intervals_chart
from facerecall.analysis.findings import ALL, DIFFERENCE, ODDS, Scale, factor_words, quoted
from facerecall.analysis.parts import Finding, Part
from facerecall.analysis.stats.mixed import LEAST_PEOPLE, Contrast, Fit, UnfitError
from facerecall.analysis.stats.outcomes import level_ranks
from facerecall.analysis.tables import Table, rate_row
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.english import listed
from facerecall.settings.models import SOURCE

_GROUPS = {"composite by condition": "composite in each condition"}


@dataclass(frozen=True)
class Outcome:
    name: str
    """It begins the names of its files."""
    title: str
    noun: str
    """Such as "correct names"."""
    is_main: bool = True
    """Whether "What was found" has it."""


def conditions(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """In the order that the study declares, with composites from each source together."""
    factors = [name for name in rows.columns if name.startswith(FACTOR) or name == "lineup"]
    factors.sort(key=lambda name: name != FACTOR + SOURCE)
    ranks = (level_ranks(rows, name) for name in factors)
    groups = {str(name): own for name, own in rows.groupby("condition")}
    order = sorted({*zip(*ranks, rows["condition"].astype(str), strict=True)})
    return {name: groups[name] for *_, name in order}


def pooled_without_factors(rows: pd.DataFrame) -> pd.DataFrame:
    """The condition is then the target, which is nothing that the study set out to compare."""
    is_plain = "target" in rows and (rows["condition"] == rows["target"]).all()
    return rows.assign(condition=ALL) if is_plain else rows


def rates_table(rows: pd.DataFrame, title: str, name: str) -> Table:
    lines = {level: rate_row(own) for level, own in conditions(rows).items()}
    frame = pd.DataFrame.from_dict(lines, orient="index").rename_axis("condition")
    return Table(title, frame, name=name)


def analysed(
    rows: pd.DataFrame,
    outcome: Outcome,
    fit: Callable[[pd.DataFrame], Fit],
    *,
    chance: float | None = None,
    has_chart: bool = False,
) -> list[Part]:
    """Of the column `correct`. Chance is mentioned if there is one condition."""
    rates = rates_table(pooled_without_factors(rows), "", "").frame[
        ["percent", "low_95", "high_95"]
    ]
    values = {str(name): (a, b, c) for name, a, b, c in rates.itertuples()}
    subject = f"The rate of {outcome.noun}"
    summary, result = findings.levels_sentences(subject, values, 1, "%")
    if chance and len(values) == 1 and rates["low_95"].notna().all():
        is_above = rates["low_95"].iloc[0] > 100 * chance
        words = (
            "That is above chance" if is_above else "The data do not show that this is above chance"
        )
        summary, result = (f"{each} {words} ({chance:.1%})." for each in (summary, result))
    if rates["low_95"].isna().all():
        summary += " There are too few people for an interval."
    chart = intervals_chart(rates, f"{outcome.name}_rates", f"{subject} (%)", (0, 100))
    chart.caption = f"{subject}{' in each condition' * (len(rates) > 1)}, with 95% intervals."
    chart.is_main = outcome.is_main
    return [*[chart] * has_chart, *modelled(rows, outcome, fit, Finding(summary, result))]


def modelled(
    rows: pd.DataFrame, outcome: Outcome, fit: Callable[[pd.DataFrame], Fit], observed: Finding
) -> list[Part]:
    """The model's comparisons go on from what was `observed`."""
    try:
        model = fit(rows)
    except UnfitError as error:
        why = f"The model of {outcome.noun} cannot be fitted: {error}."
        has_factors = pooled_without_factors(rows)["condition"].nunique() > 1
        lack = f" The conditions cannot be compared: {error}." * has_factors
        summary, how = (observed.summary + lack) * outcome.is_main, "described, with no model"
        return [Finding(summary, observed.result + lack, (outcome.noun, how)), why]
    contrasts = [each for each in model.contrasts() if each.effect != "target"]
    scale = ODDS if model.is_binary else DIFFERENCE
    summary, result = (
        " ".join(filter(None, [first, compared(contrasts, scale), _too_small(model)]))
        for first, compared in (
            (observed.summary, findings.comparisons_summary),
            (observed.result, findings.comparisons_result),
        )
    )
    finding = Finding(summary * outcome.is_main, result, (outcome.noun, _how(model)))
    return [finding, *describe(model, outcome.name, outcome.title)]


def estimates(model: Fit) -> pd.DataFrame:
    """For each cell, with its interval."""
    scale = (lambda value: 100 * expit(value)) if model.is_binary else float
    means = {
        ", ".join(cell) or ALL: [*map(scale, (each.value, each.low, each.high))]
        for cell, each in zip(
            model.cells, map(model.estimate, np.eye(len(model.cells))), strict=True
        )
    }
    columns = ["percent" if model.is_binary else "mean", "low_95", "high_95"]
    frame = pd.DataFrame.from_dict(means, orient="index", columns=columns)
    return frame.rename_axis(factor_words(", ".join(model.levels)) or "condition")


def describe(model: Fit, name: str, title: str) -> list[Part]:
    frame, parts = estimates(model), list[Part]()
    if contrasts := [*model.contrasts()]:
        table = contrasts_frame(contrasts, ODDS if model.is_binary else DIFFERENCE)
        parts.append(
            Table(f"{title}: the model's contrasts", table, name=f"{name}_contrasts", decimals=2)
        )
    heading = f"{title}: the model's estimates, for a typical participant"
    decimals = 1 if model.is_binary else 2
    parts.append(Table(heading, frame, name=f"{name}_model", decimals=decimals, folded=True))
    if contrasts:
        limits = (0, 100) if model.is_binary else (1, 7)
        chart = intervals_chart(frame, f"{name}_model", title + " (%)" * model.is_binary, limits)
        chart.caption, chart.folded = f"{heading}, with 95% intervals.", model.is_binary
        chart.is_main = not model.is_binary
        parts.append(chart)
    sds = listed(f"{_group(group, model)} (SD {sd:.2f})" for group, sd in model.sds.items())
    notes = [
        f"This is a {'logistic' if model.is_binary else 'linear'} model with "
        + (f"random intercepts for {sds}." if sds else "one answer from each participant."),
        "The judges of a composite answered so alike that each composite counts as one answer."
        * model.is_by_composite,
        "It has a fixed effect for each target." * model.has_fixed_targets,
        "In one condition the answers were all alike, so each condition was given half an answer "
        "more of both kinds." * model.is_corrected,
        f"Intervals and tests use t with {model.freedom} "
        f"{'degree' if model.freedom == 1 else 'degrees'} of freedom"
        + " or more" * (model.binomial_variances is not None)
        + ", and are not corrected for their number.",
        *(
            f"The factor {quoted(factor_words(factor))} is not tested, since one of its levels has "
            "only one target."
            for factor in model.untested
        ),
    ]
    return [*parts, " ".join(filter(None, notes))]


def contrasts_frame(contrasts: list[Contrast], scale: Scale) -> pd.DataFrame:
    lines = [
        [
            factor_words(effect),
            words,
            *map(scale.shown, (each.value, each.low, each.high)),
            each.value / each.error,
            each.p,
        ]
        for effect, words, each, _ in contrasts
    ]
    columns = ["effect", "contrast", scale.words, "low_95", "high_95", "t", "p_two_sided"]
    return pd.DataFrame(lines, columns=columns).set_index("effect")


def _how(model: Fit) -> str:
    kind = "logistic" if model.is_binary else "linear"
    fixed = [*map(quoted, map(factor_words, model.levels))]
    fixed += ["their combinations"] * (len(fixed) > 1) + ["target"] * model.has_fixed_targets
    terms = [f"fixed effects of {listed(fixed)}"] * bool(fixed)
    terms += [f"random intercepts for {listed(_group(name, model) for name in model.sds)}"] * bool(
        model.sds
    )
    return (
        f"analysed with a {kind} {'mixed model' if model.sds else 'regression'}"
        + f", with {', and '.join(terms)}" * bool(terms)
        + ". Half a response of each kind was added to every condition, since in one all responses "
        "were alike"
        * model.is_corrected
        + ". Each composite's share of such responses counted as one response"
        * model.is_by_composite
        + ". A factor's levels were compared over all levels of the others"
        * (len(model.levels) > 1)
    )


def _too_small(model: Fit) -> str:
    names = listed(map(quoted, model.too_small))
    words = (
        f"The comparisons leave out {names}, since a condition needs {LEAST_PEOPLE} participants."
    )
    return words if model.too_small else ""


def _group(name: str, model: Fit) -> str:
    if name == "participant" and FACTOR + SOURCE in model.levels:
        return "maker"
    if name.startswith("target by "):
        factor = factor_words(name.removeprefix("target by "))
        return "target in each " + (
            factor if factor == "condition" else f"level of {quoted(factor)}"
        )
    return _GROUPS.get(name, name)
