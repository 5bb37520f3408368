"""All that is asked of one outcome: a test of each term, and the comparisons that follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import stats

from facerecall.analysis.stats.fits import Estimate, Fit, FTest
from facerecall.analysis.stats.hypotheses import Grid, Term, holm
from facerecall.analysis.stats.specification import Cell
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.arrays import FloatArray
from facerecall.settings.analysis import Contrast

ALPHA = 0.05
_MOST_PAIRED = 6
"""With more levels, each is compared with the first."""


@dataclass(frozen=True, eq=False)
class Measure:
    """A value for each condition, which is a weighted sum of a fit's cells."""

    fit: Fit
    levels: dict[str, list[str]]
    """By factor."""
    cells: list[Cell]
    basis: FloatArray
    """(conditions, the fit's cells)."""

    @classmethod
    def of_means(cls, fit: Fit) -> "Measure":
        return cls(fit, fit.spec.levels, fit.spec.cells, np.eye(len(fit.spec.cells)))

    @property
    def grid(self) -> Grid:
        return Grid([*self.levels], self.cells)

    def values(self) -> dict[Cell, Estimate]:
        """With intervals from their standard errors."""
        return dict(zip(self.cells, map(self.fit.symmetric, self.basis), strict=True))

    def test(self, term: Term) -> FTest | None:
        """None if the cells cannot show that term apart from others, or from one target."""
        hypothesis = self.grid.hypothesis(term)
        if not len(hypothesis) or {*term} & {*self.fit.spec.untested}:
            return None
        return self.fit.test(hypothesis @ self.basis, term)


class Equivalence(NamedTuple):
    """The weaker of two one-sided tests (Schuirmann, 1987)."""

    bound: float
    t: float
    p: float


@dataclass(frozen=True)
class Comparison:
    term: Term
    """The effect that it is a part of."""
    levels: tuple[str, ...]
    """The baseline and the other. An interaction has those of both its factors."""
    estimate: Estimate
    p: float
    """Corrected for the number of comparisons in its family."""
    where: dict[str, str] = field(default_factory=dict)
    """The levels of any other factors that it is confined to, as a simple effect is."""
    equivalence: Equivalence | None = None

    @property
    def is_significant(self) -> bool:
        return self.p < ALPHA


@dataclass(frozen=True)
class Comparisons:
    tests: dict[Term, FTest]
    untested: list[Term]
    within_terms: dict[Term, list[Comparison]]
    """Each factor's pairs of levels, and the size of each interaction of two by two."""
    simple: dict[Term, list[Comparison]]
    """For each significant interaction that is in no larger significant one."""
    declared: dict[str, Comparison]
    """By the contrast's name."""

    @property
    def significant(self) -> list[Term]:
        return [term for term, test in self.tests.items() if test.p < ALPHA]


def compare(measure: Measure, contrasts: Mapping[str, Contrast], smallest: float) -> Comparisons:
    """`smallest` is the least difference that matters, on the model's scale, or 0."""
    found = {term: measure.test(term) for term in measure.grid.terms()}
    tests = {term: test for term, test in found.items() if test}
    significant = [term for term, test in tests.items() if test.p < ALPHA]
    within_terms: dict[Term, list[Comparison]] = {}
    for term in tests:
        if len(term) == 1:
            within_terms[term] = _pairs(measure, term, smallest)
        else:
            within_terms[term] = [*_two_by_two(measure, term)]
    simple = {
        term: _pairs(measure, term, smallest)
        for term in significant
        if len(term) > 1 and not any({*term} < {*other} for other in significant)
    }
    declared = {
        name: comparison
        for name, contrast in contrasts.items()
        if (FACTOR + contrast.factor,) in tests
        for comparison in _declared(measure, contrast, smallest)
    }
    untested = [term for term in found if term not in tests]
    return Comparisons(tests, untested, within_terms, simple, declared)


def _pairs(measure: Measure, term: Term, smallest: float) -> list[Comparison]:
    """Of the first factor's levels, at each combination of the term's other factors."""
    factor, *others = term
    levels, grid, found = measure.levels[factor], measure.grid, []
    pairs = [*combinations(levels, 2)]
    if len(levels) > _MOST_PAIRED:
        pairs = pairs[: len(levels) - 1]
    for place, (base, other) in product(product(*(measure.levels[n] for n in others)), pairs):
        where = dict(zip(others, place, strict=True))
        weights = grid.contrast(factor, {base: -1, other: 1}, where)
        if weights is not None:
            own = _comparison(measure, weights, [factor], (base, other), smallest)
            found.append(replace(own, term=term, where=where | grid.only_levels(weights)))
    corrected = holm([each.p for each in found])
    return [replace(each, p=p) for each, p in zip(found, corrected, strict=True)]


def _two_by_two(measure: Measure, term: Term) -> Iterator[Comparison]:
    if [len(measure.levels[name]) for name in term] != [2, 2]:
        return
    (a, b), (c, d) = (measure.levels[name] for name in term)
    first, second = (measure.grid.contrast(term[0], {a: -1, b: 1}, {term[1]: at}) for at in (c, d))
    if first is not None and second is not None:
        yield _comparison(measure, second - first, term, (a, b, c, d), 0)


def _declared(measure: Measure, contrast: Contrast, smallest: float) -> Iterator[Comparison]:
    """It is scaled to a difference between two averages of levels."""
    factor = FACTOR + contrast.factor
    typed = {level: weight for level, weight in contrast.weights.items() if weight}
    above = sum(weight for weight in typed.values() if weight > 0)
    below = -sum(weight for weight in typed.values() if weight < 0)
    scaled = {level: w / (above if w > 0 else below) for level, w in typed.items()}
    weights = measure.grid.contrast(factor, scaled)
    if weights is not None:
        yield _comparison(measure, weights, [factor], (), smallest)


def _comparison(
    measure: Measure,
    weights: FloatArray,
    factors: Sequence[str],
    levels: tuple[str, ...],
    smallest: float,
) -> Comparison:
    own = weights @ measure.basis
    estimate, equivalence = measure.fit.estimate(own, factors), None
    if smallest:
        t = min(measure.fit.t(own, -smallest), -measure.fit.t(own, smallest))
        equivalence = Equivalence(smallest, t, float(stats.t.sf(t, estimate.freedom)))
    return Comparison(tuple(factors), levels, estimate, estimate.p, equivalence=equivalence)
