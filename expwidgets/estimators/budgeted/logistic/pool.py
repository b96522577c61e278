"""Two-class cards near a given one that each lack one of its features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....data.arrays import Integers
from ..solution import Solution
from .local_search import Fit, newton_model, start_from
from .loss import Target, calibrate, check_scale
from .moves import Limits, Quadratic
from .rows import Rows
from .two_classes import fitting_ridge

_NEWTON_STEPS = 8
# A card whose loss is this many times another's lies beyond where that one's model holds.
_FAR = 2


class Found(NamedTuple):
    dropped_feature: int
    loss: float
    solution: Solution


def calibrated(rows: Rows, weights: Integers) -> Solution:
    """These points, with the scale and the intercept that a fit would give them."""
    target = Target(rows.counts[1], rows.counts[0])
    fit = start_from(rows, target, weights)
    target = replace(target, ridge=fitting_ridge(weights, fit.scale))
    fit = start_from(rows, target, weights, fit.scale, fit.intercept)
    check_scale(weights, fit.scale)
    scale = fit.scale if weights.any() else 1.0
    return Solution.of_two_classes(weights, scale, -fit.intercept / scale)


def _proposals(model: Quadratic, start: Integers) -> list[Integers]:
    """Ways to spend what a dropped feature leaves: on one new variable, or a step at a time."""
    proposals = list(model.rounded(model.swaps(start)))
    # One new variable cannot stand in for a feature that had several.
    if proposals:
        proposals += list(model.rounded(model.swaps(proposals[0])))
    return proposals + model.climb(start, 1, 0.0)[-1:]


def _tried(
    rows: Rows, target: Target, limits: Limits, fit: Fit, features: Sequence[int]
) -> list[Found]:
    """A Newton model at the fit proposes cards without each feature, and the loss judges them."""
    model, working, means = newton_model(rows, target, limits, fit)
    current = fit.weights[working]
    dropped_for: dict[tuple[int, ...], int] = {}
    for feature in features:
        stays = limits.owners[working] != feature
        narrower = replace(model.limits, signs=model.limits.signs & stays)
        for proposal in _proposals(replace(model, limits=narrower), current * stays):
            if proposal.any():
                dropped_for[tuple(proposal // np.gcd.reduce(proposal))] = feature
    if not dropped_for:
        return []
    tried = np.array(list(dropped_for))
    weights = np.zeros((len(tried), len(fit.weights)), np.int64)
    weights[:, working] = tried
    scales = (tried @ model.c / ((tried @ model.H) * tried).sum(axis=1)).clip(1e-6)
    intercepts = fit.intercept + fit.scale * (current @ means) - scales * (tried @ means)
    squares = (tried**2).sum(axis=1)
    found = calibrate(rows.scores(weights), squares, target, scales, intercepts, _NEWTON_STEPS)
    return [
        Found(feature, loss, Solution.of_two_classes(points, scale, -intercept / scale))
        for feature, points, loss, scale, intercept in zip(
            dropped_for.values(), weights, *(part.tolist() for part in found), strict=True
        )
    ]


def without_each(
    rows: Rows, limits: Limits, solution: Solution, features: Sequence[int], count: int
) -> list[Found]:
    """Cards that each lack one of the features, of which about `count` are wanted."""
    ridge = fitting_ridge(solution.weights, solution.scale)
    target = Target(rows.counts[1], rows.counts[0], ridge)
    fit = start_from(rows, target, solution.weights)
    found = _tried(rows, target, limits, fit, features)
    losses = sorted(card.loss for card in found)[:count]
    if losses and losses[-1] <= _FAR * fit.loss:
        return found
    # On nearly separable rows a model holds only close to its card, so each drop gets its own.
    for feature in features:
        stays = limits.owners != feature
        narrower = replace(limits, signs=limits.signs & stays)
        if narrower.signs.any():
            nearer = start_from(rows, target, solution.weights * stays, fit.scale, fit.intercept)
            found += _tried(rows, target, narrower, nearer, [feature])
    return found
