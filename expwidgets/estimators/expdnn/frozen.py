"""A network's answer as a function of the row alone, for predicting and for compiling."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor

from ...data.arrays import Array
from ...data.domain import Domain
from .network import ExpDNN, forward, threads_for


def _affine_in_order(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    """A matrix product adds in an order that depends on the batch. This does not."""
    total = bias.expand(-1, x.shape[1])
    for column, row in zip(weight.T, x, strict=True):
        total = total + column[:, None] * row
    return total


@dataclass(frozen=True, eq=False)
class Scaling:
    """The shift and the divisor that bring each column to the size that a network trains on."""

    center: Array
    spread: Array
    fences: Array
    """The lowest and the highest number that each column is cut to first: (2, columns)."""

    @staticmethod
    def of(columns: Array, enabled: bool, fenced: bool = False) -> "Scaling":
        """To mean 0 and standard deviation 1. A constant column becomes 0.

        If `fenced`, a few cells far outside the rest are pulled in, or they would flatten it.
        """
        if (width := max(1, 2**21 // len(columns))) < columns.shape[1]:
            starts = range(0, columns.shape[1], width)
            parts = [Scaling.of(columns[:, i : i + width], enabled, fenced) for i in starts]
            return Scaling(*map(np.hstack, zip(*map(astuple, parts), strict=True)))
        fences = np.tile([[-np.inf], [np.inf]], columns.shape[1])
        if enabled and fenced and len(columns) >= 20 and columns.dtype != bool:
            few = 1 + len(columns) // 100
            low, high = np.partition(columns, [few, -1 - few], axis=0)[[few, -1 - few]]
            near = np.array([2 * low - high, 2 * high - low])
            beyond = np.array([columns.min(axis=0) < near[0], columns.max(axis=0) > near[1]])
            fences = np.where(beyond & (low < high), near, fences)
            columns = columns.clip(*fences)
        if not enabled:
            return Scaling(np.zeros(columns.shape[1]), np.ones(columns.shape[1]), fences)
        varies = columns.max(axis=0) != columns.min(axis=0)
        center = np.where(varies, columns.mean(axis=0, dtype=np.float64), columns[0])
        spread = np.where(varies, columns.std(axis=0, dtype=np.float64), 1)
        # A rare 0/1 input would otherwise be huge wherever it is on.
        is_bit = ((columns == 0) | (columns == 1)).all(axis=0)
        return Scaling(center, np.where(is_bit, 0.5, spread), fences)

    def apply(self, columns: Array) -> Tensor:
        return torch.from_numpy((np.clip(columns, *self.fences) - self.center) / self.spread)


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
        self._block_rows = math.ceil(2**17 / max(max(own.shape) for own in self._tensors))

    def _blocks(self, rows: Array, run: Callable[[Tensor], Tensor]) -> Array:
        blocks = np.split(rows, range(self._block_rows, len(rows), self._block_rows))
        inputs = (self._scaling.apply(block.take(self.used, axis=1)).T for block in blocks)
        with threads_for(len(blocks[0]) * sum(own.numel() for own in self._tensors)):
            outputs = np.concatenate([run(x).numpy() for x in inputs], axis=1).T
        if not np.isfinite(outputs).all():
            raise ValueError("the network's output overflowed. X or its weights are too large.")
        return outputs

    def outputs(self, rows: Array) -> Array:
        return self._blocks(rows, lambda x: forward(self._tensors, self._activations, x))

    def class_scores(self, rows: Array) -> Array:
        """One logit per class. Near-ties are settled in a fixed order, whatever the batch."""

        def run(x: Tensor) -> Tensor:
            scores = forward(self._tensors, self._activations, x)
            lead = (
                scores[0].abs()
                if len(scores) == 1
                else -scores.topk(2, dim=0).values.diff(dim=0)[0]
            )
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
    classes: Array

    @property
    def support(self) -> Array:
        """The features that reach the network."""
        return np.unique(self.domain.owners[self.network.used])

    def decide(self, codes: Array) -> Array:
        return self.network.class_scores(self.domain.indicators(codes)).argmax(axis=1)
