"""From a decision to its diagram."""

import itertools
import math
from decimal import Decimal
from functools import reduce, singledispatch
from operator import or_

import numpy as np

from ...data.arrays import Array
from ...limits import TooLargeError
from ...progress import progress
from ..decision import Decision
from ..neurons.neuron import Neuron
from .diagram import MAX_NODES, Diagram, distinct_rows

MAX_ENUMERATED = 2**24
_BLOCK_ROWS = 2**13


@singledispatch
def diagram_of(decision: Decision) -> Diagram:
    """The diagram of any decision. One with no structure to exploit is run on every input."""
    domain = decision.domain
    # A decision may name the features that matter to it. The others stay at their first value.
    features = np.array(getattr(decision, "support", range(len(domain.sizes))), np.intp)
    sizes = [domain.sizes[feature] for feature in features]
    if (total := math.prod(sizes)) > MAX_ENUMERATED:
        raise TooLargeError(
            f"this model uses {len(sizes):,} features, so about 2**{math.log2(total):.0f} inputs. "
            "Compiling or explaining a network runs it on all of them, and the limit is 2**24. "
            "Fit it with a lower max_features or fewer bins, or use a BudgetedNeuron."
        )
    split = next(i for i in range(len(sizes) + 1) if math.prod(sizes[i:]) <= _BLOCK_ROWS)
    block = np.zeros((math.prod(sizes[split:]), len(domain.sizes)), domain.code_dtype)
    block[:, features[split:]] = np.indices(sizes[split:]).reshape(len(sizes) - split, len(block)).T
    heads = list(itertools.product(*map(range, sizes[:split])))
    leaves = np.empty((len(heads), len(block)), np.min_scalar_type(len(decision.classes)))
    with progress(heads, "Compiling", "block") as steps:
        for i, head in enumerate(steps):
            block[:, features[:split]] = head
            leaves[i] = decision.decide(block)
    tree = [
        np.arange(math.prod(sizes[: i + 1]), dtype=np.int32).reshape(-1, size)
        for i, size in enumerate(sizes)
    ]
    return Diagram.reduced(features.tolist(), tree, leaves.ravel())


def require_whole(decision: Decision) -> None:
    if isinstance(decision, Neuron) and not decision.is_whole:
        raise ValueError(
            "this needs a circuit, and float weights compile only after rounding: "
            "ew.round_weights(model, budget).neuron. Sufficient and contrastive reasons and "
            "robustness work on the float weights as they are."
        )


def diagram_of_class(neuron: Neuron, leaf: int) -> Diagram:
    """The 0/1 diagram of a neuron predicting one class. Its time grows with the weights' sum.

    A node is what the class still needs against each rival.
    """
    if not neuron.is_whole and math.prod(neuron.domain.sizes[f] for f in neuron.support) <= 2**18:
        return diagram_of(neuron).indicator(leaf)
    require_whole(neuron)
    gains, needs = neuron.contest(leaf)
    if len(needs) == 1 and (diagram := _by_sums(neuron, gains[0], int(needs[0]))):
        return diagram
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
                f"{limit:,}. Lower the budget. Sufficient and contrastive reasons need no circuit, "
                "and work at any size."
            )
        # All needs of 0 or less are met, and one above what is still to come is the end of hope.
        after = np.maximum(state[:, None] - gains[:, i, : sizes[feature]].T, 0)
        after[(after > to_come[i]).any(axis=2)] = to_come[i] + 1
        state, level = distinct_rows(after.reshape(-1, len(needs)))
        levels.append(level.reshape(-1, sizes[feature]))
    return Diagram.reduced(support, levels, state.max(axis=1) <= 0)


def _by_sums(neuron: Neuron, gains: Array, need: int) -> Diagram | None:
    """With one rival and small weights, the reduced diagram at once. None if they are not small.

    Two needs are the same node if no sum of the remaining features lies between them, so each need
    is raised to the next such sum.
    """
    support, sizes = neuron.support.tolist(), neuron.domain.sizes
    steps = [own[: sizes[f]] for own, f in zip(gains.tolist(), support, strict=True)]
    if (
        not 0 < need <= sum(map(max, steps))
        or need * sum(len(own) - 1 for own in steps) > MAX_NODES
    ):
        return None
    # sums[i] has a bit for each sum of the features from i on. The top bit is for all beyond need.
    sums, below = [1], (1 << need + 1) - 1
    for own in reversed(steps):
        sums.append(reduce(or_, (sums[-1] << min(step, need) for step in own)))
        sums[-1] = sums[-1] & below >> 1 | (sums[-1] >> need > 0) << need
    bits = b"".join((own | 1 << need + 1).to_bytes(need // 8 + 2, "little") for own in sums[-2::-1])
    present = np.unpackbits(
        np.frombuffer(bits, np.uint8).reshape(len(steps), -1), axis=1, bitorder="little"
    )
    # For each level and need, the need that it is raised to. Past `need` there is no hope.
    raised = np.where(
        present[:, : need + 2], np.arange(need + 2, dtype=np.int32), np.int32(need + 1)
    )
    raised = np.minimum.accumulate(raised[:, ::-1], axis=1)[:, ::-1]
    state, levels = np.array([need]), {}
    for feature, own, gain, to in zip(support, steps, gains, raised, strict=True):
        left = np.maximum(state[:, None] - gain[: len(own)], 0)
        if state[-1] > need:
            left[-1] = need + 1
        children, seen = to[left], np.zeros(need + 2, bool)
        seen[children] = True
        state = seen.nonzero()[0]
        if (children != children[:, :1]).any():
            levels[feature] = (seen.cumsum(dtype=np.int32) - 1)[children]
    last = next(reversed(levels))
    levels[last] = 1 - levels[last]
    return Diagram(tuple(levels), tuple(levels.values()), np.arange(2))


def _most_nodes(spans: Array, sizes: list[int]) -> int:
    """A level is no wider than the sums before it or the sums after it can tell apart."""
    before = spans.cumsum(axis=0) - spans
    apart = np.minimum(before + 1, spans.sum(axis=0) - before + 2).tolist()
    paths, nodes = 1, 0
    for per_rival, size in zip(apart, sizes, strict=True):
        width = min(math.prod(per_rival), paths)
        nodes, paths = nodes + width * (size - 1), width * size
    return nodes
