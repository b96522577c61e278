"""Training a network with Nadam."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.nadam import nadam

from ..data.columns import Array
from ..progress import progress
from .expdnn_network import threads_for

Loss = Callable[[Tensor, Tensor], Tensor]

ENOUGH_TO_HOLD_OUT = 200


@torch.enable_grad()
def train(
    module: nn.Module,
    X: Tensor,
    y: Tensor,
    loss_of: Loss,
    *,
    epochs: int,
    learning_rate: float,
    alpha: float,
    batch_size: int | None,
    early_stopping: bool,
    generator: torch.Generator,
    show_progress: bool,
) -> Array:
    """Train `module` in place, and return the mean loss of each epoch."""
    held_out = None
    if early_stopping and len(X) >= ENOUGH_TO_HOLD_OUT:
        order = torch.randperm(len(X), generator=generator)
        held, kept = order[: len(X) // 8], order[len(X) // 8 :]
        held_out, X, y = (X[held], y[held]), X[kept], y[kept]
    # torch's cost per call is most of a small network's step. With the parameters as views of
    # one vector, Nadam updates them all in one go.
    parameters = list(module.parameters())
    flat = nn.utils.parameters_to_vector(parameters).detach()
    nn.utils.vector_to_parameters(flat, parameters)
    gradient, mean, square = (torch.zeros_like(flat) for _ in range(3))
    momentum, step = torch.tensor(1.0), torch.tensor(0.0)

    def descend(rows: Tensor, targets: Tensor) -> float:
        loss = loss_of(module(rows), targets)
        parts = torch.autograd.grad(loss, parameters)
        torch.cat([part.reshape(-1) for part in parts], out=gradient)
        state = [flat], [gradient], [mean], [square], [momentum], [step]
        nadam(
            *state,
            foreach=False,
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-7,
            weight_decay=alpha / len(X),
            momentum_decay=0.004,
        )
        return loss.item() * len(rows)

    losses, lowest, best = [], np.inf, flat
    with (
        threads_for(len(flat) * min(len(X), batch_size or len(X))),
        progress(range(epochs), "Training", "epoch", show_progress) as steps,
    ):
        for epoch in steps:
            if batch_size is None or batch_size >= len(X):
                total = descend(X, y)
            else:
                batches = torch.randperm(len(X), generator=generator).split(batch_size)
                total = sum(descend(X[batch], y[batch]) for batch in batches)
            if not np.isfinite(total):
                raise ValueError(
                    f"the loss overflowed in epoch {epoch + 1}. Lower learning_rate, or bring X "
                    "and y to a moderate size with scale=True."
                )
            losses.append(total / len(X))
            if held_out is not None:
                with torch.no_grad():
                    loss = loss_of(module(held_out[0]), held_out[1]).item()
                if loss < lowest:
                    lowest, best = loss, flat.clone()
    flat.copy_(best)
    for parameter in parameters:
        parameter.data = parameter.data.clone()
    return np.array(losses)
