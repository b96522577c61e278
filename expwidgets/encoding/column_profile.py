"""What the encoder needs to know of a column. Profiles of parts add up to that of the whole."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.arrays import Array, Floats, Integers, Mask
from ..data.columns import Column, Kind

# A column with more distinct numbers is summed up by this many of its quantiles.
_MOST_VALUES = 20_000
_MOST_LONE = 1_000_000
# From this many rows up, a model stores no value that only one row had.
PRIVATE_FROM = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's distinct values in rising order, and the weight of the rows that hold each."""

    name: Hashable
    kind: Kind
    values: Array
    counts: Floats
    rows: Integers
    """How many rows hold each value, whatever their weight."""
    gaps: int
    total_rows: int
    declared: bool = False
    time_zone: str = ""
    lone: Array | None = None
    """Once `values` are only quantiles, the rising numbers that one row alone has."""

    @staticmethod
    def of(column: Column, weights: Floats | None) -> "Profile":
        values = column.values
        gaps = column.gaps
        gap_count = int(np.count_nonzero(gaps))
        if gap_count:
            values = values[~gaps]
            weights = None if weights is None else weights[~gaps]
        if weights is not None:
            values = values[weights > 0]
            weights = weights[weights > 0]
        distinct, rows, counts = _tally(values, weights, column.levels)
        profile = Profile(
            column.name,
            column.kind,
            distinct,
            counts.astype(float),
            rows,
            gaps=gap_count,
            total_rows=len(values) + gap_count,
            declared=column.declared,
            time_zone=column.time_zone,
        )
        return profile._thinned()

    @cached_property
    def private(self) -> Mask:
        """The values that a model must not store."""
        return (self.rows == 1) & (self.total_rows >= PRIVATE_FROM)

    @property
    def secrets(self) -> Array:
        """The rising numbers that no threshold may be."""
        return self._lone if self.total_rows >= PRIVATE_FROM else self.values[:0]

    @property
    def _lone(self) -> Array:
        if self.lone is not None:
            return self.lone
        is_lone = self.rows == 1
        return self.values if is_lone.all() else self.values[is_lone]

    def _thinned(self) -> "Profile":
        if self.kind == "label" or len(self.values) <= _MOST_VALUES:
            return self
        before = self.counts.cumsum()
        total = before[-1]
        before -= self.counts
        is_start = self.counts > before[-1] / 1000
        steps = np.floor(before * (_MOST_VALUES / 2 / total))
        # Both ends stay, since a column's range is read from them.
        is_start[[0, -1]] = True
        is_start[1:] |= steps[1:] > steps[:-1]
        starts = np.flatnonzero(is_start)
        counts = np.diff(before[starts], append=total)
        values = self.values[starts]
        return replace(self, values=values, counts=counts, rows=self.rows[starts], lone=self._lone)

    def __add__(self, other: "Profile") -> "Profile":
        total = replace(
            self if len(self.values) else other,
            gaps=self.gaps + other.gaps,
            total_rows=self.total_rows + other.total_rows,
        )
        if not (len(self.values) and len(other.values)):
            return total
        if self.kind != other.kind or bool(self.time_zone) != bool(other.time_zone):
            raise ValueError(
                f"column {self.name!r} holds {self.kind}s in one partition and {other.kind}s of "
                "another type in another. Give it one dtype."
            )
        values, positions = np.unique(np.append(self.values, other.values), return_inverse=True)
        counts = np.bincount(positions, np.append(self.counts, other.counts)).astype(float)
        rows = np.bincount(positions, np.append(self.rows, other.rows)).astype(np.intp)
        zone = min(self.time_zone, other.time_zone)
        total = replace(total, values=values, counts=counts, rows=rows, time_zone=zone)
        if self.lone is not None or other.lone is not None:
            lone = np.sort(np.append(self._lone, other._lone), kind="stable")
            total = replace(total, lone=_roundest(lone))
        return total._thinned()


def _roundest(numbers: Array) -> Array:
    """Those that a threshold could be, or the roundest of too many: a fit in parts stays small."""
    decimals = 6
    while True:
        numbers = numbers[numbers.round(decimals) == numbers]
        if len(numbers) <= _MOST_LONE:
            return numbers
        decimals -= 1


def _tally(
    values: Array, weights: Floats | None, levels: Sequence[str]
) -> tuple[Array, Integers, Array]:
    """The distinct numbers or labels in rising order, the rows of each, and their weight."""
    if levels:
        rows = np.bincount(values, minlength=len(levels))
        counts = rows if weights is None else np.bincount(values, weights, len(levels))
        labels = np.array(levels, object)
        order = labels.argsort()
        order = order[rows[order] > 0]
        return labels[order], rows[order], counts[order]
    if weights is None:
        # np.unique takes several more passes, which a column of distinct numbers does not need.
        rising = np.sort(values)
        is_last = np.append(rising[1:] != rising[:-1], True)[: len(rising)]
        if is_last.all():
            rows = np.ones(len(rising), np.intp)
            return rising, rows, rows
        lasts = is_last.nonzero()[0]
        rows = lasts + 1
        rows[1:] -= lasts[:-1] + 1
        return rising[lasts], rows, rows
    distinct, positions, rows = np.unique(values, return_inverse=True, return_counts=True)
    return distinct, rows, np.bincount(positions, weights)
