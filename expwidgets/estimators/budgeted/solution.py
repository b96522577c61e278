"""What a fit finds, and the limits that it keeps to."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from ...data.arrays import Array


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

    def probabilities(self, scores: Array) -> Array:
        if self.weights.ndim == 2:
            return softmax(self.scale * (scores - self.threshold), axis=1)
        log_odds = self.scale * scores + self.intercept
        return expit(np.column_stack([-log_odds, log_odds]))

    def threshold_at(self, risk: float) -> int:
        """The lowest score whose probability of the second class is `risk` or more."""
        near = math.ceil((logit(risk) - self.intercept) / self.scale) + np.arange(-1, 2)
        return int(near[np.argmax(self.probabilities(near)[:, 1] >= risk)])
