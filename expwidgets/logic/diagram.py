"""Reduced decision diagrams, held as one array per level and worked on a level at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.columns import Array
from ..data.domain import Domain
from ..limits import TooLargeError

MAX_NODES = 5_000_000


def rank(keys: Array) -> tuple[Array, Array]:
    """The distinct integer keys in rising order, and where each key stands among them."""
    low = int(keys.min())
    span = int(keys.max()) - low + 1
    if span > 4 * keys.size + 1024:
        distinct, position = np.unique(keys, return_inverse=True)
        return distinct, position.astype(np.int32)
    # Keys this close together are ranked without sorting, several times faster.
    shifted = keys - low
    present = np.zeros(span, bool)
    present[shifted] = True
    return np.flatnonzero(present) + low, (present.cumsum(dtype=np.int32) - 1)[shifted]


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct rows of a matrix with nothing below 0, and where each row stands among them."""
    span = int(rows.max()) + 1
    keys, reach = rows[:, 0].astype(np.int64), span
    for column in rows.T[1:]:
        if reach * span >= 2**62:
            keys, reach = rank(keys)[1].astype(np.int64), len(rows)
        if reach * span >= 2**62:
            keys, reach = keys * len(rows) + rank(column)[1], reach * len(rows)
        else:
            keys, reach = keys * span + column, reach * span
    position = rank(keys)[1]
    example = np.empty(position.max() + 1, np.intp)
    example[position] = np.arange(len(rows))
    return rows[example], position


@dataclass(frozen=True, eq=False)
class Diagram:
    """A function from a domain to class numbers, testing features in the domain's order.

    `levels[i][node, value]` is the node of the next level that a value of `features[i]` leads
    to. The root is node 0, and the nodes below the last level are `leaves`. No two nodes of a
    level compute the same function, and every feature tested matters.
    """

    features: tuple[int, ...]
    levels: tuple[Array, ...]
    leaves: Array

    @staticmethod
    def reduced(features: Sequence[int], levels: Sequence[Array], leaves: Array) -> "Diagram":
        """Merge equal nodes and drop idle levels. Every node given must be reachable."""
        leaves, merged = rank(leaves.astype(np.int32))
        kept: dict[int, Array] = {}
        for feature, level in zip(features[::-1], levels[::-1], strict=True):
            children = merged[level]
            if (children[:, 1:] == children[:, :1]).all():
                merged = children[:, 0]
            else:
                kept[int(feature)], merged = distinct_rows(children)
        return Diagram(tuple(reversed(kept)), tuple(reversed(kept.values())), leaves)

    @property
    def nodes(self) -> int:
        return sum(map(len, self.levels))

    def evaluate(self, codes: Array) -> Array:
        """The class number of each encoded row."""
        node = np.zeros(len(codes), np.int32)
        for level, column in zip(self.levels, codes.T[list(self.features)], strict=True):
            node = level.ravel().take(node * level.shape[1] + column)
        return self.leaves[node]

    def count(self, domain: Domain, leaf: int) -> int:
        """How many inputs of the domain reach this class."""
        counts = (self.leaves == leaf).astype(int).astype(object)
        for level in reversed(self.levels):
            counts = counts[level].sum(axis=1)
        return counts[0] * domain.size // math.prod(level.shape[1] for level in self.levels)

    def indicator(self, leaf: int) -> "Diagram":
        """The 0/1 diagram of reaching this class."""
        if self.leaves.tolist() == [0, 1] and leaf == 1:
            return self
        return Diagram.reduced(self.features, self.levels, self.leaves == leaf)


def combine(
    operation: Callable[[Array, Array], Array],
    domain: Domain,
    a: tuple[Diagram, Domain],
    b: tuple[Diagram, Domain],
) -> Diagram:
    """Join the leaves of two diagrams, over a domain that refines both of theirs."""
    sides = [
        {
            feature: level if own == domain else level[:, domain.coarsen(feature, own)]
            for feature, level in zip(diagram.features, diagram.levels, strict=True)
        }
        for diagram, own in (a, b)
    ]
    features = sorted(sides[0].keys() | sides[1].keys())
    levels, nodes = [], 0
    left = right = np.zeros(1, np.int64)
    for feature in features:
        nodes += len(left) * max(1, domain.sizes[feature] - 1)
        if nodes > MAX_NODES:
            raise TooLargeError(
                f"combining these circuits takes more than {MAX_NODES:,} nodes, the limit. "
                "Combine circuits of models with smaller budgets."
            )
        to_left, to_right = (
            side[feature][node] if feature in side else node[:, None]
            for side, node in zip(sides, (left, right), strict=True)
        )
        span = int(to_right.max()) + 1
        pairs, level = rank(to_left.astype(np.int64) * span + to_right)
        left, right = np.divmod(pairs, span)
        levels.append(level)
    return Diagram.reduced(features, levels, operation(a[0].leaves[left], b[0].leaves[right]))
