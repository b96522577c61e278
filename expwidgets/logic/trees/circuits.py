"""A small ensemble's decision as a diagram over the cells between its thresholds."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Mask
from ...data.domain import Domain
from ...data.features import Binned, Feature, Number
from ...limits import TooLargeError
from ..box import Box
from ..diagrams.diagram import Diagram
from .ensemble import Ensemble
from .goals import Goal, packed
from .grid import Grid
from .routing_loops import LEFT, RIGHT, TEST

if TYPE_CHECKING:
    from .engine import TreeEngine

MAX_WORK = 100_000_000
"""The limit on a diagram's edges times the ensemble's leaves."""

_BLOCK_CELLS = 2**21


def _first_numbers(grid: Grid, feature: int) -> Floats:
    """The lowest number of each cell but the first."""
    return np.nextafter(grid.by_feature[feature].edges, np.inf)


def domain_of_cells(grid: Grid) -> Domain:
    """The domain in which each number is cut into its cells."""

    def cut(position: int, feature: Feature) -> Feature:
        if not isinstance(feature, Number):
            return feature
        return Binned(
            feature.name,
            tuple(_first_numbers(grid, position).tolist()),
            feature.missing,
            feature.is_date,
            time_zone=feature.time_zone,
            is_naive=feature.is_naive,
            is_whole=feature.decimals == 0,
        )

    features = tuple(map(cut, range(len(grid.kinds)), grid.domain.features))
    return replace(grid.domain, features=features)


def _cell_codes(grid: Grid, feature: int) -> Floats:
    """A code for each value that the feature has in `domain_of_cells`."""
    size = grid.domain.sizes[feature]
    if not grid.domain.is_number[feature]:
        return np.arange(size, dtype=np.float64)
    first = grid.by_feature[feature].edges[:1] if len(grid.by_feature[feature].edges) else [0.0]
    return np.concatenate([first, _first_numbers(grid, feature), [np.nan][: size - 1]])


def _leaves_reached(ensemble: Ensemble, feature: int, codes: Floats) -> Mask:
    """The leaves that each of a feature's codes leaves within reach: (codes, leaves)."""
    nodes = ensemble.nodes
    reached = np.ones((len(nodes), len(codes)), bool)
    for layer in ensemble.layers:
        reached[nodes[layer, LEFT:]] = reached[layer, None]
        tested = layer[ensemble.node_features[layer] == feature]
        goes_left = ensemble.routes(tested, feature, codes)
        reached[nodes[tested, LEFT]] &= goes_left
        reached[nodes[tested, RIGHT]] &= ~goes_left
    return reached[nodes[:, TEST] < 0].T


def _may_meet(ensemble: Ensemble, goals: list[Goal], reached: Mask) -> Mask:
    """For each set of leaves within reach, whether their highest values allow one of the goals."""
    values = ensemble.workspace.values
    owners = ensemble.tree_of(np.flatnonzero(ensemble.nodes[:, TEST] < 0))
    starts = owners.searchsorted(np.arange(len(ensemble.roots)))
    leaves = np.arange(len(values))
    may_meet = np.zeros(len(reached), bool)
    for goal in goals:
        may_meet_all = np.ones(len(reached), bool)
        for lead in goal:
            trees, (need,), _ = packed(ensemble, [[lead]])
            counted = ensemble.tree_of(trees["root"])
            columns = np.zeros((2, len(starts)), np.intp)
            columns[:, counted] = trees["plus"], trees["minus"]
            worth = values[leaves, columns[0, owners]] - values[leaves, columns[1, owners]]
            worth = (worth + ensemble.rounder) - ensemble.rounder + ensemble.doubts
            tops = np.maximum.reduceat(np.where(reached, worth, -np.inf), starts, axis=1)
            may_meet_all &= tops[:, counted].sum(axis=1) > need
        may_meet |= may_meet_all
    return may_meet


def diagram_over_cells(engine: "TreeEngine", class_index: int) -> Diagram:
    """The 0/1 diagram of predicting a class, over `domain_of_cells`.

    A node is the set of leaves still within reach, with an input that leads to it. Nodes whose
    bounds settle the answer merge into the first that has that answer.
    """
    ensemble = engine.ensemble
    leaf_count = len(ensemble.leaves)
    rivals = engine.goals_outside(frozenset([class_index]))
    wins = engine.goals_of(class_index)
    features = engine.support[np.argsort(-engine.usage, kind="stable")].tolist()
    states = np.packbits(np.ones((1, leaf_count), bool), axis=1)
    rows = Box.whole(engine.domain).example()[None]
    levels = []
    work = 0
    for feature in features:
        codes = _cell_codes(ensemble.grid, feature)
        work += len(states) * len(codes) * leaf_count
        if work > MAX_WORK:
            raise TooLargeError(
                f"these {len(ensemble.roots):,} trees, with {leaf_count:,} leaves, are too large "
                "for a circuit. Fit fewer or shallower trees. Reasons, changes and assertions need "
                "no circuit."
            )
        masks = np.packbits(_leaves_reached(ensemble, feature, codes), axis=1)
        children = np.ascontiguousarray(states[:, None] & masks).reshape(-1, states.shape[1])
        keys = children.view(f"V{children.shape[1]}").ravel()
        _, firsts, level = np.unique(keys, return_index=True, return_inverse=True)
        merged = np.arange(len(firsts))
        blocks = np.array_split(children[firsts], 1 + len(firsts) * leaf_count // _BLOCK_CELLS)
        for goals in (rivals, wins):
            unpacked = (np.unpackbits(b, axis=1, count=leaf_count).view(bool) for b in blocks)
            is_settled = ~np.concatenate([_may_meet(ensemble, goals, part) for part in unpacked])
            merged[is_settled] = is_settled.argmax()
        kept, merged = np.unique(merged, return_inverse=True)
        levels.append(merged[level].reshape(len(states), len(codes)).astype(np.int32))
        states = children[firsts[kept]]
        rows = rows[firsts[kept] // len(codes)]
        rows[:, feature] = codes[firsts[kept] % len(codes)]
    return Diagram.reduced(features, levels, engine.decide(rows) == class_index)
