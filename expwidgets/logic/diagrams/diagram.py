"""Reduced decision diagrams, held as one array per level and worked on a level at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.arrays import Array, Codes, Indices, Integers
from ...data.domain import Domain
from ...data.refinement import coarsen
from ...limits import TooLargeError

MAX_NODES = 5_000_000
# What swapping two levels costs beyond their size, in cells.
_SWAP_OVERHEAD = 2000


def rank(keys: Integers) -> tuple[Integers, Indices]:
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


def distinct_rows(rows: Integers) -> tuple[Integers, Indices]:
    """The distinct rows of a matrix with nothing below 0, and where each row stands among them."""
    span = int(rows.max()) + 1
    # Each row is packed into one key, below `bound`. Ranks replace what would overflow int64.
    keys = rows[:, 0].astype(np.int64)
    bound = span
    for column in rows.T[1:]:
        if bound * span >= 2**62:
            keys = rank(keys)[1].astype(np.int64)
            bound = len(rows)
        if bound * span >= 2**62:
            keys = keys * len(rows) + rank(column)[1]
            bound *= len(rows)
        else:
            keys = keys * span + column
            bound *= span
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
    levels: tuple[Integers, ...]
    leaves: Integers

    @staticmethod
    def reduced(features: Sequence[int], levels: Sequence[Integers], leaves: Array) -> "Diagram":
        """Merge equal nodes and drop idle levels. Every node given must be reachable."""
        leaves, merged = rank(leaves.astype(np.int32))
        kept: dict[int, Integers] = {}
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

    def evaluate(self, codes: Codes) -> Indices:
        """The class number of each encoded row."""
        return self.follow(codes.T[list(self.features)].T)

    def follow(self, values: Codes) -> Indices:
        """The class number of each row, given only the values of the tested features."""
        node = np.zeros(len(values), np.int32)
        for level, column in zip(self.levels, values.T, strict=True):
            node = level.ravel().take(node * level.shape[1] + column)
        return self.leaves[node]

    def count(self, domain: Domain, class_index: int) -> int:
        """How many inputs of the domain reach this class."""
        counts = (self.leaves == class_index).astype(int).astype(object)
        for level in reversed(self.levels):
            counts = counts[level].sum(axis=1)
        return int(counts[0]) * domain.size // math.prod(level.shape[1] for level in self.levels)

    def indicator(self, class_index: int) -> "Diagram":
        """The 0/1 diagram of reaching this class."""
        if self.leaves.tolist() == [0, 1] and class_index == 1:
            return self
        if self.leaves.tolist() == [0, 1] and class_index == 0:
            flipped = (*self.levels[:-1], 1 - self.levels[-1])
            return Diagram(self.features, flipped, self.leaves)
        return Diagram.reduced(self.features, self.levels, self.leaves == class_index)

    def given(self, values: Mapping[int, int]) -> "Diagram":
        """The function with these features fixed at these values."""
        reached: Indices = np.zeros(1, np.intp)
        levels = []
        for feature, level in zip(self.features, self.levels, strict=True):
            columns = [values[feature]] * level.shape[1] if feature in values else slice(None)
            reached, kept = rank(level[reached][:, columns])
            levels.append(kept)
        return Diagram.reduced(self.features, levels, self.leaves[reached])

    def example(self, domain: Domain) -> Codes | None:
        """The codes of an input on which a 0/1 diagram is true, with low value numbers."""
        # For each level, from the leaves up: the nodes from which true can be reached.
        satisfiable = [self.leaves == 1]
        for level in reversed(self.levels):
            satisfiable.append(satisfiable[-1][level].any(axis=1))
        if not satisfiable.pop()[0]:
            return None
        node = 0
        codes = np.zeros(len(domain.features), domain.code_dtype)
        for feature, level in zip(self.features, self.levels, strict=True):
            value = satisfiable.pop()[level[node]].argmax()
            codes[feature] = value
            node = level[node, value]
        return codes

    def in_order(self, rank_of: Callable[[int], int]) -> "Diagram":
        """The same function with its features sorted, by swapping neighbouring levels."""
        features = list(self.features)
        levels = list(self.levels)
        work = 0
        for end in range(1, len(features)):
            for i in reversed(range(end)):
                if rank_of(features[i]) < rank_of(features[i + 1]):
                    break
                features[i], features[i + 1] = features[i + 1], features[i]
                work += levels[i].size * levels[i + 1].shape[1] + _SWAP_OVERHEAD
                levels[i], levels[i + 1] = _swapped(levels[i], levels[i + 1])
                if work > 10 * MAX_NODES:
                    raise TooLargeError(
                        "these circuits test their features in orders too far apart to combine. "
                        "Save both over the same vtree."
                    )
        return Diagram(tuple(features), tuple(levels), self.leaves)


def _swapped(upper: Integers, lower: Integers) -> tuple[Integers, Integers]:
    """Two neighbouring levels, with their features tested the other way round."""
    grandchildren = lower[upper].swapaxes(1, 2)
    new_lower, position = distinct_rows(grandchildren.reshape(-1, upper.shape[1]))
    return position.reshape(grandchildren.shape[:2]), new_lower


def _levels_over(refined: Domain, diagram: Diagram, domain: Domain) -> dict[int, Integers]:
    """Each tested feature's level, with a column for each of its values in the refined domain."""
    levels = dict(zip(diagram.features, diagram.levels, strict=True))
    if domain == refined:
        return levels
    return {f: level[:, coarsen(refined, f, domain)] for f, level in levels.items()}


def _children(levels: dict[int, Integers], feature: int, nodes: Indices) -> Integers:
    """Where each node goes for each value. It stays put if the feature is not tested."""
    return levels[feature][nodes] if feature in levels else nodes[:, None]


def combine(
    operation: Callable[[Integers, Integers], Array],
    domain: Domain,
    a: tuple[Diagram, Domain],
    b: tuple[Diagram, Domain],
) -> Diagram:
    """Join the leaves of two diagrams, over a domain that refines both of theirs."""
    # The smaller takes the larger's order. Where that is the columns', so is the result's.
    larger = max(a[0], b[0], key=lambda diagram: diagram.nodes)
    place = dict(zip(larger.features, sorted(larger.features), strict=True))

    def rank_of(feature: int) -> int:
        return place.get(feature, feature)

    left_levels = _levels_over(domain, a[0].in_order(rank_of), a[1])
    right_levels = _levels_over(domain, b[0].in_order(rank_of), b[1])
    features = sorted(left_levels.keys() | right_levels.keys(), key=rank_of)
    levels = []
    nodes = 0
    # Node i of the current level stands for the pair of nodes (left[i], right[i]).
    left = right = np.zeros(1, np.int64)
    for i, feature in enumerate(features):
        nodes += len(left) * max(1, domain.sizes[feature] - 1)
        if nodes > MAX_NODES:
            estimate = nodes + len(left) * (len(features) - i - 1)
            raise TooLargeError(
                f"combining these circuits takes about {estimate:.1e} nodes, and the limit is "
                f"{MAX_NODES:,}. Combine circuits of models with smaller budgets."
            )
        to_left = _children(left_levels, feature, left)
        to_right = _children(right_levels, feature, right)
        span = int(to_right.max()) + 1
        pairs, level = rank(to_left.astype(np.int64) * span + to_right)
        left, right = np.divmod(pairs, span)
        levels.append(level)
    return Diagram.reduced(features, levels, operation(a[0].leaves[left], b[0].leaves[right]))
