"""Mixed models with crossed random intercepts, and a mean for each cell of the design."""

import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from facerecall.analysis.stats.rates import LEAST_RANDOM_TARGETS, Estimate
from facerecall.plumbing.arrays import FloatArray

LEAST_PEOPLE, _GREATEST_SD = 3, 5
_QUIET = logging.Logger("gpboost", logging.ERROR)
_Codes = dict[str, NDArray[np.intp]]
"""For each grouping, the number of each row's group."""


class UnfitError(Exception):
    """Its message says why these data cannot be fitted."""


class TooAlikeError(UnfitError):
    """Answers that go together are all or none, so their variance has no bound."""


class Contrast(NamedTuple):
    effect: str
    words: str
    estimate: Estimate
    levels: tuple[str, ...]
    """The baseline and the other. An interaction has those of both its factors."""


@dataclass(frozen=True, eq=False)
class Fit:
    levels: dict[str, list[str]]
    """By factor."""
    means: FloatArray
    """Of each cell, in the order of `cells`. For a binary outcome they are log odds."""
    covariance: FloatArray
    sds: dict[str, float]
    """Of the random intercepts."""
    units: int
    """How many participants there are or, if they are fewer and count as a sample, targets."""
    freedom: int
    """Those, less their groups."""
    is_binary: bool
    has_fixed_targets: bool
    is_corrected: bool = False
    """Whether half a right and half a wrong answer were added to each cell, as one had none."""
    binomial_variances: FloatArray | None = None
    """Where targets are a sample: what each cell's variance would be if nothing clustered."""
    untested: tuple[str, ...] = ()
    """Factors of targets with one target in some level, whose effect could be that target's."""
    is_by_composite: bool = False
    """Whether each composite's judgements were taken together, as one answer."""
    too_small: tuple[str, ...] = ()
    """Levels that were left out, since some cell of theirs has too few participants."""

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(product(*self.levels.values()))

    def estimate(self, weights: FloatArray) -> Estimate:
        """Of a weighted sum of the cells' means, with its 95% interval and two-sided p."""
        # Maximum likelihood divides a variance by n. This undoes that, as the t test does.
        unbiasing = self.units / self.freedom if self.sds or not self.is_binary else 1
        value = float(weights @ self.means)
        error = float(np.sqrt(unbiasing * weights @ self.covariance @ weights))
        freedom = float(self.freedom)
        if self.binomial_variances is not None:
            # That part of the variance is known, and is most of it where right answers are rare.
            known = (weights**2 @ self.binomial_variances) / (weights @ self.covariance @ weights)
            freedom /= max(1 - float(known), 1e-3)
        return Estimate.with_t(value, error, freedom)

    def mean(self, **levels: str) -> FloatArray:
        """The weights that average the cells with those levels."""
        named = [dict(zip(self.levels, cell, strict=True)) for cell in self.cells]
        inside = np.array([levels.items() <= cell.items() for cell in named], dtype=np.float64)
        return np.array(inside / inside.sum())

    def contrasts(self) -> Iterator[Contrast]:
        """Each pair of a factor's levels, and then two-way interactions."""
        pairs = {
            name: list(combinations(levels, 2))
            for name, levels in self.levels.items()
            if name not in self.untested
        }
        for name, own in pairs.items():
            for a, b in own:
                weights = self.mean(**{name: b}) - self.mean(**{name: a})
                yield Contrast(name, f"{b} against {a}", self.estimate(weights), (a, b))
        for one, other in combinations(pairs, 2):
            for (a, b), (c, d) in product(pairs[one], pairs[other]):
                at = [self.mean(**{one: x, other: y}) for y in (c, d) for x in (a, b)]
                words = f"{b} against {a}, in {d} against {c}"
                estimate = self.estimate(at[3] - at[2] - at[1] + at[0])
                yield Contrast(f"{one} by {other}", words, estimate, (a, b, c, d))


