"""The search for one class against the rest."""

from dataclasses import replace

import numpy as np

from ....data.arrays import Array
from .local_search import Fit, improve, one_thread, start_from
from .loss import Target
from .moves import Limits
from .rows import Rows

_LAST_ROUNDS = 3


def fitting_ridge(weights: Array, scale: float) -> float:
    """A penalty to suit the weights' size: strong for faint effects, which may have been picked
    for their noise, and weak for large ones."""
    mean_square = scale**2 * float((weights**2).sum()) / max(1, int(np.count_nonzero(weights)))
    return float(np.clip(2 * max(mean_square, 0.01) ** -1.5, 0.005, 8))


def search_class(rows: Rows, c: int, limits: Limits, start: Array, warm: bool) -> Fit:
    """A `warm` start is the answer at a nearby budget, which needs no second start beside it."""
    target = Target(rows.counts[c], np.delete(rows.counts, c, axis=0).sum(axis=0))
    with one_thread():
        if warm:
            fit = start_from(rows, target, start)
        else:
            # A tight limit makes deep local optima. Growing from nothing often finds another.
            tight = limits.max_features is not None or limits.budget <= 30
            starts = [start, 0 * start] if tight and start.any() else [start]
            fits = [improve(rows, target, limits, start_from(rows, target, w)) for w in starts]
            fit = min(fits, key=lambda fit: float(np.float32(fit.loss)))
        target = replace(target, ridge=fitting_ridge(fit.weights, fit.scale))
        fit = improve(
            rows,
            target,
            limits,
            start_from(rows, target, fit.weights, fit.scale, fit.intercept),
            _LAST_ROUNDS,
        )
        common = np.gcd.reduce(fit.weights) or 1
        return start_from(rows, target, fit.weights // common, fit.scale * common, fit.intercept)
