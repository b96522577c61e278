"""A number or a date that is not cut into ranges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Floats, Mask
from .binned import Binned, Cell
from .column_feature import ColumnFeature
from .columns import Column
from .conditions import Condition, Interval


@dataclass(frozen=True)
class Number(ColumnFeature):
    """A feature whose code is the number itself: a date in seconds, and NaN for a gap.

    Where a finite feature is needed it has the value 0 for any number, and 1 for a gap.
    """

    low: float = -math.inf
    high: float = math.inf
    """The range that proofs cover. Numbers beyond it are still read."""
    missing: bool = False
    is_date: bool = False
    is_pixel: bool = False
    decimals: int | None = None
    """How many decimals the column had in training. It is a hint for counterfactuals."""
    time_zone: str = ""
    is_naive: bool = False
    """These two mean what they do for `Binned`."""
    common_values: tuple[float, ...] = field(default=(), compare=False)
    """The rising values of a column that has few. A counterfactual takes one of them if it can."""

    def __post_init__(self) -> None:
        if not self.low <= self.high:
            raise ValueError(
                f"the range of feature {self.name!r} must rise, but is {self.low} to {self.high}."
            )

    @cached_property
    def _uncut(self) -> Binned:
        return Binned(
            self.name,
            thresholds=(),
            missing=self.missing,
            is_date=self.is_date,
            time_zone=self.time_zone,
            is_naive=self.is_naive,
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return self._uncut.labels

    @property
    def variables(self) -> tuple[str, ...]:
        return self._uncut.variables

    @property
    def truth(self) -> Mask:
        return self._uncut.truth

    @property
    def examples(self) -> tuple[Cell | None, ...]:
        nearest_to_zero = self.cell(min(max(0.0, self.low), self.high))
        return (nearest_to_zero, None) if self.missing else (nearest_to_zero,)

    def cell(self, code: float) -> Cell | None:
        """The number or the date that has this code, or None for a gap."""
        return None if math.isnan(code) else self._uncut.cell(float(code))

    def written(self, number: float) -> str:
        return self._uncut.written(number)

    def encode(self, columns: Sequence[Column]) -> Floats:
        return self._uncut.numbers(columns[0]).astype(np.float64, copy=False)

    def refuses(self, codes: Floats) -> Mask:
        """The gaps, if the column had none in training."""
        return np.zeros(len(codes), bool) if self.missing else np.isnan(codes)

    def describe(self, condition: Condition | Sequence[int]) -> str:
        if not isinstance(condition, Interval):
            return self._uncut.describe(condition)
        gap = f"{self.name} is missing"
        if not condition.has_numbers:
            return gap
        numbers = self._describe_span(condition.low, condition.high)
        return f"({numbers} or {gap})" if condition.missing else numbers

    def _describe_span(self, low: float, high: float) -> str:
        if low == high:
            return f"{self.name} = {self.written(low)}"
        if math.isinf(low) and math.isinf(high):
            return f"{self.name} is not missing"
        if math.isinf(high):
            return f"{self.name} >= {self.written(low)}"
        below = f"{self.name} <= {self.written(high)}"
        return below if math.isinf(low) else f"{self.written(low)} <= {below}"
