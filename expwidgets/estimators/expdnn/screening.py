"""Cheap statistics on the inputs: which are copies, and which a restart should begin with."""

import math

import numpy as np
import torch
from torch import Tensor

from ...data.arrays import Array
from .restart_stack import Data

_MOST_ROWS, _MOST_PAIRED, _BLOCK_INPUTS = 4000, 4000, 256


def copies(X: Array) -> tuple[Array, Array]:
    """For centred columns: the first that each is a multiple of (-1 for zeros), and the factor."""
    probe = np.einsum("pr,rc->pc", np.random.RandomState(0).randn(3, len(X)), X)
    sizes = np.sqrt(np.einsum("rc,rc->c", X, X, dtype=np.float64))
    signed = np.where(probe[0] < 0, -sizes, sizes)
    prints = probe / np.where(sizes > 0, signed, 1)
    first, order = np.where(sizes > 0, np.arange(X.shape[1]), -1), prints[0].argsort(kind="stable")
    order = order[sizes[order] > 0]
    for run in np.split(order, 1 + np.flatnonzero(np.diff(prints[0, order]) > 1e-5)):
        for column in np.sort(run)[1:]:
            same = (np.abs(prints[:, run] - prints[:, [column]]) < 1e-5).all(axis=0)
            first[column] = first[run[same].min()]
    return first, np.divide(signed, signed[first], out=np.zeros(len(first)), where=first >= 0)


def _standard(columns: Tensor) -> Tensor:
    return (columns - columns.mean(dim=0)) / (columns.std(dim=0, correction=0) + 1e-6)


def promise(data: Data) -> Tensor:
    """For each input, the strongest evidence that it matters alone or with one other input.

    Gradient descent from equal weights finds a lone interaction among hundreds of inputs only by
    luck. The evidence is a z-score, less what the best of that many tests reaches by chance.
    """
    X, y = data.X[:_MOST_ROWS], data.y[:_MOST_ROWS]
    (rows, inputs), targets = X.shape, y if y.ndim == 2 else torch.nn.functional.one_hot(y).to(X)
    is_pair = y.ndim == 1 and targets.shape[1] == 2
    targets = _standard(targets[:, 1:] if is_pair else targets)[:, :10]
    ranks, alone = torch.empty_like(X), X.new_zeros(inputs)
    for block in torch.arange(inputs, device=X.device).split(_BLOCK_INPUTS):
        columns = _standard(X[:, block]).T.contiguous()
        own = _standard(torch.searchsorted(columns.sort().values, columns).T.to(X))
        shapes = (_standard(torch.cos(k * math.pi * (own / 3.47 + 0.5))) for k in (1, 2, 3, 4))
        ranks[:, block] = own
        alone[block] = torch.cat([shape.T @ targets for shape in shapes], dim=1).abs().amax(dim=1)
    evidence = alone / math.sqrt(rows) - math.sqrt(2 * math.log(4 * inputs))
    paired = evidence.topk(min(inputs, _MOST_PAIRED)).indices
    ranks = ranks[:, paired]
    # What the inputs explain alone would be noise in the test of pairs.
    strong = ranks[:, : int((evidence > 0).sum().clamp(max=rows // 10))]
    gram = strong.T @ strong + torch.eye(strong.shape[1]).to(X)
    for target in _standard(targets - strong @ torch.linalg.solve(gram, strong.T @ targets)).T[:3]:
        pairs = ((ranks.T * target) @ ranks).abs_().fill_diagonal_(0).amax(dim=1)
        together = pairs / math.sqrt(rows) - math.sqrt(4 * math.log(len(paired)))
        evidence[paired] = torch.maximum(evidence[paired], together)
    return evidence
