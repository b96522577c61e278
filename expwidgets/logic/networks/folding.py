"""A network in the form that bounds need: over slots, with no linear layer but the last."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ...data.arrays import Floats
from .network import ACTIVATIONS, Layer, Network
from .slots import Slots

_FLOAT32_ROUNDING = 2.0**-24
# 128 times float64's, which also covers the rounding in working out the bounds.
_FLOAT64_ROUNDING = 2.0**-46
# Beside a sum's terms: the bias, the input's own rounding, and a library's tanh.
_EXTRA_ROUNDINGS = 8


@dataclass(frozen=True, eq=False)
class FoldedLayer:
    """An affine map, then "relu" or "tanh", or in the last layer "linear".

    In any order of summing, rounding moves the map's outputs by at most
    `abs(inputs) @ error_weights + error_bias`.
    """

    weights: Floats
    bias: Floats
    activation: str
    error_weights: Floats
    error_bias: Floats

    @cached_property
    def both_signs(self) -> tuple[Floats, Floats]:
        """Each unit and then its negative, as slopes (1, functions, inputs) and offsets."""
        slopes = np.concatenate([self.weights.T, -self.weights.T])
        return np.ascontiguousarray(slopes[None]), np.concatenate([self.bias, -self.bias])

    @cached_property
    def weight_sizes(self) -> Floats:
        """The absolute weights, as (outputs, inputs)."""
        return np.abs(self.transposed)

    @cached_property
    def transposed(self) -> Floats:
        return np.ascontiguousarray(self.weights.T)


def _dense(weights: Floats | sparse.sparray) -> Floats:
    return weights if isinstance(weights, np.ndarray) else weights.toarray()


@dataclass(frozen=True, eq=False)
class _Run:
    """Affine maps in a row, as one map, and the same with every term made positive.

    The weights stay sparse until a layer mixes its inputs.
    """

    weights: Floats | sparse.sparray
    bias: Floats
    weight_sizes: Floats | sparse.sparray
    bias_sizes: Floats
    terms: int = 0

    def then(self, layer: Layer) -> "_Run":
        sizes = Layer(np.abs(layer.weights), np.abs(layer.bias))
        return _Run(
            layer.linear(self.weights),
            layer.linear(self.bias) + layer.bias,
            sizes.linear(self.weight_sizes),
            sizes.linear(self.bias_sizes) + sizes.bias,
            self.terms + (len(layer.weights) if layer.weights.ndim == 2 else 1) + _EXTRA_ROUNDINGS,
        )

    def folded(self, activation: str, rounding: float) -> FoldedLayer:
        # A sigmoid is a tanh of half its input. `after` supplies the rest.
        factor = 0.5 if activation == "sigmoid" else 1.0
        share = self.terms * rounding / (1 - self.terms * rounding)
        return FoldedLayer(
            factor * _dense(self.weights),
            factor * self.bias,
            "tanh" if activation == "sigmoid" else activation,
            share * _dense(self.weight_sizes),
            share * self.bias_sizes,
        )

    @staticmethod
    def after(layer: Layer) -> "_Run":
        identity = sparse.eye_array(len(layer.bias), format="csr")
        zeros = np.zeros(len(layer.bias))
        if layer.activation == "relu":
            return _Run(identity, zeros, identity, zeros)
        if layer.activation == "tanh":
            return _Run(identity, zeros, 0 * identity, zeros + 1, _EXTRA_ROUNDINGS)
        return _Run(identity / 2, zeros + 0.5, 0 * identity, zeros + 1, _EXTRA_ROUNDINGS)


class FoldedNetwork:
    """The same function as a network behind its feeds, up to the rounding that its layers state."""

    def __init__(self, network: Network, slots: Slots) -> None:
        rounding = _FLOAT64_ROUNDING + _FLOAT32_ROUNDING * network.is_float32
        feeds = slots.feeds
        base, added = slots.embedding()
        # Another library may round a number before it subtracts the centre.
        base_sizes = np.abs(base) + 2 * np.abs(feeds.center / feeds.spread)
        run = _Run(added, base, abs(added), base_sizes)
        self.slots = slots
        self.hidden: list[FoldedLayer] = []
        for layer in network.layers:
            run = run.then(layer)
            if layer.activation != "linear":
                self.hidden.append(run.folded(layer.activation, rounding))
                run = _Run.after(layer)
        self.last = run.folded("linear", rounding)
        self.layers = [*self.hidden, self.last]
        self.is_relu = all(layer.activation == "relu" for layer in self.hidden)

    @cached_property
    def box_cost(self) -> int:
        """About how many multiplications bounding one box takes."""
        cost = 0
        weights_before = 1
        for layer in self.layers:
            cost += 2 * len(layer.bias) * weights_before
            weights_before += layer.weights.size
        return cost

    def run(self, at: Floats) -> tuple[Floats, list[Floats]]:
        """The outputs at some points, and each hidden layer's activations."""
        activations = []
        for layer in self.hidden:
            at = ACTIVATIONS[layer.activation](at @ layer.weights + layer.bias)
            activations.append(at)
        return at @ self.last.weights + self.last.bias, activations

    def gradient(self, activations: list[Floats], output_slopes: Floats) -> Floats:
        """For each point of a `run`, the gradient of a linear function of its outputs."""
        slopes = output_slopes @ self.last.transposed
        for layer, after in zip(self.hidden[::-1], activations[::-1], strict=True):
            passed = after > 0 if layer.activation == "relu" else 1 - after * after
            slopes = (slopes * passed) @ layer.transposed
        return slopes
