"""From the naive Bayes optimum to a local optimum of the logistic loss."""

from dataclasses import replace

import numpy as np
from joblib import delayed

from ....data.arrays import Array
from ....data.domain import Domain
from ....progress import in_parallel
from ..solution import Settings, Solution
from .local_search import one_thread
from .moves import Limits, largest
from .rows import Rows
from .softmax import share_a_scale
from .two_classes import search_class

# Rounding to finer points than this gains nothing, and sums stay exact in float32.
_UNITS_PER_VARIABLE, _MOST_UNITS = 200, 2**22


def refine(
    domain: Domain, rows: Rows, settings: Settings, start: Array, warm: bool, n_jobs: int | None
) -> Solution:
    varies = rows.columns.any(axis=1) & ~rows.columns.all(axis=1)
    enough = max(_UNITS_PER_VARIABLE * int(varies.sum()), int(np.abs(start).sum(axis=-1).max()))
    budget = min(settings.budget, enough, _MOST_UNITS)
    limits = Limits(budget, settings.max_features, domain.owners, settings.signs & varies)
    start = start * varies
    if start.ndim == 1:
        fit = search_class(rows, 1, limits, start, warm)
        scale = fit.scale if fit.weights.any() else 1.0
        return Solution.of_two_classes(fit.weights, scale, -fit.intercept / scale)

    limits, most = replace(limits, max_features=None), settings.max_features
    # Each class is first searched against the rest. Under a shared scale, a start from a smaller
    # budget could not take finer points, and would stall.
    tasks = (delayed(search_class)(rows, c, limits, w, warm) for c, w in enumerate(start))
    with one_thread():
        fits = in_parallel(tasks, len(start), n_jobs, "Fitting", "class")
    # A class with a much finer scale than the others would outshout them.
    scales = np.array([fit.scale if fit.weights.any() else np.nan for fit in fits])
    shared = np.nanmedian(scales) if np.isfinite(scales).any() else 1
    shrink = np.nan_to_num(scales / shared).clip(max=1)[:, None]
    start = np.array([fit.weights for fit in fits])
    start = np.where(shrink < 0.7, np.rint(start * shrink).astype(np.int64), start)
    with one_thread():
        # The classes share their features, so the least useful are dropped a few at a time.
        while most is not None:
            worth = _worth(domain, rows, start)
            keep = max(most, int(np.count_nonzero(worth)) * 2 // 3)
            inside = np.isin(domain.owners, largest(worth, keep))
            limits, start = replace(limits, signs=limits.signs & inside), start * inside
            if keep == most:
                break
            start = share_a_scale(rows, limits, start, sweeps=1).weights
        return share_a_scale(rows, limits, start, sweeps=2 if warm else 4)


def _worth(domain: Domain, rows: Rows, weights: Array) -> Array:
    """How much each feature moves the classes' scores apart: a variance over the rows."""
    worth, total = np.zeros(len(domain.features)), rows.counts.sum(axis=0)
    for feature in np.unique(domain.owners[weights.any(axis=0)]):
        own = domain.variables_of(feature)
        points = (weights[:, own] - weights[:, own].mean(axis=0)) @ rows.columns[own]
        worth[feature] = ((points - points @ total[:, None] / total.sum()) ** 2 @ total).sum()
    return worth
