"""Reasons and changes on a 0/1 diagram that is true on the row: its path, and the paths near it."""

from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask
from ...data.conditions import Condition
from .. import subsets
from ..box import Box
from ..change_search import Change, ChangeSearch
from ..outcomes import Target
from ..reason_search import Kept, ReasonSearch
from ..row_query import RowQuery
from .diagram import Diagram

MAX_SEARCH_STATES = 40_000
_MOST_NODE_PAIRS = 30_000_000


def robustness(diagram: Diagram, values: Codes) -> Floats:
    """For rows of the tested features' values: the fewest to change for the diagram to fail."""
    never = len(diagram.levels) + 1
    from_leaves = np.where(diagram.leaves == 0, 0, never).astype(np.int32)
    fewest = np.tile(from_leaves, (len(values), 1))
    rows = np.arange(len(values))
    for level, column in zip(diagram.levels[::-1], values.T[::-1], strict=True):
        by_value = fewest[:, level.T]
        fewest = np.minimum(by_value[rows, column], by_value.min(axis=1) + 1)
    return np.where(fewest[:, 0] >= never, np.inf, fewest[:, 0])


def cheapest_path_to_false(diagram: Diagram, prices: Floats, start: Codes) -> Codes | None:
    """The tested features' values on the cheapest path, given prices (levels, most values).

    Of equally cheap paths, it takes the one that leaves `start` earliest.
    """
    distances = [np.where(diagram.leaves == 0, 0, np.inf)]
    for level, price in zip(diagram.levels[::-1], prices[::-1], strict=True):
        distances.append((distances[-1][level] + price[: level.shape[1]]).min(axis=1))
    if np.isinf(distances.pop()[0]):
        return None
    node = 0
    values = start.copy()
    for depth, (level, below) in enumerate(zip(diagram.levels, distances[::-1], strict=True)):
        totals = below[level[node]] + prices[depth, : level.shape[1]]
        cheapest = np.flatnonzero(totals == totals.min()).tolist()
        values[depth] = min(cheapest, key=lambda value: value == start[depth])
        node = level[node, values[depth]]
    return values


class DiagramChanges(ChangeSearch):
    """A change is a path to false."""

    def __init__(self, query: RowQuery, target: Target, diagram: Diagram) -> None:
        super().__init__(query, target, np.array(diagram.features, np.intp))
        self._diagram = diagram

    def holds_at(self, values: Codes) -> Mask:
        return self._diagram.follow(values) == 1

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        prices = np.where(box.allowed[self.features], self.prices(costs)[:, None], np.inf)
        prices[np.arange(len(prices)), self.values] = 0
        values = cheapest_path_to_false(self._diagram, prices, self.values)
        return None if values is None else Change(values, proven_smallest=True)


def _children(level: Indices, nodes: Indices, values: list[int] | slice | Mask) -> Indices:
    return np.unique(level[nodes][:, values])


