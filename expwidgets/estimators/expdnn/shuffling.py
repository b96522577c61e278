"""How far a network's answers move when one feature is taken from another row."""

import torch
from torch import Tensor

from ...progress import progress
from .network import forward
from .restart_stack import Data

# Pairs of rows are drawn once. A feature uses some of those on which it differs.
_PAIRS, _FEWEST_USED, _USED_IN_ALL = 8192, 128, 100_000


def _pairs(rows: int) -> Tensor:
    if rows**2 <= _PAIRS:
        return torch.cartesian_prod(torch.arange(rows), torch.arange(rows)).T
    return torch.randint(rows, (2, _PAIRS), generator=torch.Generator().manual_seed(0))


def shifts(
    parameters: list[Tensor], activations: list[str], data: Data, features: Tensor
) -> Tensor:
    """The mean squared change of each restart's predictions: (restarts, inputs).

    `features` has each input's feature. A feature's inputs move together, and share the result.
    """

    def answers(outputs: Tensor) -> Tensor:
        if data.y.ndim == 2:
            return outputs
        return outputs.sigmoid() if data.outputs == 1 else outputs.softmax(dim=1)

    (own, other), (gate, first, bias, *rest) = _pairs(len(data)).to(features.device), parameters
    rows, found = data.X.T, gate.new_zeros(len(gate), len(features))
    before = answers(forward(parameters, activations, rows)).index_select(2, own)
    # The first layer is a sum, so a feature's change is added to what the row already gave.
    sums = (first * gate) @ rows + bias
    groups = features.unique()
    most = max(_FEWEST_USED, _USED_IN_ALL // max(1, len(groups)))
    with progress(groups.tolist(), "Ranking", "feature") as steps:
        for feature in steps:
            inputs = (features == feature).nonzero()[:, 0]
            change = rows[inputs][:, other] - rows[inputs][:, own]
            differing = change.any(dim=0).nonzero()[:, 0]
            if len(used := differing[:most]):
                start = [gate[..., inputs], first[..., inputs], sums.index_select(2, own[used])]
                after = answers(forward([*start, *rest], activations, change[:, used]))
                moved = (after - before.index_select(2, used)).square().sum(dim=1).mean(dim=1)
                found[:, inputs] = moved[:, None] * len(differing) / len(own) / len(inputs)
    return found * (gate[:, 0] != 0)
