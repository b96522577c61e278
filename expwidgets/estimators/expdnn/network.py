"""The ExpDNN itself: one forward pass, for a single network or for a stack of restarts."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ...analysis.weights import Weights
from ...data.arrays import Array
from ...data.table import Schema

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "linear": lambda x: x,
    "tanh": torch.tanh,
    "relu": torch.relu,
    # torch.sigmoid rounds the last elements of a batch differently from the rest; tanh does not.
    "sigmoid": lambda x: torch.tanh(x / 2) / 2 + 0.5,
}

Affine = Callable[[Tensor, Tensor, Tensor], Tensor]


@contextmanager
def threads_for(multiplications: int) -> Iterator[None]:
    """Run small work on one thread. More would only wait for each other: on a busy machine,
    fifty times as long as the work takes."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if multiplications < 100_000_000 else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _affine(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    if weight.ndim == x.ndim:
        return (torch.addmm if x.ndim == 2 else torch.baddbmm)(bias, weight, x)
    return weight @ x + bias


def forward(
    parameters: Sequence[Tensor], activations: Sequence[str], x: Tensor, affine: Affine = _affine
) -> Tensor:
    """Equations 1 to 4: (inputs, rows) to (outputs, rows), before any sigmoid or softmax.

    `parameters` are the explainable weights (1, inputs), then each layer's weights and biases
    (units, 1). All may have a leading axis of restarts, which the outputs then have too.
    """
    explainable, first, *rest = parameters
    # Scaling the first layer's columns is scaling the inputs, and spares a gradient for the rows.
    weights, biases = [first * explainable, *rest[1::2]], rest[::2]
    for weight, bias, activation in zip(weights, biases, activations, strict=True):
        x = ACTIVATIONS[activation](affine(weight, bias, x))
    return x


def reach(parameters: Sequence[Tensor], activations: Sequence[str]) -> Tensor:
    """How far one unit of each input moves the first nonlinear layer's inputs: (..., inputs)."""
    product = parameters[1] * parameters[0]
    for weight, before in zip(parameters[3::2], activations, strict=False):
        if before != "linear":
            break
        product = weight @ product
    return product.norm(dim=-2)


def initial(
    sizes: Sequence[int], restarts: int, ones: bool, generator: torch.Generator
) -> list[Tensor]:
    """Stacked parameters. With `ones` the first hidden layer starts as in the paper.

    Later layers always start at random (Glorot), or the units of each would stay copies.
    """
    parameters = [torch.ones(restarts, 1, sizes[0], dtype=torch.float32)]
    for before, after in pairwise(sizes):
        bound = math.sqrt(6 / (before + after))
        weight = torch.empty(restarts, after, before, dtype=torch.float32)
        parameters += [
            weight.uniform_(-bound, bound, generator=generator),
            weight.new_zeros(restarts, after, 1),
        ]
    if ones:
        parameters[1].fill_(1)
        parameters[2].fill_(1)
    return parameters


class ExplainableLayer(nn.Module):
    """Multiplies each input by a weight of its own, which starts at one.

    Put it first in any network, and `ew.WeightBars` can show it. `features` is a count or names.
    """

    def __init__(self, features: int | Sequence[str]) -> None:
        super().__init__()
        given: Any = features
        self.names = (
            tuple(given) if hasattr(given, "__len__") else Schema.of_shape((int(given),)).names
        )
        self.weight = nn.Parameter(torch.ones(len(self.names)))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight

    def _weights(self) -> dict[str, Weights]:
        values = self.weight.detach().cpu().double().numpy().copy()
        return {"weight": Weights(tuple(map(str, self.names)), values, None, columns=self.names)}

    def extra_repr(self) -> str:
        return f"features={len(self.weight)}"


class ExpDNN(nn.Module):
    """Rows (n, inputs) to outputs (n, outputs), before any sigmoid or softmax."""

    def __init__(self, parameters: Sequence[Tensor], activations: Sequence[str]) -> None:
        super().__init__()
        self.activations = tuple(activations)
        self.explainable = ExplainableLayer(parameters[0].shape[1])
        self.explainable.weight.data = parameters[0][0].clone()
        self.layers = nn.ModuleList()
        for weight, bias in zip(parameters[1::2], parameters[2::2], strict=True):
            # On the meta device, nn.Linear draws nothing from the user's random generator.
            layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
            layer.weight, layer.bias = (
                nn.Parameter(weight.clone()),
                nn.Parameter(bias[:, 0].clone()),
            )
            self.layers.append(layer)

    @property
    def tensors(self) -> list[Tensor]:
        """The parameters, as `forward` takes them."""
        layers: Any = self.layers
        return [
            self.explainable.weight[None],
            *(t for own in layers for t in (own.weight, own.bias[:, None])),
        ]

    def forward(self, x: Tensor) -> Tensor:
        outputs = forward(self.tensors, self.activations, x.reshape(-1, x.shape[-1]).T)
        return outputs.T.reshape(*x.shape[:-1], len(outputs))

    def _arguments(self) -> dict[str, Any]:
        arrays = [tensor.detach().cpu().numpy() for tensor in self.tensors]
        return {"parameters": arrays, "activations": self.activations}

    @staticmethod
    def _from_arguments(parameters: list[Array], activations: list[str]) -> "ExpDNN":
        return ExpDNN([torch.from_numpy(array) for array in parameters], activations)
