"""Thresholds that a person would write: near a column's quantiles, and as round as they can be."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain

import numpy as np

from ..data.arrays import Array, Floats
from ..data.binned import float32_form
from ..data.cells import as_float32_prints
from ..data.moments import moment_at, seconds

# A threshold may stray this share of a bin from its quantile to reach a rounder number.
_LEEWAY = 0.35
# More digits than this make no difference to a float64.
_MOST_DIGITS = 20
# From the roundest kind of date down: the start of a unit, less some seconds. Where each day is one
# row's, noon before the start of a year or a month parts the rows as that start would.
_DATE_STEPS = (
    *((unit, 0) for unit in ("Y", "M", "D")),
    *((unit, 43_200) for unit in ("Y", "M", "D")),
    *((unit, 0) for unit in ("h", "m", "s", "ms")),
)


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """Numbers in (low, high]: those with the fewest digits first, and of those the middle ones."""
    if low >= high:
        return
    above, most = Decimal(repr(low)), Decimal(repr(high))
    # A span holds at most one multiple of a step that is longer than it is.
    top_power = (most - above).adjusted() + 1
    for power in range(top_power, top_power - _MOST_DIGITS, -1):
        unit = Decimal(10) ** power
        for step in (unit, unit / 2):
            first = math.floor(above / step) + 1
            last = math.floor(most / step)
            if first > last:
                continue
            middle = (first + last + 1) // 2
            for multiple in (middle, middle - 1, middle + 1):
                number = float(multiple * step)
                if first <= multiple <= last and number > low:
                    yield number


def _round_dates(low: float, high: float, time_zone: str) -> Iterator[float]:
    """Dates in (low, high]: the start of a year first, then of a month, and so on."""
    ends = np.array([low * 1e6, high * 1e6]).round().astype(np.int64).astype("M8[us]")
    if time_zone:
        clocks = [moment_at(end, time_zone).replace(tzinfo=None) for end in (low, high)]
        ends = np.array(clocks, "M8[us]")
    for unit, earlier in _DATE_STEPS:
        before, last = ends.astype(f"M8[{unit}]")
        middle = before + (last - before + 1) // 2
        for start in (middle, middle - 1, middle + 1):
            number = seconds(start, time_zone) - earlier
            if before < start <= last and low < number <= high:
                yield number


def as_printed(value: float | np.number) -> float:
    """A column's value as the user sees it, which for a float32 is its short form."""
    number = float(value)
    is_short = isinstance(value, np.float32) and not number.is_integer()
    return as_float32_prints(number) if is_short else number


def roundest(
    low: float,
    high: float,
    is_date: bool = False,
    private: Array | None = None,
    time_zone: str = "",
) -> float:
    """The roundest number in (low, high], or `high` if they are equal.

    `private` lists, in rising order, the values that the answer must not give away. If there is
    no other number to choose, the answer is NaN.
    """
    start, end = float(low), as_printed(high)
    if is_date:
        if _holds(private, end):
            end -= 0.001
        dates = chain(_round_dates(start, end, time_zone), [end])
        return next((d for d in dates if d >= start and not _holds(private, d)), math.nan)
    # The float32 form of a threshold counts as that threshold, so it must lie above `low` too.
    short_start = as_float32_prints(start)
    if start < short_start < end:
        start = short_start
    for number in _round_numbers(start, end):
        if not _holds(private, number):
            return number
    return math.nan if _holds(private, end) else end


def _holds(values: Array | None, number: float) -> bool:
    if values is None:
        return False
    if values.dtype.kind != "f":
        # Searching for a float would convert all the values.
        limits = np.iinfo(values.dtype)
        if number % 1 or not limits.min <= number <= limits.max:
            return False
    wanted = values.dtype.type(number)
    place = values.searchsorted(wanted)
    return bool(place < len(values) and values[place] == wanted)


def _windows(counts: Floats, most: int) -> list[tuple[int, int]]:
    """For each threshold, the positions of the two values that it must lie between."""
    if len(counts) <= most + 1:
        return [(i, i + 1) for i in range(len(counts) - 1)]
    # A value that fills several bins, such as 0 in an amount, counts as one bin only.
    heaviest = np.sort(counts)[::-1][: most + 1]
    rest = counts.sum() - heaviest.cumsum() + heaviest
    bin_size = (rest / np.arange(most + 1, 0, -1)).min()
    bins_below = (np.minimum(counts, bin_size).cumsum() / bin_size)[:-1].round(9)
    windows = []
    for target in range(1, most + 1):
        first, last = bins_below.searchsorted([target - _LEEWAY, target + _LEEWAY])
        if first == last:
            first = np.abs(bins_below - target).argmin()
        windows.append((first, max(last, first + 1)))
    return windows


def round_thresholds(
    values: Array,
    counts: Floats,
    most: int,
    is_date: bool,
    private: Array | None = None,
    time_zone: str = "",
) -> tuple[float, ...]:
    """Up to `most` thresholds for these distinct, rising values, avoiding the `private` ones."""
    cuts = set()
    for low, high in _windows(counts, most):
        cut = roundest(values[low], values[high], is_date, private, time_zone)
        form = None if is_date or values.dtype != np.float64 else float32_form(cut)
        if form is not None and _holds(values, form):
            # Rows with that number would count as reaching the threshold, though they are under it.
            place = values.searchsorted(form)
            cut = roundest(values[place - 1], values[place], private=private)
        cuts.add(cut)
    return tuple(sorted(cut for cut in cuts if not math.isnan(cut)))
