"""The ExpDNN itself, as a torch module, and its decision as a function of the row alone."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.columns import Array
from ..data.domain import Domain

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
    torch.set_num_threads(1 if multiplications < 30_000_000 else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class ExplainableLayer(nn.Module):
    """Multiplies each input by a weight of its own, which starts at one (equation 1)."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(features))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight

    def extra_repr(self) -> str:
        return f"features={len(self.weight)}"


class ExpDNN(nn.Module):
    """Rows (n, inputs) to outputs (n, outputs), before any sigmoid or softmax (equations 1 to 4).

    `sizes` runs from the inputs to the outputs, and `activations` has one name per hidden layer.
    The first hidden layer starts at ones, as in the paper. The later ones start at random: with
    ones throughout, the units of a layer would stay copies of each other.
    """

    def __init__(
        self, sizes: Sequence[int], activations: Sequence[str], generator: torch.Generator
    ) -> None:
        super().__init__()
        self.activations = (*activations, "linear")
        self.explainable = ExplainableLayer(sizes[0])
        # nn.Linear draws its own start from torch's global generator, which is the user's.
        with torch.random.fork_rng(devices=[]):
            layers = [nn.Linear(before, after) for before, after in pairwise(sizes)]
        nn.init.ones_(layers[0].weight)
        nn.init.ones_(layers[0].bias)
        for layer in layers[1:]:
            nn.init.xavier_uniform_(layer.weight, generator=generator)
            nn.init.zeros_(layer.bias)
        self.layers = nn.ModuleList(layers)

    def forward(self, x: Tensor, affine: Affine = nn.functional.linear) -> Tensor:
        x = self.explainable(x)
        for layer, activation in zip(self.linears, self.activations, strict=True):
            x = ACTIVATIONS[activation](affine(x, layer.weight, layer.bias))
        return x

    def _arguments(self) -> dict[str, Any]:
        sizes = [len(self.explainable.weight), *(layer.out_features for layer in self.linears)]
        state = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        return {"sizes": sizes, "activations": self.activations[:-1], "state": state}

    @staticmethod
    def _from_arguments(
        sizes: list[int], activations: list[str], state: dict[str, Array]
    ) -> "ExpDNN":
        module = ExpDNN(sizes, activations, torch.Generator())
        tensors = {name: torch.from_numpy(array) for name, array in state.items()}
        module.load_state_dict(tensors, assign=True)
        return module

    @property
    def linears(self) -> list[nn.Linear]:
        return [layer for layer in self.layers if isinstance(layer, nn.Linear)]

    @torch.no_grad()
    def reach(self) -> Array:
        """How far one unit of each input moves the first nonlinear layer's inputs."""
        product = None
        for layer, activation in zip(self.linears, self.activations, strict=True):
            product = layer.weight if product is None else layer.weight @ product
            if activation != "linear":
                break
        assert product is not None
        return (product * self.explainable.weight).norm(dim=0).double().numpy()


def _affine_in_order(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """A matrix product adds in an order that depends on the batch. This does not."""
    total = bias.expand(len(x), -1)
    for column, row in zip(x.T, weight.T, strict=True):
        total = total + column[:, None] * row
    return total


@dataclass(frozen=True, eq=False)
class Scaling:
    """The shift and the divisor that bring each column to the size that a network trains on."""

    center: Array
    spread: Array

    @staticmethod
    def of(columns: Array, enabled: bool, norm: float = 1) -> "Scaling":
        """To mean 0 and standard deviation 1 / `norm`. A constant column becomes 0."""
        if not enabled:
            return Scaling(np.zeros(columns.shape[1]), np.ones(columns.shape[1]))
        varies = columns.max(axis=0) != columns.min(axis=0)
        center = np.where(varies, columns.mean(axis=0, dtype=np.float64), columns[0])
        return Scaling(center, np.where(varies, columns.std(axis=0, dtype=np.float64), 1) * norm)

    def apply(self, columns: Array) -> Tensor:
        return torch.from_numpy((columns - self.center) / self.spread)


class FrozenNetwork:
    """A float64 copy of a network, and the one routine by which it predicts and compiles."""

    def __init__(self, module: ExpDNN, scaling: Scaling) -> None:
        self._module = copy.deepcopy(module).to("cpu", torch.float64).requires_grad_(False)
        # An input whose weight is exactly zero adds exactly nothing, so it is cut out.
        explainable, first = self._module.explainable, self._module.linears[0]
        self.used = np.flatnonzero(explainable.weight.numpy())
        explainable.weight.data, first.weight.data = (
            explainable.weight[self.used],
            first.weight[:, self.used],
        )
        self._scaling = Scaling(scaling.center[self.used], scaling.spread[self.used])
        widest = max(max(layer.weight.shape) for layer in self._module.linears)
        self._block_rows = math.ceil(2**19 / widest)

    def _blocks(self, rows: Array, run: Callable[[Tensor], Tensor]) -> Array:
        blocks = np.split(rows, range(self._block_rows, len(rows), self._block_rows))
        with threads_for(len(blocks[0]) * sum(p.numel() for p in self._module.parameters())):
            outputs = np.concatenate(
                [
                    run(self._scaling.apply(block.take(self.used, axis=1))).numpy()
                    for block in blocks
                ]
            )
        if not np.isfinite(outputs).all():
            raise ValueError("the network's output overflowed. X or its weights are too large.")
        return outputs

    def outputs(self, rows: Array) -> Array:
        return self._blocks(rows, self._module)

    def class_scores(self, rows: Array) -> Array:
        """One logit per class. Near-ties are settled in a fixed order, whatever the batch."""

        def run(x: Tensor) -> Tensor:
            scores = self._module(x)
            if scores.shape[1] == 1:
                lead = scores[:, 0].abs()
            else:
                lead = -scores.topk(2).values.diff()[:, 0]
            # A million times what float64 loses on numbers of these sizes.
            close = lead < 1e-8 * (1 + x.abs().sum(dim=1) + scores.abs().sum(dim=1))
            if close.any():
                scores[close] = self._module(x[close], _affine_in_order)
            return nn.functional.pad(scores, (1, 0)) if scores.shape[1] == 1 else scores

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
