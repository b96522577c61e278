"""Several classes: each is searched in turn, against the others' scores, under one scale."""

import numpy as np
from scipy.special import logsumexp, softmax

from ....data.arrays import Array
from ....progress import progress
from ..solution import Solution
from .local_search import Fit, improve, start_from
from .loss import Target
from .moves import Limits
from .rows import Rows
from .two_classes import fitting_ridge

_ROUNDS = 3


def _loss(counts: Array, logits: Array) -> float:
    return float(counts.sum(axis=0) @ logsumexp(logits, axis=0) - (counts * logits).sum())


def _calibrate(
    counts: Array, scores: Array, penalty: float, scale: float, intercepts: Array | None
) -> tuple[float, Array]:
    """Newton steps on the scale and the intercepts. With None, there are no intercepts."""
    total, free = counts.sum(axis=0), 1 if intercepts is None else 1 + len(counts)
    point = np.append(scale, np.zeros(len(counts)) if intercepts is None else intercepts)
    best, lowest = point, np.inf
    for _ in range(40):
        logits = point[0] * scores + point[1:, None]
        loss = _loss(counts, logits) + penalty * point[0] ** 2 / 2
        if abs(loss - lowest) < 1e-7 * loss:
            break
        if loss > lowest:
            point = (point + best) / 2
            continue
        best, lowest, chance = point, loss, softmax(logits, axis=0)
        expected, spread = chance * total, scores - (chance * scores).sum(axis=0)
        residual, H = expected - counts, np.empty((len(point), len(point)))
        slope = np.append((residual * scores).sum() + penalty * point[0], residual.sum(axis=1))
        H[0, 0] = (expected * spread**2).sum() + penalty
        H[0, 1:] = H[1:, 0] = (expected * spread).sum(axis=1)
        H[1:, 1:] = np.diag(expected.sum(axis=1)) - expected @ chance.T
        point = point.copy()
        point[:free] -= np.linalg.solve(H[:free, :free] + 1e-6 * np.eye(free), slope[:free])
        point[0] = max(point[0], 1e-6)
    return float(best[0]), best[1:]


def _sweep(
    rows: Rows, limits: Limits, weights: Array, scale: float, intercepts: Array, ridge: float
) -> list[Fit]:
    """Search each class once. Its rivals are the classes already searched and those to come."""
    total, logits = rows.counts.sum(axis=0), scale * rows.scores(weights) + intercepts[:, None]
    earlier, fits = np.full(len(total), -np.inf), []
    to_come = np.logaddexp.accumulate([earlier, *logits[:0:-1]])[::-1]
    for own, w, intercept, later in zip(rows.counts, weights, intercepts, to_come, strict=True):
        target = Target(own, total - own, ridge, -np.logaddexp(earlier, later))
        fit = improve(rows, target, limits, start_from(rows, target, w, scale, intercept), _ROUNDS)
        earlier = np.logaddexp(earlier, scale * fit.scores + fit.intercept)
        fits.append(fit)
    return fits


def share_a_scale(rows: Rows, limits: Limits, weights: Array, sweeps: int) -> Solution:
    """Refine weights (classes, variables) on the softmax loss, and give them whole thresholds."""
    counts, scores = rows.counts, rows.scores(weights)
    scale, intercepts = _calibrate(
        counts, scores, Target.ridge * (weights**2).sum(), 0.0, np.log(counts.sum(axis=1))
    )
    # Chosen once: a stronger ridge shrinks the scale, which would call for a stronger one still.
    ridge = fitting_ridge(weights, scale)
    with progress(range(sweeps if weights.any() else 0), "Refining", "sweep") as steps:
        for _ in steps:
            before, fits = weights, _sweep(rows, limits, weights, scale, intercepts, ridge)
            weights = np.array([fit.weights for fit in fits])
            scores = np.array([fit.scores for fit in fits])
            intercepts = np.array([fit.intercept for fit in fits])
            scale, intercepts = _calibrate(
                counts, scores, ridge * (weights**2).sum(), scale, intercepts
            )
            if np.array_equal(weights, before):
                break
    if not weights.any():
        scale = 0.01
    # Any common shift of the thresholds is the same model, but it rounds differently.
    exact = (intercepts.mean() - intercepts) / scale
    options = np.unique(np.rint(exact + np.linspace(0, 1, 8, endpoint=False)[:, None]), axis=0)
    thresholds = min(options, key=lambda own: _loss(counts, scale * (scores - own[:, None])))
    margins = scores - thresholds[:, None]
    scale, _ = _calibrate(counts, margins, ridge * (weights**2).sum(), scale, None)
    return Solution(weights, thresholds.astype(np.int64), scale)