class DiagramReasons(ReasonSearch):
    """A reason is a set of levels at which following the row leaves no path to false."""

    def __init__(self, query: RowQuery, diagram: Diagram) -> None:
        super().__init__(query, np.array(diagram.features, np.intp))
        self._diagram = diagram
        self._levels = diagram.levels

    def _forced_nodes(self, kept: Mask) -> list[Mask]:
        """For each level and the leaves: the nodes that are true however the free features go."""
        forced = [self._diagram.leaves == 1]
        for depth in reversed(range(len(self._levels))):
            level = self._levels[depth]
            if kept[depth]:
                forced.append(forced[-1][level[:, self.values[depth]]])
            else:
                forced.append(forced[-1][level].all(axis=1))
        return forced[::-1]

    def forces(self, kept: Mask) -> bool:
        return bool(self._forced_nodes(kept)[0][0])

    @cached_property
    def _table(self) -> Mask | None:
        count = len(self._levels)
        cells = [len(level) << (count - depth) for depth, level in enumerate(self._levels)]
        if max(cells, default=0) > subsets.MAX_TABLE_CELLS:
            return None
        # For each node of a level, whether each subset of the later features forces it.
        forced = (self._diagram.leaves == 1)[:, None]
        for level, value in zip(self._levels[::-1], self.values[::-1], strict=True):
            above = np.ones((len(level), 2, forced.shape[1]), bool)
            for children in level.T:
                above[:, 0] &= forced[children]
            above[:, 1] = forced[level[:, value]]
            forced = above.reshape(len(level), -1)
        return forced[0]

    def table(self) -> Mask | None:
        return self._table

    def reason_within(self, usable: Mask) -> Mask | None:
        """Free each level that can be freed, last first, in two passes over the diagram."""
        reached: list[Indices] = [np.zeros(1, np.intp)]
        for level, value, keep in zip(self._levels, self.values, usable, strict=True):
            reached.append(_children(level, reached[-1], [value] if keep else slice(None)))
        forced = self._diagram.leaves == 1
        if not forced[reached[-1]].all():
            return None
        kept = np.zeros_like(usable)
        for depth in reversed(range(len(self._levels))):
            by_value = forced[self._levels[depth]]
            kept[depth] = not by_value[reached[depth]].all()
            if kept[depth]:
                forced = by_value[:, self.values[depth]]
            else:
                forced = np.asarray(by_value.all(axis=1))
        return kept

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        if self._table is not None:
            return Kept(subsets.cheapest(subsets.restricted(self._table, usable), costs), True)
        kept = self._cheapest_by_states(usable, self.prices(costs))
        if kept is not None:
            return Kept(kept, proven_smallest=True)
        kept = self.reason_within(usable)
        assert kept is not None
        return Kept(kept, proven_smallest=np.array_equal(kept, self.necessary()))

    def _implications(self) -> list[Mask] | None:
        """For each level below the root: whether one node is true only where another is."""
        if sum(len(level) ** 2 for level in self._levels) > _MOST_NODE_PAIRS:
            return None
        leaves = self._diagram.leaves
        implies = [leaves[:, None] <= leaves]
        for level in self._levels[:0:-1]:
            by_value = [implies[-1][children][:, children] for children in level.T]
            implies.append(np.all(by_value, axis=0))
        return implies[::-1]

    def _cheapest_by_states(self, usable: Mask, prices: Floats) -> Mask | None:
        """Keep or free each level in turn. None past the limit.

        A state is the set of nodes in reach, less those that another implies. Only the cheapest
        way to each state is kept, as its cost and a bit for each level that it freed.
        """
        implications = self._implications()
        if implications is None:
            return None
        can_be_forced = self._forced_nodes(usable)[1:]
        states: dict[tuple[int, ...], tuple[float, int]] = {(0,): (0.0, 0)}
        steps = 0
        for depth, level in enumerate(self._levels):
            steps += len(states)
            if steps > MAX_SEARCH_STATES:
                return None
            children = level.tolist()
            is_viable = can_be_forced[depth].tolist()
            next_states: dict[tuple[int, ...], tuple[float, int]] = {}
            for nodes, (cost, freed) in states.items():
                if_freed = {child for node in nodes for child in children[node]}
                options = [(if_freed, (cost, 2 * freed + 1))]
                if usable[depth]:
                    if_kept = {children[node][self.values[depth]] for node in nodes}
                    options.append((if_kept, (cost + prices[depth], 2 * freed)))
                for reached, way in options:
                    if all(is_viable[node] for node in reached):
                        state = _strongest(reached, implications[depth])
                        next_states[state] = min(way, next_states.get(state, way))
            states = next_states
        _, freed = min(states.values())
        return np.array([not freed >> bit & 1 for bit in reversed(range(len(usable)))], bool)

    def widened(self, kept: Mask) -> dict[int, Condition]:
        """Allow each value that leads from every node in reach to one that the rest forces."""
        wider: dict[int, Condition] = {}
        if all(level.shape[1] <= 2 for level in self._levels):
            return wider
        reached: Indices = np.zeros(1, np.intp)
        forced = self._forced_nodes(kept)[1:]
        for depth, level in enumerate(self._levels):
            allowed = np.asarray(forced[depth][level[reached]].all(axis=0))
            wider[depth] = tuple(np.flatnonzero(allowed).tolist())
            reached = _children(level, reached, allowed)
        return wider

    def necessary(self) -> Mask:
        needed = np.zeros(len(self._levels), bool)
        forced = self._forced_nodes(~needed)[1:]
        node = 0
        for depth, level in enumerate(self._levels):
            needed[depth] = not forced[depth][level[node]].all()
            node = level[node, self.values[depth]]
        return needed


def _strongest(nodes: set[int], implies: Mask) -> tuple[int, ...]:
    """The nodes that no other of them implies."""
    rising = np.array(sorted(nodes))
    implied_by = implies[rising[:, None], rising].sum(axis=0)
    return tuple(rising[implied_by == 1].tolist())
