"""Whether the inputs that a network favours predict the target better than chance would.

A network can memorise noise, so its training loss proves nothing. Where no rows were held out,
this test takes their place. It visits the rows in random order, predicts each target from the
rows before it with a Gaussian process, and bets on that prediction against a random draw from the
targets that are left. If the targets are unrelated to the inputs, every bet is fair. So the
chance that a stake of 1 grows to 20 is at most 1 in 20, whatever the columns' distributions are.

The stake is split between all the bets that could have been placed, and so between all sets of
inputs of a size. That pays for the network's having chosen its set with the targets in view.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtri
from scipy.stats import rankdata

from ...data.arrays import Floats, Indices

_CONVINCING_WINNINGS = 20
MOST_ROWS = 600
# Most signals show in the small sample, which spares the large one.
_SAMPLE_SIZES = (100, MOST_ROWS)
_LEADING_INPUTS = (1, 2, 3, 5, 10)
# The squared widths of the radial kernels, as shares of the inputs' variance.
_KERNEL_WIDTHS = (1.0, 0.2)
_NOISE_SHARES = (0.05, 0.3, 0.8)
# The shares of the winnings that are put on each row.
_BOLDNESS = np.array([0.98, 0.5])


def beats_chance(X: Floats, y: Floats | Indices, ranking: Indices) -> bool:
    """Whether the leading inputs of `ranking`, or all inputs, are convincingly related to `y`.

    `y` holds class indices (rows,) or numbers (rows, outputs).
    """
    inputs = X.shape[1]
    counts = [count for count in _LEADING_INPUTS if count < inputs] + [inputs]
    sizes = sorted({min(size, len(X)) for size in _SAMPLE_SIZES})
    bets = len(sizes) * len(counts) * (1 + len(_KERNEL_WIDTHS)) * len(_NOISE_SHARES)
    needed = math.log(_CONVINCING_WINNINGS * bets * len(_BOLDNESS))
    log_total = -math.inf
    for size in sizes:
        rows = _sample(y, size)
        targets = _standard_targets(y[rows])
        ranks = rankdata(X[rows], axis=0) - (size + 1) / 2
        for count in counts:
            log_sets = math.log(math.comb(inputs, count))
            for log_winnings in _bets(ranks[:, ranking[:count]], targets):
                log_total = np.logaddexp(log_total, log_winnings - log_sets)
                if log_total > needed:
                    return True
    return False


def _sample(y: Floats | Indices, size: int) -> Indices:
    """Rows in random order. The classes are as even as they can be, so that a rare one counts."""
    generator = np.random.default_rng(0)
    rows = generator.permutation(len(y))
    if y.ndim == 1:
        classes = y[rows]
        place_in_class = rankdata(classes, "ordinal") - rankdata(classes, "min")
        rows = rows[place_in_class.argsort(kind="stable")]
    return generator.permutation(rows[:size])


def _standard_targets(y: Floats | Indices) -> Floats:
    """Columns of mean 0 and variance 1: the normal scores of numbers, or class indicators."""
    if y.ndim == 2:
        columns = ndtri(rankdata(y, axis=0) / (len(y) + 1))
    else:
        classes = np.unique(y)
        columns = y[:, None] == (classes[1:] if len(classes) == 2 else classes)
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-9)


def _bets(inputs: Floats, targets: Floats) -> Iterator[float]:
    """The log of the winnings under each kernel and level of noise."""
    variance = inputs.var(axis=0).sum()
    if variance == 0:
        return
    linear = inputs @ inputs.T / variance
    squared_distances = linear.diagonal()[:, None] + linear.diagonal() - 2 * linear
    radial = [np.exp(-squared_distances / (2 * width)) for width in _KERNEL_WIDTHS]
    for kernel in [linear, *radial]:
        for noise in _NOISE_SHARES:
            yield _log_winnings((1 - noise) * kernel + noise * np.eye(len(kernel)), targets)


def _log_winnings(covariance: Floats, targets: Floats) -> float:
    # The Cholesky factor holds each row's prediction from the rows before it, and its deviation.
    factor = np.linalg.cholesky(covariance)
    deviations = factor.diagonal()[:, None]
    predictions = targets - deviations * solve_triangular(factor, targets, lower=True)
    # Entry (i, j) is how much likelier the prediction for row i makes the target of row j.
    precisions = deviations**-2
    squares = np.square(targets).sum(axis=1)
    log_odds = (precisions * predictions) @ targets.T - (precisions - 1) * squares / 2
    log_odds[np.tril_indices(len(targets), -1)] = -np.inf
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    targets_left = np.arange(len(targets), 0, -1)
    payouts = odds.diagonal() * targets_left / odds.sum(axis=1)
    log_winnings = np.log1p(_BOLDNESS[:, None] * (payouts - 1)).sum(axis=1)
    return float(np.logaddexp.reduce(log_winnings))
