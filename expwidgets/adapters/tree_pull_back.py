"""A tree model's tests, pulled back from its own columns to a domain's features."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats, Indices, Integers, Mask
from ..data.domain import Domain
from ..logic.trees.ensemble import Ensemble
from ..logic.trees.floats import LARGEST, last_true
from ..logic.trees.grid import Grid, Tests
from .inputs import Input, Inputs
from .tree_snapshot import Reading, TreeSnapshot


class _Column(NamedTuple):
    """The distinct tests of one of the model's columns, and the nodes that make them."""

    source: Input
    is_number: bool
    reading: Reading
    nodes: Indices
    test_of_node: Indices
    thresholds: Floats
    gap_goes_left: Mask
    categories: dict[int, tuple[int, ...]]

    def numbers(self, codes: Floats) -> Floats:
        """The column, for codes of its feature. A number's gap is NaN."""
        table = self.source.table
        if not self.is_number:
            return table[codes.astype(np.intp)]
        numbers = self.source.curve(codes) if self.source.curve else table[0]
        return np.where(np.isnan(codes), table[-1], numbers)

    def edges(self) -> Floats:
        """For a Number, each raw number after which some test may go another way."""
        codes = np.array(sorted(set(itertools.chain(*self.categories.values()))), np.float64)
        lowest = [self.reading.lowest_code] if len(codes) else []
        firsts = np.array([*codes, *(codes + 1), *lowest, *self.reading.gaps])
        before_firsts = np.nextafter(firsts, -np.inf)
        limits = np.unique(np.concatenate([self.thresholds, before_firsts, self.reading.gaps]))
        first, last = self.reading.rounded(self.numbers(np.array([-LARGEST, LARGEST])))
        limits = limits[(first <= limits) != (last <= limits)]

        def is_as_at_lowest(raw: Floats) -> Mask:
            return (self.reading.rounded(self.numbers(raw)) <= limits) == (first <= limits)

        return last_true(is_as_at_lowest, len(limits))

    def goes_left(self, codes: Floats) -> Mask:
        """Which of these codes each test sends left: (tests, codes)."""
        numbers = self.reading(self.numbers(codes))
        goes_left = numbers <= self.thresholds[:, None]
        is_code = numbers >= self.reading.lowest_code
        for test, categories in self.categories.items():
            goes_left[test] = is_code & np.isin(np.trunc(numbers), categories)
        goes_left[:, np.isnan(numbers)] = self.gap_goes_left[:, None]
        return goes_left

    def cuts(self, codes: Floats) -> tuple[Indices, bool] | None:
        """If each test is a threshold on these rising codes: its cut, and if they are mirrored."""
        numbers = self.reading(self.numbers(codes))
        if self.categories or np.isnan(numbers).any():
            return None
        if (numbers[:-1] <= numbers[1:]).all():
            return numbers.searchsorted(self.thresholds, "right") - 1, False
        if (numbers[:-1] >= numbers[1:]).all():
            return len(codes) - 1 - numbers[::-1].searchsorted(self.thresholds, "right"), True
        return None


def _tests_of(domain: Domain, feature: int, columns: list[_Column]) -> tuple[Tests, Indices, Mask]:
    """A feature's distinct tests. For each of the columns' tests: which it is, and if mirrored."""
    edges = np.zeros(0)
    codes = np.arange(domain.sizes[feature], dtype=np.float64)
    if domain.is_number[feature]:
        edges = np.unique(np.concatenate([column.edges() for column in columns]))
        edges = edges[edges < LARGEST]
        codes = np.concatenate([[np.nan], edges, [LARGEST]])
        found = [column.cuts(codes[1:]) for column in columns]
        if all(found):
            cuts = np.concatenate([pair[0] for pair in found if pair])
            is_mirrored = np.concatenate([np.full(len(pair[0]), pair[1]) for pair in found if pair])
            gap_goes_left = np.concatenate([c.goes_left(codes[:1])[:, 0] for c in columns])
            gap_goes_left = (gap_goes_left ^ is_mirrored) & (domain.sizes[feature] > 1)
            keys, numbers = np.unique(2 * cuts + gap_goes_left, return_inverse=True)
            return Tests((keys & 1 == 1)[:, None], edges, keys >> 1), numbers, is_mirrored
    goes_left = np.concatenate([column.goes_left(codes) for column in columns])
    is_mirrored = ~goes_left[:, 0]
    goes_left, numbers = np.unique(goes_left ^ is_mirrored[:, None], axis=0, return_inverse=True)
    return Tests(goes_left, edges), numbers.ravel(), is_mirrored


