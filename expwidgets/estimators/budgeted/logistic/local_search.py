"""One class's search: model the loss, let the model propose, and accept on the true loss."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from ....data.arrays import Array
from ....progress import progress
from .loss import Target, calibrate
from .moves import Limits, Quadratic, largest
from .rows import Rows, thinning

MAX_ROUNDS = 60
_CANDIDATES = 64
_WIDTH = 4
# A gain in log-loss per row that is not worth another round.
_NEGLIGIBLE = 2e-5
# Rows whose chance is wrong by less than this are sampled when the model is formed.
_SETTLED = 0.03


_controller = cache(ThreadpoolController)


def one_thread() -> Any:
    """The matrices are small, so more BLAS threads would only wait for each other."""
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


def _whole(values: Array, dither: Array) -> tuple[Array, float]:
    """The values as whole multiples of a unit, few enough that float32 adds them exactly.

    The sums are then the same in any order, and so is the model on any machine.
    """
    unit = float(np.abs(values).sum()) / 2**23 or 1.0
    return np.floor(values / unit + dither).astype(np.float32), unit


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
    dither = rows.luck[kept] * 4096 % 1
    residual, residual_unit = _whole((expected - target.yes[kept]) * factors, dither)
    curve, curve_unit = _whole(expected * (1 - chance) * factors, dither)
    mass, drift = max(float(curve.sum()), 1), float(residual.sum())

    working = np.flatnonzero(limits.signs.any(axis=0))
    held = fit.weights[working] != 0
    if len(working) > held.sum() + 2 * _CANDIDATES:
        every = np.arange(len(total))[kept]
        slope, on = rows.correlate(np.array([residual, curve]), every)[:, working]
        slope -= on * drift / mass
        promise = slope**2 / (curve_unit * on * (1 - on / mass) + target.ridge)
        promise *= limits.signs[(slope < 0).astype(int), working]
        working = working[
            np.sort(largest(np.where(held, np.inf, promise), held.sum() + _CANDIDATES))
        ]

    block = rows.columns[working]
    block = (block if isinstance(kept, slice) else block.take(kept, axis=1)).astype(np.float32)
    together = ((block * curve) @ block.T).astype(np.float64)
    means = together.diagonal() / mass
    H = curve_unit * (together - mass * np.outer(means, means))
    c = H @ (fit.scale * fit.weights[working]) - residual_unit * (block @ residual - drift * means)
    H[np.diag_indices_from(H)] += target.ridge + 1e-6 * H.diagonal()
    fixed = None if target.offset is None else fit.scale
    return Quadratic(H, c, limits.on(working), fixed), working, means


def _better(rows: Rows, target: Target, limits: Limits, fit: Fit) -> Fit | None:
    """The best of the model's proposals, if it lowers the true loss."""
    tolerance = _NEGLIGIBLE * float(target.yes.sum() + target.no.sum())
    model, working, means = _model(rows, target, limits, fit)
    w, free_scale = fit.weights[working], target.offset is None
    proposals = model.climb(w, _WIDTH, tolerance)
    if free_scale:
        proposals += list(model.rounded(model.swaps(w)))
    distinct = {p.tobytes(): p for p in proposals if p.any() and (p != w).any()}
    if not distinct:
        return None
    tried = np.array(list(distinct.values()))
    changes = np.zeros((len(tried), len(fit.weights)), np.int64)
    changes[:, working] = tried - w
    scores, scale = fit.scores + rows.scores(changes), np.full(len(tried), fit.scale)
    if free_scale:
        scale = (tried @ model.c / ((tried @ model.H) * tried).sum(axis=1)).clip(1e-6)
    intercept = fit.intercept + fit.scale * (w @ means) - scale * (tried @ means)
    losses, scale, intercept = calibrate(
        scores, (tried**2).sum(axis=1), target, scale, intercept, 3 if free_scale else 1
    )
    i = largest(-losses, 1)[0]
    if losses[i] > fit.loss - tolerance:
        return None
    return Fit(fit.weights + changes[i], scores[i], losses[i], scale[i], intercept[i])


def improve(rows: Rows, target: Target, limits: Limits, fit: Fit, rounds: int = MAX_ROUNDS) -> Fit:
    """A fit at least as good, within the limits, from which no proposal is better."""
    if limits.budget and limits.signs.any():
        with progress(range(rounds), "Searching", "round") as steps:
            for _ in steps:
                if (better := _better(rows, target, limits, fit)) is None:
                    break
                fit = better
    return fit
