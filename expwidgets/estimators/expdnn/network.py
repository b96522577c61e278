"""The ExpDNN itself: one forward pass, for a single network or for a stack of restarts."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from contextlib import contextmanager
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from ...analysis.weights import Weights
from ...data.arrays import Floats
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
    """Run small work on one thread.

    More threads would only wait for each other: on a busy machine, fifty times as long as the work.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if multiplications < 100_000_000 else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _affine(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    if weight.ndim == x.ndim == 2:
        return torch.addmm(bias, weight, x)
    if weight.ndim == x.ndim == 3:
        return torch.baddbmm(bias, weight, x)
    return weight @ x + bias


def forward(
    parameters: Sequence[Tensor], activations: Sequence[str], x: Tensor, affine: Affine = _affine
) -> Tensor:
    """Equations 1 to 4: (inputs, rows) to (outputs, rows), before any sigmoid or softmax.

    `parameters` are the gate, which holds the explainable weights (1, inputs), then each layer's
    weights and biases (units, 1). All may have a leading axis of restarts, as the outputs then do.
    """
    gate, first, *rest = parameters
    # Scaling the first layer's columns is scaling the inputs, and spares a gradient for the rows.
    weights = [first * gate, *rest[1::2]]
    biases = rest[::2]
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
        parameters.append(weight.uniform_(-bound, bound, generator=generator))
        parameters.append(weight.new_zeros(restarts, after, 1))
    if ones:
        parameters[1].fill_(1)
        parameters[2].fill_(1)
    return parameters


class ExplainableLayer(nn.Module):
    """Multiplies each input by a weight of its own, which starts at one.

    Put it first in any network, and `ew.WeightBars` can show it.

    Parameters
    ----------
    features : int or sequence of str
        The number of inputs, or their names.

    Attributes
    ----------
    weight : torch.nn.Parameter (inputs,)
    names : tuple of str

    Examples
    --------
    >>> import torch
    >>> import expwidgets as ew
    >>> model = torch.nn.Sequential(ew.ExplainableLayer(["age", "pay"]), torch.nn.Linear(2, 1))
    >>> model[0].names, model[0].weight.tolist()
    (('age', 'pay'), [1.0, 1.0])
    """

    def __init__(self, features: int | Sequence[str]) -> None:
        super().__init__()
        self.names: tuple[Hashable, ...]
        if isinstance(features, Sized):
            self.names = tuple(features)
        else:
            self.names = Schema.of_shape((int(features),)).names
        self.weight = nn.Parameter(torch.ones(len(self.names)))

    def forward(self, x: Tensor) -> Tensor:
        """Multiply each input by its weight.

        Parameters
        ----------
        x : Tensor (..., inputs)

        Returns
        -------
        Tensor (..., inputs)

        Examples
        --------
        >>> import torch
        >>> import expwidgets as ew
        >>> layer = ew.ExplainableLayer(2)
        >>> layer.weight.data[1] = 0.5
        >>> layer(torch.tensor([4.0, 4.0])).tolist()
        [4.0, 2.0]
        """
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
            layer.weight = nn.Parameter(weight.clone())
            layer.bias = nn.Parameter(bias[:, 0].clone())
            self.layers.append(layer)

    @property
    def tensors(self) -> list[Tensor]:
        """The parameters, as `forward` takes them."""
        tensors = [self.explainable.weight[None]]
        for layer in cast(Sequence[nn.Linear], self.layers):
            tensors += [layer.weight, layer.bias[:, None]]
        return tensors

    @torch.no_grad()
    def absorb_before(self, factors: Floats, offsets: Floats) -> None:
        """Change the first layer, so that x gives what `factors * x + offsets` gave."""
        gate, weight, bias, *_ = self.tensors
        bias += (weight.double() * gate) @ torch.from_numpy(offsets)[:, None]
        weight *= torch.from_numpy(factors)

    @torch.no_grad()
    def absorb_after(self, factors: Floats, offsets: Floats) -> None:
        """Change the last layer, so that the outputs become `factors * outputs + offsets`."""
        *_, weight, bias = self.tensors
        weight *= torch.from_numpy(factors)[:, None]
        bias *= torch.from_numpy(factors)[:, None]
        bias += torch.from_numpy(offsets)[:, None]

    def forward(self, x: Tensor) -> Tensor:
        outputs = forward(self.tensors, self.activations, x.reshape(-1, x.shape[-1]).T)
        return outputs.T.reshape(*x.shape[:-1], len(outputs))
