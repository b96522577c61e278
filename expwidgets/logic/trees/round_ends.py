"""The ends of intervals as a person would write them: 38 for a threshold at 37.5."""

import math
from functools import lru_cache

from ...data.features import Number

_DIGITS = 5
_MOST_DIGITS = 17
_HAIR = 1e-30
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
    return end


@lru_cache(maxsize=4096)
def _next_round_number(start: float, direction: int, decimals: int, unit: int) -> float:
    nearest = round(start / unit, decimals)
    if (nearest * unit - start) * direction < 0:
        nearest = round(nearest + direction * 10.0**-decimals, decimals)
    return nearest * unit + 0.0
