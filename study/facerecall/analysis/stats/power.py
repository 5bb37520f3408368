"""Power by simulation: how often the report's test would find an effect."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy import stats

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.stats.comparisons import ALPHA
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.outcomes import across_sources, factors_of, main_outcomes
from facerecall.analysis.stats.rates import judges_cross_constructors
from facerecall.analysis.stats.scenarios import Identification, Memory, Naming, Scenario
from facerecall.analysis.stats.specification import UnfitError, specify
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.analysis.tidy.design import Design
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.progress import track

_BATCH, _LEAST_SD = 50, 0.05
_MEASURE_OF = {"naming": "naming", "judgements": "identification", "lineups": "memory"}


def piloted_effect(
    tables: Mapping[str, pd.DataFrame], design: Design, measure: str | None, factor: str | None
) -> Scenario:
    """As a study's data have it, for the first and the last level of a factor."""
    having = [
        each
        for each in main_outcomes(tables)
        if each.table in _MEASURE_OF
        and measure in (None, _MEASURE_OF[each.table])
        and factors_of(each.rows, design)
    ]
    if not having:
        raise UserError(
            f"--from: that study has no {measure or 'naming, identification or memory'} in two "
            "conditions yet. Give --rates."
        )
    rows = having[0].rows
    # A factor that only built composites have is joined to their source, unless it is asked for.
    if (asked := f"{FACTOR}{factor}") in rows and asked not in across_sources(rows, design)[0]:
        rows = rows.dropna(subset=asked)
    rows, design = across_sources(rows, design)
    names = {name.removeprefix(FACTOR): name for name in factors_of(rows, design)}
    if (factor := factor or next(iter(names))) not in names:
        raise UserError(f'--factor: that study has no "{factor}". {suggest(factor, names)}')
    if (column := names[factor]) in design.of_targets:
        raise UserError(
            f'--factor: "{factor}" belongs to targets, and power rotates its conditions.'
        )
    if (
        "composite_id" in rows
        and "judge" in rows
        and rows.groupby("composite_id")[column].nunique().max() > 1
    ):
        raise UserError(
            f'--factor: "{factor}" varies between the judges of one composite, and power gives '
            "each composite one condition. Give another --factor."
        )
    try:
        spec = specify(rows, [*names.values()], design)
        fit = LogisticFit(spec, spec.rows["correct"].to_numpy(float))
    except UnfitError as error:
        raise UserError(f"--from: its model cannot be fitted: {error}. Give --rates.") from None
    if len(levels := design.levels_in(rows, column)) < 2:
        raise UserError(f'--from: only one level of "{factor}" has data. Give --rates.')
    means, first, last = rows.groupby(column)["correct"].mean(), levels[0], levels[-1]
    rates = (float(means[first]), float(means[last]))
    words = (f"{factor} {first}", f"{factor} {last}")
    if min(rates) == 0 or max(rates) == 1:
        raise UserError(f'--from: in one level of "{factor}" all answers are alike. Give --rates.')

    def is_within(frame: pd.DataFrame, person: str) -> bool:
        return bool(frame.groupby(person)[column].nunique().max() > 1)

    terms = [*zip(spec.random, map(float, fit.sds), strict=True)]
    sds = {term.group: sd for term, sd in terms if not term.factors}
    # The SD among targets of the difference between two levels.
    effects = [
        sd * (2 if term.is_signed else math.sqrt(2))
        for term, sd in terms
        if (term.group, term.factors) == ("target", (column,))
    ]
    if having[0].table == "lineups":
        lineups = tables["lineups"]
        each, count = int(lineups.groupby("participant").size().max()), lineups["target"].nunique()
        memory = Memory(rates, is_within(lineups, "participant"), each, names=words, targets=count)
        return _with_sds(memory, sds.get("participant", 0), sds.get("target", 0), sum(effects))
    if judges_cross_constructors(rows):
        own = [sds.get("participant", 0), sds.get("composite_id", 0)]
        # What other factors do to each target makes its composites differ too.
        own += [sd for t, sd in terms if t.group == "target" and t.factors not in ((), (column,))]
        composites = math.hypot(*own, *(each / math.sqrt(2) for each in effects))
        naming = Naming(rates, is_within(rows, "judge"), names=words)
        return _with_sds(naming, sds.get("target", 0), composites, sds.get("judge", 0))
    each = int(rows.groupby("participant")["composite_id"].nunique().max())
    identification = Identification(rates, is_within(rows, "participant"), each, names=words)
    return _with_sds(identification, *(sds.get(name, 0) for name in Identification.groups))


def _with_sds(usual: Scenario, *found: float) -> Scenario:
    """A small study often finds no variation, which would promise too much power."""
    sds, assumed = [], []
    for name, own, otherwise in zip(usual.varying, found, usual.sds, strict=True):
        sds.append(own if own > _LEAST_SD else otherwise)
        if own <= _LEAST_SD < otherwise:
            assumed.append(name)
    return replace(usual, sds=tuple(sds), assumed=tuple(assumed))


def power(
    effect: Scenario, sizes: Sequence[int], judges: Sequence[int], runs: int, seed: int
) -> pd.DataFrame:
    """A row for each size of study. One that cannot be fitted counts as a miss."""
    points = [*product(sizes, judges)]
    jobs = [
        (point, range(at, min(runs, at + _BATCH)))
        for point in points
        for at in range(0, runs, _BATCH)
    ]
    results = Parallel(-1, return_as="generator")(
        delayed(_detections)(effect, *point, own, seed) for point, own in jobs
    )
    found = dict.fromkeys(points, 0)
    for (point, _), count in zip(track(jobs, "Simulating studies"), results, strict=True):
        found[point] += count
    rows = []
    for point, count in found.items():
        low, high = stats.binomtest(count, runs).proportion_ci(method="wilson")
        rows.append((*point, runs, 100 * count / runs, 100 * low, 100 * high, 1))
    columns = [effect.size, "judges", "runs", "power", "low_95", "high_95", "simulated"]
    return pd.DataFrame(rows, columns=columns).round(1)


def power_figure(curve: pd.DataFrame, effect: Scenario) -> Figure:
    figure, axes = axes_for("Power (%), two-sided at 0.05", "power", height=4.8)
    for judges, rows in curve.groupby("judges"):
        label = f"{judges!s} judges each" if judges else "power"
        axes.plot(rows[effect.size], rows["power"], marker="o", label=label)
        axes.fill_between(rows[effect.size], rows["low_95"], rows["high_95"], alpha=0.15)
    axes.axhline(80, color="grey", linestyle="--")
    axes.set(xlabel=f"{effect.size.capitalize()} in all", ylim=(0, 101))
    axes.set_xticks(curve[effect.size].unique())
    axes.set_title(plain(effect), fontsize=10)
    figure.legend(
        loc="outside lower center",
        ncols=4,
        frameon=False,
        title="Bands are the simulation's own 95% intervals",
    )
    return figure


def _detections(effect: Scenario, size: int, judges: int, runs: range, seed: int) -> int:
    try:
        spec = effect.specified(size, judges)
    except UnfitError:
        return 0
    count = 0
    for run in runs:
        with suppress(UnfitError):
            measure = effect.measure(spec, np.random.default_rng([seed, size, judges, run]))
            test = measure.test(tuple(effect.factors))
            count += test is not None and test.p < ALPHA
    return count