def fit(
    rows: pd.DataFrame,
    outcome: str,
    factors: Sequence[str],
    groups: Sequence[str],
    *,
    is_binary: bool = True,
    out_of: str | None = None,
) -> Fit:
    """`groups` are the columns that get random intercepts, of which the first is the participant.

    The targets are one more if there are enough, and otherwise fixed. With `out_of`, the outcome
    is a count out of that column.
    """
    rows = rows.fillna(dict.fromkeys(factors, "(none)")).reset_index(drop=True)
    rows, too_small = _without_small_levels(rows, factors, groups[0])
    sizes = rows[out_of].to_numpy(np.float64) if out_of else np.ones(len(rows))
    y = rows[outcome].to_numpy(np.float64) / sizes
    levels = {name: levels_of(rows, name) for name in factors}
    cells, cell = list(product(*levels.values())), np.zeros(len(rows), dtype=int)
    for name, own in levels.items():
        cell = cell * len(own) + pd.Index(own).get_indexer(pd.Index(rows[name].astype(str)))
    for number, names in enumerate(cells):
        _require_variety(
            ", ".join(names) or "the study",
            y[cell == number],
            rows[groups[0]][cell == number],
            is_binary,
        )
    x = np.eye(len(cells))[cell]
    totals, rights = sizes @ x, sizes * y @ x
    if is_corrected := is_binary and bool(((rights == 0) | (rights == totals)).any()):
        # Odds of 0 have no estimate. This is Haldane's correction, spread over each cell's rows.
        y = (y * totals[cell] + 0.5) / (totals[cell] + 1)
    targets = (
        pd.factorize(rows["target"])[0]
        if "target" in rows and "target" not in factors
        else cell * 0
    )
    of_targets = [name for name in factors if name in rows.attrs.get("by_target", ())]
    untested = [name for name in of_targets if rows.groupby(name)["target"].nunique().min() < 2]
    target_groups = math.prod(len(levels[name]) for name in of_targets if name not in untested)
    if targets.max() + 1 >= LEAST_RANDOM_TARGETS or target_groups > 1:
        # An effect may differ between targets, in any one factor or in their combination.
        slopes = {f"target by {name}": [name] for name in factors} | {
            "target by condition": [*factors]
        }
        rows = rows.assign(
            **{n: rows.groupby(["target", *by]).ngroup() for n, by in slopes.items()}
        )
        groups = [*groups, "target", *slopes]
    elif all(
        (y[targets == each].max() > 0 and y[targets == each].min() < 1) or not is_binary
        for each in {*targets}
    ):
        coded = np.eye(targets.max() + 1)[targets]
        wider = np.hstack([x, coded[:, :-1] - coded[:, -1:]])
        x = wider if np.linalg.matrix_rank(wider) == wider.shape[1] else x
    codes = _distinct({name: pd.factorize(rows[name])[0] for name in groups}, sizes)
    means, covariance, sds = _estimate(y, x, sizes, codes, is_binary)
    kinds = pd.Series(cell).groupby(rows[groups[0]]).agg(frozenset)
    # Someone who lost a trial has fewer cells than their group, and is no group of their own.
    whole = [own for own in {*kinds} if not any(own < other for other in {*kinds})]
    count = len(cells)
    if not np.isfinite([*means, *covariance.ravel()]).all():
        raise UnfitError("the fit did not converge")
    if is_binary and max(sds.values(), default=0) > _GREATEST_SD:
        raise TooAlikeError(
            "each person's answers are too few and too alike to say how people differ"
        )
    units = [(len(kinds) - len(whole), len(kinds))]
    units += [(targets.max() + 1 - target_groups, targets.max() + 1)] * ("target" in groups)
    if of_judges := [name for name in factors if name in rows.attrs.get("between_judges", ())]:
        judges = rows["judge"].nunique()
        units.append((judges - math.prod(len(levels[name]) for name in of_judges), judges))
    freedom, unit_count = map(int, min(units))
    if freedom < 1:
        raise UnfitError("it has no more judges or targets than groups of them")
    return Fit(
        levels,
        means[:count],
        covariance[:count, :count],
        sds,
        unit_count,
        freedom,
        is_binary,
        x.shape[1] > count,
        is_corrected,
        1 / (rights + 0.5) + 1 / (totals - rights + 0.5)
        if is_binary and "target" in groups and target_groups == 1
        else None,
        tuple(untested),
        too_small=too_small,
    )


def levels_of(rows: pd.DataFrame, factor: str) -> list[str]:
    """In the order that the study declares, which a tidy table carries, or else sorted."""
    found = sorted(map(str, rows[factor].unique()))
    declared = [level for level in rows.attrs.get("levels", {}).get(factor, ()) if level in found]
    return [*dict.fromkeys([*declared, *found])]


