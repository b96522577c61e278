"""The search for one class against the rest."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ....data.arrays import Integers
from .local_search import Fit, improve, one_thread, start_from
from .loss import Target
from .moves import Limits
from .rows import Rows

_LAST_ROUNDS = 3
_TIGHT_BUDGET = 30
_MOST_STARTS = 8

# Budgets often start from the same weights. They then share that fit and its Newton model.
_STARTS: WeakKeyDictionary[Rows, dict[bytes, Fit]] = WeakKeyDictionary()


def fitting_ridge(weights: Integers, scale: float) -> float:
    """A penalty to suit the size of the weights.

    It is strong for faint effects, which may have been picked for their noise, and weak for large.
    """
    mean_square = scale**2 * float((weights**2).sum()) / max(1, int(np.count_nonzero(weights)))
    return float(np.clip(2 * max(mean_square, 0.01) ** -1.5, 0.005, 8))


def _search_afresh(rows: Rows, target: Target, limits: Limits, start: Integers) -> Fit:
    starts = _STARTS.setdefault(rows, {}) if len(rows.counts) == 2 else {}

    def fit_at(weights: Integers) -> Fit:
        key = weights.tobytes()
        if len(starts) > _MOST_STARTS:
            starts.clear()
        if key not in starts:
            starts[key] = start_from(rows, target, weights)
        return starts[key]

    fits = [improve(rows, target, limits, fit_at(start))]
    # A tight limit makes deep local optima. Growing from nothing often finds another.
    is_tight = limits.max_features is not None or limits.budget <= _TIGHT_BUDGET
    if is_tight and start.any():
        fits.append(improve(rows, target, limits, fit_at(np.zeros_like(start)), optimum=fits[0]))
    return min(fits, key=lambda fit: float(np.float32(fit.loss)))


def search_class(rows: Rows, class_index: int, limits: Limits, start: Integers, warm: bool) -> Fit:
    """A `warm` start is the answer at a nearby budget, which needs only the last rounds."""
    others = np.delete(rows.counts, class_index, axis=0).sum(axis=0)
    target = Target(rows.counts[class_index], others)
    with one_thread():
        if warm:
            fit = start_from(rows, target, start)
        else:
            fit = _search_afresh(rows, target, limits, start)
        target = replace(target, ridge=fitting_ridge(fit.weights, fit.scale))
        fit = start_from(rows, target, fit.weights, fit.scale, fit.intercept)
        fit = improve(rows, target, limits, fit, _LAST_ROUNDS)
        divisor = np.gcd.reduce(fit.weights) or 1
        return start_from(rows, target, fit.weights // divisor, fit.scale * divisor, fit.intercept)
