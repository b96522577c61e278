"""From a decision to its diagram."""

import itertools
import math
from decimal import Decimal
from functools import singledispatch

import numpy as np

from ..data.columns import Array
from ..limits import TooLargeError
from ..progress import progress
from .decision import Decision
from .diagram import MAX_NODES, Diagram, distinct_rows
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


def diagram_of_class(neuron: Neuron, leaf: int) -> Diagram:
    """The 0/1 diagram of a neuron predicting one class. Its time grows with the weights' sum.

    A node is what the class still needs against each rival.
    """
    gains, needs = neuron.contest(leaf)
    support, sizes = neuron.support.tolist(), neuron.domain.sizes
    most = gains.max(axis=2).T
    to_come = most.sum(axis=0) - most.cumsum(axis=0)
    limit = MAX_NODES // len(needs)
    state, levels, nodes = needs[None], [], 0
    for i, feature in enumerate(support):
        nodes += len(state) * (sizes[feature] - 1)
        if nodes > limit:
            estimate = Decimal(_most_nodes(most, [sizes[f] for f in support]))
            raise TooLargeError(
                f"this neuron's circuit takes up to {estimate:.1e} nodes, and the limit is "
                f"{limit:,}. Lower the budget. Explainer needs no circuit for a neuron."
            )
        # All needs of 0 or less are met, and one above what is still to come is the end of hope.
        after = np.maximum(state[:, None] - gains[:, i, : sizes[feature]].T, 0)
        after[(after > to_come[i]).any(axis=2)] = to_come[i] + 1
        state, level = distinct_rows(after.reshape(-1, len(needs)))
        levels.append(level.reshape(-1, sizes[feature]))
    return Diagram.reduced(support, levels, state.max(axis=1) <= 0)


def _most_nodes(spans: Array, sizes: list[int]) -> int:
    """A level is no wider than the sums before it or the sums after it can tell apart."""
    before = spans.cumsum(axis=0) - spans
    apart = np.minimum(before + 1, spans.sum(axis=0) - before + 2).tolist()
    paths, nodes = 1, 0
    for per_rival, size in zip(apart, sizes, strict=True):
        width = min(math.prod(per_rival), paths)
        nodes, paths = nodes + width * (size - 1), width * size
    return nodes
