"""A neuron: one table of points per feature, summed and compared with a threshold."""

import math
import os
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...data.table import Schema
from ...data.wording import plain
from .neuron_reader import read_neuron

# Sums and differences of anything below this fit in int64.
MAX_MAGNITUDE = 2**60
_BLOCK_CELLS = 2**18


def _exact(numbers: Any, what: str) -> Array:
    """The numbers as int64 if they are whole and small enough, else as exact fractions."""
    given = np.asarray(numbers)
    if given.dtype.kind in "biuf" and np.isfinite(given).all():
        small = np.abs(given.astype(np.float64)).sum() < MAX_MAGNITUDE
        if small and (given == np.rint(given)).all():
            return given.astype(np.int64)
    try:
        if given.dtype.kind not in "biufO":
            raise TypeError(given.dtype)
        exact = [Fraction(plain(number)) for number in given.flat]
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{what} must be finite numbers.") from error
    if (size := sum(map(abs, exact))) > 10**300:
        raise ValueError(f"{what} must stay below 1e300. Scale them down.")
    whole = size < MAX_MAGNITUDE and all(number.denominator == 1 for number in exact)
    return np.array(exact, np.int64 if whole else object).reshape(given.shape)


def _winners(margins: Array) -> Array:
    return margins.argmax(axis=1) if margins.ndim == 2 else (margins >= 0).astype(np.intp)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Neuron:
    """Predicts `classes[1]` where `variables @ weights >= threshold`, else `classes[0]`.

    `weights` holds one number per variable of `domain`; floats are added exactly.
    Without a domain the features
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
    _bar: Any
    """The threshold in the units of `points`."""
    _given: tuple[Array, Array]

    def __init__(
        self, weights: Any, threshold: Any, domain: Domain | None = None, classes: Any = None
    ) -> None:
        weights, threshold = _exact(weights, "weights"), _exact(threshold, "the threshold")
        if threshold.ndim:
            if weights.ndim != 2 or threshold.shape != weights.shape[:1] or len(threshold) < 2:
                raise ValueError("with a threshold per class, weights needs a row per class.")
            shape, count = weights.shape[1:], len(threshold)
        elif weights.ndim in (1, 2):
            shape, count, weights = weights.shape, 2, weights.ravel()
            if weights.dtype != object:
                threshold = _exact(math.ceil(threshold.item()), "the threshold")
        else:
            raise ValueError("weights must be a list of numbers, or an image of them.")
        # In units of a common denominator, every sum is exact.
        whole, bar = weights, threshold
        if object in (weights.dtype, threshold.dtype):
            unit = math.lcm(
                *(
                    Fraction(n).denominator
                    for own in (weights, threshold)
                    for n in own.ravel().tolist()
                )
            )
            whole, bar = (
                np.array([int(n * unit) for n in own.ravel().tolist()], object).reshape(own.shape)
                for own in (weights, threshold)
            )
        if domain is None and not weights.size:
            raise ValueError("weights is empty. Give one per variable.")
        domain = domain or Domain.binary(Schema.of_shape(shape))
        if weights.shape[-1] != len(domain.variables):
            raise ValueError(f"{weights.shape[-1]} weights for {len(domain.variables)} variables.")
        classes = np.arange(count) if classes is None else np.array(classes)
        if classes.shape != (count,):
            raise ValueError(f"this neuron has {count} classes, not {classes.tolist()!r}.")
        points = domain.tabulate(np.atleast_2d(whole))
        support = np.flatnonzero((points != points[..., :1]).any(axis=(0, 2)))
        shown = [
            own.astype(float if own.dtype == object else np.int64) for own in (weights, threshold)
        ]
        arrays = {"weights": shown[0], "classes": classes, "points": points, "support": support}
        for array in (*arrays.values(), shown[1]):
            array.flags.writeable = False
        vars(self).update(
            arrays, domain=domain, threshold=shown[1] if threshold.ndim else shown[1].item()
        )
        vars(self).update(_bar=bar if bar.ndim else bar.item(), _given=(weights, threshold))

    @staticmethod
    def read(path: str | os.PathLike[str]) -> "Neuron":
        """Read a .neuron file. Its decimals count exactly as they are written."""
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        return Neuron(*read_neuron(text, str(path)))

    @property
    def is_whole(self) -> bool:
        """Whether the weights and thresholds are whole numbers, below 2**60 together."""
        return self.points.dtype != object

    def _arguments(self) -> dict[str, Any]:
        weights, threshold = self._given
        threshold = threshold if threshold.ndim else threshold.item()
        return {
            "weights": weights,
            "threshold": threshold,
            "domain": self.domain,
            "classes": self.classes,
        }

    def __repr__(self) -> str:
        if self.weights.ndim == 2:
            return f"Neuron({len(self.classes)} classes on {len(self.support):,} features)"
        used = np.flatnonzero(self.weights)
        terms = [f"{self.weights[v]:+g} [{self.domain.variables[v]}]" for v in used[:8]]
        if len(used) > 8:
            terms.append(f"... ({len(used):,} terms)")
        score = " ".join(terms) or "0"
        low, high = self.classes.tolist()
        return f"Neuron({high!r} if {score} >= {self.threshold:g}, else {low!r})"

    @cached_property
    def _steps(self) -> tuple[Array, list[tuple[int, Array, Array]]]:
        """The scores at every feature's first value; and for each other value, the features whose
        points it changes, and by how much."""
        changes = (self.points - self.points[..., :1]).T * self.domain.exists.T[:, :, None]
        # Floats add whole numbers exactly while the sums are small, and much faster.
        exact = np.float32 if np.abs(changes).sum(dtype=float) < 2**24 else np.int64
        moved = [np.flatnonzero(own.any(axis=1)) for own in changes]
        steps = [(v, f, changes[v, f].astype(exact)) for v, f in enumerate(moved) if len(f)]
        return self.points[..., 0].sum(axis=1), steps

    def scores(self, codes: Array) -> Array:
        """`variables @ weights.T` for each encoded row, in the units of `points`."""
        if not self.is_whole:
            total = self.points[:, np.arange(codes.shape[1]), codes].sum(axis=2).T
            return total if self.weights.ndim == 2 else total[:, 0]
        base, steps = self._steps
        total = np.tile(base, (len(codes), 1))
        for value, features, step in steps:
            block = max(1, _BLOCK_CELLS // len(features))
            for start in range(0, len(codes), block):
                has_value = (codes[start : start + block, features] == value).astype(step.dtype)
                total[start : start + block] += (has_value @ step).astype(np.int64)
        return total if self.weights.ndim == 2 else total[:, 0]

    def decide(self, codes: Array) -> Array:
        if self.is_whole:
            return _winners(self.scores(codes) - self._bar)
        # Floats settle all but the near-ties.
        margins = self.domain.indicators(codes) @ self.weights.T - self.threshold
        leads = np.abs(margins) if margins.ndim == 1 else np.diff(np.sort(margins)[:, -2:])[:, 0]
        winners = _winners(margins)
        close = leads <= 1e-9 * (np.abs(self.weights).sum() + np.abs(self.threshold).sum()) + 1e-300
        winners[close] = _winners(self.scores(codes[close]) - self._bar)
        return winners

    def predict(self, X: Any) -> Array:
        """The class of each row of `X`."""
        return self.classes[self.decide(self.domain.encode(X, self.support))]

    def contest(self, leaf: int) -> tuple[Array, Array]:
        """What a class must do to win: against each rival, gain at least what it needs.

        Returns the gains (rivals, support, most values), each over its feature's worst value,
        and the needs (rivals,).
        """
        if self.weights.ndim == 1:
            sign = 1 if leaf else -1
            lead, needs = (
                sign * self.points,
                np.array([sign * self._bar + 1 - leaf], self.points.dtype),
            )
        else:
            rivals = np.delete(np.arange(len(self.classes)), leaf)
            lead = self.points[leaf] - self.points[rivals]
            needs = self._bar[leaf] - self._bar[rivals] + (rivals < leaf).astype(self.points.dtype)
        worst = lead.min(axis=2, keepdims=True)
        return (lead - worst)[:, self.support], needs - worst.sum(axis=(1, 2))
