"""A frozen feed-forward network, whose answer for a row never depends on the other rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.arrays import Array, Floats, Indices, Mask


def _tanh(z: Floats) -> Floats:
    """Twice as fast as numpy's, and within 3e-16 of it."""
    with np.errstate(over="ignore"):
        values = np.exp(z + z)
    values += 1
    np.divide(-2, values, out=values)
    values += 1
    return values


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": _tanh,
    "sigmoid": lambda z: _tanh(z / 2) / 2 + 0.5,
}

Feeding = Callable[[Array], Floats]
"""Turns some rows into a network's inputs."""
Reading = Callable[[Floats], tuple[Indices, Floats]]
"""Turns outputs into class numbers, and how far each row is from another class."""

# A matrix product adds up in an order that depends on its shape. Rows go through in tiles of one
# shape, so that a row's last bits do not depend on its batch.
_TILE_ROWS = 48
_BLOCK_CELLS = 2**16
# A million times what float64 loses, as a share of the numbers that it adds.
_NEAR_TIE = 1e-8


@dataclass(frozen=True, eq=False)
class Layer:
    """`activation(x @ weights + bias)`, in float64.

    `weights` is (inputs, outputs), or (inputs,) for a layer that scales each input by itself.
    """

    weights: Floats
    bias: Floats
    activation: str = "linear"

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", np.array(self.weights, np.float64, order="C"))
        object.__setattr__(self, "bias", np.array(self.bias, np.float64))

    def linear(self, x: Floats) -> Floats:
        return x * self.weights if self.weights.ndim == 1 else x @ self.weights


@dataclass(frozen=True, eq=False)
class Network:
    """A chain of layers. A classifier has one output for each class, or one logit for two."""

    layers: tuple[Layer, ...]
    is_float32: bool = False
    """Whether the model that this copies computes in float32. Proofs then cover its rounding."""

    @cached_property
    def is_read(self) -> Mask:
        """Which inputs have a path of nonzero weights to an output."""
        reaches = np.ones(len(self.layers[-1].bias), bool)
        for layer in reversed(self.layers):
            is_nonzero = layer.weights != 0
            reaches = is_nonzero & reaches if is_nonzero.ndim == 1 else is_nonzero @ reaches
        return reaches

    def forward(self, x: Floats) -> Floats:
        """The outputs, whose last bits may depend on the batch."""
        with np.errstate(over="ignore", invalid="ignore"):
            for layer in self.layers:
                x = layer.linear(x)
                x += layer.bias
                x = ACTIVATIONS[layer.activation](x)
        if not np.isfinite(x).all():
            raise ValueError("the network's output overflowed. X or its weights are too large.")
        return x

    @cached_property
    def _block_rows(self) -> int:
        """How many rows stay in the processor's cache."""
        widest = max(max(layer.weights.shape) for layer in self.layers)
        return _TILE_ROWS * (1 + _BLOCK_CELLS // (widest * _TILE_ROWS))

    def _tiled(self, inputs: Floats) -> Floats:
        rows, width = inputs.shape
        tiles = -(-rows // _TILE_ROWS)
        if rows % _TILE_ROWS:
            inputs = np.concatenate([inputs, inputs[-1:].repeat(-rows % _TILE_ROWS, axis=0)])
        outputs = self.forward(np.ascontiguousarray(inputs).reshape(tiles, _TILE_ROWS, width))
        return outputs.reshape(-1, len(self.layers[-1].bias))[:rows]

    def outputs(self, rows: Array, feed: Feeding) -> Floats:
        """The outputs (rows, outputs). Each row has the same bits in every batch."""
        size = self._block_rows
        starts = range(0, max(len(rows), 1), size)
        return np.concatenate([self._tiled(feed(rows[start : start + size])) for start in starts])

    def decide(self, rows: Array, feed: Feeding, read: Reading) -> Indices:
        """The class numbers that `outputs` gives. A few rows are padded only near a tie."""
        if len(rows) < _TILE_ROWS:
            inputs = feed(rows)
            outputs = self.forward(inputs)
            class_indices, distances = read(outputs)
            size = 1 + np.abs(inputs).sum() + np.abs(outputs).sum()
            if (distances > _NEAR_TIE * size).all():
                return class_indices
        return read(self.outputs(rows, feed))[0]


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    # Python's sum adds the classes in order. numpy's order is different for a single row.
    totals = sum(odds.T, np.zeros(len(odds)))
    return odds / totals[:, None]


def logit_of(chance: float) -> float:
    """The logit from which a probability is this or more. In float64 it reaches 0 and 1."""
    if chance >= 1:
        return 53 * math.log(2)
    return math.log(chance) - math.log1p(-chance) if chance > 0 else -1e30


def class_scores(outputs: Floats) -> Floats:
    """One logit for each class. A single output is the second class's lead over the first."""
    return np.hstack([np.zeros_like(outputs), outputs]) if outputs.shape[1] == 1 else outputs


def top_class(outputs: Floats) -> tuple[Indices, Floats]:
    """Each row's class number, and its lead over the next. A tie goes to the earlier class."""
    if outputs.shape[1] == 1:
        return (outputs[:, 0] > 0).astype(np.intp), np.abs(outputs[:, 0])
    ranked = np.sort(outputs, axis=1)
    return outputs.argmax(axis=1), ranked[:, -1] - ranked[:, -2]
