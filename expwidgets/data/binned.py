"""A number or a date, cut into ranges."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import TypeAlias

import numpy as np

from .arrays import Array, Codes, Mask
from .cells import as_float32_prints
from .column_feature import MISSING, ColumnFeature
from .columns import Column
from .moments import midnight_before, moment_at, seconds
from .wording import written

Cell: TypeAlias = int | float | datetime

_DAY = 86_400
# Up to this many rows, one binary search is quicker than a pass for each threshold.
_FEW_ROWS = 500


@dataclass(frozen=True)
class Binned(ColumnFeature):
    """A number or a date cut at rising thresholds. Each variable is `name >= threshold`.

    After the ranges come the `special` codes, and with `missing`, a gap. Each of those has a
    variable of its own, and passes no other.
    """

    thresholds: tuple[float, ...]
    """Dates are seconds since 1970, in UTC."""
    missing: bool = False
    is_date: bool = False
    is_single: bool = False
    """Whether to round cells and thresholds to float32 first, as some version-1 files ask."""
    time_zone: str = ""
    """The zone that the training dates had. Dates with no zone are refused, unless it is UTC."""
    is_naive: bool = False
    """Whether the training dates had no zone. Dates in a zone other than UTC are then refused."""
    is_whole: bool = field(default=False, compare=False)
    """Whether training had only whole numbers, or whole days. It shapes `examples` only."""
    common_values: tuple[float, ...] = field(default=(), compare=False)
    """The rising values of a column that has few. They shape `examples` only."""
    follows_dtype: bool = False
    """Whether float32 columns are compared in float32 and all others exactly, as in version 1."""
    special: tuple[float, ...] = ()
    """Rising numbers that are codes, such as 999 for "never". They lie in no range."""

    def __post_init__(self) -> None:
        rising = all(low < high for low, high in pairwise(self.thresholds))
        if not (rising and all(map(math.isfinite, self.thresholds))):
            raise ValueError(f"feature {self.name!r} needs finite thresholds in rising order.")
        if self.special and self.special != tuple(sorted(set(self.special))):
            raise ValueError(f"feature {self.name!r} needs its special values in rising order.")
        if self.follows_dtype:
            # Features that read every cell alike must be equal.
            with np.errstate(over="ignore"):
                is_exact = all(float(np.float32(cut)) == cut for cut in self.thresholds)
            object.__setattr__(self, "follows_dtype", not (is_exact or self.is_date))

    def written(self, number: float) -> str:
        """A number, or a date in seconds, as conditions print it."""
        return written(number, self.is_date, self.time_zone)

    def number_of(self, bound: float | datetime | str) -> float:
        """A threshold that a user gives. A date with no zone is read in the column's."""
        if not self.is_date:
            return float(bound)  # type: ignore[arg-type]
        return seconds(bound, self.time_zone)  # type: ignore[arg-type]

    @property
    def _cuts(self) -> tuple[str, ...]:
        return _written_cuts(tuple(self.thresholds), self.is_date, self.time_zone)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        cuts = self._cuts
        between = (f"{low} to < {high}" for low, high in pairwise(cuts))
        ranges = (f"< {cuts[0]}", *between, f">= {cuts[-1]}") if cuts else ("any",)
        labels = (*ranges, *map(written, self.special))
        return (*labels, MISSING) if self.missing else labels

    @property
    def variables(self) -> tuple[str, ...]:
        tests = tuple(f"{self.name} >= {cut}" for cut in self._cuts)
        tests += tuple(f"{self.name} = {written(code)}" for code in self.special)
        return (*tests, f"{self.name} is missing") if self.missing else tests

    @property
    def truth(self) -> Mask:
        return _steps(len(self.thresholds), len(self.special) + self.missing)

    @cached_property
    def examples(self) -> tuple[Cell | None, ...]:
        """The highest cell of the first range, and the lowest of each other one."""
        if self.thresholds:
            cells = (self.top_of(0), *map(self._bottom_of, range(1, len(self.thresholds) + 1)))
        else:
            cells = (self.cell(self._ordinary(min(self.common_values, default=0), 1)),)
        cells += tuple(map(self.cell, self.special))
        return (*cells, None) if self.missing else cells

    def top_of(self, value: int) -> Cell:
        """The highest cell that the column can have in a range: 39 below 40, or 36 below 60."""
        end = self.thresholds[value]
        candidates = list(self.common_values[::-1])
        if self.is_whole:
            candidates.append(self._ordinary(self._whole_below(end), -1))
        candidates.append(end - _DAY if self.is_date else _last_digit_below(end))
        start = self.thresholds[value - 1] if value else math.nextafter(end, -math.inf)
        return self._first_within(value, candidates, start)

    def _bottom_of(self, value: int) -> Cell:
        start = self.thresholds[value - 1]
        candidates = list(self.common_values)
        if self.is_whole and self.is_date:
            # Daylight saving makes some days an hour longer or shorter.
            candidates.append(self._whole_below(self._whole_below(start) + 1.5 * _DAY))
        elif self.is_whole:
            candidates.append(self._ordinary(math.ceil(start), 1))
        return self._first_within(value, candidates, start)

    def _ordinary(self, number: float, step: float) -> float:
        """The number, moved on in these steps for as long as it is a special one."""
        while number in self.special_values:
            number += math.copysign(max(abs(step), math.ulp(number)), step)
        return number

    def _whole_below(self, number: float) -> float:
        if self.is_date:
            return midnight_before(number - 0.001, self.time_zone)
        return math.ceil(number) - 1

    def _first_within(self, value: int, candidates: list[float], otherwise: float) -> Cell:
        within = np.flatnonzero(self.values_of(np.array(candidates, float)) == value)
        if len(within):
            return self.cell(candidates[within[0]])
        # The start of the first range is its top, so it moves down, and any other moves up.
        return self.cell(self._ordinary(otherwise, 0.0 if value else -0.0))

    def cell(self, number: float) -> Cell:
        if self.is_date:
            return moment_at(number, self.time_zone)
        return int(number) if number % 1 == 0 and abs(number) < 2**53 else number

    def numbers(self, column: Column) -> Array:
        """A column's numbers, or its dates as seconds."""
        if not self.is_date:
            return column.expect("number")
        column = column.as_dates()
        numbers = column.expect("date")
        lacks_zone = self.time_zone not in ("", "UTC") and not column.time_zone
        gained_zone = self.is_naive and column.time_zone not in ("", "UTC")
        if (lacks_zone or gained_zone) and not column.gaps.all():
            raise ValueError(
                f"column {self.name!r} has the time zone {column.time_zone or None}, but had "
                f"{self.time_zone or None} in training. Set it: "
                f".dt.tz_localize({self.time_zone or None!r})."
            )
        return numbers

    def encode(self, columns: Sequence[Column]) -> Codes:
        return self.values_of(self.numbers(columns[0]))

    @cached_property
    def _float32_forms(self) -> dict[float, float]:
        """The thresholds that float32 holds as a hair less, such as 0.7, by that lesser number."""
        if self.is_date or self.follows_dtype:
            return {}
        forms = {float32_form(cut): cut for cut in self.thresholds}
        return {form: cut for form, cut in forms.items() if form is not None}

    @cached_property
    def _float32_cuts(self) -> Array:
        """The least float32 that reaches each threshold. It spares converting a column."""
        exact = np.array(self.thresholds)
        with np.errstate(over="ignore"):
            cuts = exact.astype(np.float32)
        is_short = (cuts < exact) & ~np.isin(cuts, list(self._float32_forms))
        return np.where(is_short, np.nextafter(cuts, np.float32(np.inf)), cuts)

    @cached_property
    def special_values(self) -> dict[float, int]:
        """The value of each special number, and of the float32 that prints as it."""
        values = {code: len(self.thresholds) + 1 + i for i, code in enumerate(self.special)}
        with np.errstate(over="ignore"):
            forms = {float(np.float32(code)): code for code in self.special}
        alike = {form: code for form, code in forms.items() if as_float32_prints(form) == code}
        return {form: values[code] for form, code in alike.items()} | values

    def values_of(self, numbers: Array) -> Codes:
        """The value of each number."""
        values = self._ranges_of(numbers)
        if self.special:
            exact = numbers.astype(np.float64, copy=False)
            for number, value in self.special_values.items():
                values[exact == number] = value
        return values

    def _ranges_of(self, numbers: Array) -> Codes:
        is_float32 = numbers.dtype == np.float32
        if self.is_single or (is_float32 and self.follows_dtype):
            with np.errstate(over="ignore"):
                numbers = numbers.astype(np.float32, copy=False)
                cuts = np.array(self.thresholds, np.float32)
        elif is_float32:
            cuts = self._float32_cuts
        else:
            numbers = numbers.astype(np.float64, copy=False)
            cuts = np.array(self.thresholds, np.float64)
            for form, cut in self._float32_forms.items():
                matches = numbers == form
                if matches.any():
                    numbers = np.where(matches, cut, numbers)
        values = _cuts_reached(numbers, cuts).astype(np.int16)
        values[np.isnan(numbers)] = len(cuts) + len(self.special) + 1 if self.missing else -1
        return values

    def describe(self, values: Sequence[int]) -> str:
        ranges = [value for value in values if value <= len(self.thresholds)]
        codes = {code: self.special_values[code] in values for code in self.special}
        parts = []
        for _, run in groupby(enumerate(ranges), lambda pair: pair[1] - pair[0]):
            neighbours = [value for _, value in run]
            span = self._describe_span(neighbours[0], neighbours[-1])
            # A span reads as holding the codes that lie in it, unless it names them.
            inside = [code for code in codes if bisect(self.thresholds, code) in neighbours]
            left_out = [written(code) for code in inside if not codes.pop(code)]
            parts.append(f"{span} but not {', '.join(left_out)}" if left_out else span)
        parts += [f"{self.name} = {written(code)}" for code, is_in in codes.items() if is_in]
        if any(value > len(self.thresholds) + len(self.special) for value in values):
            parts.append(f"{self.name} is missing")
        return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"

    def _describe_span(self, first: int, last: int) -> str:
        cuts = self._cuts
        if last == len(cuts):
            return f"{self.name} >= {cuts[first - 1]}" if first else f"{self.name} is not missing"
        below = f"{self.name} < {cuts[last]}"
        return f"{cuts[first - 1]} <= {below}" if first else below


