"""How far a network's answers move when one feature is taken from another row."""

import torch
from torch import Tensor

from ...progress import progress
from .network import forward
from .restart_stack import Data

# Pairs of rows are drawn once. A feature uses some of those on which it differs.
_PAIRS = 8192
_FEWEST_USED = 128
_USED_IN_ALL = 100_000


def _pairs(rows: int) -> Tensor:
    """Rows, and the donors from which they take a feature: (2, pairs)."""
    if rows**2 <= _PAIRS:
        return torch.cartesian_prod(torch.arange(rows), torch.arange(rows)).T
    return torch.randint(rows, (2, _PAIRS), generator=torch.Generator().manual_seed(0))


def shifts(
    parameters: list[Tensor], activations: list[str], data: Data, features: Tensor
) -> Tensor:
    """The mean squared change of each restart's predictions: (restarts, inputs).

    `features` has each input's feature. A feature's inputs move together, and share the result.
    """

    def predictions(layers: list[Tensor], x: Tensor) -> Tensor:
        outputs = forward(layers, activations, x)
        if data.is_regression:
            return outputs
        return outputs.sigmoid() if data.outputs == 1 else outputs.softmax(dim=1)

    rows, donors = _pairs(len(data)).to(features.device)
    gate, first, bias, *rest = parameters
    x = data.X.T
    before = predictions(parameters, x).index_select(2, rows)
    # The first layer is a sum. So a row's sums can stand in for the bias, and a feature's change
    # for the input.
    first_sums = (first * gate) @ x + bias
    distinct_features = features.unique().tolist()
    most_pairs = max(_FEWEST_USED, _USED_IN_ALL // max(1, len(distinct_features)))
    squares = gate.new_zeros(len(gate), len(features))
    with progress(distinct_features, "Ranking", "feature") as steps:
        for feature in steps:
            inputs = (features == feature).nonzero()[:, 0]
            change = x[inputs][:, donors] - x[inputs][:, rows]
            differing = change.any(dim=0).nonzero()[:, 0]
            if not len(differing):
                continue
            used = differing[:most_pairs]
            sums = first_sums.index_select(2, rows[used])
            layers = [gate[..., inputs], first[..., inputs], sums, *rest]
            after = predictions(layers, change[:, used])
            moved = (after - before.index_select(2, used)).square().sum(dim=1).mean(dim=1)
            squares[:, inputs] = moved[:, None] * len(differing) / len(rows) / len(inputs)
    return squares * (gate[:, 0] != 0)
