"""Sufficient reasons of an ensemble, found by growing a region around the row."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Indices, Integers, Mask
from ...data.conditions import Condition
from ..outcomes import UNKNOWN, Outcome
from ..reason_search import Kept, ReasonSearch
from ..row_query import RowQuery
from . import goals
from .gain_loops import add_gains
from .growing_loops import DROP_HIGH, DROP_LOW, FREE, MOVE_HIGH, MOVE_LOW, OUTCOME, grow
from .routing_loops import BITS, ORDERED, UNORDERED
from .search_loops import FOUND, NONE

if TYPE_CHECKING:
    from .engine import TreeEngine

# Limits in nodes visited: for one feature, and for all of them.
FREEING_WORK = (3_000_000, 30_000_000)
WIDENING_WORK = (3_000, 2_000_000)
RETRYING_WORK = 20_000_000

MOST_NODES_FOR_SMALLEST = 200
"""Up to this size a reason is proven smallest. Above it, only one with costs is tried for that."""


class TreeReasons(ReasonSearch):
    """Frees the features that help least first."""

    max_rounds = 50

    def __init__(self, query: RowQuery, engine: "TreeEngine") -> None:
        super().__init__(query)
        self._engine = engine
        self._grid = engine.ensemble.grid
        self._space = engine.ensemble.workspace
        self._goals = engine.escapes(self.target)
        self._at_row = self._grid.region_at(self._grid.slots(query.row[None])[0])
        self._scope = engine.region_around(query)
        self._found = goals.room_for_regions(self._scope)

    def _region(self, kept: Mask) -> Integers:
        region = self._at_row.copy()
        free = self.features[~kept]
        region[free] = self._scope[free]
        return region

    def _grow(self, region: Integers, steps: Integers, work: tuple[int, int]) -> Indices:
        grow(self._space, self._goals, region, self._scope, steps, self._found, *work)
        return steps[:, OUTCOME]

    @cached_property
    def _threats(self) -> Floats:
        """For each feature, the largest share of a lead's slack that freeing it alone can take."""
        prices = np.ones(len(self._scope))
        starts = self._goals.starts[:, 1].tolist()
        gains = np.zeros((starts[-1], len(prices) + 1))
        for goal, start in enumerate(starts[:-1]):
            add_gains(
                self._space,
                self._engine.ensemble.gain_space,
                self._goals,
                goal,
                self._at_row,
                self._scope,
                prices,
                1.0,
                gains[start:],
            )
        slack = np.abs(self._goals.needs - gains[:, -1]) + 1e-9
        return (gains[:, self.features] / slack[:, None]).max(axis=0, initial=0)

    def freeing_order(self, costs: Floats | None) -> Indices:
        # Keeping a feature that is tested near the roots also keeps the searches short.
        threats = self._threats
        worth = (threats + 0.1 * threats.sum() / len(threats)) * self._engine.usage
        return (-worth if costs is None else -worth / costs).argsort(kind="stable")[::-1]

    def search_keeping(self, kept: Mask) -> Outcome:
        search = self._engine.goal_search(self.target)
        return search(self._region(kept), self.query.scope, self.query.row)

    def minimal_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        order = self.freeing_order(costs)
        order = order[usable[order]]
        steps = np.full((len(order), 3), FREE)
        steps[:, 0] = self.features[order]
        outcomes = self._grow(self._region(usable), steps, FREEING_WORK)
        kept = usable.copy()
        kept[order] = outcomes != NONE
        undecided = order[outcomes > FOUND]
        is_minimal = not len(undecided) or self._retry(kept, undecided)
        return Kept(kept, proven_smallest=not kept.any(), proven_minimal=is_minimal)

    def _retry(self, kept: Mask, undecided: Indices) -> bool:
        """Free what can go of these features. Gives whether every one of them is now settled.

        The region has grown since they were first tried, so a witness is easier to find.
        """
        is_settled = True
        for place in undecided:
            kept[place] = False
            search = self._engine.goal_search(self.target, RETRYING_WORK // len(undecided))
            outcome = search(self._region(kept), self.query.scope, self.query.row)
            kept[place] = outcome is not None
            is_settled &= outcome is not UNKNOWN
        return is_settled

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        if costs is None and len(self._engine.ensemble.nodes) > MOST_NODES_FOR_SMALLEST:
            found = self.minimal_reason(usable, costs)
            is_single = found.proven_minimal and np.count_nonzero(found.mask) <= 1
            return found._replace(proven_smallest=bool(is_single))
        return super().cheapest_reason(usable, costs)

    def widened(self, kept: Mask) -> dict[int, Condition]:
        """Every interval first loses the ends that it does not need. Then the others move."""
        grid = self._grid
        places = np.flatnonzero(kept & self._engine.can_widen).tolist()
        if not places:
            return {}
        features = self.features[places].tolist()
        codes = self.values[places].tolist()
        drops: list[tuple[int, int, int]] = []
        moves: list[tuple[int, int, int]] = []
        for feature, code in zip(features, codes, strict=True):
            if math.isnan(code):
                continue
            if grid.kinds[feature] == ORDERED:
                drops += [(feature, DROP_LOW, 0), (feature, DROP_HIGH, 0)]
                moves += [(feature, MOVE_LOW, 0), (feature, MOVE_HIGH, 0)]
            if self._scope[feature, BITS] or grid.kinds[feature] != ORDERED:
                moves += [(feature, bit, 0) for bit in self._other_bits(feature)]
        region = self._region(kept)
        self._grow(region, np.array(drops + moves, np.int64).reshape(-1, 3), WIDENING_WORK)
        return {
            place: grid.condition(feature, region[feature], code)
            for place, feature, code in zip(places, features, codes, strict=True)
        }

    def _other_bits(self, feature: int) -> list[int]:
        """The bits that the row lacks, for a number from the nearest outwards."""
        bits = np.flatnonzero(self._grid.bits(self._scope[feature] & ~self._at_row[feature]))
        if self._grid.kinds[feature] == UNORDERED:
            at_row = self._grid.bits(self._at_row[feature]).argmax()
            bits = bits[np.abs(bits - at_row).argsort(kind="stable")]
        return bits.tolist()
