"""What a fit finds, and the limits that it keeps to."""

import math
from dataclasses import dataclass

from ...data.arrays import Array, Labels
from ...data.domain import Domain
from ...logic.neurons.card import Card
from ...logic.neurons.neuron import Neuron


@dataclass(frozen=True, eq=False)
class Settings:
    """An estimator's parameters, checked and resolved against its columns and classes."""

    method: str
    grade: float
    budget: int
    max_features: int | None
    signs: Array
    """Whether each variable's weight may be negative, and whether positive: bool (2, variables)."""
    class_factors: Array


@dataclass(frozen=True, eq=False)
class Solution:
    """With two classes, `weights` is (variables,) and the log-odds are `scale * score + intercept`.

    With more it is (classes, variables), and the probabilities are the softmax of
    `scale * (scores - threshold)`.
    """

    weights: Array
    threshold: int | Array
    scale: float
    intercept: float = 0.0

    @staticmethod
    def of_two_classes(weights: Array, scale: float, boundary: float) -> "Solution":
        """`boundary` is the score at which both classes are equally likely."""
        # Rounding keeps an exact tie from falling to either side by chance.
        threshold = math.ceil(round(boundary, 9))
        # Off every whole score, the probability falls strictly on the predicted side.
        boundary = min(max(boundary, threshold - 1 + 1e-6), threshold - 1e-6)
        return Solution(weights, threshold, scale, -scale * boundary)

    def card(self, domain: Domain, classes: Labels) -> Card:
        neuron = Neuron(self.weights, self.threshold, domain, classes)
        return Card(neuron, self.scale, self.intercept)
