"""A diagram over features, spelled out as a binary decision diagram over their variables."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...data.arrays import Integers, Mask
from ...data.domain import Domain
from .diagram import Diagram, distinct_rows

FALSE = 0
TRUE = 1


@dataclass(frozen=True, eq=False)
class BooleanDiagram:
    """A reduced diagram over the variables, which are numbered from 1 and tested in `order`.

    Nodes 0 and 1 are false and true, and the others follow, children first. Each is a column of
    `nodes`: its depth in the order, the node if its variable fails, and the node if it holds.
    """

    order: Integers
    nodes: Integers
    root: int

    @property
    def is_literal(self) -> Mask:
        """Which nodes have false and true as their two children."""
        return self.nodes[1] + self.nodes[2] == FALSE + TRUE

    @property
    def size(self) -> int:
        """The number of SDD elements: two for each node that is more than a literal."""
        return 2 * int((~self.is_literal).sum())


class _Builder:
    """The nodes made so far, from the bottom up.

    A feature's `truth` (values, variables) says which variables each value passes. Its variables
    lie just above the depth `end`.
    """

    def __init__(self) -> None:
        self._blocks = [np.empty((3, 0), np.int64)]
        self._next_node = 2

    def nodes(self) -> Integers:
        return np.hstack(self._blocks)

    def _add(self, depths: Integers, low: Integers, high: Integers) -> None:
        self._blocks.append(np.array([depths, low, high]))
        self._next_node += len(low)

    def branch(self, depth: int, pairs: Integers, distinct: bool) -> Integers:
        """The node for each pair of children. `distinct` promises that no pair is repeated."""
        nodes = pairs[:, 0].copy()
        needs_test = pairs[:, 0] != pairs[:, 1]
        new = pairs[needs_test]
        position: Integers = np.arange(len(new))
        if len(new) and not distinct:
            new, position = distinct_rows(new)
        nodes[needs_test] = self._next_node + position
        self._add(np.full(len(new), depth), *new.T)
        return nodes

    def spell(self, end: int, truth: Mask, children: Integers) -> Integers:
        """Nodes that test a feature's variables, and lead to `children` (values, nodes)."""
        # For each setting of the variables not yet branched on, the nodes that it leads to.
        reached = dict(zip(map(tuple, truth.tolist()), children, strict=True))
        nowhere = np.full(len(children[0]), FALSE)
        for depth in reversed(range(end - truth.shape[1], end)):
            prefixes = list(dict.fromkeys(setting[:-1] for setting in reached))
            low = [reached.get((*prefix, False), nowhere) for prefix in prefixes]
            high = [reached.get((*prefix, True), nowhere) for prefix in prefixes]
            nodes = self.branch(depth, np.reshape([low, high], (2, -1)).T, distinct=False)
            reached = dict(zip(prefixes, nodes.reshape(len(prefixes), -1), strict=True))
        return reached[()]

    def guard(self, end: int, truth: Mask, below: Integers) -> Integers:
        """Like `spell`, where all values lead to `below`: each node gets a copy of one pattern."""
        pattern, root = _pattern(truth.tobytes(), truth.shape)
        depths, low, high = pattern
        live = below[below != FALSE]
        fresh = self._next_node + np.arange(len(low) * len(live)).reshape(len(low), len(live))
        # Row i holds each copy's number for node i of the pattern.
        copies = np.vstack([np.full(len(live), FALSE), live, fresh])
        self._add(end + depths.repeat(len(live)), copies[low].ravel(), copies[high].ravel())
        guarded = below.copy()
        guarded[below != FALSE] = copies[root]
        return guarded


@lru_cache(maxsize=256)
def _pattern(truth: bytes, shape: tuple[int, int]) -> tuple[Integers, int]:
    """The nodes that are true on just the values of a feature, and their root."""
    builder = _Builder()
    children = np.full((shape[0], 1), TRUE)
    root = builder.spell(0, np.frombuffer(truth, bool).reshape(shape), children)
    return builder.nodes(), int(root[0])


def boolean_diagram(diagram: Diagram, domain: Domain) -> BooleanDiagram:
    """Spell out each feature in its variables. Assignments outside the domain are false."""
    tested = list(diagram.features)
    level_of = dict(zip(tested, diagram.levels, strict=True))
    variable_counts = np.bincount(domain.owners, minlength=len(domain.sizes))
    # The tested features take the diagram's order, and the others keep their places.
    features = np.arange(len(variable_counts))
    features[sorted(tested)] = tested
    order = np.argsort(features.argsort()[domain.owners], kind="stable") + 1
    ends = variable_counts[features].cumsum()
    # An untested feature still rules out the assignments that are none of its values.
    constrains = np.array(domain.sizes) != 2.0 ** variable_counts.clip(max=60)
    matters = np.isin(features, tested) | constrains[features]

    builder = _Builder()
    below: Integers = diagram.leaves.astype(np.int64)
    blocks = list(zip(features[matters].tolist(), ends[matters].tolist(), strict=True))
    for feature, end in reversed(blocks):
        truth = domain.features[feature].truth
        if feature not in level_of:
            below = builder.guard(end, truth, below)
        elif truth.shape == (2, 1) and not truth[0, 0]:  # The feature is its one variable.
            below = builder.branch(end - 1, below[level_of[feature]], distinct=True)
        else:
            below = builder.spell(end, truth, below[level_of[feature]].T)
    if not len(order):
        # pysdd needs a variable, so a domain with none gets an idle one.
        order = np.array([1])
    return BooleanDiagram(order, builder.nodes(), int(below[0]))
