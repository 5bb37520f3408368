"""Power by simulation: how often the report's model would tell two conditions apart."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy import stats

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.stats.designs import Effect, Identification, Memory, Naming
from facerecall.analysis.stats.mixed import UnfitError, levels_of
from facerecall.analysis.stats.outcomes import across_sources, factors_of, fit_judged, fit_memory
from facerecall.analysis.stats.rates import judges_cross_constructors
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.progress import track

_BATCH = 25


def piloted_effect(
    tables: Mapping[str, pd.DataFrame], measure: str | None, factor: str | None
) -> Effect:
    """As a study's data have it, for the first and the last level of a factor."""
    named, present = tables["naming"], "target_present == 1"
    scored = {
        "naming": named[named["knew_target"].ne(0).fillna(True)].dropna(subset="correct"),
        "identification": tables["judgements"].query(present),
        "memory": tables["lineups"].query(present),
    }
    having = [name for name, rows in scored.items() if factors_of(rows) and measure in (None, name)]
    if not having:
        raise UserError(
            f"--from: that study has no {measure or 'naming, identification or memory'} in two "
            "conditions yet. Give --rates."
        )
    rows, is_memory = scored[having[0]], having[0] == "memory"
    joined = rows if is_memory else across_sources(rows)
    # A factor that only built composites have is joined to their source, unless it is asked for.
    is_lost = factor and FACTOR + factor in rows and FACTOR + factor not in joined
    rows = across_sources(rows.dropna(subset=f"{FACTOR}{factor}")) if is_lost else joined
    names = {name.removeprefix(FACTOR): name for name in factors_of(rows)}
    if (factor := factor or next(iter(names))) not in names:
        raise UserError(f'--factor: that study has no "{factor}". {suggest(factor, names)}')
    if (column := names[factor]) in rows.attrs.get("by_target", ()):
        raise UserError(
            f'--factor: "{factor}" belongs to targets, and power rotates its conditions.'
        )
    try:
        sds = (fit_memory if is_memory else fit_judged)(rows).sds
    except UnfitError as error:
        raise UserError(f"--from: its model cannot be fitted: {error}. Give --rates.") from None
    if len(levels := levels_of(rows.dropna(subset=column), column)) < 2:
        raise UserError(f'--from: only one level of "{factor}" has data. Give --rates.')
    means, first, last = rows.groupby(column)["correct"].mean(), levels[0], levels[-1]
    rates, words = (
        (float(means[first]), float(means[last])),
        (f"{factor} {first}", f"{factor} {last}"),
    )
    if min(rates) == 0 or max(rates) == 1:
        raise UserError(f'--from: in one level of "{factor}" all answers are alike. Give --rates.')

    def is_within(frame: pd.DataFrame, person: str) -> bool:
        return bool(frame.groupby(person)[column].nunique().max() > 1)

    if is_memory:
        lineups = tables["lineups"]
        each, sd = (
            int(lineups.groupby("participant").size().max()),
            sds.get("participant", Memory.sds[0]),
        )
        return Memory(rates, is_within(lineups, "participant"), each, (sd,), words)
    if judges_cross_constructors(rows):
        own = float(
            np.linalg.norm([sd for name, sd in sds.items() if name not in ("target", "judge")])
        )
        spreads = (sds.get("target", Naming.sds[0]), own, sds.get("judge", 0))
        return Naming(rates, is_within(rows, "judge"), 1, spreads, words)
    each = int(rows.groupby("participant")["composite_id"].nunique().max())
    found = tuple(sds.get(name, 0) for name in ("participant", "composite", "judge"))
    return Identification(rates, is_within(rows, "participant"), each, found, words)


def power(
    effect: Effect, sizes: Sequence[int], judges: Sequence[int], runs: int, seed: int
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


def power_figure(curve: pd.DataFrame, effect: Effect) -> Figure:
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


def _detections(effect: Effect, size: int, judges: int, runs: range, seed: int) -> int:
    count = 0
    for run in runs:
        random = np.random.default_rng([seed, size, judges, run])
        with suppress(UnfitError):
            model = effect.fit(effect.simulate(size, judges, random))
            count += next(model.contrasts()).estimate.p < 0.05
    return count
