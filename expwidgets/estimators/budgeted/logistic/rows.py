"""The training rows as the search sees them: distinct, weighted, and ordered by a hash."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from ....data.arrays import Codes, Floats, Indices, Integers, Mask
from ....data.bits import PackedBits, packed_columns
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


def _packed_variables(domain: Domain, codes: Codes, rows: Indices) -> tuple[PackedBits, PackedBits]:
    """The variables that these rows pass, as `Rows.by_row` and `Rows.by_variable`."""
    by_row = []
    by_variable = []
    # Blocks are whole bytes of rows, and large enough to be worth a call for each feature.
    step = 8 * max(_BLOCK_CELLS // max(len(domain.owners), 1), 1 if domain.image_shape else 256)
    for start in range(0, len(rows), step):
        passes = domain.indicators(codes[rows[start : start + step]])
        by_row.append(np.packbits(passes, axis=1))
        by_variable.append(packed_columns(passes))
    return np.vstack(by_row), np.ascontiguousarray(np.hstack(by_variable))


@dataclass(frozen=True, eq=False)
class Rows:
    width: int
    """How many variables there are."""
    by_row: PackedBits
    """Which variables each row passes, eight to a byte: (rows, bytes)."""
    by_variable: PackedBits
    """Which rows pass each variable, eight to a byte: (variables, bytes)."""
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
        width = len(domain.owners)
        # More grey levels must not cost rows, so a pixel counts once for up to four of them.
        cells = max(len(domain.features), width // 4) if domain.image_shape else width
        # A class's chances take about as much memory as eight variables.
        most = max(1000, MAX_CELLS // max(cells, 8 * classes))
        if len(keys) > most:
            # Each class gets an equal part of the sample, so a rare one stays whole.
            shares = weights / totals.clip(1e-300)[class_indices]
            importance = np.bincount(merged, shares) * most / classes
        kept, factors = thinning(importance, keys / 2.0**64)
        by_row, by_variable = _packed_variables(domain, codes, example[kept])
        row_hash = (keys[kept] >> np.uint64(8) & np.uint64(2**24 - 1)) / 2.0**24
        counts = csc_array((weights, (class_indices, merged)), (classes, len(keys)), np.float64)
        sample = counts[:, kept].toarray("C") * factors
        if len(keys) > most:
            sample *= (totals / sample.sum(axis=1))[:, None]
        return Rows(width, by_row, by_variable, sample, row_hash)

    def columns(self, variables: Indices | slice) -> Integers:
        """1 where a row passes one of these variables: uint8 (variables, rows)."""
        return np.unpackbits(self.by_variable[variables], axis=1, count=len(self.row_hash))

    @property
    def varies(self) -> Mask:
        """The variables that some rows pass and some do not."""
        mixed = np.bitwise_or.reduce(self.by_row) & ~np.bitwise_and.reduce(self.by_row)
        return np.unpackbits(mixed, count=self.width).astype(bool)

    def scores(self, weights: Integers) -> Integers:
        """`weights @ columns`, for weights (variables,) or (candidates, variables)."""
        used = np.flatnonzero(np.atleast_2d(weights).any(axis=0))
        factors = weights[..., used].astype(np.float32)
        packed = self.by_variable[used]
        total = np.empty((*weights.shape[:-1], 8 * packed.shape[1]), np.int64)
        step = max(1, _BLOCK_CELLS // 32 // max(len(used), 1))
        for start in range(0, packed.shape[1], step):
            block = np.unpackbits(packed[:, start : start + step], axis=1).astype(np.float32)
            total[..., 8 * start : 8 * (start + step)] = factors @ block
        return total[..., : len(self.row_hash)]

    def correlate(self, residuals: Floats, rows: Indices) -> Floats:
        """`residuals @ variables[rows]`, for whole residuals that float32 adds exactly."""
        residuals = residuals.astype(np.float32)
        total = np.zeros((len(residuals), 8 * self.by_row.shape[1]), np.float32)
        step = max(4, _BLOCK_CELLS // 4 // total.shape[1])
        for start in range(0, len(rows), step):
            packed = self.by_row.take(rows[start : start + step], axis=0)
            block = np.unpackbits(packed).reshape(len(packed), -1).astype(np.float32)
            # BLAS would copy the block for a matrix product, but not for a vector's.
            for sums, residual in zip(total, residuals, strict=True):
                sums += residual[start : start + step] @ block
        return total[:, : self.width].astype(np.float64)
