"""The mean, over the whole domain, of the fewest features that change a decision."""

import math

import numpy as np

from ...limits import TooLargeError
from ..neurons.neuron import Neuron
from ..subsets import MAX_TABLE_CELLS
from .diagram import Diagram

MAX_WORK = 400_000_000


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
    nodes = np.zeros(1, np.int32)
    for level in diagram.levels:
        nodes = level[nodes].ravel()
    truth, total = diagram.leaves.astype(bool)[nodes], 0
    for target in (truth, ~truth):
        distances = ~target * np.uint8(100)
        for i, size in enumerate(sizes):
            lines = distances.reshape(math.prod(sizes[:i]), size, -1)
            np.minimum(lines, lines.min(axis=1, keepdims=True) + 1, out=lines)
        total += int(distances.sum(dtype=np.int64))
    return total / len(truth)


def of_neuron(neuron: Neuron) -> float:
    """Rank all (feature, value) pairs by gain. An input's robustness is the number of its pairs
    that, with those ranked below, still reach the need. So add up each pair's chance of that."""
    sizes, total = np.take(neuron.domain.sizes, neuron.support), 0.0
    for leaf in (0, 1):
        (gains,), (need,) = neuron.contest(leaf)
        pairs = sorted((int(gains[f, v]), f) for f, size in enumerate(sizes) for v in range(size))
        pairs = [pair for pair in pairs if pair[0]]
        if len(pairs) * len(sizes) * (int(need) + 500) > MAX_WORK:
            raise _refusal(f"the neuron has {len(sizes)} features and a need of {need:,} points")
        lower: dict[int, list[int]] = {}
        for gain, feature in pairs:
            # The chance of each sum that still falls short of the need.
            short = np.zeros(max(need - gain, 0))
            short[:1] = 1
            for other, own in lower.items():
                if other != feature:
                    before, short = short / sizes[other], short * (1 - len(own) / sizes[other])
                    for step in own:
                        short[step:] += before[: max(len(before) - step, 0)]
            total += (1 - short.sum()) / sizes[feature]
            lower.setdefault(feature, []).append(gain)
    return float(total)
