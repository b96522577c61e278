"""Bringing inputs and targets to the size that a network trains on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...data.arrays import Array, Floats, Mask

_BLOCK_CELLS = 2**21
_FEWEST_ROWS_TO_FENCE = 20


def _fences(columns: Floats | Mask) -> Floats:
    """Limits for each column whose extreme 1% lie further out than the rest is wide."""
    few = 1 + len(columns) // 100
    low, high = np.partition(columns, [few, -1 - few], axis=0)[[few, -1 - few]]
    limits = np.array([2 * low - high, 2 * high - low])
    exceeded = np.array([columns.min(axis=0) < limits[0], columns.max(axis=0) > limits[1]])
    return np.where(exceeded & (low < high), limits, _no_fences(columns.shape[1]))


def _no_fences(count: int) -> Floats:
    return np.tile([[-np.inf], [np.inf]], count)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Clips each column to its `fences`, subtracts its `center` and divides by its `spread`."""

    center: Floats
    spread: Floats
    fences: Floats
    """The lowest and the highest number of each column: (2, columns)."""

    @staticmethod
    def of(columns: Floats | Mask, enabled: bool, fenced: bool = False) -> "Scaling":
        """The scaling to mean 0 and standard deviation 1. A constant column becomes 0.

        If `fenced`, a few cells far outside the rest are pulled in, or they would flatten it.
        """
        rows, count = columns.shape
        if not enabled:
            return Scaling(np.zeros(count), np.ones(count), _no_fences(count))
        width = max(1, _BLOCK_CELLS // rows)
        blocks = [columns[:, start : start + width] for start in range(0, count, width)]
        parts = [Scaling._of_block(block, fenced) for block in blocks]
        return Scaling(
            np.hstack([part.center for part in parts]),
            np.hstack([part.spread for part in parts]),
            np.hstack([part.fences for part in parts]),
        )

    @staticmethod
    def _of_block(columns: Floats | Mask, fenced: bool) -> "Scaling":
        fences = _no_fences(columns.shape[1])
        if fenced and len(columns) >= _FEWEST_ROWS_TO_FENCE and columns.dtype != bool:
            fences = _fences(columns)
            columns = columns.clip(*fences)
        varies = columns.max(axis=0) != columns.min(axis=0)
        center = np.where(varies, columns.mean(axis=0, dtype=np.float64), columns[0])
        spread = np.where(varies, columns.std(axis=0, dtype=np.float64), 1)
        # A rare 0/1 input would otherwise be huge wherever it is on.
        is_bit = ((columns == 0) | (columns == 1)).all(axis=0)
        return Scaling(center, np.where(is_bit, 0.5, spread), fences)

    def scaled(self, columns: Floats | Mask) -> Floats:
        has_fences = np.isfinite(self.fences).any()
        clipped: Array = np.clip(columns, *self.fences) if has_fences else columns
        centred = clipped - self.center
        centred /= self.spread
        return centred

    def apply(self, columns: Floats | Mask) -> Tensor:
        return torch.from_numpy(self.scaled(columns))

    def rounded(self) -> "Scaling":
        """A coarse copy, which a fitted model can hold without giving a row away.

        Exact fences follow from two single cells, and the mean of a column that is zero in all
        rows but one gives that row's number. Here the spread is a power of two, the centre a
        multiple of it, and each fence a multiple of a quarter of it.
        """
        spread = np.exp2(np.rint(np.log2(self.spread)))
        center = np.rint(self.center / spread) * spread
        quarter = spread / 4
        return Scaling(center, spread, np.rint(self.fences / quarter) * quarter)

    def conversion_to(self, other: "Scaling") -> tuple[Floats, Floats]:
        """The factor and the offset that turn a column in this scaling into one in the other."""
        return self.spread / other.spread, (self.center - other.center) / other.spread