def _columns_by_feature(
    model: TreeSnapshot, inputs: Inputs, roots: Indices
) -> dict[int, list[_Column]]:
    trees = model.trees
    tested = np.concatenate([np.where(tree.left < 0, -1, tree.column) for tree in trees])
    thresholds = np.concatenate([tree.threshold for tree in trees])
    gap_goes_left = np.concatenate([tree.gap_goes_left for tree in trees])
    sets: dict[tuple[int, ...], int] = {}
    set_of_node = np.full(len(tested), -1)
    for root, tree in zip(roots, trees, strict=True):
        for node, codes in tree.categories.items():
            set_of_node[root + node] = sets.setdefault(codes, len(sets))
    listed = list(sets)
    thresholds[set_of_node >= 0] = np.inf

    by_feature: dict[int, list[_Column]] = {}
    order = tested.argsort(kind="stable")
    columns, starts = np.unique(tested[order], return_index=True)
    for column, nodes in zip(columns.tolist(), np.split(order, starts[1:]), strict=True):
        if column < 0:
            continue
        ranks = np.unique(thresholds[nodes], return_inverse=True)[1]
        keys = 2 * (ranks * (len(sets) + 1) + set_of_node[nodes] + 1) + gap_goes_left[nodes]
        _, firsts, test_of_node = np.unique(keys, return_index=True, return_inverse=True)
        examples = nodes[firsts]
        reading = model.readings[column]
        if inputs.is_sparse and model.unstored_is_gap:
            reading = replace(reading, gaps=(*reading.gaps, 0.0))
        set_numbers = set_of_node[examples]
        categories = {int(t): listed[set_numbers[t]] for t in np.flatnonzero(set_numbers >= 0)}
        tests = (thresholds[examples], gap_goes_left[examples], categories)
        source = inputs.columns[column]
        is_number = bool(inputs.domain.is_number[source.feature])
        by_feature.setdefault(source.feature, []).append(
            _Column(source, is_number, reading, nodes, test_of_node, *tests)
        )
    return by_feature


def pull_back(model: TreeSnapshot, inputs: Inputs) -> Ensemble:
    """The model's trees as an ensemble over the user's own columns."""
    domain = inputs.domain
    trees = model.trees
    roots = np.cumsum([0, *(len(tree.left) for tree in trees[:-1])])
    nodes: Integers = np.full((roots[-1] + len(trees[-1].left), 3), -1, np.int32)
    for root, tree in zip(roots, trees, strict=True):
        nodes[root : root + len(tree.left), 1:] = root + np.column_stack([tree.left, tree.right])

    by_feature = [Tests.none()] * len(domain.features)
    first_test = 0
    for feature, columns in sorted(_columns_by_feature(model, inputs, roots).items()):
        by_feature[feature], numbers, is_mirrored = _tests_of(domain, feature, columns)
        start = 0
        for column in columns:
            nodes[column.nodes, 0] = first_test + numbers[start + column.test_of_node]
            mirrored = column.nodes[is_mirrored[start + column.test_of_node]]
            nodes[mirrored, 1:] = nodes[mirrored, :0:-1]
            start += len(column.thresholds)
        first_test += len(by_feature[feature])

    leaves = np.concatenate([tree.values[tree.left < 0] for tree in trees])
    is_leaf = nodes[:, 0] < 0
    nodes[is_leaf, 1] = np.arange(len(leaves))
    nodes[is_leaf, 2] = -1
    outputs = np.array([tree.output for tree in trees], np.int64)
    grid = Grid(domain, by_feature)
    return Ensemble(grid, nodes, roots, leaves, outputs, np.array(model.base), model.link)
