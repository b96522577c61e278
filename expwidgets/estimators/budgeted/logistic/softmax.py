"""Several classes: each is searched in turn, against the others' scores, under one scale."""

import numpy as np
from scipy.special import softmax

from ....data.arrays import Floats, Integers
from ....progress import progress
from ..solution import Solution
from .local_search import Fit, improve, start_from
from .loss import Target, check_scale
from .moves import Limits
from .rows import Rows
from .two_classes import fitting_ridge

_ROUNDS = 3
_NEWTON_STEPS = 40


def _loss(counts: Floats, logits: Floats) -> float:
    # scipy's logsumexp takes four times as long, for cases that cannot come up here.
    leads = logits - logits.max(axis=0)
    return float(counts.sum(axis=0) @ np.log(np.exp(leads).sum(axis=0)) - np.vdot(counts, leads))


def _derivatives(
    counts: Floats, scores: Floats | Integers, logits: Floats, penalty: float, scale: float
) -> tuple[Floats, Floats]:
    """The loss's gradient and Hessian in the scale, which comes first, and the intercepts."""
    chance = softmax(logits, axis=0)
    expected = chance * counts.sum(axis=0)
    residual = expected - counts
    spread = scores - (chance * scores).sum(axis=0)
    gradient = np.append((residual * scores).sum() + penalty * scale, residual.sum(axis=1))
    hessian = np.empty((len(gradient), len(gradient)))
    hessian[0, 0] = (expected * spread**2).sum() + penalty
    hessian[0, 1:] = hessian[1:, 0] = (expected * spread).sum(axis=1)
    hessian[1:, 1:] = np.diag(expected.sum(axis=1)) - expected @ chance.T
    return gradient, hessian


def _calibrate(
    counts: Floats,
    scores: Floats | Integers,
    penalty: float,
    scale: float,
    intercepts: Floats | None,
) -> tuple[float, Floats]:
    """Newton steps on the scale and the intercepts. With None, there are no intercepts."""
    free = 1 if intercepts is None else 1 + len(counts)
    point = np.append(scale, np.zeros(len(counts)) if intercepts is None else intercepts)
    best = point
    lowest = np.inf
    for _ in range(_NEWTON_STEPS):
        logits = point[0] * scores + point[1:, None]
        loss = _loss(counts, logits) + penalty * point[0] ** 2 / 2
        if abs(loss - lowest) < 1e-7 * loss:
            break
        if loss > lowest:
            point = (point + best) / 2
            continue
        best = point
        lowest = loss
        gradient, hessian = _derivatives(counts, scores, logits, penalty, point[0])
        damped = hessian[:free, :free] + 1e-6 * np.eye(free)
        point = point.copy()
        point[:free] -= np.linalg.solve(damped, gradient[:free])
        point[0] = max(point[0], 1e-6)
    return float(best[0]), best[1:]


def _sweep(
    rows: Rows, limits: Limits, weights: Integers, scale: float, intercepts: Floats, ridge: float
) -> list[Fit]:
    """Search each class once. Its rivals are the classes already searched and those to come."""
    total = rows.counts.sum(axis=0)
    logits = scale * rows.scores(weights) + intercepts[:, None]
    earlier = np.full(len(total), -np.inf)
    later = np.logaddexp.accumulate([earlier, *logits[:0:-1]])[::-1]
    fits = []
    for class_index, members in enumerate(rows.counts):
        rivals = np.logaddexp(earlier, later[class_index])
        target = Target(members, total - members, ridge, -rivals)
        fit = start_from(rows, target, weights[class_index], scale, intercepts[class_index])
        fit = improve(rows, target, limits, fit, _ROUNDS)
        earlier = np.logaddexp(earlier, scale * fit.scores + fit.intercept)
        fits.append(fit)
    return fits


def _whole_thresholds(counts: Floats, scores: Integers, scale: float, intercepts: Floats) -> Floats:
    """Any common shift of the thresholds is the same model, so take the one that rounds best."""
    exact = (intercepts.mean() - intercepts) / scale
    shifts = np.linspace(0, 1, 8, endpoint=False)
    options = np.unique(np.rint(exact + shifts[:, None]), axis=0)
    return min(options, key=lambda option: _loss(counts, scale * (scores - option[:, None])))


def share_a_scale(rows: Rows, limits: Limits, weights: Integers, sweeps: int) -> Solution:
    """Refine weights (classes, variables) on the softmax loss, and give them whole thresholds."""
    counts = rows.counts
    scores = rows.scores(weights)
    penalty = Target.ridge * (weights**2).sum()
    scale, intercepts = _calibrate(counts, scores, penalty, 0.0, np.log(counts.sum(axis=1)))
    if not sweeps:
        check_scale(weights, scale)
    # Chosen once: a stronger ridge shrinks the scale, which would call for a stronger one still.
    ridge = fitting_ridge(weights, scale)
    with progress(range(sweeps if weights.any() else 0), "Refining", "sweep") as steps:
        for _ in steps:
            before = weights
            fits = _sweep(rows, limits, weights, scale, intercepts, ridge)
            weights = np.array([fit.weights for fit in fits])
            scores = np.array([fit.scores for fit in fits])
            intercepts = np.array([fit.intercept for fit in fits])
            penalty = ridge * (weights**2).sum()
            scale, intercepts = _calibrate(counts, scores, penalty, scale, intercepts)
            if np.array_equal(weights, before):
                break
    if not weights.any():
        scale = 0.01
    thresholds = _whole_thresholds(counts, scores, scale, intercepts)
    margins = scores - thresholds[:, None]
    scale, _ = _calibrate(counts, margins, ridge * (weights**2).sum(), scale, None)
    return Solution(weights, thresholds.astype(np.int64), scale)
