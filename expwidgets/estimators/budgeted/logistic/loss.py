"""The true loss of integer scores, at their best scale and intercept."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats, Integers

_LEAST_SCALE = 1e-6
# Higher odds would overflow.
_MOST_LOG_ODDS = 600


@dataclass(frozen=True, eq=False)
class Target:
    """The weight of each row for and against one class."""

    yes: Floats
    no: Floats
    ridge: float = 0.1
    """The penalty is half this times the sum of the squared real weights, scale × weight. It keeps
    the scale finite on separable data, and the probabilities modest on small data."""
    offset: Floats | None = None
    """Log-odds that other classes' scores add to each row. With them, the scale is held fixed."""


def chances(log_odds: Floats) -> Floats:
    """scipy's `expit`, which is several times slower than numpy's `exp`."""
    return 1 / (1 + np.exp(np.minimum(-log_odds, _MOST_LOG_ODDS)))


def check_scale(weights: Integers, scale: float) -> None:
    """Refuse points that were set by hand, if no scale above 0 suits them."""
    if weights.any() and scale <= 0:
        raise ValueError(
            "on these rows, a higher score does not make its class likelier, so a card with these "
            "points cannot be calibrated. Check their signs."
        )


def _histograms(scores: Integers, target: Target) -> tuple[Floats, Floats, Floats]:
    """Whole scores take few values, so the rows that share one can be added up first."""
    low = scores.min(axis=1, keepdims=True)
    bins = scores - low
    width = int(bins.max()) + 1
    if width > scores.shape[1]:
        return scores.astype(np.float64), target.yes, target.no
    yes = np.array([np.bincount(candidate, target.yes, width) for candidate in bins], float)
    no = np.array([np.bincount(candidate, target.no, width) for candidate in bins], float)
    return (low + np.arange(width)).astype(np.float64), yes, no


def _calibrate_intercept(
    margins: Floats, penalty: float, intercept: float, target: Target, steps: int
) -> tuple[float, float]:
    """The lowest loss at a fixed scale, and its intercept. The rows' offsets allow no histogram."""
    total = target.yes + target.no
    total_yes = target.yes.sum()
    fixed_loss = penalty - target.yes @ margins
    lowest = np.inf
    best = intercept
    for step in range(steps + 1):
        log_odds = margins + intercept
        odds = np.exp(np.minimum(log_odds, _MOST_LOG_ODDS))
        softplus = np.maximum(np.log1p(odds), log_odds)
        loss = total @ softplus - total_yes * intercept + fixed_loss
        gain = lowest - loss
        if gain > 0:
            lowest = loss
            best = intercept
        if step == steps or abs(gain) < 1e-7:
            break
        if gain > 0:
            against = 1 / (1 + odds)
            expected = total * odds * against
            shift = (total_yes - expected.sum()) / (expected @ against + 1e-9)
            intercept += np.clip(shift, -4, 4)
        else:
            intercept = (intercept + best) / 2
    return lowest, best


def calibrate(
    scores: Integers,
    squares: Integers,
    target: Target,
    scale: Floats,
    intercept: Floats,
    steps: int,
) -> tuple[Floats, Floats, Floats]:
    """Damped Newton steps for each row of `scores`, whose weights' squares sum to `squares`.

    Returns the lowest loss that each reached, with its scale and intercept.
    """
    if target.offset is not None:
        penalties = target.ridge * squares * scale**2 / 2
        results = []
        for i, candidate in enumerate(scores):
            margins = scale[i] * candidate + target.offset
            results.append(_calibrate_intercept(margins, penalties[i], intercept[i], target, steps))
        losses, intercepts = np.array(results).T
        return losses, scale, intercepts
    values, yes, no = _histograms(scores, target)
    total = yes + no
    penalty = target.ridge * squares
    best = np.array([np.full(len(scores), np.inf), scale, intercept])
    for step in range(steps + 1):
        log_odds = scale[:, None] * values + intercept[:, None]
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        loss = (total * softplus - yes * log_odds).sum(axis=1) + penalty * scale**2 / 2
        gain = best[0] - loss
        better = gain > 0
        best = np.where(better, [loss, scale, intercept], best)
        if step == steps or np.abs(gain).max() < 1e-7:
            break
        chance = chances(log_odds)
        expected = total * chance
        residual = expected - yes
        curve = expected * (1 - chance)
        mass = curve.sum(axis=1) + 1e-9
        centre = (curve * values).sum(axis=1) / mass
        spread = values - centre[:, None]
        slope = (residual * spread).sum(axis=1) + penalty * scale
        change = -slope / ((curve * spread**2).sum(axis=1) + penalty + 1e-9)
        change = np.maximum(change, _LEAST_SCALE - scale)
        shift = (-residual.sum(axis=1) / mass).clip(-4, 4) - centre * change
        # A step that raised the loss is halved.
        scale = np.where(better, scale + change, (scale + best[1]) / 2)
        intercept = np.where(better, intercept + shift, (intercept + best[2]) / 2)
    return best[0], best[1], best[2]
