"""The traditional tests of naming: over each target's rate, and over each judge's."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from facerecall.analysis.method import analysis as method
from facerecall.analysis.outcomes.values_in_words import (
    MOST_IN_RESULTS,
    factor_words,
    freedom_words,
    number,
    p_words,
)
from facerecall.analysis.parts import Finding, Part
from facerecall.analysis.stats.comparisons import ALPHA
from facerecall.analysis.stats.hypotheses import holm
from facerecall.analysis.stats.outcomes import factors_of
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.design import Design
from facerecall.plumbing.english import quoted

_LEAST = 3


def by_target_and_by_judge(rows: pd.DataFrame, design: Design, name: str) -> list[Part]:
    """Of the column `correct`."""
    lines, sentences = [], []
    factors = [each for each in factors_of(rows, design) if each != "target"]
    for unit in ("target", "judge") if design.is_known else ():
        own = [line for factor in factors for line in _lines(rows, design, unit, factor)]
        lines += [line for line, _ in own]
        if own:
            how = " and with Holm's correction" if len(own) > len(factors) else ""
            sentences.append(f"By {unit}s{how}, {'; '.join(words for _, words in own)}.")
    if not lines:
        return []
    result = " ".join(sentences)
    if len(lines) > MOST_IN_RESULTS:
        result = "[Report the tests by targets and by judges from their table.]"
    frame = pd.DataFrame(lines).set_index("by")
    return [
        Table("Tests on the rates of targets and of judges", frame, name=name, decimals=2),
        "Each of these tests allows for one kind of variation alone, so one by judges can reject "
        "too often. Draw conclusions from the model, which allows for both.",
        Finding(result=result, methods=(method.BY_MEANS,)),
    ]


def _lines(
    rows: pd.DataFrame, design: Design, unit: str, factor: str
) -> Iterator[tuple[dict[str, object], str]]:
    """Each for the table, and in words."""
    means = 100 * rows.pivot_table("correct", unit, factor).astype(float).rename(columns=str)
    found = [*_pairs(means[design.levels_in(rows, factor)])]
    corrected = holm([numbers["p_two_sided"] for _, numbers in found])
    for ((base, other), numbers), p in zip(found, corrected, strict=True):
        names = {"by": unit, "effect": factor_words(factor), "contrast": f"{other} against {base}"}
        verdict = "did not differ significantly from"
        if p < ALPHA:
            verdict = "was above" if numbers["t"] > 0 else "was below"
        t = f"t({freedom_words(numbers['df'])}) = {number(numbers['t'], 2)}"
        size = f"d = {number(numbers['d'], 2)}"
        words = f"{quoted(other)} {verdict} {quoted(base)}, {t}, {p_words(p)}, {size}"
        yield {**names, **numbers, "p_holm": p}, words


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
