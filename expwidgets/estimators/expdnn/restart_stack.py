"""A stack of networks, trained together with Nadam.

torch's cost per call is most of a small network's step, so several cost little more than one.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from .network import forward, reach

# The sparsity penalty flattens for inputs whose weights are larger than this.
_SOFT_SIZE = 0.1


@dataclass(frozen=True, eq=False)
class Data:
    """Inputs (rows, inputs), and targets: class indices (rows,), or numbers (rows, outputs)."""

    X: Tensor
    y: Tensor
    outputs: int

    def __len__(self) -> int:
        return len(self.X)

    @property
    def is_regression(self) -> bool:
        return self.y.ndim == 2

    def take(self, rows: Tensor) -> "Data":
        return Data(self.X.index_select(0, rows), self.y.index_select(0, rows), self.outputs)

    def on(self, inputs: Tensor) -> "Data":
        """The same rows with only these inputs, which are in ascending order."""
        if len(inputs) == self.X.shape[1]:
            return self
        return Data(self.X.index_select(1, inputs), self.y, self.outputs)

    @cached_property
    def _target(self) -> Tensor:
        """Numbers, or the second of two classes as 1, in the layout of outputs: (outputs, rows)."""
        return self.y.T if self.is_regression else self.y[None].float()

    def losses(self, outputs: Tensor, reduction: str = "none") -> Tensor:
        """The paper's loss for these outputs (..., outputs, rows). Unreduced, it is (..., rows)."""
        if not self.is_regression and self.outputs > 1:
            logits = outputs if outputs.ndim == 3 else outputs.T
            classes = self.y.expand(*outputs.shape[:-2], -1)
            return functional.cross_entropy(logits, classes, reduction=reduction)
        target = self._target.expand_as(outputs)
        if self.is_regression:
            losses = functional.mse_loss(outputs, target, reduction=reduction)
        else:
            losses = functional.binary_cross_entropy_with_logits(
                outputs, target, reduction=reduction
            )
        return losses.mean(dim=-2) if reduction == "none" else losses

    def best_constant(self) -> Tensor:
        """The outputs (outputs, 1) of a network that has learned nothing from its inputs."""
        if self.is_regression:
            return self.y.mean(dim=0)[:, None]
        counts = torch.bincount(self.y, minlength=max(2, self.outputs))
        logits = (counts.float() + 0.5).log()
        if self.outputs == 1:
            logits = logits.diff()
        return logits[:, None]

    def batches(self, size: int, generator: torch.Generator) -> Iterator["Data"]:
        """Epoch after epoch, in batches of at most this size."""
        while size >= len(self):
            yield self
        while True:
            order = torch.randperm(len(self), generator=generator).to(self.X.device)
            yield from map(self.take, order.tensor_split(math.ceil(len(self) / size)))


class Stack:
    """Parameters with a leading axis of restarts, held as views of one vector.

    Each restart has its own weight `decay` and `sparsity`. A `mask` says which of its explainable
    weights may be nonzero.
    """

    def __init__(
        self,
        parameters: Sequence[Tensor],
        activations: Sequence[str],
        decay: Tensor,
        sparsity: Tensor,
        mask: Tensor | None = None,
    ) -> None:
        self.activations = activations
        self.decay = decay
        self.sparsity = sparsity
        self._mask = mask
        self._flat = torch.cat([tensor.detach().reshape(-1) for tensor in parameters])
        parts = self._flat.split([tensor.numel() for tensor in parameters])
        self.parameters = [
            part.view(tensor.shape) for part, tensor in zip(parts, parameters, strict=True)
        ]
        trained = self.parameters
        if len(self) == 1:
            # A lone network trains faster without the axis of restarts.
            trained = [tensor[0] for tensor in trained]
        self._trained = [tensor.detach().requires_grad_() for tensor in trained]
        self._decay_rates = self._flat_decay() if decay.any() else None
        self._gradient = torch.zeros_like(self._flat)
        self._mean = torch.zeros_like(self._flat)
        self._mean_square = torch.zeros_like(self._flat)
        self._steps = 0
        self._momentum_product = 1.0

    def _flat_decay(self) -> Tensor:
        """The rate of weight decay for each entry of the vector. Biases have none."""
        rates = [self.decay[:, None, None].expand(tensor.shape) for tensor in self.parameters]
        rates[2::2] = [torch.zeros_like(bias) for bias in self.parameters[2::2]]
        return torch.cat([rate.reshape(-1) for rate in rates])

    def __len__(self) -> int:
        return len(self.decay)

    def outputs(self, data: Data) -> Tensor:
        return forward(self.parameters, self.activations, data.X.T)

    def reach(self) -> Tensor:
        return reach(self.parameters, self.activations)

    def step(self, batch: Data, rate: float, penalty: float) -> Tensor:
        """Take one step of Nadam in each restart, and return their mean loss before it.

        The sparsity penalty is concave in each input's |weight| × ‖outgoing weights‖: steep near
        zero, where it drops an input, and flat for large weights. `penalty` multiplies it.
        """
        loss = batch.losses(forward(self._trained, self.activations, batch.X.T), "mean")
        total = loss if len(self) == 1 else loss * len(self)
        gradients = list(torch.autograd.grad(total, self._trained))
        if penalty:
            gate, first = self.parameters[:2]
            norms = first.square().sum(dim=1, keepdim=True).add_(1e-12).sqrt_()
            slope = penalty * self.sparsity[:, None, None] / (gate.abs() * norms / _SOFT_SIZE + 1)
            gradients[0] = gradients[0] + slope * gate.sign() * norms
            gradients[1] = gradients[1].addcmul(first, slope * gate.abs() / norms)
        torch.cat([gradient.reshape(-1) for gradient in gradients], out=self._gradient)
        if self._decay_rates is not None:
            self._gradient.addcmul_(self._decay_rates, self._flat)
        self._nadam(rate)
        if self._mask is not None:
            self.parameters[0].mul_(self._mask)
        return loss.detach()

    def _nadam(self, rate: float) -> None:
        """Dozat's update, with torch's schedule. torch.optim.NAdam would take a third of a step."""
        self._steps += 1
        momentum = _momentum_at(self._steps)
        next_momentum = _momentum_at(self._steps + 1)
        self._momentum_product *= momentum
        self._mean.lerp_(self._gradient, 0.1)
        self._mean_square.mul_(0.999).addcmul_(self._gradient, self._gradient, value=0.001)
        size = (self._mean_square / (1 - 0.999**self._steps)).sqrt_().add_(1e-7)
        gradient_step = -rate * (1 - momentum) / (1 - self._momentum_product)
        mean_step = -rate * next_momentum / (1 - self._momentum_product * next_momentum)
        self._flat.addcdiv_(self._gradient, size, value=gradient_step)
        self._flat.addcdiv_(self._mean, size, value=mean_step)


def _momentum_at(step: int) -> float:
    return 0.9 * (1 - 0.5 * 0.96 ** (0.004 * step))
