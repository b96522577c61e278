"""A float64 copy of an ExpDNN: the one function by which it predicts and is explained."""

import numpy as np
import torch

from ...data.arrays import Floats, Indices, Mask
from ...encoding.encoder import Encoder
from ...logic.networks.feeds import Feeds
from ...logic.networks.network import Layer, Network, top_class
from .feeding import feeds_of
from .network import ExpDNN
from .scaling import Scaling


class FrozenNetwork:
    """A snapshot that takes the encoder's variables. `target` scales a regressor's outputs."""

    def __init__(self, module: ExpDNN, scaling: Scaling, target: Scaling | None = None) -> None:
        gate, first, *rest = (t.detach().to("cpu", torch.float64).numpy() for t in module.tensors)
        # An input whose weight is exactly zero adds exactly nothing, so it is cut out.
        self._used = np.flatnonzero(gate)
        matrices = [first[:, self._used] * gate[:, self._used], *rest[1::2]]
        layers = [
            Layer(matrix.T, bias[:, 0], activation)
            for matrix, bias, activation in zip(
                matrices, rest[::2], module.activations, strict=True
            )
        ]
        if target is not None:
            layers.append(Layer(target.spread, target.center))
        self.network = Network(tuple(layers))
        self._scaling = scaling
        self._used_scaling = Scaling(
            scaling.center[self._used], scaling.spread[self._used], scaling.fences[:, self._used]
        )

    def _inputs(self, rows: Floats | Mask) -> Floats:
        return self._used_scaling.scaled(rows.take(self._used, axis=1))

    def outputs(self, rows: Floats | Mask) -> Floats:
        return self.network.outputs(rows, self._inputs)

    def class_indices(self, rows: Floats | Mask) -> Indices:
        return self.network.decide(rows, self._inputs, top_class)

    def feeds(self, encoder: Encoder) -> Feeds:
        """What gives the network the same inputs from codes."""
        return feeds_of(encoder, self._scaling, self._used)
