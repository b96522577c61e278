"""Sufficient reasons of an ensemble, found by growing a region around the row."""

from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Indices, Integers, Mask
from ...data.conditions import Condition
from ..outcomes import UNKNOWN, Outcome
from ..reason_search import Kept, ReasonSearch
from ..row_query import RowQuery
from .gain_loops import add_gains
from .grid import Grid
from .growing_loops import DROP_HIGH, DROP_LOW, FREE, MOVE_HIGH, MOVE_LOW, STEP_FEATURE, grow
from .routing_loops import FINITE, ORDERED, UNORDERED
from .search_loops import FOUND, NONE

if TYPE_CHECKING:
    from .engine import TreeEngine

# Limits in nodes visited: for one feature, and for all of them.
FREEING_WORK = (1_200_000, 6_000_000)
WIDENING_WORK = (2_000, 1_500_000)
RETRYING_WORK = 14_000_000
# Each step through deeper trees visits more nodes, so their limits for freeing are multiplied.
_NODES_PER_TREE = 512
_MOST_PATIENCE = 8

# Up to this size a reason is proven smallest. Above it, only one with costs is tried for that.
_FEW_NODES = 500
_FEW_TREES = 30


def widening_steps(grid: Grid) -> Integers:
    """Every interval first loses the ends that it does not need. Then the other ends move.

    No interval takes in a gap: most columns never have one, and "or is missing" would be noise.
    """
    drops = []
    moves = []
    for feature in np.flatnonzero(grid.is_tested).tolist():
        if grid.kinds[feature] == ORDERED:
            drops += [(feature, DROP_LOW), (feature, DROP_HIGH)]
            moves += [(feature, MOVE_LOW), (feature, MOVE_HIGH)]
        elif grid.kinds[feature] == FINITE:
            moves += [(feature, value) for value in range(grid.domain.sizes[feature])]
    return np.array(drops + moves, np.int64).reshape(-1, 2)


class TreeReasons(ReasonSearch):
    """Frees the features that help least first."""

    max_rounds = 50

    def __init__(self, query: RowQuery, engine: "TreeEngine") -> None:
        super().__init__(query)
        self._engine = engine
        self._ensemble = engine.ensemble
        self._goals = engine.escapes(self.target)
        self._at_row = engine.ensemble.grid.region_at(query.row)
        self._scope = engine.region_around(query)
        tree_size = len(self._ensemble.nodes) // len(self._ensemble.roots)
        self._patience = min(1 + tree_size // _NODES_PER_TREE, _MOST_PATIENCE)
        # The last reason that was grown, its region, and what that may yet reach.
        self._grown: tuple[Mask, Integers, Integers] | None = None

    def _region(self, kept: Mask) -> Integers:
        region = self._at_row.copy()
        free = self.features[~kept]
        if len(free):
            region[free] = self._scope[free]
        return region

    def _grow(
        self, region: Integers, hopes: Integers, steps: Integers, work: tuple[int, int]
    ) -> Indices:
        endings = np.zeros(len(region), np.int64)
        space = self._ensemble.workspace
        grow(space, self._goals, region, self._scope, hopes, steps, endings, *work)
        return endings

    def _threats(self) -> Floats:
        """For each feature, the largest share of a lead's slack that freeing it alone can take."""
        rooms = (self._ensemble.workspace, self._ensemble.gain_space)
        prices = self._engine.unit_prices
        needs = self._goals.needs
        gains = np.zeros((len(needs), len(prices) + 1))
        for goal, lead in enumerate(self._goals.starts[:-1, 1].tolist()):
            add_gains(
                *rooms, self._goals, goal, self._at_row, self._scope, prices, 1.0, gains[lead:]
            )
        if len(needs) == 1:
            return gains[0].take(self.features)
        slack = np.abs(needs - gains[:, -1]) + 1e-9
        return (gains[:, self.features] / slack[:, None]).max(axis=0, initial=0)

    def freeing_order(self, costs: Floats | None) -> Indices:
        # Keeping a feature that is tested near the roots also keeps the searches short.
        threats = self._threats()
        worth = (threats + 0.1 * threats.sum() / max(len(threats), 1)) * self._engine.usage
        return (-worth if costs is None else -worth / costs).argsort(kind="stable")[::-1]

    def search_keeping(self, kept: Mask) -> Outcome:
        search = self._engine.goal_search(self.target)
        return search(self._region(kept), self.query.scope, self.query.row)

    def minimal_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        order = self.freeing_order(costs)
        order = order[usable[order]]
        steps = np.empty((len(order), 2), np.int64)
        steps.fill(FREE)
        steps[:, STEP_FEATURE] = self.features[order]
        region = self._region(usable)
        hopes = self._scope.copy()
        work = (self._patience * FREEING_WORK[0], self._patience * FREEING_WORK[1])
        endings = self._grow(region, hopes, steps, work)[self.features]
        kept = endings != NONE
        undecided = order[endings[order] > FOUND]
        if len(undecided):
            is_minimal = self._retry(kept, undecided)
        else:
            is_minimal = True
            self._grown = (kept, region, hopes)
        return Kept(kept, proven_smallest=not np.count_nonzero(kept), proven_minimal=is_minimal)

    def _retry(self, kept: Mask, undecided: Indices) -> bool:
        """Free what can go of these features. Gives whether every one of them is now settled.

        The region has grown since they were first tried, so a witness is easier to find. Once one
        stays undecided, the reason cannot be proven minimal, and the rest get little work.
        """
        work_left = self._patience * RETRYING_WORK
        is_settled = True
        for place in undecided:
            kept[place] = False
            allowed = work_left // 2 if is_settled else work_left // (8 * len(undecided))
            search = self._engine.goal_search(self.target, allowed)
            outcome = search(self._region(kept), self.query.scope, self.query.row)
            kept[place] = outcome is not None
            work_left -= allowed - search.work_left
            is_settled &= outcome is not UNKNOWN
        return is_settled

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        is_large = len(self._ensemble.nodes) > _FEW_NODES or len(self._ensemble.roots) > _FEW_TREES
        if costs is None and is_large:
            found = self.minimal_reason(usable, costs)
            is_single = found.proven_minimal and np.count_nonzero(found.mask) <= 1
            return found._replace(proven_smallest=bool(is_single))
        return super().cheapest_reason(usable, costs)

    def widened(self, kept: Mask) -> dict[int, Condition]:
        grid = self._ensemble.grid
        places = (kept & self._engine.can_widen).nonzero()[0].tolist()
        if not places:
            return {}
        if self._grown and self._grown[0] is kept:
            _, region, hopes = self._grown
            self._grown = None
        else:
            region = self._region(kept)
            hopes = self._scope.copy()
        steps = self._engine.widening_steps
        if grid.has_unordered:
            steps = np.concatenate([steps, self._unordered_steps(self.features[places])])
        self._grow(region, hopes, steps, WIDENING_WORK)
        features = self.features.tolist()
        codes = self.values.tolist()
        return {p: grid.condition(features[p], region[features[p]], codes[p]) for p in places}

    def _unordered_steps(self, features: Indices) -> Integers:
        """For numbers whose cells are bits, those bits from the row's outwards."""
        grid = self._ensemble.grid
        steps = []
        for feature in features[grid.kinds[features] == UNORDERED].tolist():
            at_row = int(grid.bits(self._at_row[feature]).argmax())
            bits = 1 + np.flatnonzero(grid.bits(self._scope[feature])[1:])
            if at_row:
                steps += [(feature, bit) for bit in bits[abs(bits - at_row).argsort(kind="stable")]]
        return np.array(steps, np.int64).reshape(-1, 2)
