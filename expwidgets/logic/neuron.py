"""A neuron: one table of points per feature, summed and compared with a threshold."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..data.columns import Array, plain
from ..data.domain import Domain
from ..data.table import Schema

# Sums and differences of anything below this fit in int64.
MAX_MAGNITUDE = 2**60
_BLOCK_CELLS = 2**18


def _whole(numbers: Any, what: str) -> Array:
    given = np.asarray(numbers)
    if given.ndim not in (1, 2) or given.dtype.kind not in "biuf":
        raise ValueError(f"{what} must be a list or a matrix of whole numbers below 2**60.")
    if (broken := ~np.isfinite(given) | (given != np.rint(given))).any():
        raise ValueError(
            f"{what} must be whole numbers, but one is {plain(given[broken][0])}. Scale the "
            "weights and the threshold by one factor, and round."
        )
    if np.abs(given.astype(np.float64)).sum() >= MAX_MAGNITUDE:
        raise ValueError(f"the sizes of the {what} must sum to less than 2**60. Scale them down.")
    return given.astype(np.int64)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Neuron:
    """Predicts `classes[1]` where `variables @ weights >= threshold`, else `classes[0]`.

    `weights` holds one whole number per variable of `domain`. Without a domain the features
    are 0/1, and weights shaped (height, width) make them pixels.

    With a threshold per class, `weights` is (classes, variables). The class with the highest
    `variables @ weights.T - threshold` wins, and a tie goes to the first.
    """

    weights: Array
    threshold: Any
    domain: Domain
    classes: Array
    points: Array
    """What each value of each feature adds to each score: (scores, features, most values)."""
    support: Array
    """The features whose value matters to a score."""

    def __init__(
        self, weights: Any, threshold: Any, domain: Domain | None = None, classes: Any = None
    ) -> None:
        weights = _whole(weights, "weights")
        if np.ndim(threshold):
            threshold = _whole(threshold, "thresholds")
            if weights.ndim != 2 or threshold.shape != weights.shape[:1] or len(threshold) < 2:
                raise ValueError("with a threshold per class, weights needs a row per class.")
            threshold.flags.writeable = False
            shape, count = weights.shape[1:], len(threshold)
        elif isinstance(threshold, Real) and abs(plain(threshold)) < MAX_MAGNITUDE:
            threshold = math.ceil(plain(threshold))
            shape, count, weights = weights.shape, 2, weights.ravel()
        else:
            raise ValueError(f"threshold must be a number within ±2**60, not {threshold!r}.")
        if domain is None and not weights.size:
            raise ValueError("weights is empty. Give one per variable.")
        domain = domain or Domain.binary(Schema.of_shape(shape))
        if weights.shape[-1] != len(domain.variables):
            raise ValueError(f"{weights.shape[-1]} weights for {len(domain.variables)} variables.")
        classes = np.arange(count) if classes is None else np.array(classes)
        if classes.shape != (count,):
            raise ValueError(f"this neuron has {count} classes, not {classes.tolist()!r}.")
        points = domain.tabulate(np.atleast_2d(weights))
        support = np.flatnonzero((points != points[..., :1]).any(axis=(0, 2)))
        arrays = {"weights": weights, "classes": classes, "points": points, "support": support}
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays, threshold=threshold, domain=domain)

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("weights", "threshold", "domain", "classes")}

    def __repr__(self) -> str:
        if self.weights.ndim == 2:
            return f"Neuron({len(self.classes)} classes on {len(self.support):,} features)"
        used = np.flatnonzero(self.weights)
        terms = [f"{self.weights[v]:+d} [{self.domain.variables[v]}]" for v in used[:8]]
        if len(used) > 8:
            terms.append(f"... ({len(used):,} terms)")
        score = " ".join(terms) or "0"
        low, high = self.classes.tolist()
        return f"Neuron({high!r} if {score} >= {self.threshold}, else {low!r})"

    def scores(self, codes: Array) -> Array:
        """`variables @ weights.T` for each encoded row."""
        steps = (self.points - self.points[..., :1])[:, self.support].T
        # Floats add whole numbers exactly while the sums are small, and much faster.
        exact = np.float32 if np.abs(steps).sum(dtype=float) < 2**24 else np.int64
        sizes = np.take(self.domain.sizes, self.support)
        total = np.tile(self.points[..., 0].sum(axis=1), (len(codes), 1))
        block = max(1, _BLOCK_CELLS // max(1, len(self.support)))
        for value in range(1, len(steps)):
            moves = np.flatnonzero(steps[value].any(axis=1) & (value < sizes))
            features, step = self.support[moves], steps[value, moves].astype(exact)
            for start in range(0, len(codes) * bool(len(moves)), block):
                has_value = codes[start : start + block, features] == value
                total[start : start + block] += (has_value.astype(exact) @ step).astype(np.int64)
        return total if self.weights.ndim == 2 else total[:, 0]

    def decide(self, codes: Array) -> Array:
        margins = self.scores(codes) - self.threshold
        return margins.argmax(axis=1) if margins.ndim == 2 else (margins >= 0).astype(np.intp)

    def predict(self, X: Any) -> Array:
        """The class of each row of `X`."""
        return self.classes[self.decide(self.domain.encode(X))]

    def contest(self, leaf: int) -> tuple[Array, Array]:
        """What a class must do to win: against each rival, gain at least what it needs.

        Returns the gains (rivals, support, most values), each over its feature's worst value,
        and the needs (rivals,).
        """
        if self.weights.ndim == 1:
            sign = 1 if leaf else -1
            lead, needs = sign * self.points, np.array([sign * self.threshold + 1 - leaf])
        else:
            rivals = np.delete(np.arange(len(self.classes)), leaf)
            lead = self.points[leaf] - self.points[rivals]
            needs = self.threshold[leaf] - self.threshold[rivals] + (rivals < leaf)
        worst = lead.min(axis=2, keepdims=True)
        return (lead - worst)[:, self.support], needs - worst.sum(axis=(1, 2))
