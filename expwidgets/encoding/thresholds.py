"""Thresholds that a person would write: near a column's quantiles, and as round as they can be."""

import math
from decimal import Decimal

import numpy as np

from ..data.arrays import Array
from ..data.cells import seconds

# A threshold may stray this share of a bin from its quantile to reach a rounder number.
_LEEWAY = 0.35


def _roundest_number(low: float, high: float) -> float:
    """The number in (low, high] with the fewest digits; of those, the nearest to the middle."""
    if low == high:
        return high
    above, most = Decimal(repr(low)), Decimal(repr(high))
    power = max(abs(above), abs(most)).adjusted() + 1
    while True:
        for step in (Decimal(10) ** power, Decimal(10) ** power / 2):
            first, last = math.floor(above / step) + 1, math.floor(most / step)
            if first <= last:
                return float((first + last + 1) // 2 * step)
        power -= 1


def _roundest_date(low: float, high: float) -> float:
    moments = np.array([low * 1e6, high * 1e6]).round().astype(np.int64).astype("M8[us]")
    for unit in ("Y", "M", "D", "h", "m", "s"):
        before, last = moments.astype(f"M8[{unit}]")
        if before < last:
            return seconds(before + (last - before + 1) // 2)
    return high


def roundest(low: float, high: float, is_date: bool) -> float:
    # Through text, a float32 gives the short number that the user sees.
    return (_roundest_date if is_date else _roundest_number)(float(str(low)), float(str(high)))


def round_thresholds(values: Array, counts: Array, most: int, is_date: bool) -> tuple[float, ...]:
    """Up to `most` thresholds for a column with these distinct, rising values."""
    if len(values) <= most + 1:
        windows = [(i, i + 1) for i in range(len(values) - 1)]
    else:
        # A value that fills several bins, such as 0 in an amount, counts as one bin only.
        heaviest = np.sort(counts)[::-1][: most + 1]
        rest = counts.sum() - heaviest.cumsum() + heaviest
        bin_size = (rest / np.arange(most + 1, 0, -1)).min()
        below = (np.minimum(counts, bin_size).cumsum() / bin_size)[:-1].round(9)
        windows = []
        for target in range(1, most + 1):
            first, last = below.searchsorted([target - _LEEWAY, target + _LEEWAY])
            if first == last:
                first = np.abs(below - target).argmin()
            windows.append((first, max(last, first + 1)))
    cuts = [roundest(values[a], values[b], is_date) for a, b in windows if a < b]
    return tuple(sorted(set(cuts)))
