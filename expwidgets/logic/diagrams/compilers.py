"""From a decision to its diagram."""

import itertools
import math
from decimal import Decimal

import numpy as np

from ...data.arrays import Indices, Integers, Points
from ...limits import TooLargeError
from ...progress import progress
from ..decision import Decision
from ..neurons.neuron import Neuron
from .diagram import MAX_NODES, Diagram, distinct_rows

MAX_ENUMERATED = 2**24
_BLOCK_ROWS = 2**13
# A neuron with float weights is run on every input, if it has no more than these.
_MAX_FLOAT_INPUTS = 2**18


def diagram_of(decision: Decision) -> Diagram:
    """The diagram of any decision. One with no structure to exploit is run on every input."""
    domain = decision.domain
    # A decision may name the features that matter to it. The others stay at their first value.
    features = np.array(getattr(decision, "support", range(len(domain.sizes))), np.intp)
    sizes = [domain.sizes[feature] for feature in features]
    total = math.prod(sizes)
    if total > MAX_ENUMERATED:
        raise TooLargeError(
            f"this model uses {len(sizes):,} features, so about 2**{math.log2(total):.0f} inputs. "
            "Compiling or explaining a network runs it on all of them, and the limit is 2**24. "
            "Fit it with a lower max_features or fewer bins, or use a BudgetedNeuron."
        )
    leaves = _decide_all(decision, features, sizes)
    full_tree = [
        np.arange(math.prod(sizes[: i + 1]), dtype=np.int32).reshape(-1, size)
        for i, size in enumerate(sizes)
    ]
    return Diagram.reduced(features.tolist(), full_tree, leaves)


def _decide_all(decision: Decision, features: Indices, sizes: list[int]) -> Indices:
    """The class of every combination of these features' values, the last changing fastest."""
    domain = decision.domain
    # One block holds every combination of the last features. It is reused for each of the rest.
    split = next(i for i in range(len(sizes) + 1) if math.prod(sizes[i:]) <= _BLOCK_ROWS)
    block = np.zeros((math.prod(sizes[split:]), len(domain.sizes)), domain.code_dtype)
    block[:, features[split:]] = np.indices(sizes[split:]).reshape(len(sizes) - split, len(block)).T
    heads = list(itertools.product(*map(range, sizes[:split])))
    classes = np.empty((len(heads), len(block)), np.min_scalar_type(len(decision.classes)))
    with progress(heads, "Compiling", "block") as steps:
        for i, head in enumerate(steps):
            block[:, features[:split]] = head
            classes[i] = decision.decide(block)
    return classes.ravel()


def require_whole(decision: Decision) -> None:
    """Refuse a neuron with float weights, where a circuit is needed."""
    if isinstance(decision, Neuron) and not decision.is_whole:
        raise ValueError(
            "this needs a circuit, and float weights compile only after rounding: "
            "ew.round_weights(model, budget).neuron. Sufficient and contrastive reasons and "
            "robustness work on the float weights as they are."
        )


def diagram_of_class(neuron: Neuron, class_index: int) -> Diagram:
    """The 0/1 diagram of a neuron predicting one class. Its time grows with the weights' sum.

    A node is what the class still needs against each rival.
    """
    support = neuron.support.tolist()
    sizes = [neuron.domain.sizes[feature] for feature in support]
    if not neuron.is_whole and math.prod(sizes) <= _MAX_FLOAT_INPUTS:
        return diagram_of(neuron).indicator(class_index)
    require_whole(neuron)
    gains, needs = neuron.contest(class_index)
    if len(needs) == 1:
        need = int(needs[0])
        steps = [row[:size] for row, size in zip(gains[0].tolist(), sizes, strict=True)]
        is_constant = not 0 < need <= sum(map(max, steps))
        if not is_constant and need * (sum(sizes) - len(sizes)) <= MAX_NODES:
            return _by_sums(support, gains[0], steps, need)
    return _by_needs(support, sizes, gains, needs)


