"""Reduced decision diagrams, held as one array per level and worked on a level at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...data.refinement import coarsen
from ...limits import TooLargeError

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
    """A function from a domain to class numbers, testing `features` in that order.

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
        return self.follow(codes.T[list(self.features)].T)

    def follow(self, values: Array) -> Array:
        """The same, for rows of the tested features' values alone."""
        node = np.zeros(len(values), np.int32)
        for level, column in zip(self.levels, values.T, strict=True):
            node = level.ravel().take(node * level.shape[1] + column)
        return self.leaves[node]

    def count(self, domain: Domain, leaf: int) -> int:
        """How many inputs of the domain reach this class."""
        counts = (self.leaves == leaf).astype(int).astype(object)
        for level in reversed(self.levels):
            counts = counts[level].sum(axis=1)
        return int(counts[0]) * domain.size // math.prod(level.shape[1] for level in self.levels)

    def indicator(self, leaf: int) -> "Diagram":
        """The 0/1 diagram of reaching this class."""
        if self.leaves.tolist() == [0, 1] and leaf == 1:
            return self
        if self.leaves.tolist() == [0, 1] and leaf == 0:
            flipped = (*self.levels[:-1], 1 - self.levels[-1])
            return Diagram(self.features, flipped, self.leaves)
        return Diagram.reduced(self.features, self.levels, self.leaves == leaf)

    def given(self, values: Mapping[int, int]) -> "Diagram":
        """The function with these features fixed at these values."""
        reached, levels = np.zeros(1, np.intp), []
        for feature, level in zip(self.features, self.levels, strict=True):
            columns = [values[feature]] * level.shape[1] if feature in values else slice(None)
            reached, kept = rank(level[reached][:, columns])
            levels.append(kept)
        return Diagram.reduced(self.features, levels, self.leaves[reached])

    def example(self, domain: Domain) -> Array | None:
        """The codes of an input on which a 0/1 diagram is true, with low value numbers."""
        hopeful: list[Any] = [self.leaves == 1]
        for level in self.levels[::-1]:
            hopeful.append(hopeful[-1][level].any(axis=1))
        if not hopeful.pop()[0]:
            return None
        node, codes = 0, np.zeros(len(domain.features), domain.code_dtype)
        for feature, level, below in zip(self.features, self.levels, hopeful[::-1], strict=True):
            codes[feature] = below[level[node]].argmax()
            node = level[node, codes[feature]]
        return codes

    def in_order(self, rank_of: Callable[[int], int]) -> "Diagram":
        """The same function with its features sorted, by swapping neighbouring levels."""
        features, levels, work = list(self.features), list(self.levels), 0
        for end in range(1, len(features)):
            for i in range(end - 1, -1, -1):
                if rank_of(features[i]) < rank_of(features[i + 1]):
                    break
                below = levels[i + 1][levels[i]].swapaxes(1, 2)
                levels[i + 1], upper = distinct_rows(below.reshape(-1, below.shape[2]))
                levels[i], features[i : i + 2] = (
                    upper.reshape(below.shape[:2]),
                    features[i : i + 2][::-1],
                )
                if (work := work + below.size + 2000) > 10 * MAX_NODES:
                    raise TooLargeError(
                        "these circuits test their features in orders too far apart to combine. "
                        "Save both over the same vtree."
                    )
        return Diagram(tuple(features), tuple(levels), self.leaves)


def combine(
    operation: Callable[[Array, Array], Array],
    domain: Domain,
    a: tuple[Diagram, Domain],
    b: tuple[Diagram, Domain],
) -> Diagram:
    """Join the leaves of two diagrams, over a domain that refines both of theirs."""
    # The smaller takes the larger's order. Where that is the columns', so is the result's.
    lead = max(a[0], b[0], key=lambda diagram: diagram.nodes).features
    place = dict(zip(lead, sorted(lead), strict=True))

    def rank_of(feature: int) -> int:
        return place.get(feature, feature)

    a, b = (a[0].in_order(rank_of), a[1]), (b[0].in_order(rank_of), b[1])
    sides = [
        {
            feature: level if own == domain else level[:, coarsen(domain, feature, own)]
            for feature, level in zip(diagram.features, diagram.levels, strict=True)
        }
        for diagram, own in (a, b)
    ]
    features = sorted(sides[0].keys() | sides[1].keys(), key=rank_of)
    levels, nodes = [], 0
    left = right = np.zeros(1, np.int64)
    for i, feature in enumerate(features):
        nodes += len(left) * max(1, domain.sizes[feature] - 1)
        if nodes > MAX_NODES:
            estimate = nodes + len(left) * (len(features) - i - 1)
            raise TooLargeError(
                f"combining these circuits takes about {estimate:.1e} nodes, and the limit is "
                f"{MAX_NODES:,}. Combine circuits of models with smaller budgets."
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
