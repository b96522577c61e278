"""The training rows as the search sees them: distinct, weighted, and in an order of their own."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csc_array

from ....data.arrays import Array
from ....data.domain import Domain

# With more cells than this, the search runs on a weighted sample of the rows.
MAX_CELLS = 50_000_000
_BLOCK_CELLS = 2**19


def _fingerprints(codes: Array) -> Array:
    """A 64-bit hash of each row, which merges rows, orders them and stands in for randomness."""
    width = -(-codes.shape[1] * codes.itemsize // 4)
    # RandomState's stream never changes between numpy versions.
    factors = np.random.RandomState(0).randint(0, 2**64, width, np.uint64) | np.uint64(1)
    keys, step = np.empty(len(codes), np.uint64), max(1, _BLOCK_CELLS // width)
    for start in range(0, len(codes), step):
        block = codes[start : start + step]
        words = np.zeros((len(block), width), "<u4")
        words.view(codes.dtype)[:, : codes.shape[1]] = block
        keys[start : start + step] = np.einsum("rw,w->r", words, factors)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys ^= keys >> np.uint64(31)
        keys *= np.uint64(multiplier)
    return keys


def thinning(importance: Array, luck: Array) -> tuple[Array, Array]:
    """Keep each row with the chance `importance`. Returns the rows, and their weights' factors."""
    kept = np.flatnonzero(importance > luck)
    return kept, 1 / np.minimum(importance[kept], 1)


@dataclass(frozen=True, eq=False)
class Rows:
    variables: Array
    """bool (rows, variables)"""
    columns: Array
    """The same, transposed in memory."""
    counts: Array
    """The weight of each class in each row: (classes, rows)."""
    luck: Array
    """A number from 0 to 1 that looks random, and depends on the row alone."""

    @staticmethod
    def of(
        domain: Domain, codes: Array, positions: Array, weights: Array | None, classes: int
    ) -> "Rows":
        keys, merged = np.unique(_fingerprints(codes), return_inverse=True)
        weights = np.ones(len(codes)) if weights is None else weights
        totals = np.bincount(positions, weights, classes)
        example = np.empty(len(keys), np.intp)
        example[merged] = np.arange(len(codes))
        importance = (np.bincount(merged, weights) > 0).astype(np.float64)
        # A class's chances take about as much memory as eight variables.
        most = max(1000, MAX_CELLS // max(len(domain.variables), 8 * classes))
        if len(keys) > most:
            # Each class gets an equal part of the sample, so a rare one stays whole.
            shares = weights / totals.clip(1e-300)[positions]
            importance = np.bincount(merged, shares) * most / classes
        kept, factors = thinning(importance, keys / 2.0**64)
        variables = domain.indicators(codes[example[kept]])
        columns = np.empty(variables.shape[::-1], bool)
        for start in range(0, len(kept), 256):
            columns[:, start : start + 256] = variables[start : start + 256].T
        luck = (keys[kept] >> np.uint64(8) & np.uint64(2**24 - 1)) / 2.0**24
        counts = csc_array((weights, (positions, merged)), (classes, len(keys)), np.float64)
        sample = counts[:, kept].toarray("C") * factors
        if len(keys) > most:
            sample *= (totals / sample.sum(axis=1))[:, None]
        return Rows(variables, columns, sample, luck)

    def scores(self, weights: Array) -> Array:
        """`weights @ columns`, for weights (variables,) or (candidates, variables)."""
        used = np.flatnonzero(np.atleast_2d(weights).any(axis=0))
        step = max(1, _BLOCK_CELLS // len(self.luck))
        total = np.zeros((*weights.shape[:-1], len(self.luck)), np.float32)
        for start in range(0, len(used), step):
            part = used[start : start + step]
            total += weights[..., part].astype(np.float32) @ self.columns[part].astype(np.float32)
        return total.astype(np.int64)

    def correlate(self, residuals: Array, rows: Array) -> Array:
        """`residuals @ variables[rows]`."""
        width = min(self.variables.shape[1], _BLOCK_CELLS // 64)
        total, step = (
            np.zeros((len(residuals), self.variables.shape[1])),
            _BLOCK_CELLS // 2 // width,
        )
        residuals = residuals.astype(np.float32)
        for start, left in product(range(0, len(rows), step), range(0, total.shape[1], width)):
            block = self.variables[rows[start : start + step], left : left + width]
            own = residuals[:, start : start + step] @ block.astype(np.float32)
            total[:, left : left + width] += own
        return total
