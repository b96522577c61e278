"""Trees whose leaves are added up."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Integers, Mask
from ...data.domain import Domain
from .branch_loops import BUCKET, BUCKETS
from .gain_loops import CHANGE, VISIT, GainSpace
from .grid import Grid
from .link import Link
from .routing_loops import BITS, CUT, FEATURE, LEAF, LEFT, NODE, RIGHT, TEST, add_leaves
from .search_loops import LEVEL, TREE, Workspace

_BLOCK_ROWS = 512
_COPIES = 12
_MOST_DOUBTS = 64
_MOST_LEVELS = 2048
# Sums of leaves that are multiples of this are exact, as a forest's votes are.
_EXACT_STEP = 2.0**-10


def room_for_regions(region: Integers) -> Integers:
    """Room for the parts of a region that one search leaves in doubt."""
    return np.empty((_MOST_DOUBTS, *region.shape), np.int64)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trees over a domain. Each output is its base plus the leaves that a row reaches.

    Attributes
    ----------
    grid : Grid
    nodes : int32 array (nodes, 3)
        Each node's line of `grid.tests` and its children. A leaf has -1 and its line of `leaves`.
    roots : integer array (trees,)
        A tree's nodes run from its root up to the next tree's.
    leaves : float array (leaves, width)
    outputs : integer array (trees,)
        The first of the `width` outputs that each tree adds to.
    base : float array (outputs,)
    link : Link
    """

    grid: Grid
    nodes: Integers
    roots: Indices
    leaves: Floats
    outputs: Indices
    base: Floats
    link: Link

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def domain(self) -> Domain:
        return self.grid.domain

    @cached_property
    def digest(self) -> Integers:
        """The same for ensembles with the same trees, and for no others."""
        digest = hashlib.sha256(repr(self.link).encode())
        grid = self.grid
        arrays = [grid.tests, grid.edges, grid.edge_starts, self.nodes, self.roots, self.leaves]
        for array in [*arrays, self.outputs, self.base]:
            digest.update(repr(array.shape).encode() + array.tobytes())
        return np.frombuffer(digest.digest(), np.uint8)

    def sums(self, codes: Codes) -> Floats:
        """Each encoded row's sum for each output, added in the library's order and precision."""
        if len(codes) <= _BLOCK_ROWS:
            return self.sums_at(self.grid.slots(codes))
        starts = range(0, len(codes), _BLOCK_ROWS)
        return np.concatenate([self.sums(codes[start : start + _BLOCK_ROWS]) for start in starts])

    def sums_at(self, slots: Indices) -> Floats:
        sums = self.base[None].repeat(len(slots), axis=0)
        trees = (self.nodes, self.grid.tests, self.roots, self.outputs, self.leaves)
        add_leaves(slots, *trees, self.link.is_single, np.empty(len(slots), np.uint32), sums)
        return sums

    @cached_property
    def _reach(self) -> Floats:
        """For each tree, how large a sum can be once that tree is added."""
        sizes = np.abs(self.leaves).max(axis=1)
        is_leaf = self.nodes[:, TEST] < 0
        by_node = np.zeros(len(self.nodes))
        by_node[is_leaf] = sizes[self.nodes[is_leaf, LEFT]]
        by_tree = np.maximum.reduceat(by_node, self.roots)
        reach = np.empty(len(self.roots))
        for output in np.unique(self.outputs):
            is_added = self.outputs == output
            reach[is_added] = np.abs(self.base).max() + by_tree[is_added].cumsum()
        return reach

    @cached_property
    def rounder(self) -> float:
        """Adding this to a leaf keeps just the digits that a sum over all the trees can hold."""
        return 3 * 2.0 ** np.ceil(np.log2(8 * self._reach.max() + 1e-200))

    @cached_property
    def doubts(self) -> Floats:
        """For each leaf, its share of how far the library's rounding can move a lead.

        A leaf that can make a sum inexact answers for the whole of that sum's error.
        """
        step = np.spacing(self.rounder)
        # An exponential cannot tell apart sums that are a few last digits of 1 apart.
        reach = self._reach.mean() + 8 * self.link.divisor * (self.link.kind != "identity")
        if self.link.is_single:
            return np.full(len(self.leaves), step * np.ceil(2 + 1.5 * 2.0**-24 * reach / step))
        doubt = step * np.ceil(len(self.roots) * (2 + 2.0**-51 * reach / step))
        is_exact = (self.leaves % _EXACT_STEP == 0).all(axis=1)
        is_exact &= self.link.kind == "identity" and step <= _EXACT_STEP and not self.base.any()
        return np.where(is_exact, 0.0, doubt)

    @property
    def _largest_tree(self) -> int:
        return int(np.diff(self.roots, append=len(self.nodes)).max())

    @cached_property
    def workspace(self) -> Workspace:
        """Room for searching. Pages that a search never reaches take no memory."""
        features = len(self.domain.features)
        leads = max(len(self.base), 4)
        tests = np.array(self.grid.tests)
        nodes = np.empty(_COPIES * len(self.nodes) + 2**16, NODE)
        is_test = self.nodes[:, TEST] >= 0
        lines = tests[self.nodes[is_test, TEST]]
        model = nodes[: len(self.nodes)]
        model["feature"] = LEAF
        model["reads"] = -1
        for field, column in [("feature", FEATURE), ("cut", CUT), ("bits", BITS)]:
            model[field][is_test] = lines[:, column]
        for field, column in [("test", TEST), ("left", LEFT), ("right", RIGHT)]:
            model[field] = self.nodes[:, column]
        levels = np.zeros(_MOST_LEVELS + features, LEVEL)
        levels["nodes_end"][0] = len(model)
        levels["narrowed"][0] = -1
        return Workspace(
            nodes=nodes,
            last_start=len(nodes) - self._largest_tree,
            tests=tests,
            values=np.column_stack([self.leaves, np.zeros(len(self.leaves)), self.doubts]),
            rounder=float(self.rounder),
            # Half of this holds every tree twice over for every lead.
            trees=np.empty((4 * leads + 64) * len(self.roots) + 2**12, TREE),
            levels=levels,
            saved=np.empty((len(levels), tests.shape[1]), np.int64),
            bounds=np.zeros((len(levels), 2 * leads)),
            found=room_for_regions(self.grid.whole),
            spare=np.empty((2, *self.grid.whole.shape), np.int64),
            buckets=np.zeros((features, 1 + BUCKETS), BUCKET),
        )

    @cached_property
    def gain_space(self) -> GainSpace:
        features = len(self.domain.features)
        return GainSpace(
            np.zeros(self._largest_tree, VISIT), np.zeros(features + 1, CHANGE), np.zeros(features)
        )

    @cached_property
    def usage(self) -> Floats:
        """How often each feature is tested, where a test counts half as much as its parent."""
        usage = np.zeros(len(self.domain.features))
        for depth, tested in enumerate(self.layers):
            usage += 0.5**depth * np.bincount(self.node_features[tested], minlength=len(usage))
        return usage + 1e-9

    @cached_property
    def node_features(self) -> Indices:
        """The feature that each node tests, or -1 for a leaf."""
        return np.append(self.grid.tests[:, FEATURE], -1)[self.nodes[:, TEST]]

    @cached_property
    def layers(self) -> list[Indices]:
        """The nodes that are not leaves, by depth."""
        layers = []
        nodes = self.roots
        while (self.nodes[nodes, TEST] >= 0).any():
            layers.append(nodes[self.nodes[nodes, TEST] >= 0])
            nodes = self.nodes[layers[-1], LEFT:].ravel()
        return layers

    def tree_of(self, nodes: Indices) -> Indices:
        return self.roots.searchsorted(nodes, "right") - 1

    def routes(self, nodes: Indices, feature: int, codes: Floats) -> Mask:
        """Which of these codes each of these nodes on a feature sends left: (nodes, codes)."""
        routes = self.grid.by_feature[feature].routes(codes, self.domain.is_number[feature])
        return routes[self.nodes[nodes, TEST] - self.grid.test_starts[feature]]
