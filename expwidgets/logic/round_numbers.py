"""Numbers that a person would write, for the ends of conditions and for counterfactuals."""

import math

import numpy as np

from ..data.arrays import Floats
from ..data.features import Number

_SECONDS_PER_DAY = 86_400


def _unit(feature: Number) -> int:
    return _SECONDS_PER_DAY if feature.is_date else 1


def decimals_for(feature: Number, distance: float) -> int:
    """The decimals that part a distance into 10 to 100 steps, and no more than the column has.

    They are negative for tens, hundreds and so on. A date's are those of a day.
    """
    decimals = 1 - math.floor(math.log10(distance / _unit(feature)))
    most = 0 if feature.is_date else feature.decimals
    return decimals if most is None else min(decimals, most)


def round_numbers(feature: Number, start: float, end: float, decimals: int, most: int) -> Floats:
    """Numbers with these decimals, from `start` on, up to the first that is not short of `end`.

    Of more than `most`, only the last are given.
    """
    sign = 1 if end > start else -1
    steps_per_unit = 10.0**decimals / _unit(feature)
    last = math.ceil(sign * end * steps_per_unit)
    first = max(math.floor(sign * start * steps_per_unit), last - most)
    counts = sign * (float(first) + np.arange(last - first + 1))
    # Dividing by 10 gives the float that a decimal stands for. Multiplying by 0.1 may not.
    numbers = counts / 10.0**decimals if decimals > 0 else counts * 10.0**-decimals
    numbers = numbers * _unit(feature) + 0.0
    return numbers[sign * numbers >= sign * start]
