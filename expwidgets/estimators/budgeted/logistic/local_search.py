"""One class's search: model the loss, let the model propose, and accept on the true loss."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from ....data.arrays import Floats, Indices, Integers
from ....progress import progress
from .loss import Target, calibrate, chances
from .moves import Limits, Quadratic, largest
from .rows import Rows, thinning

MAX_ROUNDS = 60
_CANDIDATES = 64
_WIDTH = 4
# A gain in log-loss per row that is not worth another round.
_NEGLIGIBLE = 2e-5
# Rows whose chance is wrong by less than this are sampled when the model is formed.
_SETTLED = 0.03
_SAMPLED_FROM = 2000
# With more of the rows in the sample, giving the rest no weight is quicker than leaving them out.
_FEW_KEPT = 0.8
# Only grey images give more cells than the first. Their model is formed on about the second.
_MANY_CELLS = 60_000_000
_MODEL_CELLS = 20_000_000


_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """The matrices are small, so more BLAS threads would only wait for each other."""
    return _controller().limit(limits=1, user_api="blas")


@dataclass(frozen=True, eq=False)
class Fit:
    """The log-odds are `scale * scores + intercept`."""

    weights: Integers
    scores: Integers
    loss: float
    scale: float
    intercept: float
    models: dict[bytes, tuple[Quadratic, Indices, Floats]] = field(default_factory=dict)
    """The Newton models at this fit, by the signs allowed. The budget plays no part in them."""


def start_from(
    rows: Rows,
    target: Target,
    weights: Integers,
    scale: float = 0.0,
    intercept: float | None = None,
) -> Fit:
    """These weights, at their best scale and intercept."""
    scores = rows.scores(weights)
    prior = np.log(target.yes.sum() / target.no.sum()) if intercept is None else intercept
    squares = np.array([weights @ weights])
    found = calibrate(scores[None], squares, target, np.array([scale]), np.array([prior]), 50)
    loss, scale, intercept = (float(part[0]) for part in found)
    return Fit(weights, scores, loss, scale, intercept)


def _whole(values: Floats, dither: Floats) -> tuple[Floats, float]:
    """The values as whole multiples of a unit, few enough that float32 adds them exactly.

    The sums are then the same in any order, and so is the model on any machine.
    """
    unit = float(np.abs(values).sum()) / 2**23 or 1.0
    return np.floor(values / unit + dither).astype(np.float32), unit


def _informative_rows(
    rows: Rows, target: Target, chance: Floats
) -> tuple[Indices | slice, Floats | float]:
    """The rows to form the model on, and the factors of their weights."""
    if len(chance) <= _SAMPLED_FROM:
        return slice(None), 1.0
    wrong = target.yes * (1 - chance) + target.no * chance
    always_kept = min(_SETTLED * (target.yes + target.no).mean(), wrong.sum() / 1000)
    importance = wrong / always_kept
    if len(chance) * rows.width > _MANY_CELLS:
        # The model only proposes. Each proposal is still judged on all the rows.
        most = max(_SAMPLED_FROM, _MODEL_CELLS // rows.width)
        for _ in range(3):
            importance *= min(1, most / importance.clip(max=1).sum())
    return thinning(importance, rows.row_hash)


def _gram(block: Floats, weights: Floats) -> Floats:
    """`(block * weights) @ block.T`. It is symmetric, so one quarter is copied from another."""
    half = len(block) // 2
    gram = np.empty((len(block), len(block)))
    gram[:half] = (block[:half] * weights) @ block.T
    gram[half:, half:] = (block[half:] * weights) @ block[half:].T
    gram[half:, :half] = gram[:half, half:].T
    return gram


def newton_model(
    rows: Rows, target: Target, limits: Limits, fit: Fit
) -> tuple[Quadratic, Indices, Floats]:
    """The Newton model on the variables in use and the most promising others.

    Returns the model, those variables, and their means under the loss's curvature.
    """
    offset = 0 if target.offset is None else target.offset
    chance = chances(fit.scale * fit.scores + (fit.intercept + offset))
    total = target.yes + target.no
    kept, factors = _informative_rows(rows, target, chance)
    kept_rows = np.arange(len(total))[kept]
    chance = chance[kept]
    expected = total[kept] * chance
    dither = rows.row_hash[kept] * 4096 % 1
    residual, residual_unit = _whole((expected - target.yes[kept]) * factors, dither)
    curve, curve_unit = _whole(expected * (1 - chance) * factors, dither)
    mass = max(float(curve.sum()), 1)
    drift = float(residual.sum())

    working = np.flatnonzero(limits.signs.any(axis=0))
    held = fit.weights[working] != 0
    if len(working) > held.sum() + 2 * _CANDIDATES:
        slope, on = rows.correlate(np.array([residual, curve]), kept_rows)[:, working]
        slope -= on * drift / mass
        promise = slope**2 / (curve_unit * on * (1 - on / mass) + target.ridge)
        promise *= limits.signs[(slope < 0).astype(int), working]
        promise[held] = np.inf
        working = working[np.sort(largest(promise, held.sum() + _CANDIDATES))]

    passes = rows.columns(working)
    if len(curve) < _FEW_KEPT * len(total):
        passes = passes.take(kept_rows, axis=1)
    elif len(curve) < len(total):
        weighted = np.zeros((2, len(total)), np.float32)
        weighted[:, kept] = residual, curve
        residual, curve = weighted
    block = passes.astype(np.float32)
    together = _gram(block, curve)
    means = together.diagonal() / mass
    H = curve_unit * (together - mass * np.outer(means, means))
    c = H @ (fit.scale * fit.weights[working]) - residual_unit * (block @ residual - drift * means)
    H[np.diag_indices_from(H)] += target.ridge + 1e-6 * H.diagonal()
    fixed_scale = None if target.offset is None else fit.scale
    return Quadratic(H, c, limits.on(working), fixed_scale), working, means


def _better(rows: Rows, target: Target, limits: Limits, fit: Fit) -> Fit | None:
    """The best of the model's proposals, if it lowers the true loss."""
    tolerance = _NEGLIGIBLE * float(target.yes.sum() + target.no.sum())
    signs = limits.signs.tobytes()
    if signs not in fit.models:
        fit.models[signs] = newton_model(rows, target, limits, fit)
    model, working, means = fit.models[signs]
    if (model.limits.budget, model.limits.max_features) != (limits.budget, limits.max_features):
        model = replace(model, limits=limits.on(working))
    current = fit.weights[working]
    has_free_scale = target.offset is None
    proposals = model.climb(current, _WIDTH, tolerance)
    if has_free_scale:
        proposals += list(model.rounded(model.swaps(current)))
    distinct = {proposal.tobytes(): proposal for proposal in proposals}
    distinct.pop(current.tobytes(), None)
    distinct.pop(np.zeros_like(current).tobytes(), None)
    if not distinct:
        return None
    tried = np.array(list(distinct.values()))
    changes = np.zeros((len(tried), len(fit.weights)), np.int64)
    changes[:, working] = tried - current
    scores = fit.scores + rows.scores(changes)
    if has_free_scale:
        scale = (tried @ model.c / ((tried @ model.H) * tried).sum(axis=1)).clip(1e-6)
    else:
        scale = np.full(len(tried), fit.scale)
    intercept = fit.intercept + fit.scale * (current @ means) - scale * (tried @ means)
    steps = 3 if has_free_scale else 1
    squares = (tried**2).sum(axis=1)
    losses, scale, intercept = calibrate(scores, squares, target, scale, intercept, steps)
    best = largest(-losses, 1)[0]
    if losses[best] > fit.loss - tolerance:
        return None
    return Fit(
        fit.weights + changes[best], scores[best], losses[best], scale[best], intercept[best]
    )


def improve(
    rows: Rows,
    target: Target,
    limits: Limits,
    fit: Fit,
    rounds: int = MAX_ROUNDS,
    optimum: Fit | None = None,
) -> Fit:
    """A fit at least as good, within the limits, from which no proposal is better.

    `optimum` is where another search ended. This one ends too if it gets there.
    """
    if limits.budget and limits.signs.any():
        with progress(range(rounds), "Searching", "round") as steps:
            for _ in steps:
                better = _better(rows, target, limits, fit)
                if better is None:
                    break
                fit = better
                if optimum is not None and np.array_equal(fit.weights, optimum.weights):
                    return optimum
    return fit
