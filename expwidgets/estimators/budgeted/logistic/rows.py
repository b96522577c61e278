"""The training rows as the search sees them: distinct, weighted, and ordered by a hash."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csc_array

from ....data.arrays import Codes, Floats, Indices, Integers, Mask
from ....data.domain import Domain

# With more cells than this, the search runs on a weighted sample of the rows.
MAX_CELLS = 50_000_000
_BLOCK_CELLS = 2**19


def _fingerprints(codes: Codes) -> Integers:
    """A 64-bit hash of each row, which merges rows, orders them and stands in for randomness."""
    width = math.ceil(codes.shape[1] * codes.itemsize / 4)
    # RandomState's stream never changes between numpy versions.
    factors = np.random.RandomState(0).randint(0, 2**64, width, np.uint64) | np.uint64(1)
    keys = np.empty(len(codes), np.uint64)
    step = max(1, _BLOCK_CELLS // width)
    for start in range(0, len(codes), step):
        block = codes[start : start + step]
        words = np.zeros((len(block), width), "<u4")
        words.view(codes.dtype)[:, : codes.shape[1]] = block
        keys[start : start + step] = np.einsum("rw,w->r", words, factors)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys ^= keys >> np.uint64(31)
        keys *= np.uint64(multiplier)
    return keys


def thinning(importance: Floats, row_hash: Floats) -> tuple[Indices, Floats]:
    """Keep each row with the chance `importance`. Returns the rows, and their weights' factors."""
    kept = np.flatnonzero(importance > row_hash)
    return kept, 1 / np.minimum(importance[kept], 1)


@dataclass(frozen=True, eq=False)
class Rows:
    variables: Mask
    """(rows, variables)"""
    columns: Mask
    """The same, transposed in memory."""
    counts: Floats
    """The weight of each class in each row: (classes, rows)."""
    row_hash: Floats
    """A number from 0 to 1 that looks random, and depends on the row alone."""

    @staticmethod
    def of(
        domain: Domain, codes: Codes, class_indices: Indices, weights: Floats | None, classes: int
    ) -> "Rows":
        keys, merged = np.unique(_fingerprints(codes), return_inverse=True)
        weights = np.ones(len(codes)) if weights is None else weights
        totals = np.bincount(class_indices, weights, classes)
        example = np.empty(len(keys), np.intp)
        example[merged] = np.arange(len(codes))
        importance = (np.bincount(merged, weights) > 0).astype(np.float64)
        # A class's chances take about as much memory as eight variables.
        most = max(1000, MAX_CELLS // max(len(domain.variables), 8 * classes))
        if len(keys) > most:
            # Each class gets an equal part of the sample, so a rare one stays whole.
            shares = weights / totals.clip(1e-300)[class_indices]
            importance = np.bincount(merged, shares) * most / classes
        kept, factors = thinning(importance, keys / 2.0**64)
        variables = domain.indicators(codes[example[kept]])
        # Transposing a block at a time stays within the cache.
        columns = np.empty(variables.shape[::-1], bool)
        for start in range(0, len(kept), 256):
            columns[:, start : start + 256] = variables[start : start + 256].T
        row_hash = (keys[kept] >> np.uint64(8) & np.uint64(2**24 - 1)) / 2.0**24
        counts = csc_array((weights, (class_indices, merged)), (classes, len(keys)), np.float64)
        sample = counts[:, kept].toarray("C") * factors
        if len(keys) > most:
            sample *= (totals / sample.sum(axis=1))[:, None]
        return Rows(variables, columns, sample, row_hash)

    def scores(self, weights: Integers) -> Integers:
        """`weights @ columns`, for weights (variables,) or (candidates, variables)."""
        used = np.flatnonzero(np.atleast_2d(weights).any(axis=0))
        step = max(1, _BLOCK_CELLS // len(self.row_hash))
        total = np.zeros((*weights.shape[:-1], len(self.row_hash)), np.float32)
        for start in range(0, len(used), step):
            part = used[start : start + step]
            total += weights[..., part].astype(np.float32) @ self.columns[part].astype(np.float32)
        return total.astype(np.int64)

    def correlate(self, residuals: Floats, rows: Indices) -> Floats:
        """`residuals @ variables[rows]`."""
        width = min(self.variables.shape[1], _BLOCK_CELLS // 64)
        step = _BLOCK_CELLS // 2 // width
        total = np.zeros((len(residuals), self.variables.shape[1]))
        residuals = residuals.astype(np.float32)
        for start, left in product(range(0, len(rows), step), range(0, total.shape[1], width)):
            block = self.variables[rows[start : start + step], left : left + width]
            products = residuals[:, start : start + step] @ block.astype(np.float32)
            total[:, left : left + width] += products
        return total
