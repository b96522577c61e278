"""One decision of a diagram: the walk that an input takes, and the walks near it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...data.arrays import Array
from .. import subsets
from .diagram import Diagram

MAX_SEARCH_STATES = 40_000
_MOST_PAIRS = 30_000_000


def robustness(diagram: Diagram, values: Array) -> Array:
    """For rows of the tested features' values: the fewest to change for the diagram to fail."""
    never = len(diagram.levels) + 1
    fewest = np.tile(np.where(diagram.leaves == 0, 0, never).astype(np.int32), (len(values), 1))
    for level, own in zip(diagram.levels[::-1], values.T[::-1], strict=True):
        options = fewest[:, level.T]
        fewest = np.minimum(options[np.arange(len(own)), own], options.min(axis=1) + 1)
    return np.where(fewest[:, 0] >= never, np.inf, fewest[:, 0])


@dataclass(frozen=True, eq=False)
class Walk:
    """An `Instance` over the features that a 0/1 diagram tests. The diagram is true on it."""

    diagram: Diagram
    features: Array
    values: Array

    @staticmethod
    def of(diagram: Diagram, row: Array) -> "Walk":
        features = np.array(diagram.features, np.intp)
        return Walk(diagram, features, row[features])

    def _forcing(self, kept: Array) -> list[Array]:
        """For each level and the leaves: the nodes that are true however the free features go."""
        forces: list[Any] = [self.diagram.leaves == 1]
        for level, value, keep in zip(
            self.diagram.levels[::-1], self.values[::-1], kept[::-1], strict=True
        ):
            forces.append(forces[-1][level[:, value]] if keep else forces[-1][level].all(axis=1))
        return forces[::-1]

    def forces(self, kept: Array) -> bool:
        return bool(self._forcing(kept)[0][0])

    @cached_property
    def _table(self) -> Array | None:
        levels, depth = self.diagram.levels, len(self.values)
        if any(
            len(level) << (depth - i) > subsets.MAX_TABLE_CELLS for i, level in enumerate(levels)
        ):
            return None
        forces = (self.diagram.leaves == 1)[:, None]
        for level, value in zip(levels[::-1], self.values[::-1], strict=True):
            above = np.ones((len(level), 2, forces.shape[1]), bool)
            for children in level.T:
                above[:, 0] &= forces[children]
            above[:, 1] = forces[level[:, value]]
            forces = above.reshape(len(level), -1)
        return forces[0]

    def table(self) -> Array | None:
        return self._table

    def _reach(self, level: Array, reach: Array, values: Any) -> Array:
        return np.unique(level[reach][:, values])

    def reason_within(self, usable: Array) -> Array | None:
        """Free each level that can be freed, last first, in two passes over the diagram."""
        levels, reach = self.diagram.levels, [np.zeros(1, np.intp)]
        for level, value, keep in zip(levels, self.values, usable, strict=True):
            reach.append(self._reach(level, reach[-1], [value] if keep else slice(None)))
        kept, forces = np.zeros_like(usable), self.diagram.leaves == 1
        if not forces[reach[-1]].all():
            return None
        for i in reversed(range(len(levels))):
            outcomes = forces[levels[i]]
            kept[i] = not outcomes[reach[i]].all()
            forces = outcomes[:, self.values[i]] if kept[i] else np.asarray(outcomes.all(axis=1))
        return kept

    def cheapest_reason(self, usable: Array, costs: Array | None) -> tuple[Array, bool]:
        if self._table is not None:
            return subsets.cheapest(subsets.restricted(self._table, usable), costs), True
        if (
            kept := self._search(usable, np.ones(len(usable)) if costs is None else costs)
        ) is not None:
            return kept, True
        kept = self.reason_within(usable)
        assert kept is not None
        return kept, np.array_equal(kept, self.necessary())

    def _implications(self) -> list[Array] | None:
        """For each level below the root: whether one node is true only where another is."""
        if sum(len(level) ** 2 for level in self.diagram.levels) > _MOST_PAIRS:
            return None
        implies: list[Any] = [self.diagram.leaves[:, None] <= self.diagram.leaves]
        for level in self.diagram.levels[:0:-1]:
            implies.append(np.all([implies[-1][own][:, own] for own in level.T], axis=0))
        return implies[::-1]

    def _search(self, usable: Array, costs: Array) -> Array | None:
        """Keep or free each level in turn. A state is the nodes in reach, less those that another
        implies, and the cheapest way to it is all that matters. None past the limit."""
        if (implications := self._implications()) is None:
            return None
        states: dict[tuple[int, ...], tuple[float, int]] = {(0,): (0.0, 0)}
        hopeful, steps = self._forcing(usable)[1:], 0
        for i, level in enumerate(self.diagram.levels):
            if (steps := steps + len(states)) > MAX_SEARCH_STATES:
                return None
            before, states, children, hope = states, {}, level.tolist(), hopeful[i].tolist()
            for nodes, (cost, freed) in before.items():
                options = [({c for n in nodes for c in children[n]}, (cost, 2 * freed + 1))]
                if usable[i]:
                    options.append(
                        ({children[n][self.values[i]] for n in nodes}, (cost + costs[i], 2 * freed))
                    )
                for reach, price in options:
                    if all(hope[node] for node in reach):
                        own = np.array(sorted(reach))
                        state = tuple(
                            own[implications[i][own[:, None], own].sum(axis=0) == 1].tolist()
                        )
                        states[state] = min(price, states.get(state, price))
        freed = min(states.values())[1]
        return np.array([not freed >> bit & 1 for bit in reversed(range(len(usable)))], bool)

    def widened(self, kept: Array) -> dict[int, tuple[int, ...]]:
        """Allow each value that leads from every node in reach to one that the rest forces."""
        reach, allowed = np.zeros(1, np.intp), {}
        if any(level.shape[1] > 2 for level in self.diagram.levels):
            for i, (level, below) in enumerate(
                zip(self.diagram.levels, self._forcing(kept)[1:], strict=True)
            ):
                holds = below[level[reach]].all(axis=0)
                allowed[i], reach = (
                    tuple(np.flatnonzero(holds).tolist()),
                    self._reach(level, reach, holds),
                )
        return allowed

    def necessary(self) -> Array:
        node, needed = 0, np.zeros(len(self.values), bool)
        forces = self._forcing(~needed)[1:]
        for i, level in enumerate(self.diagram.levels):
            needed[i], node = not forces[i][level[node]].all(), level[node, self.values[i]]
        return needed

    def holds_at(self, values: Array) -> Array:
        return self.diagram.follow(values) == 1

    def cheapest_change(self, allowed: Array, costs: Array | None) -> tuple[Array, bool] | None:
        """A shortest path to false. Of equal ones it takes the earliest change."""
        prices = np.where(allowed, 1.0 if costs is None else costs[:, None], np.inf)
        prices[np.arange(len(prices)), self.values] = 0
        levels, distances = self.diagram.levels, [np.where(self.diagram.leaves == 0, 0, np.inf)]
        for level, price in zip(levels[::-1], prices[::-1], strict=True):
            distances.append((distances[-1][level] + price[: level.shape[1]]).min(axis=1))
        if np.isinf(distances.pop()[0]):
            return None
        node, values = 0, self.values.copy()
        for i, (level, below) in enumerate(zip(levels, distances[::-1], strict=True)):
            options = below[level[node]] + prices[i, : level.shape[1]]
            best = np.flatnonzero(options == options.min()).tolist()
            values[i] = min(best, key=lambda value: value == self.values[i])
            node = level[node, values[i]]
        return values, True

    def all_sets(self, usable: Array, contrastive: bool) -> Iterator[Array] | None:
        return None

    def count(self, usable: Array) -> tuple[int, list[int]] | None:
        return None
