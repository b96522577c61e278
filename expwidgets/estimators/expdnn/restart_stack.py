"""A stack of networks, trained together with Nadam. torch's cost per call is most of a small
network's step, so several cost little more than one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from .network import forward, reach

_SOFT_SIZE = 0.1


@dataclass(frozen=True, eq=False)
class Data:
    """Inputs (rows, inputs), and targets: class numbers (rows,), or numbers (rows, outputs)."""

    X: Tensor
    y: Tensor
    outputs: int

    def __len__(self) -> int:
        return len(self.X)

    def take(self, rows: Tensor) -> "Data":
        return Data(self.X.index_select(0, rows), self.y.index_select(0, rows), self.outputs)

    def on(self, inputs: Tensor) -> "Data":
        """Only these inputs, which rise."""
        if len(inputs) == self.X.shape[1]:
            return self
        return Data(self.X.index_select(1, inputs), self.y, self.outputs)

    @cached_property
    def _target(self) -> Tensor:
        return (
            self.y.T if self.y.ndim == 2 else self.y[None].float() if self.outputs == 1 else self.y
        )

    def losses(self, outputs: Tensor, reduction: str = "none") -> Tensor:
        """The paper's loss for these outputs (..., outputs, rows). Unreduced, it is (..., rows)."""
        if self.y.ndim == 1 and self.outputs > 1:
            logits = outputs if outputs.ndim == 3 else outputs.T
            return functional.cross_entropy(
                logits, self.y.expand(*outputs.shape[:-2], -1), reduction=reduction
            )
        loss = (
            functional.mse_loss if self.y.ndim == 2 else functional.binary_cross_entropy_with_logits
        )
        losses = loss(outputs, self._target.expand_as(outputs), reduction=reduction)
        return losses.mean(dim=-2) if reduction == "none" else losses

    def best_constant(self) -> Tensor:
        """The outputs (outputs, 1) of a network that has learned nothing from its inputs."""
        if self.y.ndim == 2:
            return self.y.mean(dim=0)[:, None]
        counts = (torch.bincount(self.y, minlength=max(2, self.outputs)) + 0.5).log()
        return (counts.diff() if self.outputs == 1 else counts)[:, None]

    def batches(self, size: int, generator: torch.Generator) -> Iterator["Data"]:
        """Epoch after epoch, in batches of at most this size."""
        while size >= len(self):
            yield self
        while True:
            order = torch.randperm(len(self), generator=generator).to(self.X.device)
            yield from map(self.take, order.tensor_split(-(-len(self) // size)))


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
        self.activations, self.decay, self.sparsity, self._mask = activations, decay, sparsity, mask
        self._flat = torch.cat([own.detach().reshape(-1) for own in parameters])
        parts = self._flat.split([own.numel() for own in parameters])
        self.parameters = [
            part.view(own.shape) for part, own in zip(parts, parameters, strict=True)
        ]
        # A lone network trains faster without the axis.
        self._leaves = [
            (own[0] if len(own) == 1 else own).detach().requires_grad_() for own in self.parameters
        ]
        is_weight = [i % 2 or not i for i in range(len(parameters))]
        rates = [
            (decay[:, None, None] * on).expand(own.shape)
            for own, on in zip(parameters, is_weight, strict=True)
        ]
        self._rates = torch.cat([own.reshape(-1) for own in rates]) if decay.any() else None
        self._gradient, self._mean, self._square = (
            torch.zeros(3, len(self._flat)).to(self._flat).unbind()
        )
        self._steps, self._momentum = 0, 1.0

    def __len__(self) -> int:
        return len(self.decay)

    def outputs(self, data: Data) -> Tensor:
        return forward(self.parameters, self.activations, data.X.T)

    def reach(self) -> Tensor:
        return reach(self.parameters, self.activations)

    def step(self, batch: Data, rate: float, ramp: float) -> Tensor:
        """One step of Nadam for each restart. Returns their mean loss before it.

        The sparsity penalty is concave in each input's |weight| × ‖outgoing weights‖: steep near
        zero, where it drops an input, and flat for one that has earned its place.
        """
        loss = batch.losses(forward(self._leaves, self.activations, batch.X.T), "mean")
        slopes = list(
            torch.autograd.grad(loss if len(self) == 1 else loss * len(self), self._leaves)
        )
        if ramp:
            gate, first = self.parameters[:2]
            norms = first.square().sum(dim=1, keepdim=True).add_(1e-12).sqrt_()
            pull = ramp * self.sparsity[:, None, None] / (gate.abs() * norms / _SOFT_SIZE + 1)
            slopes[0] = slopes[0] + pull * gate.sign() * norms
            slopes[1] = slopes[1].addcmul(first, pull * gate.abs() / norms)
        torch.cat([slope.reshape(-1) for slope in slopes], out=self._gradient)
        if self._rates is not None:
            self._gradient.addcmul_(self._rates, self._flat)
        self._nadam(rate)
        if self._mask is not None:
            self.parameters[0].mul_(self._mask)
        return loss.detach()

    def _nadam(self, rate: float) -> None:
        """Dozat's update, with torch's schedule. torch.optim's own takes a third of a step."""
        self._steps += 1
        now, then = (0.9 * (1 - 0.5 * 0.96 ** (0.004 * t)) for t in (self._steps, self._steps + 1))
        self._momentum *= now
        self._mean.lerp_(self._gradient, 0.1)
        self._square.mul_(0.999).addcmul_(self._gradient, self._gradient, value=0.001)
        size = (self._square / (1 - 0.999**self._steps)).sqrt_().add_(1e-7)
        self._flat.addcdiv_(self._gradient, size, value=-rate * (1 - now) / (1 - self._momentum))
        self._flat.addcdiv_(self._mean, size, value=-rate * then / (1 - self._momentum * then))
