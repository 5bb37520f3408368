"""Henderson's mixed-model equations, and what REML needs from their inverse.

Random effects are in units of their SDs, as in lme4. The unknowns are in three runs: the effects
of the largest group, the other random effects, and the fixed effects. The first run has a small
block for each member, and is eliminated, so thousands of people cost little.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from facerecall.analysis.stats.specification import RandomTerm
from facerecall.plumbing.arrays import FloatArray, IntArray


class Predictors:
    """The matrix from all effects to the rows, before any weights or variances."""

    def __init__(self, fixed: FloatArray, terms: Sequence[RandomTerm]) -> None:
        rows, self.terms, self.fixed = len(fixed), len(terms), fixed.shape[1]
        sizes = {term.group: int(term.member.max()) + 1 for term in terms}
        largest = max(sizes, key=sizes.__getitem__, default="")
        blocks, block_owner = [np.zeros((rows, 0))], list[int]()
        others, other_owner = [], list[int]()
        self.member = np.zeros(rows, dtype=np.int64)
        for number, term in enumerate(terms):
            if term.group == largest:
                self.member = term.member
                blocks.append(np.eye(term.combination.max() + 1)[term.combination])
                blocks[-1] *= term.sign[:, None]
                block_owner += [number] * blocks[-1].shape[1]
            else:
                others.append(term.matrix())
                other_owner += [number] * others[-1].shape[1]
        if not terms:  # one block of zeros spares every formula a special case
            blocks, block_owner = [np.zeros((rows, 1))], [0]
        self.block = np.hstack(blocks)
        """(rows, effects of one member)."""
        self.members, width = int(self.member.max()) + 1, self.block.shape[1]
        self.by_member = sparse.csr_array(
            (np.ones(rows), (self.member, np.arange(rows))), shape=(self.members, rows)
        )
        columns = self.member[:, None] * width + np.arange(width)
        self.first = sparse.csr_array(
            (self.block.ravel(), columns.ravel(), np.arange(rows + 1) * width),
            shape=(rows, self.members * width),
        )
        self.rest = sparse.csr_array(sparse.hstack([*others, sparse.csr_array(fixed)]))
        self.whole = sparse.csr_array(sparse.hstack([self.first, self.rest]))
        self.transposed = sparse.csr_array(self.whole.T)
        self.split = self.first.shape[1]
        self.owner: IntArray = np.array(block_owner * self.members + other_owner, dtype=np.int64)
        """The term of each random effect."""

    def scales(self, variances: FloatArray) -> FloatArray:
        """Of every unknown."""
        sds = np.sqrt(variances)[self.owner] if self.terms else np.ones(1)
        return np.append(sds, np.ones(self.fixed))


class Equations:
    def __init__(
        self, predictors: Predictors, weights: FloatArray, variances: FloatArray, ridge: float = 0
    ) -> None:
        """`ridge` is a precision for the fixed effects, which keeps them finite."""
        self._of, self._weights, self._variances = predictors, weights, variances
        self._scales = predictors.scales(variances)
        split, width = predictors.split, predictors.block.shape[1]
        own = predictors.block * self._scales[:width]
        products = (own * weights[:, None])[:, :, None] * own[:, None, :]
        blocks = predictors.by_member @ products.reshape(len(own), -1)
        self._blocks = np.linalg.inv(blocks.reshape(-1, width, width) + np.eye(width))
        weighted = predictors.rest.copy()
        weighted.data *= np.repeat(weights, np.diff(weighted.indptr))
        weighted.data *= self._scales[split:][weighted.indices]
        both = (predictors.transposed @ weighted).toarray() * self._scales[:, None]
        across, corner = both[:split], both[split:]
        self._carried = self._by_blocks(across)
        """(first run, the rest): how each of the rest moves the first run."""
        corner -= across.T @ self._carried
        prior = np.ones(len(corner))
        prior[-predictors.fixed :] = ridge
        self._factor = linalg.cho_factor(corner + np.diag(prior), check_finite=False)

    def _by_blocks(self, columns: FloatArray) -> FloatArray:
        stacked = columns.reshape(*self._blocks.shape[:2], -1)
        return np.asarray((self._blocks @ stacked).reshape(columns.shape))

    def solve(self, right: FloatArray) -> FloatArray:
        """For (unknowns,) or (unknowns, several)."""
        first, rest = right[: self._of.split], right[self._of.split :]
        rest = linalg.cho_solve(self._factor, rest - self._carried.T @ first, check_finite=False)
        return np.concatenate([self._by_blocks(first) - self._carried @ rest, rest])

    def effects(self, response: FloatArray) -> FloatArray:
        return self.solve(self._scales * (self._of.transposed @ (self._weights * response)))

    def predicted(self, effects: FloatArray) -> FloatArray:
        return np.asarray(self._of.whole @ (self._scales * effects))

    @cached_property
    def fixed_columns(self) -> FloatArray:
        """(unknowns, fixed effects) of the inverse. Its last rows are their covariance."""
        right = np.zeros((len(self._scales), self._of.fixed))
        right[-self._of.fixed :] = np.eye(self._of.fixed)
        return self.solve(right)

    def squares(self, effects: FloatArray) -> FloatArray:
        """For each term, the sum of its squared effects over its variance."""
        owner = self._of.owner
        sums = np.bincount(owner, effects[: len(owner)] ** 2)[: self._of.terms]
        return np.asarray(sums / self._variances)

    def traces(self) -> tuple[FloatArray, FloatArray]:
        """tr(P K_a) and tr(P K_a P K_b), where P is REML's projection and K_a is term a's pattern.

        They come from the identity less the inverse, which is Z'PZ in units of the SDs.
        """
        terms, split, width = self._of.terms, self._of.split, self._blocks.shape[1]
        owners = np.eye(max(terms, 1))[self._of.owner]
        in_block, in_rest = owners[:width], owners[split:]
        inverse = linalg.cho_solve(self._factor, np.eye(len(self._factor[0])), check_finite=False)
        count = len(in_rest)
        corner = np.eye(count) - inverse[:count, :count]
        side = self._carried @ inverse
        single = corner.diagonal() @ in_rest
        double = in_rest.T @ corner**2 @ in_rest
        crossed = owners[:split].T @ side[:, :count] ** 2 @ in_rest
        double += crossed + crossed.T
        # The first run's part is `own - side @ carried.T`, which is too large to form.
        own = np.eye(width) - self._blocks
        shape = (len(own), width, -1)
        near = side.reshape(shape) @ self._carried.reshape(shape).transpose(0, 2, 1)
        single += np.einsum("mii->i", own - near) @ in_block
        double += in_block.T @ (own**2 - 2 * own * near).sum(axis=0) @ in_block
        numbers, first = np.unique(self._of.owner[:width]), self._of.owner[:split]
        grams = np.array([side[first == n].T @ self._carried[first == n] for n in numbers])
        double[np.ix_(numbers, numbers)] += np.einsum("aij,bji->ab", grams, grams)
        variances = self._variances
        return single[:terms] / variances, double[:terms, :terms] / np.outer(variances, variances)
