"""Power by simulation: how often the report's mixed model would tell two conditions apart."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy import optimize, stats
from scipy.special import expit, roots_hermitenorm

from facerecall.analysis.effects import factors_of, fit_judged
from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.stats.mixed import Fit, UnfitError, fit, levels_of
from facerecall.analysis.stats.rates import judges_cross_constructors
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.progress import track

_BATCH = 25


@dataclass(frozen=True)
class Effect:
    rates: tuple[float, float]
    """The shares of judges who would be right in two conditions, over all constructors."""
    within: bool = False
    composites: int = 2
    """By each constructor."""
    sds: tuple[float, float, float] = (0.35, 0.73, 0)
    """Of constructors, composites and judges, in log odds: those of the thesis's Experiment 1."""

    names: tuple[str, str] = ("one condition", "the other")

    @property
    def log_odds(self) -> tuple[float, float]:
        """For a typical constructor, composite and judge."""
        nodes, weights = roots_hermitenorm(40)
        spread = nodes * np.linalg.norm(self.sds)

        def solve(rate: float) -> float:
            def miss(centre: float) -> float:
                return float(np.average(expit(centre + spread), weights=weights)) - rate

            return float(optimize.brentq(miss, -60, 60))

        return solve(self.rates[0]), solve(self.rates[1])

    def __str__(self) -> str:
        return (
            f"Judges identify {self.rates[0]:.0%} in {self.names[0]} and {self.rates[1]:.0%} in "
            f"{self.names[1]},\n"
            f"{'within' if self.within else 'between'} "
            f"constructors who build {self.composites} composites each.\n"
            "SDs in log odds: constructor {:.2f}, composite {:.2f}, judge {:.2f}.".format(*self.sds)
        )


def piloted_effect(judgements: pd.DataFrame, factor: str | None) -> Effect:
    """As a study's data have it, for the first and the last level of a factor."""
    rows = judgements[judgements["target_present"] == 1]
    if judges_cross_constructors(rows):
        raise UserError(
            "--from: that study's judges saw several participants' composites, and power "
            "simulates judges who each see one participant's. Give --rates for such a study."
        )
    names = {name.removeprefix(FACTOR): name for name in factors_of(rows)}
    if not names:
        raise UserError(
            "--from: that study does not have judged composites in two conditions, and power "
            "covers only identification by judges. Give --rates."
        )
    if (factor := factor or next(iter(names))) not in names:
        raise UserError(f'--factor: that study has no "{factor}". {suggest(factor, names)}')
    try:
        sds = fit_judged(rows).sds
    except UnfitError as error:
        raise UserError(f"--from: its model cannot be fitted: {error}. Give --rates.") from None
    rates, people = rows.groupby(names[factor])["correct"].mean(), rows.groupby("participant")
    if len(levels := levels_of(rows.dropna(subset=names[factor]), names[factor])) < 2:
        raise UserError(f'--from: only one level of "{factor}" has been judged. Give --rates.')
    first, last = levels[0], levels[-1]
    return Effect(
        (float(rates[first]), float(rates[last])),
        bool(people[names[factor]].nunique().max() > 1),
        int(people["trial"].nunique().max()),
        (sds.get("participant", 0), sds.get("composite", 0), sds.get("judge", 0)),
        (f"{factor} {first}", f"{factor} {last}"),
    )


def simulate_study(
    effect: Effect, constructors: int, judges: int, random: np.random.Generator
) -> pd.DataFrame:
    """A row for each judgement. As in a real study, a judge sees one constructor's composites."""
    person, trial, judge = np.indices((constructors, effect.composites, judges)).reshape(3, -1)
    level = (person + trial * effect.within) % 2
    groups = {
        "participant": person,
        "composite": person * effect.composites + trial,
        "judge": person * judges + judge,
    }
    linear = np.array(effect.log_odds)[level]
    for code, sd in zip(groups.values(), effect.sds, strict=True):
        linear += random.normal(0, sd, code.max() + 1)[code]
    correct = (random.random(len(linear)) < expit(linear)).astype(int)
    return pd.DataFrame(groups | {"level": level, "correct": correct})


def power(
    effect: Effect, constructors: Sequence[int], judges: Sequence[int], runs: int, seed: int
) -> pd.DataFrame:
    """A row for each size of study. One that cannot be fitted counts as a miss."""
    sizes = [*product(constructors, judges)]
    jobs = [
        (size, range(at, min(runs, at + _BATCH))) for size in sizes for at in range(0, runs, _BATCH)
    ]
    results = Parallel(-1, return_as="generator")(
        delayed(_detections)(effect, *size, own, seed) for size, own in jobs
    )
    found = dict.fromkeys(sizes, 0)
    for (size, _), count in zip(track(jobs, "Simulating studies"), results, strict=True):
        found[size] += count
    rows = [
        (
            *size,
            runs,
            *(
                100 * each
                for each in (
                    count / runs,
                    *stats.binomtest(count, runs).proportion_ci(method="wilson"),
                )
            ),
            1,
        )
        for size, count in found.items()
    ]
    columns = ["constructors", "judges", "runs", "power", "low_95", "high_95", "simulated"]
    return pd.DataFrame(rows, columns=columns).round(1)


def power_figure(curve: pd.DataFrame, effect: Effect) -> Figure:
    figure, axes = axes_for("Power (%), two-sided at 0.05", "power", height=4.8)
    for judges, rows in curve.groupby("judges"):
        axes.plot(rows["constructors"], rows["power"], marker="o", label=f"{judges} judges each")
        axes.fill_between(rows["constructors"], rows["low_95"], rows["high_95"], alpha=0.15)
    axes.axhline(80, color="grey", linestyle="--")
    axes.set(xlabel="Constructors in all", ylim=(0, 101), xticks=curve["constructors"].unique())
    axes.set_title(plain(effect), fontsize=10)
    figure.legend(
        loc="outside lower center",
        ncols=4,
        frameon=False,
        title="Bands are the simulation's own 95% intervals",
    )
    return figure


def _detections(effect: Effect, constructors: int, judges: int, runs: range, seed: int) -> int:
    count = 0
    for run in runs:
        random = np.random.default_rng([seed, constructors, judges, run])
        with suppress(UnfitError):
            model = _fit(simulate_study(effect, constructors, judges, random), effect)
            count += next(model.contrasts())[2].p < 0.05
    return count


def _fit(rows: pd.DataFrame, effect: Effect) -> Fit:
    if effect.sds[2] > 0.05:
        return fit(rows, "correct", ["level"], ["participant", "composite", "judge"])
    # Judges who do not differ need no term, and counts are fitted far faster than their rows.
    groups = ["participant", "composite"]
    counts = rows.groupby([*groups, "level"])["correct"].agg(["sum", "count"]).reset_index()
    return fit(counts, "sum", ["level"], groups, out_of="count")
