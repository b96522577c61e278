"""From a decision to its diagram."""

import itertools
import math
from functools import singledispatch

import numpy as np

from ..progress import progress
from .decision import Decision
from .diagram import MAX_NODES, Diagram, TooLargeError, rank
from .neuron import Neuron

MAX_ENUMERATED = 2**24
_BLOCK_ROWS = 2**13


@singledispatch
def diagram_of(decision: Decision) -> Diagram:
    """The diagram of any decision. One with no structure to exploit is run on every input."""
    sizes, total = decision.domain.sizes, decision.domain.size
    if total > MAX_ENUMERATED:
        raise TooLargeError(
            f"this model has {len(sizes):,} features, so about 2**{math.log2(total):.0f} inputs. "
            "Compiling or explaining a network runs it on all of them, and the limit is 2**24. "
            "Fit it on 24 features or fewer, or use a BudgetedNeuron."
        )
    split = next(i for i in range(len(sizes) + 1) if math.prod(sizes[i:]) <= _BLOCK_ROWS)
    block = np.zeros((math.prod(sizes[split:]), len(sizes)), decision.domain.code_dtype)
    block[:, split:] = np.indices(sizes[split:]).reshape(len(sizes) - split, len(block)).T
    heads = list(itertools.product(*map(range, sizes[:split])))
    leaves = np.empty((len(heads), len(block)), np.min_scalar_type(len(decision.classes)))
    with progress(heads, "Compiling", "block") as steps:
        for i, head in enumerate(steps):
            block[:, :split] = head
            leaves[i] = decision.decide(block)
    tree = [
        np.arange(math.prod(sizes[: i + 1]), dtype=np.int32).reshape(-1, size)
        for i, size in enumerate(sizes)
    ]
    return Diagram.reduced(range(len(sizes)), tree, leaves.ravel())


@diagram_of.register
def _(neuron: Neuron) -> Diagram:
    """A node is the number of points still needed. Its time grows with the weights' sum."""
    support = neuron.support.tolist()
    points = neuron.points[support] - neuron.points[support].min(axis=1, keepdims=True)
    to_come = int(points.max(axis=1).sum())
    # All needs of 0 or less are met, and all above what is still to come are hopeless.
    needs = np.clip([neuron.threshold - neuron.points.min(axis=1).sum()], 0, to_come + 1)
    levels, nodes = [], 0
    for feature, row in zip(support, points, strict=True):
        size = neuron.domain.sizes[feature]
        nodes += len(needs) * (size - 1)
        if nodes > MAX_NODES:
            raise TooLargeError(
                f"this neuron's circuit takes up to {_most_nodes(neuron):,} nodes, and the limit "
                f"is {MAX_NODES:,}. Lower the budget. Explainer needs no circuit for a neuron."
            )
        to_come -= int(row.max())
        needs, level = rank((needs[:, None] - row[:size]).clip(0, to_come + 1))
        levels.append(level)
    return Diagram.reduced(support, levels, needs == 0)


def _most_nodes(neuron: Neuron) -> int:
    """A level is no wider than the sums before it or the sums after it can tell apart."""
    spans = np.ptp(neuron.points[neuron.support], axis=1).tolist()
    before, after, paths, nodes = 0, sum(spans), 1, 0
    for feature, span in zip(neuron.support, spans, strict=True):
        size = neuron.domain.sizes[feature]
        width = min(before + 1, after + 2, paths)
        nodes += width * (size - 1)
        before, after, paths = before + span, after - span, width * size
    return nodes
