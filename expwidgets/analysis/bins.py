"""The bins of a card: the values of a feature that get the same points."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..data.arrays import Points
from ..data.conditions import Values
from ..data.features import Binned
from ..logic.neurons.neuron import Neuron


@dataclass(frozen=True)
class Bin:
    values: Values
    condition: str
    points: tuple[int, ...]
    """One number with two classes, and otherwise one for each class."""


def starting_points(neuron: Neuron) -> Points:
    """What every row gets. With more than two classes, that includes the thresholds."""
    start = np.delete(neuron.points[:, :, 0], neuron.support, axis=1).sum(axis=1)
    return start if neuron.weights.ndim == 1 else start - neuron.threshold


def bins_of(neuron: Neuron, position: int) -> list[Bin]:
    """The bins of one feature. Ranges share a bin only if they are neighbours."""
    feature = neuron.domain.features[position]
    values = range(neuron.domain.sizes[position])
    points = [tuple(neuron.points[:, position, value].tolist()) for value in values]
    if isinstance(feature, Binned):
        ranges = values[: len(feature.thresholds) + 1]
        groups = [tuple(run) for _, run in groupby(ranges, points.__getitem__)]
        groups += [(value,) for value in values[len(ranges) :]]
    else:
        distinct = dict.fromkeys(points)
        groups = [tuple(v for v in values if points[v] == shared) for shared in distinct]
    return [
        Bin(group, neuron.domain.describe([(position, group)]), points[group[0]])
        for group in groups
    ]
