"""Reasons straight from a neuron's weights.

A free feature takes its worst value against each rival, so a reason must gain what the class needs.
With one rival the largest gains do it, the earlier column first among equals. With several, it is
a small integer program.
"""

import numpy as np

from ..data.columns import Array

# A count of nodes, unlike a time, gives the same answer on every machine.
MAX_SOLVER_NODES = 2000

Wider = dict[tuple[int, int], tuple[int, ...]]


def find(gains: Array, needs: Array, values: Array, sizes: Array) -> tuple[Array, Array, Wider]:
    """For rows of the support's values: which features to keep, whether that is proven smallest,
    and the values allowed at each (row, feature) where they are more than the row's own."""
    held = gains[:, np.arange(values.shape[1]), values]
    if len(needs) == 1:
        kept, proven = _largest_gains(held[0], needs[0]), np.ones(len(values), bool)
    else:
        found = [_against_all(own, needs) for own in held.swapaxes(0, 1)]
        kept, proven = (np.array(part) for part in zip(*found, strict=True))
    wider: Wider = {}
    if (many := np.flatnonzero(sizes > 2)).size:
        slack = (held * kept).sum(axis=2) - needs[:, None]
        for feature in many.tolist():
            rows = np.flatnonzero(kept[:, feature])
            losses = held[:, rows, feature, None] - gains[:, None, feature, : sizes[feature]]
            allowed = (losses <= slack[:, rows, None]).all(axis=0)
            slack[:, rows] -= (losses * allowed).max(axis=2)
            for row, own in zip(rows.tolist(), allowed.tolist(), strict=True):
                wider[row, feature] = tuple(value for value, holds in enumerate(own) if holds)
    return kept, proven, wider


def _largest_gains(gains: Array, need: int) -> Array:
    order = np.argsort(-gains, axis=1, kind="stable")
    falling = np.take_along_axis(gains, order, axis=1)
    kept = np.empty(gains.shape, bool)
    np.put_along_axis(kept, order, falling.cumsum(axis=1) - falling < need, axis=1)
    return kept


def _against_all(gains: Array, needs: Array) -> tuple[Array, bool]:
    from scipy.optimize import Bounds, LinearConstraint, milp

    kept = np.zeros(gains.shape[1], bool)
    gains, needs = gains[needs > 0], needs[needs > 0]
    if not len(needs):
        return kept, True
    # Small numbers keep the solver's tolerances harmless.
    common = np.gcd.reduce(gains, axis=1)
    needs = -(-needs // common)
    gains = np.minimum(gains // common[:, None], needs[:, None])
    # Features that gain the same are one variable, and the earliest of them are taken.
    useful = np.flatnonzero(gains.any(axis=0))
    kinds, kind, supply = np.unique(
        gains[:, useful], axis=1, return_inverse=True, return_counts=True
    )
    kind = kind.ravel()
    small = needs.max() < 100_000
    unit = 1 if small else needs[:, None]
    result = milp(
        np.ones(len(supply)),
        integrality=1,
        bounds=Bounds(0, supply),
        constraints=LinearConstraint(kinds / unit, needs if small else 1),
        options={"node_limit": MAX_SOLVER_NODES, "mip_rel_gap": 0},
    )
    taken = supply if result.x is None else result.x.round().astype(np.int64)
    # The solver works in floats, so its answer is checked in integers.
    if (kinds @ taken < needs).any():
        taken = supply
    proven = result.status == 0 and taken.sum() == round(result.fun)
    order = np.argsort(kind, kind="stable")
    place = np.arange(len(order)) - (supply.cumsum() - supply)[kind[order]]
    kept[useful[order[place < taken[kind[order]]]]] = True
    if not proven:
        slack = gains @ kept - needs
        for feature in np.flatnonzero(kept)[::-1]:
            if (gains[:, feature] <= slack).all():
                kept[feature], slack = False, slack - gains[:, feature]
    return kept, bool(proven or kept.sum() == 1)
