"""The mean, over the whole domain, of the fewest features that change a decision."""

import math

import numpy as np

from ...data.arrays import Integers
from ...limits import TooLargeError
from ..neurons.neuron import Neuron
from ..subsets import MAX_TABLE_CELLS
from .diagram import Diagram

MAX_WORK = 400_000_000
# Further than any input can be from another, in a grid of the largest size.
_FAR = np.uint8(100)


def _refusal(cause: str) -> TooLargeError:
    return TooLargeError(
        f"exact mean robustness is past its limit: {cause}. Estimate it with "
        "Explainer(circuit).robustness(X) on rows or on samples."
    )


def of_diagram(diagram: Diagram) -> float:
    """Lay out every input in a grid, and spread the distances along one feature after another."""
    sizes = [level.shape[1] for level in diagram.levels]
    if math.prod(sizes) > MAX_TABLE_CELLS:
        raise _refusal(f"the circuit tests {len(sizes)} features, which make over 2**24 inputs")
    nodes: Integers = np.zeros(1, np.int32)
    for level in diagram.levels:
        nodes = level[nodes].ravel()
    truth = diagram.leaves.astype(bool)[nodes]
    total = 0
    for target in (truth, ~truth):
        distances = ~target * _FAR
        for i, size in enumerate(sizes):
            lines = distances.reshape(math.prod(sizes[:i]), size, -1)
            np.minimum(lines, lines.min(axis=1, keepdims=True) + 1, out=lines)
        total += int(distances.sum(dtype=np.int64))
    return total / len(truth)


def of_neuron(neuron: Neuron) -> float:
    """Add up the chance that each (feature, value) pair counts towards an input's robustness.

    Rank the pairs by gain. An input's robustness is the number of its pairs that still reach the
    need together with its pairs of lower rank.
    """
    sizes = np.take(neuron.domain.sizes, neuron.support)
    total = 0.0
    for class_index in (0, 1):
        (gains,), (need,) = neuron.contest(class_index)
        pairs = sorted((int(gains[f, v]), f) for f, size in enumerate(sizes) for v in range(size))
        pairs = [(gain, feature) for gain, feature in pairs if gain]
        if len(pairs) * len(sizes) * (int(need) + 500) > MAX_WORK:
            raise _refusal(f"the neuron has {len(sizes)} features and a need of {need:,} points")
        lower_gains: dict[int, list[int]] = {}
        for gain, feature in pairs:
            total += _chance_of_reaching(need - gain, lower_gains, feature, sizes) / sizes[feature]
            lower_gains.setdefault(feature, []).append(gain)
    return float(total)


def _chance_of_reaching(
    need: int, gains: dict[int, list[int]], left_out: int, sizes: Integers
) -> float:
    """The chance that the other features reach the need, if only these gains of theirs count."""
    # The chance of each sum that still falls short.
    short = np.zeros(max(need, 0))
    short[:1] = 1
    for feature, steps in gains.items():
        if feature == left_out:
            continue
        per_value = short / sizes[feature]
        short = short * (1 - len(steps) / sizes[feature])
        for step in steps:
            short[step:] += per_value[: max(len(short) - step, 0)]
    return 1 - short.sum()
