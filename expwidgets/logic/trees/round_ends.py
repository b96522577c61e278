"""The ends of intervals as a person would write them: 38 for a threshold at 37.5."""

import math
from functools import lru_cache

import numpy as np

from ...data.features import Number

_DIGITS = 5
_MOST_DIGITS = 17
_HAIR = 1e-30
_LARGEST_SINGLE = 3e38
_SECONDS_PER_DAY = 86_400


def rounded_towards(number: Number, end: float, inside: float) -> float:
    """A round number from `end` towards `inside`, and no further."""
    if math.isinf(end) or end == inside:
        return end
    unit = _SECONDS_PER_DAY if number.is_date else 1
    # LightGBM cuts a hair from 0, where the end's own digits say nothing.
    size = abs(end) if abs(end) > _HAIR else min(abs(inside), 1)
    fewest = max(0, _DIGITS - 1 - math.floor(math.log10(max(size, _HAIR))))
    if number.is_date:
        fewest = 0
    elif number.decimals is not None:
        fewest = min(fewest, number.decimals)
    direction = 1 if inside > end else -1
    for decimals in range(fewest, fewest + _MOST_DIGITS):
        rounded = _next_round_number(end, direction, decimals, unit)
        if end <= rounded <= inside or inside <= rounded <= end:
            return rounded
    return inside if math.isfinite(inside) else end


@lru_cache(maxsize=4096)
def _next_round_number(start: float, direction: int, decimals: int, unit: int) -> float:
    """The first from `start` on that a float32 column does not hold as a number before `start`."""
    rounded = _rounded_onwards(start / unit, direction, decimals) * unit
    if unit > 1 or abs(rounded) > _LARGEST_SINGLE:
        return rounded
    single = np.float32(rounded)
    if (float(single) - start) * direction >= 0:
        return rounded
    next_single = np.nextafter(single, np.float32(direction * math.inf))
    return _rounded_onwards(float(next_single), direction, decimals)


def _rounded_onwards(start: float, direction: int, decimals: int) -> float:
    nearest = round(start, decimals)
    if (nearest - start) * direction < 0:
        nearest = round(nearest + direction * 10.0**-decimals, decimals)
    return nearest + 0.0
