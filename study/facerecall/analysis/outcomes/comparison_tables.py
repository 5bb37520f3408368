"""An outcome's tests and comparisons as tables."""

import pandas as pd

from facerecall.analysis.outcomes.values_in_words import Scale, factor_words
from facerecall.analysis.stats.comparisons import Comparison, Comparisons
from facerecall.analysis.stats.hypotheses import Term


def term_name(term: Term) -> str:
    return ":".join(map(factor_words, term))


def tests_frame(found: Comparisons) -> pd.DataFrame:
    lines = [
        (term_name(term), test.statistic, test.freedom, test.error_freedom, test.p)
        for term, test in found.tests.items()
    ]
    columns = ["term", "F", "df", "df_error", "p_two_sided"]
    return pd.DataFrame(lines, columns=columns).set_index("term")


def comparisons_frame(found: Comparisons, scale: Scale) -> pd.DataFrame:
    """Pairs of levels, interactions of two by two, simple effects and declared contrasts."""
    families = (*found.within_terms.values(), *found.simple.values())
    named = [(_words(each), each) for family in families for each in family]
    lines = []
    for words, each in [*named, *found.declared.items()]:
        own = each.estimate
        line = {"effect": " by ".join(map(factor_words, each.term)), "contrast": words}
        sizes = map(scale.shown, (own.value, own.low, own.high))
        numbers = dict(zip((scale.words, "low_95", "high_95"), sizes, strict=True))
        numbers |= {"t": own.t, "df": own.freedom, "p_two_sided": own.p, "p_holm": each.p}
        if each.equivalence:
            numbers["p_equivalence"] = each.equivalence.p
        lines.append(line | numbers)
    return pd.DataFrame(lines or {"effect": []}).set_index("effect")


def _words(comparison: Comparison) -> str:
    a, b, *others = comparison.levels
    if others:
        return f"{b} against {a}, in {others[1]} against {others[0]}"
    if comparison.where:
        return f"{b} against {a}, in {', '.join(comparison.where.values())}"
    return f"{b} against {a}"
