"""The traditional tests of naming: over each target's rate, and over each judge's."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from facerecall.analysis.findings import (
    MOST_IN_RESULTS,
    factor_words,
    freedom_words,
    number,
    p_words,
    quoted,
)
from facerecall.analysis.method import analysis as method
from facerecall.analysis.parts import Finding, Part
from facerecall.analysis.stats.hypotheses import holm
from facerecall.analysis.stats.outcomes import factors_of
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.design import Design

_LEAST = 3


def by_target_and_by_judge(rows: pd.DataFrame, design: Design, name: str) -> list[Part]:
    """Of the column `correct`."""
    lines, clauses = [], []
    for factor in (each for each in factors_of(rows, design) if each != "target"):
        for unit in ("target", "judge"):
            means = 100 * rows.pivot_table("correct", unit, factor).astype(float)
            found = [*_pairs(means[design.levels_in(rows, factor)])]
            for (pair, line), p in zip(
                found, holm([each["p_two_sided"] for _, each in found]), strict=True
            ):
                words = {
                    "by": unit,
                    "effect": factor_words(factor),
                    "contrast": "{1} against {0}".format(*pair),
                }
                lines.append(words | line | {"p_holm": p})
                t = f"t({freedom_words(line['df'])}) = {number(line['t'], 2)}"
                clauses.append(
                    f"{quoted(pair[1])} against {quoted(pair[0])} by {unit}s, {t}, {p_words(p)}, "
                    f"d = {number(line['d'], 2)}"
                )
    if not (lines and design.is_known):
        return []
    result = f"Tests on mean rates gave: {'; '.join(clauses)}."
    if len(clauses) > MOST_IN_RESULTS:
        result = "[Report the tests by targets and by judges from their table.]"
    frame = pd.DataFrame(lines).set_index("by")
    return [
        Table("Tests on the rates of targets and of judges", frame, name=name, decimals=2),
        "Each of these tests allows for one kind of variation alone, so one by judges can reject "
        "too often. Draw conclusions from the model, which allows for both.",
        Finding(result=result, methods=(method.BY_MEANS,)),
    ]


def _pairs(means: pd.DataFrame) -> Iterator[tuple[tuple[str, str], dict[str, float]]]:
    """A test is paired if most units have both levels. Otherwise it is Welch's."""
    for base, other in combinations(means.columns, 2):
        own = means[[base, other]].dropna(how="all")
        is_paired = len(own.dropna()) > len(own) / 2
        own = own.dropna() if is_paired else own
        first, second = own[base].dropna(), own[other].dropna()
        if min(len(first), len(second)) < _LEAST:
            continue
        spread = math.sqrt((np.var(first, ddof=1) + np.var(second, ddof=1)) / 2)
        if not spread or (is_paired and np.isclose(np.ptp(second - first), 0)):
            continue
        if is_paired:
            test = stats.ttest_rel(second, first)
        else:
            test = stats.ttest_ind(second, first, equal_var=False)
        difference = float(second.mean() - first.mean())
        yield (
            (base, other),
            {
                "difference in percent": difference,
                "d": difference / spread,
                "t": float(test.statistic),
                "df": float(test.df),
                "p_two_sided": float(test.pvalue),
            },
        )
