"""Matrices of zeros and ones."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arrays import Codes, Mask
from .table import Table

PackedBits: TypeAlias = NDArray[np.uint8]
"""Eight bits to a byte, along the last axis."""


def zeros_and_ones(table: Table) -> Codes | None:
    """The table as uint8, if it is a matrix of nothing but zeros and ones."""
    matrix = table.matrix
    if matrix is None or (matrix[:1].astype(bool) != matrix[:1]).any():
        return None
    on = matrix.astype(bool)
    return on.view(np.uint8) if matrix.dtype == bool or (on == matrix).all() else None


def packed_columns(bits: Codes | Mask) -> PackedBits:
    """`np.packbits(bits, axis=0).T`, which reads across the rows and is ten times slower."""
    packed = np.zeros((-(-len(bits) // 8), bits.shape[1]), np.uint8)
    for place in range(8):
        rows = bits[place::8].view(np.uint8)
        packed[: len(rows)] |= rows * np.uint8(128 >> place)
    return packed.T