def _by_needs(support: list[int], sizes: list[int], gains: Points, needs: Points) -> Diagram:
    """Follow every distinct state of the needs from level to level, and then reduce."""
    largest = gains.max(axis=2).T
    to_come = largest.sum(axis=0) - largest.cumsum(axis=0)
    limit = MAX_NODES // len(needs)
    states = needs[None]
    levels = []
    nodes = 0
    for i, size in enumerate(sizes):
        nodes += len(states) * (size - 1)
        if nodes > limit:
            estimate = Decimal(_most_nodes(largest, sizes))
            raise TooLargeError(
                f"this neuron's circuit takes up to {estimate:.1e} nodes, and the limit is "
                f"{limit:,}. Lower the budget. Sufficient and contrastive reasons need no circuit, "
                "and work at any size."
            )
        # A need that is met stays at 0.
        after = np.maximum(states[:, None] - gains[:, i, :size].T, 0)
        # States that can no longer meet every need merge into one, which leads to false.
        after[(after > to_come[i]).any(axis=2)] = to_come[i] + 1
        states, level = distinct_rows(after.reshape(-1, len(needs)))
        levels.append(level.reshape(-1, size))
    return Diagram.reduced(support, levels, states.max(axis=1) <= 0)


def _by_sums(support: list[int], gains: Points, steps: list[list[int]], need: int) -> Diagram:
    """With one rival and a small need, build the reduced diagram directly.

    Two needs are the same node if no sum of the remaining features lies between them, so each need
    is raised to the next such sum. `steps` lists each feature's gains, without the padding.
    """
    unreachable = need + 1
    states = np.array([need])
    levels = {}
    for i, raised in enumerate(_raised_needs(steps, need)):
        remaining = np.maximum(states[:, None] - gains[i, : len(steps[i])], 0)
        if states[-1] == unreachable:
            remaining[-1] = unreachable
        children = raised[remaining]
        seen = np.zeros(unreachable + 1, bool)
        seen[children] = True
        states = seen.nonzero()[0]
        if (children != children[:, :1]).any():
            levels[support[i]] = (seen.cumsum(dtype=np.int32) - 1)[children]
    # The last states are "met" and then "unreachable", but the leaves are false and then true.
    last = next(reversed(levels))
    levels[last] = 1 - levels[last]
    return Diagram(tuple(levels), tuple(levels.values()), np.arange(2))


def _raised_needs(steps: list[list[int]], need: int) -> Integers:
    """For each feature and each need, the least sum of the later features that meets it.

    Sums are capped at `need`, and `need + 1` stands for none.
    """
    unreachable = need + 1
    rows = [
        (sums | 1 << unreachable).to_bytes(need // 8 + 2, "little")
        for sums in _later_sums(steps, need)
    ]
    packed = np.frombuffer(b"".join(rows), np.uint8).reshape(len(steps), -1)
    is_sum = np.unpackbits(packed, axis=1, bitorder="little")[:, : unreachable + 1]
    sums = np.where(is_sum, np.arange(unreachable + 1, dtype=np.int32), np.int32(unreachable))
    return np.minimum.accumulate(sums[:, ::-1], axis=1)[:, ::-1]


def _later_sums(steps: list[list[int]], need: int) -> list[int]:
    """For each feature, a bit set of the sums that the later features make, capped at `need`."""
    need_bit = 1 << need
    below_need = need_bit - 1
    bit_sets = [1]
    for feature_steps in reversed(steps[1:]):
        sums = 0
        for step in feature_steps:
            sums |= bit_sets[-1] << min(step, need)
        if sums > below_need:
            sums = (sums & below_need) | need_bit
        bit_sets.append(sums)
    return bit_sets[::-1]


def _most_nodes(largest_gains: Points, sizes: list[int]) -> int:
    """A level is no wider than the sums before it or the sums after it can tell apart."""
    before = largest_gains.cumsum(axis=0) - largest_gains
    after = largest_gains.sum(axis=0) - before
    distinct_needs = np.minimum(before + 1, after + 2).tolist()
    paths = 1
    nodes = 0
    for per_rival, size in zip(distinct_needs, sizes, strict=True):
        width = min(math.prod(per_rival), paths)
        nodes += width * (size - 1)
        paths = width * size
    return nodes
