"""Reasons from a diagram. Of several smallest ones, the one with the earliest columns wins."""

from typing import Any

import numpy as np

from ..data.columns import Array
from .diagram import Diagram
from .neuron_reasons import Wider

MAX_SEARCH_CELLS = 2**24


def find(diagram: Diagram, leaf: int, values: Array) -> tuple[Array, Array, Wider]:
    """As `neuron_reasons.find`, for rows of the tested features' values that reach `leaf`."""
    wanted, depth = diagram.leaves == leaf, len(diagram.levels)
    cells = (len(level) << (depth - i) for i, level in enumerate(diagram.levels))
    exhaustive = max(cells, default=0) <= MAX_SEARCH_CELLS
    search = _smallest if exhaustive else _irreducible
    kept = np.array([search(diagram, row, wanted) for row in values], bool)
    wider: Wider = {}
    if any(level.shape[1] > 2 for level in diagram.levels):
        for row, (own, keep) in enumerate(zip(values, kept, strict=True)):
            wider |= {(row, i): v for i, v in _widened(diagram, own, keep, wanted).items()}
    return kept, exhaustive | (kept.sum(axis=1) <= 1), wider


def _smallest(diagram: Diagram, values: Array, wanted: Array) -> Array:
    """Try every subset of the levels at once. A subset's first level is its highest bit."""
    forces = wanted[:, None]
    for level, value in zip(diagram.levels[::-1], values[::-1], strict=True):
        above = np.ones((len(level), 2, forces.shape[1]), bool)
        for children in level.T:
            above[:, 0] &= forces[children]
        above[:, 1] = forces[level[:, value]]
        forces = above.reshape(len(level), -1)
    sizes = np.zeros(1, np.uint8)
    for _ in values:
        sizes = np.concatenate([sizes, sizes + 1])
    sizes |= ~forces[0] * np.uint8(128)
    best = len(sizes) - 1 - int(sizes[::-1].argmin())
    return (best >> np.arange(len(values))[::-1]) & 1 == 1


def _irreducible(diagram: Diagram, values: Array, wanted: Array) -> Array:
    """Free each level that can be freed, last first, in two passes over the diagram."""
    path = [0]
    for level, value in zip(diagram.levels, values, strict=True):
        path.append(level[path[-1], value])
    kept, forces = np.zeros(len(values), bool), wanted
    for i in reversed(range(len(values))):
        outcomes = forces[diagram.levels[i]]
        kept[i] = not outcomes[path[i]].all()
        forces = outcomes[:, values[i]] if kept[i] else np.asarray(outcomes.all(axis=1))
    return kept


def _widened(
    diagram: Diagram, values: Array, kept: Array, wanted: Array
) -> dict[int, tuple[int, ...]]:
    """Allow each value that leads from every node in reach to one that the rest still forces."""
    forces: list[Any] = [wanted]
    for level, value, keep in zip(diagram.levels[::-1], values[::-1], kept[::-1], strict=True):
        forces.append(forces[-1][level[:, [value]] if keep else level].all(axis=1))
    reach, allowed = np.zeros(1, np.intp), {}
    for i, (level, below) in enumerate(zip(diagram.levels, forces[-2::-1], strict=True)):
        holds = below[level[reach]].all(axis=0)
        allowed[i] = tuple(np.flatnonzero(holds).tolist())
        reach = np.unique(level[reach][:, holds])
    return allowed
