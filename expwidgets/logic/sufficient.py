"""Smallest sufficient reasons.

Of several smallest reasons, a neuron gives the one whose features move the score furthest, and
among equals the earliest columns. Other models have no such strengths, so the earliest columns win.
"""

import numpy as np

from ..data.table import Array
from .circuit import neuron_behind
from .compilers import MAX_ENUMERATED, diagram_of
from .decision import Decision
from .diagram import Diagram
from .neuron import Neuron
from .reason import Reason

_BLOCK_CELLS = 2**18


class ReasonFinder:
    """Finds reasons for one decision, compiling it once if it is not a neuron."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        self._form = neuron_behind(decision) or diagram_of(decision)
        # A negated circuit shares its neuron's reasons, with the classes swapped.
        origin = np.zeros((1, len(decision.domain.features)), decision.domain.code_dtype)
        self._swapped = isinstance(self._form, Neuron) and bool(
            self._form.decide(origin) != decision.decide(origin)
        )

    def sufficient(self, codes: Array) -> list[Reason]:
        """One reason for each encoded row."""
        form, labels, reasons = self._form, self.decision.classes.tolist(), []
        step = max(1, _BLOCK_CELLS // codes.shape[1])
        for start in range(0, len(codes), step):
            block = codes[start : start + step]
            if isinstance(form, Neuron):
                found = _by_sorting(form, block)
            else:
                found = [_by_search(form, row) for row in block]
            for row, (leaf, features, proven) in zip(block, found, strict=True):
                conditions = tuple(features.tolist()), tuple(row[features].tolist())
                label = labels[leaf ^ self._swapped]
                reasons.append(Reason(*conditions, label, proven, self.decision.domain))
        return reasons


def _by_sorting(neuron: Neuron, codes: Array) -> list[tuple[int, Array, bool]]:
    """Free features take their worst value, so keep those that are furthest from it."""
    points = neuron.points[neuron.support]
    held = points[np.arange(len(points)), codes.take(neuron.support, axis=1)]
    fixed = neuron.points[:, 0].sum() - points[:, 0].sum()
    margin = held.sum(axis=1) + fixed - neuron.threshold
    fires = margin >= 0
    gains = np.where(fires[:, None], held - points.min(axis=1), points.max(axis=1) - held)
    needed = gains.sum(axis=1) - np.where(fires, margin, -margin - 1)
    order = np.argsort(-gains, axis=1, kind="stable")
    gains = np.take_along_axis(gains, order, axis=1)
    counts = (gains.cumsum(axis=1) - gains < needed[:, None]).sum(axis=1)
    return [
        (int(leaf), np.sort(neuron.support[strongest[:count]]), True)
        for leaf, strongest, count in zip(fires.tolist(), order, counts.tolist(), strict=True)
    ]


def _by_search(diagram: Diagram, row: Array) -> tuple[int, Array, bool]:
    leaf = int(diagram.evaluate(row[None])[0])
    features = np.array(diagram.features, np.intp)
    values, wanted = row[features], diagram.leaves == leaf
    depth = len(features)
    cells = (len(level) << (depth - i) for i, level in enumerate(diagram.levels))
    if max(cells, default=0) <= MAX_ENUMERATED:
        return leaf, features[_smallest(diagram, values, wanted)], True
    kept = _irreducible(diagram, values, wanted)
    return leaf, features[kept], int(kept.sum()) <= 1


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
