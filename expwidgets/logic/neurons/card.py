"""A card: a neuron's points and threshold, with the calibration that turns a score into a chance."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit, softmax

from ...data.arrays import Floats, Integers
from .neuron import Neuron


@dataclass(frozen=True, eq=False)
class Card:
    """All that a fitted neuron decides by. Its predictions, chances and reasons come from here.

    With two classes, the log-odds of the second are `scale * score + intercept`. With more, the
    probabilities are the softmax of `scale * (scores - neuron.threshold)`.
    """

    neuron: Neuron
    scale: float
    intercept: float = 0.0

    def probabilities(self, scores: Integers) -> Floats:
        """The probability of each class, (rows, classes), given the rows' `neuron.scores`."""
        if self.neuron.weights.ndim == 2:
            return softmax(self.scale * (scores - self.neuron.threshold), axis=1)
        log_odds = self.scale * scores + self.intercept
        return expit(np.column_stack([-log_odds, log_odds]))

    def score_range(self) -> tuple[int, int]:
        """The lowest and the highest score that any input gets on a two-class card."""
        points = self.neuron.points[0]
        return int(points.min(axis=1).sum()), int(points.max(axis=1).sum())

    def threshold_at(self, chance: float) -> int:
        """The lowest score whose probability of the second class is `chance` or more."""
        estimate = math.ceil((logit(chance) - self.intercept) / self.scale)
        near = estimate + np.arange(-1, 2)
        return int(near[np.argmax(self.probabilities(near)[:, 1] >= chance)])

    def with_threshold(self, threshold: int) -> "Card":
        """The same points and calibration, with the second class predicted from this score up."""
        neuron = self.neuron
        return replace(
            self, neuron=Neuron(neuron.weights, threshold, neuron.domain, neuron.classes)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A copied array is writeable. Building the neuron again keeps a copy of the card frozen.
        neuron = self.neuron
        parts = neuron.weights, neuron.threshold, neuron.domain, neuron.classes
        return _rebuild, (parts, self.scale, self.intercept)


def _rebuild(neuron_parts: tuple[Any, ...], scale: float, intercept: float) -> Card:
    return Card(Neuron(*neuron_parts), scale, intercept)
