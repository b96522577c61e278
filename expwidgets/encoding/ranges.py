"""The range of a column of numbers that proofs cover: its training range, rounded outwards."""

import math
from typing import NamedTuple

import numpy as np

from ..data.arrays import Array, Floats, Integers
from .column_profile import PRIVATE_FROM
from .thresholds import as_printed

_DAY = 86_400
_MOST_DECIMALS = 6
_SAMPLED_ROWS = 10_000
# A column with no more distinct values than this, such as a loan's term, keeps a list of them.
FEW_VALUES = 20
# The share of the rows that such a list must cover, to stand for the column.
_COVERED_SHARE = 0.9


class Range(NamedTuple):
    low: float
    high: float
    decimals: int | None
    """How many the numbers have, or None if that is many."""


def few_values(numbers: Array, rows: Integers | None = None) -> tuple[float, ...]:
    """The numbers that repeat, if they are few and nearly every row has one. Gaps are NaN.

    With `rows`, the numbers are distinct and rising, and those many rows hold each.
    """
    if rows is None:
        if len(np.unique(numbers[: 5 * FEW_VALUES])) > FEW_VALUES + 1:
            return ()
        numbers, rows = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if len(numbers) > FEW_VALUES or rows[rows > 1].sum() < _COVERED_SHARE * rows.sum():
        return ()
    return tuple(map(as_printed, numbers[rows > 1]))


def range_of(numbers: Floats, is_date: bool = False, rows: int | None = None) -> Range:
    """Round ends that hold these numbers, and give away none that only one row has.

    An end moves by at most a tenth of the span. Gaps are NaN. Where the numbers are a column's
    summary, `rows` is its length.
    """
    is_private = (rows or len(numbers)) >= PRIVATE_FROM
    numbers = numbers[~np.isnan(numbers)].astype(np.float64)
    if not len(numbers):
        return Range(0.0, 0.0, None)
    unit = _DAY if is_date else 1
    span = float(numbers.max()) - float(numbers.min()) or abs(numbers[0]) or 1
    span = min(max(span, 1e-300), 1e308)
    exponent = math.floor(math.log10(span / unit)) - 1
    decimals = _decimals(numbers[:: 1 + len(numbers) // _SAMPLED_ROWS] / unit)
    if decimals is not None:
        exponent = max(exponent, -decimals)
    low = -_round_top(-numbers, exponent, unit, is_private)
    high = _round_top(numbers, exponent, unit, is_private)
    return Range(low + 0.0, high + 0.0, decimals)


def _decimals(numbers: Floats) -> int | None:
    first = float(numbers[0])
    for decimals in range(_MOST_DECIMALS + 1):
        # One number rules most counts out, without a pass over them all.
        if round(first, decimals) != first:
            continue
        if np.abs(numbers).max() < 1e15 and (numbers.round(decimals) == numbers).all():
            return decimals
    return None


def _round_top(numbers: Floats, exponent: int, unit: int, is_private: bool) -> float:
    """The first multiple of `unit * 10**exponent` that no number exceeds, and no lone one is."""
    top = float(numbers.max())
    # Zero gives nothing away, and a range should not cross it for nothing.
    is_secret = is_private and top != 0 and np.count_nonzero(numbers == top) == 1
    steps = math.floor(top / unit / 10.0**exponent)
    while True:
        end = float(f"{steps}e{exponent}") * unit
        if end > top or (end == top and not is_secret):
            return end
        steps += 1
