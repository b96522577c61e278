"""From the naive Bayes optimum to a local optimum of the logistic loss."""

from dataclasses import replace

import numpy as np
from joblib import delayed

from ....data.arrays import Floats, Integers
from ....data.domain import Domain
from ....progress import in_parallel
from ..solution import Settings, Solution
from .local_search import Fit, one_thread
from .moves import Limits, largest
from .rows import Rows
from .softmax import share_a_scale
from .two_classes import search_class

# Rounding to finer points than this gains nothing.
_UNITS_PER_VARIABLE = 200
# Sums up to this stay exact in float32.
MOST_UNITS = 2**22


def limits_of(domain: Domain, rows: Rows, settings: Settings, start: Integers) -> Limits:
    """What a search from `start` may do. A variable that never varies gets no weight."""
    varies = rows.varies
    enough = max(_UNITS_PER_VARIABLE * int(varies.sum()), int(np.abs(start).sum(axis=-1).max()))
    budget = min(settings.budget, enough, MOST_UNITS)
    return Limits(budget, settings.max_features, domain.owners, settings.signs & varies)


def refine(
    domain: Domain, rows: Rows, settings: Settings, start: Integers, warm: bool, n_jobs: int | None
) -> Solution:
    """Search from `start`: the naive Bayes weights, or if `warm`, a smaller budget's answer."""
    limits = limits_of(domain, rows, settings, start)
    start = start * rows.varies
    if start.ndim == 1:
        fit = search_class(rows, 1, limits, start, warm)
        scale = fit.scale if fit.weights.any() else 1.0
        return Solution.of_two_classes(fit.weights, scale, -fit.intercept / scale)

    # Each class is first searched against the rest. Under a shared scale, a start from a smaller
    # budget could not take finer points, and would stall.
    limits = replace(limits, max_features=None)
    tasks = (
        delayed(search_class)(rows, class_index, limits, weights, warm)
        for class_index, weights in enumerate(start)
    )
    with one_thread():
        weights = _on_like_scales(in_parallel(tasks, len(start), n_jobs, "Fitting", "class"))
        if settings.max_features is not None:
            limits, weights = _drop_features(domain, rows, limits, weights, settings.max_features)
        return share_a_scale(rows, limits, weights, sweeps=2 if warm else 4)


def _on_like_scales(fits: list[Fit]) -> Integers:
    """The classes' weights. Those on a much finer scale are shrunk, or they would dominate."""
    scales = np.array([fit.scale if fit.weights.any() else np.nan for fit in fits])
    shared = np.nanmedian(scales) if np.isfinite(scales).any() else 1
    shrink = np.nan_to_num(scales / shared).clip(max=1)[:, None]
    weights = np.array([fit.weights for fit in fits])
    return np.where(shrink < 0.7, np.rint(weights * shrink).astype(np.int64), weights)


def _drop_features(
    domain: Domain, rows: Rows, limits: Limits, weights: Integers, max_features: int
) -> tuple[Limits, Integers]:
    """The classes share their features, so the least useful are dropped a third at a time."""
    while True:
        worth = _worth(domain, rows, weights)
        keep = max(max_features, int(np.count_nonzero(worth)) * 2 // 3)
        is_kept = np.isin(domain.owners, largest(worth, keep))
        limits = replace(limits, signs=limits.signs & is_kept)
        weights = weights * is_kept
        if keep == max_features:
            return limits, weights
        weights = share_a_scale(rows, limits, weights, sweeps=1).weights


def _worth(domain: Domain, rows: Rows, weights: Integers) -> Floats:
    """How much each feature moves the classes' scores apart: a variance over the rows."""
    worth = np.zeros(len(domain.features))
    total = rows.counts.sum(axis=0)
    for feature in np.unique(domain.owners[weights.any(axis=0)]):
        variables = domain.variables_of(feature)
        centred = weights[:, variables] - weights[:, variables].mean(axis=0)
        points = centred @ rows.columns(variables)
        means = points @ total[:, None] / total.sum()
        worth[feature] = ((points - means) ** 2 @ total).sum()
    return worth
