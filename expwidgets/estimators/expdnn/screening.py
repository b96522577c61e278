"""Cheap statistics on the inputs: which are copies, and which a restart should begin with."""

import math

import numpy as np
import torch
from torch import Tensor

from ...data.arrays import Floats, Indices
from .restart_stack import Data

_MOST_ROWS = 4000
_MOST_PAIRED = 4000
_BLOCK_INPUTS = 256
_SAME_WITHIN = 1e-5
# Standardised ranks span about this much: the square root of 12.
_RANK_SPAN = 3.47


def copies(X: Floats) -> tuple[Indices, Floats]:
    """For each centred column, the first column that it is a multiple of, and the factor.

    A column of zeros gets -1 and 0.
    """
    # Multiples of a column have the same random projections, once length and sign are divided out.
    projections = np.einsum("pr,rc->pc", np.random.RandomState(0).randn(3, len(X)), X)
    lengths = np.sqrt(np.einsum("rc,rc->c", X, X, dtype=np.float64))
    signed_lengths = np.where(projections[0] < 0, -lengths, lengths)
    fingerprints = projections / np.where(lengths > 0, signed_lengths, 1)
    originals = np.where(lengths > 0, np.arange(X.shape[1]), -1)
    order = fingerprints[0].argsort(kind="stable")
    order = order[lengths[order] > 0]
    breaks = 1 + np.flatnonzero(np.diff(fingerprints[0, order]) > _SAME_WITHIN)
    for candidates in np.split(order, breaks):
        for column in np.sort(candidates)[1:]:
            distances = np.abs(fingerprints[:, candidates] - fingerprints[:, [column]])
            same = candidates[(distances < _SAME_WITHIN).all(axis=0)]
            originals[column] = originals[same.min()]
    factors = np.zeros(len(originals))
    np.divide(signed_lengths, signed_lengths[originals], out=factors, where=originals >= 0)
    return originals, factors


def _standard(columns: Tensor) -> Tensor:
    return (columns - columns.mean(dim=0)) / (columns.std(dim=0, correction=0) + 1e-6)


def _standard_targets(y: Tensor) -> Tensor:
    """Up to ten columns of numbers or of class indicators. Two classes need only one."""
    if y.ndim == 1:
        y = torch.nn.functional.one_hot(y).float()
        if y.shape[1] == 2:
            y = y[:, 1:]
    return _standard(y)[:, :10]


def _standard_ranks(X: Tensor) -> Tensor:
    columns = _standard(X).T.contiguous()
    return _standard(torch.searchsorted(columns.sort().values, columns).T.to(X))


def _strongest_wave(ranks: Tensor, targets: Tensor) -> Tensor:
    """For each input, the largest product of a target with one of four cosines of its ranks."""
    positions = ranks / _RANK_SPAN + 0.5
    waves = (_standard(torch.cos(k * math.pi * positions)) for k in (1, 2, 3, 4))
    return torch.cat([wave.T @ targets for wave in waves], dim=1).abs().amax(dim=1)


def relevance(data: Data) -> Tensor:
    """For each input, the strongest evidence that it matters alone or with one other input.

    Gradient descent from equal weights finds a lone interaction among hundreds of inputs only by
    luck. The evidence is a z-score, less what the best of that many tests reaches by chance.
    """
    X = data.X[:_MOST_ROWS]
    targets = _standard_targets(data.y[:_MOST_ROWS])
    rows, inputs = X.shape
    ranks = torch.empty_like(X)
    alone = X.new_zeros(inputs)
    for block in torch.arange(inputs, device=X.device).split(_BLOCK_INPUTS):
        block_ranks = _standard_ranks(X[:, block])
        ranks[:, block] = block_ranks
        alone[block] = _strongest_wave(block_ranks, targets)
    scores = alone / math.sqrt(rows) - math.sqrt(2 * math.log(4 * inputs))

    paired = scores.topk(min(inputs, _MOST_PAIRED)).indices
    ranks = ranks[:, paired]
    # What the inputs explain alone would be noise in the test of pairs, so it is regressed out.
    strong_count = int((scores > 0).sum().clamp(max=rows // 10))
    strong = ranks[:, :strong_count]
    gram = strong.T @ strong + torch.eye(strong_count).to(X)
    residuals = _standard(targets - strong @ torch.linalg.solve(gram, strong.T @ targets))
    for residual in residuals.T[:3]:
        products = (ranks.T * residual) @ ranks
        best_pair = products.abs_().fill_diagonal_(0).amax(dim=1)
        together = best_pair / math.sqrt(rows) - math.sqrt(4 * math.log(len(paired)))
        scores[paired] = torch.maximum(scores[paired], together)
    return scores
