"""What a reason or a box may ask of one feature: a set of its values, or an interval."""

import math
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Interval:
    """The numbers from `low` to `high`, both included, and a gap if `missing`.

    An infinite end sets no bound. With `low` above `high`, it holds no number.
    """

    low: float = -math.inf
    high: float = math.inf
    missing: bool = False

    @staticmethod
    def at(number: float) -> "Interval":
        """Only this number. NaN stands for a gap."""
        if math.isnan(number):
            return Interval(math.inf, -math.inf, missing=True)
        return Interval(number, number)

    @property
    def has_numbers(self) -> bool:
        return self.low <= self.high


Values: TypeAlias = tuple[int, ...]
"""Some value numbers of a feature that has finitely many, rising."""

Condition: TypeAlias = Values | Interval
