"""Exact bisection over all float64 numbers."""

import math
from collections.abc import Callable

import numpy as np

from ...data.arrays import Floats, Integers, Mask

LARGEST = float(np.finfo(np.float64).max)


def _mirrored(bits: Integers) -> Integers:
    """Turns a float's bits into an integer that rises with it, and back."""
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)


def last_true(holds: Callable[[Floats], Mask], count: int) -> Floats:
    """The highest float at which each of several conditions holds.

    Each must hold at the lowest float, fail at the highest, and change only once.
    """
    below = _mirrored(np.full(count, -LARGEST).view(np.int64))
    above = _mirrored(np.full(count, LARGEST).view(np.int64))
    while (below + 1 < above).any():
        middle = (below >> 1) + (above >> 1) + (below & above & 1)
        is_true = holds(_mirrored(middle).view(np.float64))
        below = np.where(is_true, middle, below)
        above = np.where(is_true, above, middle)
    return _mirrored(below).view(np.float64) + 0.0


def first_true(holds: Callable[[Floats], Mask]) -> float:
    """The lowest float from which on a condition holds: -inf if always, and inf if never."""
    at_lowest, at_highest = holds(np.array([-LARGEST, LARGEST]))
    if at_lowest or not at_highest:
        return -math.inf if at_lowest else math.inf
    return math.nextafter(last_true(lambda numbers: ~holds(numbers), 1)[0], math.inf)
