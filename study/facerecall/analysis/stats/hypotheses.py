"""What can be asked of a model's cells, as weights for their means."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import linalg

from facerecall.analysis.stats.specification import Cell
from facerecall.plumbing.arrays import FloatArray

Term = tuple[str, ...]
"""A factor, or those of an interaction."""


class Grid:
    """The cells that have data. Some combinations of the factors' levels may be missing."""

    def __init__(self, factors: Sequence[str], cells: Sequence[Cell]) -> None:
        self.factors = tuple(factors)
        self._cells = [dict(zip(factors, cell, strict=True)) for cell in cells]

    def terms(self) -> Iterator[Term]:
        for count in range(1, len(self.factors) + 1):
            yield from combinations(self.factors, count)

    def hypothesis(self, term: Term, where: Mapping[str, str] | None = None) -> FloatArray:
        """(constraints, cells) that say that the term has no effect among cells with those levels.

        Cells count equally, so with none missing this is the usual test of Type III. With some
        missing, it asks what the rest can show, which may be nothing.
        """
        inside = np.array([(where or {}).items() <= cell.items() for cell in self._cells])
        others = [each for each in self.terms() if not {*term} <= {*each}]
        known = np.hstack([self._indicators(each) for each in [(), *others]]) * inside[:, None]
        own = self._indicators(term) * inside[:, None]
        left = own - known @ np.linalg.lstsq(known, own, rcond=None)[0]
        vectors, sizes, _ = linalg.svd(left, full_matrices=False)
        return np.asarray(vectors[:, sizes > 1e-8].T)

    def contrast(
        self, factor: str, weights: Mapping[str, float], where: Mapping[str, str] | None = None
    ) -> FloatArray | None:
        """Of a factor's levels, averaged over the combinations of the others that have them all."""
        found: dict[Cell, dict[int, float]] = {}
        for place, cell in enumerate(self._cells):
            if cell[factor] in weights and (where or {}).items() <= cell.items():
                others = tuple(level for name, level in cell.items() if name != factor)
                found.setdefault(others, {})[place] = weights[cell[factor]]
        whole = [own for own in found.values() if len(own) == len(weights)]
        if not whole:
            return None
        summed = np.zeros(len(self._cells))
        for own in whole:
            summed[[*own]] = [*own.values()]
        return summed / len(whole)

    def only_levels(self, weights: FloatArray) -> dict[str, str]:
        """Of each factor that has one level in all the cells that have a weight."""
        used = [cell for cell, weight in zip(self._cells, weights, strict=True) if weight]
        return {
            name: level
            for name, level in used[0].items()
            if all(cell[name] == level for cell in used)
        }

    def _indicators(self, term: Term) -> FloatArray:
        keys = [tuple(cell[name] for name in term) for cell in self._cells]
        return np.array([[key == each for each in dict.fromkeys(keys)] for key in keys], float)


def holm(ps: Sequence[float]) -> list[float]:
    """Each p, corrected for how many there are (Holm, 1979)."""
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1))
    return [min(1, float(each)) for each in corrected[np.argsort(order)]]