def float32_form(threshold: float) -> float | None:
    """The number a hair under a threshold that float32 prints as it: 0.699999988... for 0.7."""
    with np.errstate(over="ignore"):
        form = float(np.float32(threshold))
    is_under = form < threshold and math.isfinite(form) and not form.is_integer()
    return form if is_under and as_float32_prints(form) == threshold else None


@lru_cache(maxsize=4096)
def _written_cuts(thresholds: tuple[float, ...], is_date: bool, time_zone: str) -> tuple[str, ...]:
    return tuple(written(threshold, is_date, time_zone) for threshold in thresholds)


@lru_cache(maxsize=256)
def _steps(thresholds: int, unordered: int) -> Mask:
    """A truth table, which all the pixels of an image share."""
    count = thresholds + unordered
    truth = np.tri(count + 1, count, -1, dtype=bool)
    truth[thresholds + 1 :] = np.eye(unordered, count, thresholds, dtype=bool)
    truth.flags.writeable = False
    return truth


def _cuts_reached(numbers: Array, cuts: Array) -> Codes:
    if len(numbers) <= _FEW_ROWS or len(cuts) > 255:
        return cuts.searchsorted(numbers, side="right")
    reached = np.zeros(len(numbers), np.uint8)
    for cut in cuts:
        reached += (numbers >= cut).view(np.uint8)
    return reached


def _last_digit_below(number: float) -> float:
    """39 for 40, and 0.27 for 0.28. The step is never finer than the sixth digit."""
    exact = Decimal(repr(float(number)))
    last_place = min(0, int(exact.normalize().as_tuple().exponent))
    return float(exact - Decimal(10) ** max(last_place, exact.adjusted() - 5))
