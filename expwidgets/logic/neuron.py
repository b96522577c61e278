"""A neuron: one table of points per feature, summed and compared with a threshold."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..data.domain import Domain
from ..data.table import Array, Schema, plain

# Sums and differences of anything below this fit in int64.
MAX_MAGNITUDE = 2**60


def _whole_weights(weights: Any) -> Array:
    given = np.asarray(weights)
    if given.ndim not in (1, 2) or given.size == 0 or given.dtype.kind not in "biuf":
        raise ValueError(
            "weights must be whole numbers below 2**60: one per variable, or an image of them."
        )
    if (broken := ~np.isfinite(given) | (given != np.rint(given))).any():
        raise ValueError(
            f"weights must be whole numbers, but one is {plain(given[broken][0])}. Scale the "
            "weights and the threshold by one factor, and round the weights."
        )
    if np.abs(given.astype(np.float64)).sum() >= MAX_MAGNITUDE:
        raise ValueError("the weights' sizes must sum to less than 2**60. Scale them down.")
    return given.astype(np.int64)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Neuron:
    """Predicts `classes[1]` where `variables @ weights >= threshold`, else `classes[0]`.

    `weights` holds one whole number per variable of `domain`. Without a domain the features
    are 0/1, and weights shaped (height, width) make them pixels.
    """

    weights: Array
    threshold: int
    domain: Domain
    classes: Array
    points: Array
    """What each value of each feature adds to the score: (features, most values)."""
    support: Array
    """The features whose value matters to the score."""

    def __init__(
        self, weights: Any, threshold: Any, domain: Domain | None = None, classes: Any = (0, 1)
    ) -> None:
        weights = _whole_weights(weights)
        if not isinstance(threshold, Real) or not abs(plain(threshold)) < MAX_MAGNITUDE:
            raise ValueError(f"threshold must be a number within ±2**60, not {threshold!r}.")
        domain = domain or Domain.binary(Schema.of_shape(weights.shape))
        if weights.size != len(domain.variables):
            raise ValueError(f"{weights.size} weights for {len(domain.variables)} variables.")
        if np.shape(classes) != (2,):
            raise ValueError(f"a neuron has two classes, not {classes!r}.")
        points = domain.tabulate(weights.ravel())
        arrays = {
            "weights": weights.ravel(),
            "classes": np.array(classes),
            "points": points,
            "support": np.flatnonzero((points != points[:, :1]).any(axis=1)),
        }
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays, threshold=math.ceil(plain(threshold)), domain=domain)

    def __repr__(self) -> str:
        used = np.flatnonzero(self.weights)
        terms = [f"{self.weights[v]:+d} [{self.domain.variables[v]}]" for v in used[:8]]
        if len(used) > 8:
            terms.append(f"... ({len(used):,} terms)")
        score = " ".join(terms) or "0"
        low, high = self.classes.tolist()
        return f"Neuron({high!r} if {score} >= {self.threshold}, else {low!r})"

    def scores(self, codes: Array) -> Array:
        """The sum of points of each encoded row."""
        used, points = codes.take(self.support, axis=1), self.points[self.support]
        total = np.full(len(codes), self.points[:, 0].sum())
        for value in range(1, points.shape[1]):
            total += np.einsum("rf,f->r", used == value, points[:, value] - points[:, 0])
        return total

    def decide(self, codes: Array) -> Array:
        return (self.scores(codes) >= self.threshold).astype(np.intp)

    def predict(self, X: Any) -> Array:
        """The class of each row of `X`."""
        return self.classes[self.decide(self.domain.encode(X))]
