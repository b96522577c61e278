"""A card: a neuron's points and threshold, with the calibration from scores to chances."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ...data.arrays import Codes, Floats, Indices, Integers, Labels
from .neuron import Neuron

_ALL_SCORES = range(-(2**50), 2**50)


def mean_log_loss(chances: Floats, truth: Indices, weights: Floats | None) -> float:
    """scikit-learn's `log_loss`, without the checks of its input, which take longer than a fit."""
    of_true_class = chances[np.arange(len(truth)), truth]
    return -float(np.average(np.log(of_true_class.clip(1e-15)), weights=weights))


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

    def margins(self, scores: Integers) -> Floats:
        """The scores minus the threshold. Two classes get a half more, so that it is never 0."""
        return scores - self.neuron.threshold + (0.5 if scores.ndim == 1 else 0.0)

    def class_indices(self, scores: Integers) -> Indices:
        """The class that each row gets. Among several, a tie goes to the first."""
        if scores.ndim == 1:
            return (scores >= self.neuron.threshold).astype(np.intp)
        return (scores - self.neuron.threshold).argmax(axis=1)

    def predictions(self, scores: Integers) -> Labels:
        return self.neuron.classes[self.class_indices(scores)]

    def measure(self, codes: Codes, truth: Indices, weights: Floats | None) -> tuple[float, float]:
        """The log-loss and the accuracy on encoded rows whose classes are `truth`."""
        scores = self.neuron.scores(codes)
        accuracy = np.average(self.class_indices(scores) == truth, weights=weights)
        return mean_log_loss(self.probabilities(scores), truth, weights), float(accuracy)

    def score_range(self) -> tuple[int, int]:
        """The lowest and the highest score that any input gets on a two-class card."""
        points = self.neuron.points[0]
        return int(points.min(axis=1).sum()), int(points.max(axis=1).sum())

    def only_class(self) -> int | None:
        """The class that every input gets, if all scores lie on one side of the threshold."""
        if self.neuron.weights.ndim == 2:
            return None
        lowest, highest = self.score_range()
        if highest < self.neuron.threshold:
            return 0
        return 1 if lowest >= self.neuron.threshold else None

    def threshold_at(self, chance: float, class_index: int = 1) -> int:
        """The threshold that predicts a class exactly where its probability is `chance` or more."""

        # This is the arithmetic of `probabilities`, so a score's own chance is always included.
        def gets_second_class(score: int) -> bool:
            log_odds = self.scale * score + self.intercept
            if class_index == 1:
                return bool(expit(log_odds) >= chance)
            return bool(expit(-log_odds) < chance)

        return _ALL_SCORES[bisect_left(_ALL_SCORES, True, key=gets_second_class)]

    def with_threshold(self, threshold: int) -> "Card":
        """The same points and calibration, with the second class predicted from this score up."""
        neuron = self.neuron
        return replace(
            self, neuron=Neuron(neuron.weights, threshold, neuron.domain, neuron.classes)
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> "Card":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # An unpickled array is writeable. Building the neuron again keeps the card frozen.
        neuron = self.neuron
        parts = neuron.weights, neuron.threshold, neuron.domain, neuron.classes
        return _rebuild, (parts, self.scale, self.intercept)


def _rebuild(neuron_parts: tuple[Any, ...], scale: float, intercept: float) -> Card:
    return Card(Neuron(*neuron_parts), scale, intercept)
