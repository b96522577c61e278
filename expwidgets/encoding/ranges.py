"""The range of a column of numbers that proofs cover: its training range, rounded outwards."""

import math
from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats
from .column_profile import PRIVATE_FROM

_DAY = 86_400
_MOST_DECIMALS = 6
_SAMPLED_ROWS = 10_000


class Range(NamedTuple):
    low: float
    high: float
    decimals: int | None
    """How many the numbers have, or None if that is many."""


def range_of(numbers: Floats, is_date: bool = False) -> Range:
    """Round ends that hold these numbers, and give away none that only one row has.

    An end moves by at most a tenth of the span. Gaps are NaN.
    """
    is_private = len(numbers) >= PRIVATE_FROM
    numbers = numbers[~np.isnan(numbers)].astype(np.float64)
    if not len(numbers):
        return Range(0.0, 0.0, None)
    unit = _DAY if is_date else 1
    span = np.ptp(numbers) or abs(numbers[0]) or 1
    exponent = math.floor(math.log10(span / unit)) - 1
    decimals = _decimals(numbers[:: 1 + len(numbers) // _SAMPLED_ROWS] / unit)
    if decimals is not None:
        exponent = max(exponent, -decimals)
    low = -_round_top(-numbers, exponent, unit, is_private)
    high = _round_top(numbers, exponent, unit, is_private)
    return Range(low + 0.0, high + 0.0, decimals)


def _decimals(numbers: Floats) -> int | None:
    for decimals in range(_MOST_DECIMALS + 1):
        if (np.abs(numbers) < 1e15).all() and (numbers.round(decimals) == numbers).all():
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
