"""An ensemble's tests, and the cells that they cut a domain into."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Integers, Mask
from ...data.conditions import Condition, Interval
from ...data.domain import Domain
from ...data.features import Number
from ..box import GAP, NUMBER, Box
from .round_ends import rounded_towards
from .routing_loops import (
    BITS,
    CUT,
    FEATURE,
    FINITE,
    HIGH,
    LOW,
    ORDERED,
    UNORDERED,
    WIDE,
    fill_region,
    find_slots,
)

_WORD = 64


@dataclass(frozen=True, eq=False)
class Tests:
    """The distinct tests of one feature.

    Attributes
    ----------
    goes_left : bool array (tests, bits)
        For a finite feature, the values that go left. For a number, whether a gap does, and then,
        unless there are `cuts`, whether each cell does.
    edges : float array
        A number's cell i holds what is above `edges[i - 1]`, up to and with `edges[i]`.
    cuts : integer array (tests,), optional
        If every test is a threshold, the last cell that goes left.
    """

    goes_left: Mask
    edges: Floats
    cuts: Indices | None = None

    @staticmethod
    def none() -> "Tests":
        return Tests(np.zeros((0, 1), bool), np.zeros(0), np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.goes_left)

    def routes(self, codes: Floats, is_number: bool) -> Mask:
        """Which of these codes each test sends left: (tests, codes)."""
        if not len(self):
            return np.zeros((0, len(codes)), bool)
        if not is_number:
            return self.goes_left[:, codes.astype(np.intp)]
        cells = self.edges.searchsorted(codes)
        if self.cuts is None:
            return self.goes_left[:, np.where(np.isnan(codes), 0, 1 + cells)]
        return np.where(np.isnan(codes), self.goes_left, cells <= self.cuts[:, None])


def _words(bits: Mask) -> Integers:
    return np.packbits(np.ascontiguousarray(bits), axis=-1, bitorder="little").view("<i8")


class Grid:
    """Turns rows into slots and boxes into regions, and back. routing_loops.py has the layouts."""

    def __init__(self, domain: Domain, by_feature: Sequence[Tests]) -> None:
        self.domain = domain
        self.by_feature = tuple(by_feature)
        is_ordered = [tests.cuts is not None for tests in by_feature]
        self.kinds = np.where(domain.is_number, np.where(is_ordered, ORDERED, UNORDERED), FINITE)
        self.has_unordered = bool((self.kinds == UNORDERED).any())
        self.edges = np.concatenate([tests.edges for tests in by_feature])
        self.edge_starts = np.cumsum([0, *(len(tests.edges) for tests in by_feature)])
        self.test_starts = np.cumsum([0, *map(len, by_feature)])
        self.is_tested = np.diff(self.test_starts) > 0
        most_bits = max(*domain.sizes, *(tests.goes_left.shape[1] for tests in by_feature))
        self.bit_count = _WORD * math.ceil(most_bits / _WORD)
        self.tests = np.concatenate([self._lines(f) for f in range(len(by_feature))])

    def _lines(self, feature: int) -> Integers:
        tests = self.by_feature[feature]
        lines = np.zeros((len(tests), BITS + self.bit_count // _WORD), np.int64)
        bit_count = tests.goes_left.shape[1]
        lines[:, FEATURE] = feature
        lines[:, CUT] = WIDE if bit_count > _WORD else -1
        if tests.cuts is not None:
            lines[:, CUT] = tests.cuts
        words = _words(np.pad(tests.goes_left, [(0, 0), (0, -bit_count % _WORD)]))
        lines[:, BITS : BITS + words.shape[1]] = words
        return lines

    def slots(self, codes: Codes) -> Indices:
        """The slot of each code: (rows, features)."""
        numbers = np.array(codes, np.float64, order="C")
        slots = np.empty(numbers.shape, np.int64)
        find_slots(numbers, self.kinds, self.edges, self.edge_starts, slots)
        return slots

    def region_at(self, row: Codes) -> Integers:
        """The region of one encoded row."""
        slots = self.slots(row[None])[0]
        region = np.zeros((len(slots), self.tests.shape[1]), np.int64)
        fill_region(slots, region)
        return region

    def region(self, box: Box) -> Integers:
        """The cells that a box touches."""
        is_number = self.domain.is_number
        low, high = self.slots(np.where(is_number, [box.low, box.high], 0))
        has_numbers = is_number & box.allowed[:, NUMBER]
        bits = np.zeros((len(low), self.bit_count), bool)
        bits[:, : box.allowed.shape[1]] = box.allowed
        bits[is_number] = False
        bits[is_number, 0] = box.allowed[is_number, GAP:].any(axis=1)
        for feature in np.flatnonzero(has_numbers & (self.kinds == UNORDERED)):
            bits[feature, -1 - low[feature] : -high[feature]] = True
        has_range = has_numbers & (self.kinds == ORDERED)
        region = np.empty((len(low), self.tests.shape[1]), np.int64)
        region[:, LOW] = np.where(has_range, low, 0)
        region[:, HIGH] = np.where(has_range, high, -1)
        region[:, BITS:] = _words(bits)
        return region

    @cached_property
    def whole(self) -> Integers:
        """The region of the whole domain."""
        return self.region(Box.whole(self.domain))

    @cached_property
    def slivers(self) -> Integers:
        """The bits of cells that hold next to one number, and no round one.

        A scaled column of a sparse matrix has one at its mean, which XGBoost reads as a gap.
        """
        bits = np.zeros((len(self.kinds), self.bit_count), bool)
        for feature in np.flatnonzero(self.kinds == UNORDERED):
            edges = self.by_feature[feature].edges
            is_narrow = np.isclose(edges[:-1], edges[1:], rtol=1e-6, atol=1e-30)
            hundredths = np.floor(100 * edges)
            bits[feature, 2 : len(edges) + 1] = is_narrow & (hundredths[:-1] == hundredths[1:])
        return _words(bits)

    def bits(self, region: Integers) -> Mask:
        """The bits of a region, or of one line of it."""
        words = np.ascontiguousarray(region[..., BITS:], "<i8")
        return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(bool)

    def examples(self, feature: int) -> Floats:
        """A code from each of a feature's cells within its range: rising, and then a gap."""
        number = self.domain.features[feature]
        if not isinstance(number, Number):
            return np.arange(self.domain.sizes[feature], dtype=np.float64)
        edges = self.by_feature[feature].edges
        above = np.nextafter(edges[-1], np.inf) if len(edges) else 0.0
        numbers = np.unique(np.append(edges, above).clip(number.low, number.high))
        return np.append(numbers, np.nan) if number.missing else numbers

    def span(self, feature: int, first: int, last: int) -> tuple[float, float]:
        """The lowest and the highest number of a run of cells."""
        edges = self.by_feature[feature].edges
        low = math.nextafter(edges[first - 1], math.inf) if first else -math.inf
        return low, float(edges[last]) if last < len(edges) else math.inf

    def condition(self, feature: int, line: Integers, code: float) -> Condition:
        """What a line of a region asks of a feature, in round numbers that `code` still meets."""
        number = self.domain.features[feature]
        if not isinstance(number, Number):
            return tuple(np.flatnonzero(self.bits(line)).tolist())
        if math.isnan(code):
            return Interval.at(code)
        first, last = line[:BITS].tolist()
        if self.kinds[feature] == UNORDERED:
            cell = int(self.by_feature[feature].edges.searchsorted(code))
            others = np.flatnonzero(~np.append(self.bits(line)[1:], False))
            first = others[others < cell].max(initial=-1) + 1
            last = others[others > cell].min() - 1
        low, high = self.span(feature, first, last)
        low = rounded_towards(number, low, code)
        high = rounded_towards(number, high, code)
        return Interval(low, high)

    def nearest(self, region: Integers, box: Box, row: Codes) -> Codes:
        """The input of a region of this box that is nearest to a row of the box."""
        at_row = self.region_at(row)
        is_inside = (region[:, BITS:] & at_row[:, BITS:]).any(axis=1)
        is_inside |= (region[:, LOW] <= at_row[:, HIGH]) & (at_row[:, HIGH] <= region[:, HIGH])
        nearest = row.copy()
        for feature in np.flatnonzero(~is_inside).tolist():
            nearest[feature] = self._nearest_code(
                feature, region[feature], box, float(row[feature])
            )
        return nearest

    def _nearest_code(self, feature: int, line: Integers, box: Box, code: float) -> float:
        number = self.domain.features[feature]
        if not isinstance(number, Number):
            return int(self.bits(line).argmax())
        code = 0.0 if math.isnan(code) else code
        first, last = line[:BITS].tolist()
        if self.kinds[feature] == UNORDERED and self.bits(line)[1:].any():
            cells = np.flatnonzero(self.bits(line)[1:])
            distances = np.abs(cells - self.by_feature[feature].edges.searchsorted(code))
            first = last = cells[distances.argmin()]
        if first > last:
            return math.nan
        low, high = self.span(feature, first, last)
        low = max(low, float(box.low[feature]))
        high = min(high, float(box.high[feature]))
        if code < low:
            return rounded_towards(number, low, high)
        return rounded_towards(number, high, low) if code > high else code
