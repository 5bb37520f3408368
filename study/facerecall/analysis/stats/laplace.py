"""Maximum-likelihood estimates of a logistic mixed model, as lme4's glmer gives them."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linprog

from facerecall.analysis.stats.specification import RandomTerm
from facerecall.plumbing.arrays import FloatArray

_QUIET = logging.Logger("gpboost", logging.ERROR)
_GREATEST_SD = 5


class Estimates(NamedTuple):
    coefficients: FloatArray
    sds: FloatArray
    """Of the random terms."""


def is_separated(fixed: FloatArray, answers: FloatArray) -> bool:
    """Whether some estimate is infinite, by Konis's (2007) linear programme.

    It is if the coefficients can be moved so that no answer becomes less likely, and some more.
    """
    signed = np.unique(fixed * (2 * answers - 1)[:, None], axis=0)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool((best.fun or 0) < -1e-6)


def maximum_likelihood(
    shares: FloatArray, sizes: FloatArray, fixed: FloatArray, terms: Sequence[RandomTerm]
) -> Estimates | None:
    """For the share that is right of each row's answers. None if the likelihood has no maximum."""
    with warnings.catch_warnings(action="ignore"):  # in a notebook, it asks for widgets
        import gpboost

    # It would print into the report whenever a search ends because it is at the optimum.
    gpboost.register_logger(_QUIET)
    slopes = [term for term in terms if term.is_signed]
    intercepts = [term for term in terms if not term.is_signed]
    # A slope must belong to a grouping. One that has no intercept is listed, and then dropped.
    groupings = [term.column for term in intercepts]
    places = {term.group: place for place, term in enumerate(intercepts) if not term.factors}
    for term in slopes:
        if term.group not in places:
            places[term.group] = len(groupings)
            groupings.append(term.member)
    more: dict[str, Any] = {}
    if groupings:
        more["group_data"] = np.column_stack(groupings)
    else:
        more["num_data"] = len(shares)
    if slopes:
        more["group_rand_coef_data"] = np.column_stack([term.sign for term in slopes])
        more["ind_effect_group_rand_coef"] = [places[term.group] + 1 for term in slopes]
        more["drop_intercept_group_rand_effect"] = np.arange(len(groupings)) >= len(intercepts)
    has_counts = bool((sizes > 1).any())
    # gpboost centres the other columns, and so goes wrong unless one is an intercept.
    with_intercept = np.column_stack([np.ones(len(shares)), fixed[:, 1:]])
    try:
        model = gpboost.GPModel(
            likelihood="binomial_logit" if has_counts else "bernoulli_logit",
            weights=sizes if has_counts else None,
            matrix_inversion_method="cholesky",
            num_parallel_threads=1,
            **more,
        )
        params = {"delta_rel_conv": 1e-8, "max_num_restarts_lbfgs": 2}
        model.fit(y=shares, X=with_intercept, params=params)
    except gpboost.basic.GPBoostError:
        return None
    linear = with_intercept @ np.ravel(model.get_coef(format_pandas=False))
    variances = np.ravel(model.get_cov_pars(format_pandas=False))
    found = dict(zip([*intercepts, *slopes], variances, strict=False))
    sds = np.sqrt([found[term] for term in terms])
    if not np.isfinite(linear).all() or (sds > _GREATEST_SD).any():
        return None
    return Estimates(np.linalg.lstsq(fixed, linear, rcond=None)[0], sds)
