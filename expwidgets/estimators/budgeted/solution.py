"""What a fit finds, and the limits that it keeps to."""

import math
from dataclasses import dataclass

from ...data.arrays import Floats, Integers, Labels, Mask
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
    signs: Mask
    """Whether each variable's weight may be negative, and whether positive: (2, variables)."""
    class_factors: Floats
    """What `class_weight` multiplies each class's rows by."""


@dataclass(frozen=True, eq=False)
class Solution:
    """The numbers of a card, as a search finds them.

    `weights` is (variables,) with two classes, and (classes, variables) with more.
    """

    weights: Integers
    threshold: int | Integers
    scale: float
    intercept: float = 0.0

    @staticmethod
    def of_two_classes(weights: Integers, scale: float, boundary: float) -> "Solution":
        """`boundary` is the score at which both classes are equally likely."""
        # Rounding keeps an exact tie from falling to either side by chance.
        threshold = math.ceil(round(boundary, 9))
        # With the boundary between whole scores, the predicted class is always the likelier one.
        boundary = min(max(boundary, threshold - 1 + 1e-6), threshold - 1e-6)
        return Solution(weights, threshold, scale, -scale * boundary)

    def card(self, domain: Domain, classes: Labels, cutoff: float | None = None) -> Card:
        """The card that predicts the likeliest class, or the second from the `cutoff` up."""
        neuron = Neuron(self.weights, self.threshold, domain, classes)
        card = Card(neuron, self.scale, self.intercept)
        return card if cutoff is None else card.with_threshold(card.threshold_at(cutoff))