def _without_small_levels(
    rows: pd.DataFrame, factors: Sequence[str], person: str
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """One small condition must not stop the others from being compared. Fewest rows are lost."""
    if not factors:
        return rows, ()
    named, levels = rows[[*factors]].astype(str), [levels_of(rows, name) for name in factors]
    people = rows[person].groupby([named[name] for name in factors]).nunique().to_dict()
    small = [
        cell
        for cell in product(*levels)
        if people.get(cell if len(cell) > 1 else cell[0], 0) < LEAST_PEOPLE
    ]
    ways = []
    for place, name in enumerate(factors if small else ()):
        lost = tuple(level for level in levels[place] if any(c[place] == level for c in small))
        kept = rows[~named[name].isin(lost)]
        if len(named.loc[kept.index].drop_duplicates()) > 1:
            ways.append((kept.reset_index(drop=True), lost))
    return max(ways, key=lambda way: len(way[0]), default=(rows, ()))


def _require_variety(name: str, y: FloatArray, people: "pd.Series[str]", is_binary: bool) -> None:
    if (count := people.nunique()) < LEAST_PEOPLE:
        raise UnfitError(f"{name} needs data from {LEAST_PEOPLE} participants, and has {count}")
    if not is_binary and np.ptp(y) == 0:
        raise UnfitError(f"in {name} every answer is the same")


def _distinct(codes: _Codes, sizes: FloatArray) -> _Codes:
    """Without any grouping that repeats another, or that has one observation to a group."""
    kept: _Codes = {}
    for name, code in codes.items():
        if code.max() + 1 < sizes.sum() and not any(
            (code == other).all() for other in kept.values()
        ):
            kept[name] = code
    return kept


def _estimate(
    y: FloatArray, x: FloatArray, sizes: FloatArray, codes: _Codes, is_binary: bool
) -> tuple[FloatArray, FloatArray, dict[str, float]]:
    with warnings.catch_warnings(action="ignore"):  # in a notebook, it asks for widgets
        import gpboost

    # It would print into the report whenever a search ends because it is at the optimum.
    gpboost.register_logger(_QUIET)
    is_grouped, has_counts = bool(codes), bool((sizes > 1).any() or (is_binary and (y % 1).any()))
    model = gpboost.GPModel(
        likelihood="binomial_logit"
        if has_counts
        else "bernoulli_logit"
        if is_binary
        else "gaussian",
        group_data=np.column_stack([*codes.values()]) if is_grouped else None,
        num_data=None if is_grouped else len(y),
        weights=sizes if has_counts else None,
        matrix_inversion_method="cholesky",
        num_parallel_threads=1,
    )
    # gpboost centres the other columns, and so goes wrong unless one is an intercept.
    with_intercept = np.column_stack([np.ones(len(y)), x[:, 1:]])
    try:
        model.fit(
            y=y, X=with_intercept, params={"delta_rel_conv": 1e-8, "max_num_restarts_lbfgs": 2}
        )
    except gpboost.basic.GPBoostError as error:
        raise UnfitError(f"the fit failed ({str(error).strip()})") from None
    means = np.linalg.lstsq(
        x, with_intercept @ np.ravel(model.get_coef(format_pandas=False)), rcond=None
    )[0]
    variances = np.ravel(model.get_cov_pars(format_pandas=False))
    residual, variances = (1, variances) if is_binary else (variances[0], variances[1:])
    linear = x @ means
    if is_grouped and is_binary:
        linear += np.asarray(model.predict_training_data_random_effects()).sum(axis=1)
    weights = sizes * expit(linear) * expit(-linear) if is_binary else sizes / residual
    # gpboost gives no covariances, which contrasts need. These are lme4's, at the same estimates.
    information = x.T @ (weights[:, None] * x)
    if is_grouped:
        z = sparse.hstack(
            [
                sparse.csc_array((np.full(len(y), np.sqrt(variance)), (np.arange(len(y)), code)))
                for code, variance in zip(codes.values(), variances, strict=True)
            ]
        )
        inner = z.T @ sparse.diags_array(weights) @ z + sparse.eye_array(z.shape[1])
        across = z.T @ (weights[:, None] * x)
        information -= across.T @ splu(sparse.csc_array(inner), permc_spec="MMD_AT_PLUS_A").solve(
            across
        )
    sds = {name: float(np.sqrt(v)) for name, v in zip(codes, variances, strict=False)}
    return means, np.linalg.inv(information), sds
