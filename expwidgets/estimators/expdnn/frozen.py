"""A network's answer as a function of the row alone, for predicting and for compiling."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...data.arrays import Array, Codes, Floats, Indices, Labels, Mask
from ...data.domain import Domain
from .network import ExpDNN, forward, threads_for
from .scaling import Scaling

# A matrix product adds up leftover rows in another order than whole tiles of them. Batches are
# padded to whole tiles, so that a row's last bits do not depend on its batch.
_TILE_ROWS = 48


def _affine_in_order(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    """A matrix product adds in an order that depends on the batch. This does not."""
    total = bias.expand(-1, x.shape[1])
    for column, row in zip(weight.T, x, strict=True):
        total = total + column[:, None] * row
    return total


class FrozenNetwork:
    """A float64 copy of a network, and the one routine by which it predicts and compiles."""

    def __init__(self, module: ExpDNN, scaling: Scaling) -> None:
        tensors = [tensor.detach().to("cpu", torch.float64, copy=True) for tensor in module.tensors]
        # An input whose weight is exactly zero adds exactly nothing, so it is cut out.
        self.used = np.flatnonzero(tensors[0].numpy())
        self._tensors = [tensors[0][:, self.used], tensors[1][:, self.used], *tensors[2:]]
        self._activations = module.activations
        self._scaling = Scaling(
            scaling.center[self.used], scaling.spread[self.used], scaling.fences[:, self.used]
        )
        widest = max(max(tensor.shape) for tensor in self._tensors)
        self._block_rows = _TILE_ROWS * math.ceil(2**17 / widest / _TILE_ROWS)

    def _inputs(self, block: Array) -> Tensor:
        """The scaled inputs (inputs, rows), with the last row repeated to fill its tile."""
        used = block.take(self.used, axis=1)
        padding = used[-1:].repeat(-len(used) % _TILE_ROWS, axis=0)
        return self._scaling.apply(np.concatenate([used, padding])).T

    def _blocks(self, rows: Array, run: Callable[[Tensor], Tensor]) -> Floats:
        blocks = np.split(rows, range(self._block_rows, len(rows), self._block_rows))
        with threads_for(len(blocks[0]) * sum(tensor.numel() for tensor in self._tensors)):
            parts = [run(self._inputs(block)).numpy() for block in blocks]
        outputs = np.concatenate(parts, axis=1)[:, : len(rows)].T
        if not np.isfinite(outputs).all():
            raise ValueError("the network's output overflowed. X or its weights are too large.")
        return outputs

    def outputs(self, rows: Floats | Mask) -> Floats:
        return self._blocks(rows, lambda x: forward(self._tensors, self._activations, x))

    def class_scores(self, rows: Floats | Mask) -> Floats:
        """One logit per class. Near-ties are settled in a fixed order, whatever the batch."""

        def run(x: Tensor) -> Tensor:
            scores = forward(self._tensors, self._activations, x)
            if len(scores) == 1:
                lead = scores[0].abs()
            else:
                highest, second = scores.topk(2, dim=0).values
                lead = highest - second
            # A million times what float64 loses on numbers of these sizes.
            close = lead < 1e-8 * (1 + x.abs().sum(dim=0) + scores.abs().sum(dim=0))
            if close.any():
                scores[:, close] = forward(
                    self._tensors, self._activations, x[:, close], _affine_in_order
                )
            return torch.cat([0 * scores, scores]) if len(scores) == 1 else scores

        return self._blocks(rows, run)


@dataclass(frozen=True, eq=False)
class NetworkDecision:
    """A classifying network on a finite domain."""

    network: FrozenNetwork
    domain: Domain
    classes: Labels

    @property
    def support(self) -> Indices:
        """The features that reach the network."""
        return np.unique(self.domain.owners[self.network.used])

    def decide(self, codes: Codes) -> Indices:
        return self.network.class_scores(self.domain.indicators(codes)).argmax(axis=1)
