"""The search for an input on which two sides' outputs clash, over each engine's own search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..data.arrays import Codes, Floats, Indices, Mask
from ..data.conditions import Interval
from ..data.domain import Domain
from .box import Box, differing
from .outcomes import UNKNOWN, Outcome, Witness
from .sides import Outputs, Region, Side, is_inside

MAX_BOXES = 2000
_PROBES = 2048
_BLOCK_CELLS = 2**24
_STEPS_PER_ROUND = 64


@dataclass(frozen=True, eq=False)
class ClassClash:
    """`matrix[i, j]` says whether the first side's class i clashes with the second's class j."""

    matrix: Mask

    def holds(self, firsts: Outputs, seconds: Outputs) -> Mask:
        return self.matrix[firsts, seconds]

    def around(self, first: float, second: float) -> tuple[Region, Region]:
        """Regions of the two outputs within which the answer is the same as for these."""
        is_same = self.matrix == self.matrix[int(first), int(second)]
        firsts = np.flatnonzero(is_same[:, int(second)])
        seconds = np.flatnonzero(is_same[firsts].all(axis=0))
        return frozenset(firsts.tolist()), frozenset(seconds.tolist())


@dataclass(frozen=True)
class NumberClash:
    """Two predictions clash if they are more than `within` apart."""

    within: float
    only_falls: bool = False
    """Whether they clash only if the second is the lower."""

    def _excess(self, firsts: Floats | float, seconds: Floats | float) -> Floats:
        fall = np.subtract(firsts, seconds, dtype=np.float64)
        return (fall if self.only_falls else np.abs(fall)) - self.within

    def holds(self, firsts: Outputs, seconds: Outputs) -> Mask:
        return self._excess(firsts, seconds) > 0

    def around(self, first: float, second: float) -> tuple[Region, Region]:
        """Regions of the two outputs within which the answer is the same as for these."""
        # Each side takes less than half of the room, which leaves some for rounding.
        room = 0.49 * abs(float(self._excess(first, second)))
        return Interval(first - room, first + room), Interval(second - room, second + room)


Clash: TypeAlias = ClassClash | NumberClash


def probe_blocks(
    domain: Domain, support: Indices, rows: Codes | None, thresholds: Callable[[int], Floats]
) -> Iterator[Codes]:
    """Real rows, which make the best witnesses, and then random inputs."""
    count = min(_PROBES, 1 + _BLOCK_CELLS // len(domain.features))
    if rows is not None:
        step = max(count, 1)
        yield from (rows[start : start + step] for start in range(0, len(rows), step))
    rng = np.random.default_rng(0)
    codes = np.tile(Box.whole(domain).example(), (count, 1))
    finite = support[~domain.is_number[support]]
    sizes = np.take(domain.sizes, finite)
    # With one bound for all, numpy draws the same numbers several times faster.
    bounds = sizes[0] if len(set(sizes.tolist())) == 1 else sizes
    codes[:, finite] = rng.integers(bounds, size=(count, len(finite)))
    low, high = domain.ranges
    for feature in support[domain.is_number[support]]:
        if np.isfinite(high[feature] - low[feature]):
            codes[:, feature] = rng.uniform(low[feature], high[feature], count)
        elif rows is not None and len(rows):
            codes[:, feature] = rng.choice(rows[:, feature], count)
        else:
            numbers = _numbers_near(thresholds(int(feature)), count, rng)
            codes[:, feature] = numbers.clip(low[feature], high[feature])
    if count:
        yield codes


def _numbers_near(thresholds: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Numbers on both sides of some thresholds. With none, nothing tells the scale: any will do."""
    # A library may use a huge threshold to part the gaps from all numbers.
    cuts = thresholds[np.abs(thresholds) < 1e30]
    if not len(cuts):
        return rng.choice([-1, 1, 1, 1], count) * 10 ** rng.uniform(-2, 5, count)
    return np.nextafter(rng.choice(cuts, count), rng.choice([-np.inf, np.inf], count))


