"""A neuron: one table of points per feature, summed and compared with a threshold."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...data.arrays import Array, Codes, Indices, Labels, Points, TableLike
from ...data.domain import Domain
from ...data.table import Schema
from ...data.wording import plain
from ...stored import StoredValue
from .neuron_reader import read_neuron

# Sums and differences of anything below this fit in int64.
MAX_MAGNITUDE = 2**60
_BLOCK_CELLS = 2**18


def _exact(numbers: object, what: str) -> Array:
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
    size = sum(map(abs, exact))
    if size > 10**300:
        raise ValueError(f"{what} must stay below 1e300. Scale them down.")
    whole = size < MAX_MAGNITUDE and all(number.denominator == 1 for number in exact)
    return np.array(exact, np.int64 if whole else object).reshape(given.shape)


def _aligned(weights: Array, threshold: Array) -> tuple[Array, Array]:
    """Check the shapes. A single score gets flat weights, and a whole threshold if they are."""
    if threshold.ndim:
        if weights.ndim != 2 or threshold.shape != weights.shape[:1] or len(threshold) < 2:
            raise ValueError("with a threshold per class, weights needs a row per class.")
        return weights, threshold
    if weights.ndim not in (1, 2):
        raise ValueError("weights must be a list of numbers, or an image of them.")
    if weights.dtype != object:
        threshold = _exact(math.ceil(threshold.item()), "the threshold")
    return weights.ravel(), threshold


def _in_common_units(weights: Array, threshold: Array) -> tuple[Points, Points]:
    """Both multiplied by their common denominator, so that every sum is exact."""
    if object not in (weights.dtype, threshold.dtype):
        return weights, threshold
    numbers = weights.ravel().tolist() + threshold.ravel().tolist()
    denominator = math.lcm(*(number.denominator for number in numbers))
    whole = np.array([int(number * denominator) for number in numbers], object)
    whole_weights, whole_threshold = np.split(whole, [weights.size])
    return whole_weights.reshape(weights.shape), whole_threshold.reshape(threshold.shape)


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def _for_display(exact: Array) -> Array:
    """A read-only copy, with fractions as floats."""
    return _read_only(exact.astype(float if exact.dtype == object else np.int64))


def _unwrapped(array: Array) -> Any:
    """The Python number in an array with no axes. Any other array stays as it is."""
    return array if array.ndim else array.item()


def _winners(margins: Array) -> Indices:
    """Each row's class, from its scores less the thresholds."""
    return margins.argmax(axis=1) if margins.ndim == 2 else (margins >= 0).astype(np.intp)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Neuron(StoredValue):
    """Predicts `classes[1]` where `variables @ weights >= threshold`, else `classes[0]`.

    With a threshold per class, the class with the highest `variables @ weights.T - threshold`
    wins, and a tie goes to the first. Floats are added exactly.

    Parameters
    ----------
    weights : array-like
        One number per variable, or (classes, variables) with a threshold per class. Without a
        domain, weights shaped (height, width) and one threshold make the features pixels.
    threshold : float or array-like
        One number, or one per class.
    domain : Domain, optional
        The features and their variables. By default, each weight has a 0/1 feature.
    classes : array-like, optional
        The labels. By default 0, 1 and so on.

    Attributes
    ----------
    points : ndarray of shape (scores, features, most values)
        What each value of each feature adds to each score, as exact whole numbers.
    support : ndarray of int
        The features whose value matters to a score.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.Neuron([3, -2, 1], 2, classes=["no", "yes"]).predict([[1, 0, 0]]).tolist()
    ['yes']
    """

    weights: Array
    threshold: float | Array
    domain: Domain
    classes: Labels
    points: Points
    support: Indices
    _threshold_points: Any
    """The threshold in the units of `points`: an int, or an array with one per class."""
    _given: tuple[Array, Array]
    """The exact weights and threshold."""

    def __init__(
        self,
        weights: ArrayLike | Sequence[Fraction],
        threshold: ArrayLike | Fraction,
        domain: Domain | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        weights = _exact(weights, "weights")
        threshold = _exact(threshold, "the threshold")
        input_shape = weights.shape[1:] if threshold.ndim else weights.shape
        class_count = len(threshold) if threshold.ndim else 2
        weights, threshold = _aligned(weights, threshold)
        if domain is None and not weights.size:
            raise ValueError("weights is empty. Give one per variable.")
        domain = domain or Domain.binary(Schema.of_shape(input_shape))
        if weights.shape[-1] != len(domain.owners):
            raise ValueError(f"{weights.shape[-1]} weights for {len(domain.owners)} variables.")
        classes = np.arange(class_count) if classes is None else np.array(classes)
        if classes.shape != (class_count,):
            raise ValueError(f"this neuron has {class_count} classes, not {classes.tolist()!r}.")

        whole_weights, whole_threshold = _in_common_units(weights, threshold)
        points = domain.tabulate(np.atleast_2d(whole_weights))
        support = np.flatnonzero((points != points[..., :1]).any(axis=(0, 2)))
        # The dataclass is frozen, so its fields cannot be assigned.
        vars(self).update(
            weights=_for_display(weights),
            threshold=_unwrapped(_for_display(threshold)),
            domain=domain,
            classes=_read_only(classes),
            points=_read_only(points),
            support=_read_only(support),
            _threshold_points=_unwrapped(whole_threshold),
            _given=(weights, threshold),
        )

    @staticmethod
    def read(path: str | os.PathLike[str]) -> "Neuron":
        r"""Read a .neuron file. Its decimals count exactly as they are written.

        Parameters
        ----------
        path : str or path
            A file with the lines ``size:``, ``weights:`` and ``threshold:``.

        Returns
        -------
        Neuron

        Examples
        --------
        >>> import expwidgets as ew
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "a.neuron")
        ...     _ = path.write_text("size: 2\nweights: 0.1 0.7\nthreshold: 0.8")
        ...     ew.Neuron.read(path).predict([[1, 1]]).tolist()
        [1]
        """
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        return Neuron(*read_neuron(text, str(path)))

    @property
    def is_whole(self) -> bool:
        """Whether the weights and thresholds are whole numbers, below 2**60 together."""
        return self.points.dtype != object

    def _arguments(self) -> dict[str, Any]:
        """The constructor's arguments, which are what a file stores."""
        weights, threshold = self._given
        return {
            "weights": weights,
            "threshold": _unwrapped(threshold),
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
    def _steps(self) -> tuple[Points, list[tuple[int, Indices, Array]]]:
        """The scores at every feature's first value, and a step for each other value.

        A step holds the value, the features whose points it changes, and those changes.
        """
        changes = (self.points - self.points[..., :1]).T * self.domain.exists.T[:, :, None]
        # Floats add whole numbers exactly while the sums are small, and much faster.
        dtype = np.float32 if np.abs(changes).sum(dtype=float) < 2**24 else np.int64
        steps: list[tuple[int, Indices, Array]] = []
        for value, change in enumerate(changes):
            features = np.flatnonzero(change.any(axis=1))
            if len(features):
                steps.append((value, features, change[features].astype(dtype)))
        return self.points[..., 0].sum(axis=1), steps

    @cached_property
    def _with_points(self) -> Indices:
        return np.flatnonzero(self.points.any(axis=(0, 2)))

    def scores(self, codes: Codes) -> Points:
        """`variables @ weights.T` for each encoded row, in the units of `points`."""
        if not self.is_whole:
            total = self.points[:, np.arange(codes.shape[1]), codes].sum(axis=2).T
            return total if self.weights.ndim == 2 else total[:, 0]
        if len(codes) == 1:
            # For one row, a lookup is quicker than a pass for each value.
            features = self._with_points
            total = self.points[:, features, codes[0, features].astype(np.intp)].sum(axis=1)
            return total[None] if self.weights.ndim == 2 else total
        base, steps = self._steps
        total = np.tile(base, (len(codes), 1))
        for value, features, step in steps:
            block = max(1, _BLOCK_CELLS // len(features))
            for start in range(0, len(codes), block):
                has_value = (codes[start : start + block, features] == value).astype(step.dtype)
                total[start : start + block] += (has_value @ step).astype(np.int64)
        return total if self.weights.ndim == 2 else total[:, 0]

    def decide(self, codes: Codes) -> Indices:
        """Each encoded row's position in `classes`."""
        if self.is_whole:
            return _winners(self.scores(codes) - self._threshold_points)
        # Floats settle all but the near-ties.
        margins = self.domain.indicators(codes) @ self.weights.T - self.threshold
        winners = _winners(margins)
        if margins.ndim == 1:
            leads = np.abs(margins)
        else:
            ranked = np.sort(margins)
            leads = ranked[:, -1] - ranked[:, -2]
        magnitude = np.abs(self.weights).sum() + np.abs(self.threshold).sum()
        close = leads <= 1e-9 * magnitude + 1e-300
        winners[close] = _winners(self.scores(codes[close]) - self._threshold_points)
        return winners

    def predict(self, X: TableLike) -> Labels:
        """The class of each row.

        Parameters
        ----------
        X : table
            Rows, or images.

        Returns
        -------
        ndarray of shape (rows,)

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Neuron([3, -2, 1], 2).predict([[1, 0, 0], [1, 1, 0]]).tolist()
        [1, 0]
        """
        return self.classes[self.decide(self.domain.encode(X, self.support))]

    def contest(self, class_index: int) -> tuple[Points, Points]:
        """What a class must do to win: against each rival, gain at least what it needs.

        Returns the gains (rivals, support, most values), each over its feature's worst value,
        and the needs (rivals,).
        """
        thresholds = self._threshold_points
        if self.weights.ndim == 2:
            rivals = np.delete(np.arange(len(self.classes)), class_index)
            lead = self.points[class_index] - self.points[rivals]
            # A tie goes to the first class, so an earlier rival must be beaten by a point.
            tie_break = (rivals < class_index).astype(self.points.dtype)
            needs = thresholds[class_index] - thresholds[rivals] + tie_break
        elif class_index == 1:
            lead = self.points
            needs = np.array([thresholds], self.points.dtype)
        else:
            lead = -self.points
            needs = np.array([1 - thresholds], self.points.dtype)
        worst = lead.min(axis=2, keepdims=True)
        return (lead - worst)[:, self.support], needs - worst.sum(axis=(1, 2))
