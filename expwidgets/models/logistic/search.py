"""One class's search: model the loss, let the model propose, and accept on the true loss."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from ...data.columns import Array
from .loss import Target, calibrate
from .moves import Limits, Quadratic
from .rows import Rows, thinning

MAX_ROUNDS = 60
_CANDIDATES = 64
_WIDTH = 4
# Rows whose chance is wrong by less than this are sampled when the model is formed.
_SETTLED = 0.03


_controller = cache(ThreadpoolController)


def one_thread() -> Any:
    """BLAS adds in another order on more threads, which could tip a near-tie to another model."""
    return _controller().limit(limits=1, user_api="blas")


@dataclass(frozen=True, eq=False)
class Fit:
    """The log-odds are `scale * scores + intercept`."""

    weights: Array
    scores: Array
    loss: float
    scale: float
    intercept: float


def start_from(
    rows: Rows, target: Target, weights: Array, scale: float = 0.0, intercept: float | None = None
) -> Fit:
    scores = rows.scores(weights)
    prior = np.log(target.yes.sum() / target.no.sum()) if intercept is None else intercept
    squares = np.array([weights @ weights])
    found = calibrate(scores[None], squares, target, np.array([scale]), np.array([prior]), 50)
    return Fit(weights, scores, *(float(part[0]) for part in found))


def _model(rows: Rows, target: Target, limits: Limits, fit: Fit) -> tuple[Quadratic, Array, Array]:
    """The Newton model on the variables in use and the most promising others; those variables;
    and their means under the loss's curvature."""
    offset = 0 if target.offset is None else target.offset
    chance, total = expit(fit.scale * fit.scores + (fit.intercept + offset)), target.yes + target.no
    kept: Any = slice(None)
    factors: Any = 1.0
    if len(chance) > 2000:
        wrong = target.yes * (1 - chance) + target.no * chance
        kept, factors = thinning(
            wrong / min(_SETTLED * total.mean(), wrong.sum() / 1000), rows.luck
        )
    chance = chance[kept]
    expected = total[kept] * chance
    residual, curve = (expected - target.yes[kept]) * factors, expected * (1 - chance) * factors
    mass = curve.sum() + 1e-9
    residual = residual - residual.sum() / mass * curve

    working = np.flatnonzero(limits.signs.any(axis=0))
    held = fit.weights[working] != 0
    if len(working) > held.sum() + 2 * _CANDIDATES:
        every = np.arange(len(total))[kept]
        slope, on = rows.correlate(np.array([residual, curve]), every)[:, working]
        promise = slope**2 / (on * (1 - on / mass).clip(0) + target.ridge)
        promise *= limits.signs[(slope < 0).astype(int), working]
        order = np.argsort(-np.where(held, np.inf, promise), kind="stable")
        working = working[np.sort(order[: held.sum() + _CANDIDATES])]

    block = rows.columns[working]
    block = (block if isinstance(kept, slice) else block.take(kept, axis=1)).astype(np.float32)
    slope, on = np.array([residual, curve], np.float32) @ block.T
    means = on.astype(np.float64) / mass
    block -= means.astype(np.float32)[:, None]
    block *= np.sqrt(curve, dtype=np.float32)
    H = (block @ block.T).astype(np.float64)
    c = H @ (fit.scale * fit.weights[working]) - slope
    H[np.diag_indices_from(H)] += target.ridge + 1e-6 * H.diagonal()
    fixed = None if target.offset is None else fit.scale
    return Quadratic(H, c, limits.on(working), fixed), working, means


def improve(rows: Rows, target: Target, limits: Limits, fit: Fit, rounds: int = MAX_ROUNDS) -> Fit:
    """A fit at least as good, within the limits, from which no proposal is better."""
    if not (limits.budget and limits.signs.any()):
        return fit
    for _ in range(rounds):
        tolerance = 2e-5 * fit.loss + 1e-3
        model, working, means = _model(rows, target, limits, fit)
        w = fit.weights[working]
        proposals = model.climb(w, _WIDTH, tolerance)
        if target.offset is None:
            proposals += list(model.rounded(model.swaps(w)))
        distinct = {p.tobytes(): p for p in proposals if p.any() and (p != w).any()}
        if not distinct:
            break
        tried = np.array(list(distinct.values()))
        changes = np.zeros((len(tried), len(fit.weights)), np.int64)
        changes[:, working] = tried - w
        scores = fit.scores + rows.scores(changes)
        scale = np.full(len(tried), fit.scale)
        if target.offset is None:
            scale = (tried @ model.c / ((tried @ model.H) * tried).sum(axis=1)).clip(1e-6)
        intercept = fit.intercept + fit.scale * (w @ means) - scale * (tried @ means)
        steps = 3 if target.offset is None else 1
        losses, scale, intercept = calibrate(
            scores, (tried**2).sum(axis=1), target, scale, intercept, steps
        )
        best = losses.argmin()
        if losses[best] > fit.loss - tolerance:
            break
        fit = Fit(
            fit.weights + changes[best], scores[best], losses[best], scale[best], intercept[best]
        )
    return fit