@dataclass(frozen=True, eq=False)
class Pair:
    """Two sides over one domain, and which of their outputs clash."""

    first: Side
    second: Side
    clash: Clash
    rising: tuple[int, int] | None = None
    """Two features. An input counts only if its code is lower in the first than in the second."""

    @property
    def domain(self) -> Domain:
        return self.first.domain

    @property
    def support(self) -> Indices:
        return np.union1d(self.first.support, self.second.support)

    def clashes(self, codes: Codes) -> Mask:
        """Whether each encoded row is a witness."""
        clashes = self.clash.holds(self.first.outputs(codes), self.second.outputs(codes))
        if self.rising is None:
            return clashes
        return clashes & (codes[:, self.rising[0]] < codes[:, self.rising[1]])

    def regions_at(self, codes: Codes) -> list[tuple[Side, Region]]:
        """For each side, the outputs over which the answer for this input stays the same."""
        sides = [self.first, self.second]
        regions = self.clash.around(*(side.outputs(codes[None])[0].item() for side in sides))
        return list(zip(sides, regions, strict=True))

    def witness_among(self, codes: Codes) -> Witness | None:
        clashes = self.clashes(codes)
        return Witness(codes[clashes.argmax()]) if clashes.any() else None

    def _thresholds(self, feature: int) -> Floats:
        return np.append(self.first.thresholds(feature), self.second.thresholds(feature))

    def probe(self, rows: Codes | None) -> Witness | None:
        """A witness among real rows or random inputs, if there is one."""
        blocks = probe_blocks(self.domain, self.support, rows, self._thresholds)
        found = map(self.witness_among, blocks)
        return next(filter(None, found), None)

    def split(self, box: Box | None = None) -> Outcome:
        """Settle the question by splitting a box until neither side's output matters in a part.

        Each cut is where an output really changes, so trees and cards are settled in finitely
        many. The answer is unknown after `MAX_BOXES`.
        """
        boxes = [box or Box.whole(self.domain)]
        for _ in range(MAX_BOXES):
            if not boxes:
                return None
            parts = self._parts(boxes.pop())
            if not isinstance(parts, list):
                return parts
            boxes += parts
        return UNKNOWN if boxes else None

    def _parts(self, box: Box) -> list[Box] | Outcome:
        """The parts of a box that are still open, unless it gives a witness or is unknown."""
        example = self._example(box)
        if example is None:
            return []
        if self.clashes(example[None])[0]:
            return Witness(example)
        for side, region in self.regions_at(example):
            outcome = side.search(box, region)
            if outcome is UNKNOWN:
                return UNKNOWN
            if outcome is not None:
                return self._cut(box, side, region, example, outcome.codes)
        return []

    def _example(self, box: Box) -> Codes | None:
        """An input of the box that counts, if it has one."""
        codes = box.example()
        if self.rising is None:
            return codes
        lower, upper = self.rising
        if self.domain.is_number[lower]:
            ends = np.array([box.low[lower], box.high[lower], box.low[upper], box.high[upper]])
            far = 2 * np.abs(ends[np.isfinite(ends)]).max(initial=1)
            codes[lower] = max(ends[0], -far)
            codes[upper] = min(ends[-1], far)
        else:
            codes[upper] = np.flatnonzero(box.allowed[upper])[-1]
        return codes if codes[lower] < codes[upper] else None

    def _cut(
        self, box: Box, side: Side, region: Region, inside: Codes, outside: Codes
    ) -> list[Box] | Witness:
        """Two parts of the box, cut where the way between two inputs leaves a side's region."""
        features = np.flatnonzero(differing(inside, outside))
        path = np.tile(inside, (len(features) + 1, 1))
        has_moved = np.tri(len(path), len(features), -1, dtype=bool)
        path[:, features] = np.where(has_moved, outside[features], inside[features])
        witness = self.witness_among(path)
        if witness is not None:
            return witness
        step = int(is_inside(side.outputs(path), region).argmin()) - 1
        feature = int(features[step])
        if not self.domain.is_number[feature]:
            values = np.flatnonzero(box.allowed[feature])
            stays = is_inside(side.outputs(_varied(path[step], feature, values)), region)
            return [box.narrowed(feature, tuple(values[part])) for part in (~stays, stays)]
        if np.isnan([inside[feature], outside[feature]]).any():
            return [box.narrowed(feature, Interval.at(np.nan)), box.narrowed(feature, Interval())]
        ends = _boundary(side, region, path[step], feature, outside[feature])
        below, above = np.sort(ends[:, feature]).tolist()
        parts = [Interval(low=above, missing=True), Interval(high=below)]
        return self.witness_among(ends) or [box.narrowed(feature, part) for part in parts]


def _varied(codes: Codes, feature: int, values: Codes) -> Codes:
    rows = np.tile(codes, (len(values), 1))
    rows[:, feature] = values
    return rows


def _rank(number: float) -> int:
    """A float's place among all floats, with 0 for zero."""
    size = int(np.float64(abs(number)).view(np.int64))
    return -size if number < 0 else size


def _boundary(side: Side, region: Region, inside: Codes, feature: int, outside: float) -> Codes:
    """Two inputs with neighbouring floats in a feature, of which only the first is in a region."""
    start = _rank(inside[feature])
    end = _rank(outside)
    while True:
        count = min(_STEPS_PER_ROUND, abs(end - start))
        ranks = np.array([start + (end - start) * i // count for i in range(count + 1)], np.int64)
        rows = _varied(inside, feature, np.sign(ranks) * np.abs(ranks).view(np.float64))
        if count == 1:
            return rows
        first_outside = int(is_inside(side.outputs(rows), region).argmin())
        start = int(ranks[first_outside - 1])
        end = int(ranks[first_outside])
