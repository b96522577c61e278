"""Sets of features whose gains reach a need, against one rival or against several at once."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...data.arrays import Array
from .. import subsets
from . import solver

MAX_COUNTING_CELLS = 10_000_000
_FEW = 12


def largest_gains(gains: Array, need: Array | int) -> Array:
    """For each row, the fewest features that reach the need: the largest, then the earliest."""
    order = np.argsort(-gains, axis=1, kind="stable")
    rows, kept = np.arange(len(gains))[:, None], np.empty(gains.shape, bool)
    falling = gains[rows, order]
    kept[rows, order] = falling.cumsum(axis=1) - falling < need
    return kept


def reached(gains: Array, needs: Array, values: Array) -> Array:
    """Whether each row of values gains every need. `gains` is (rivals, features, most values)."""
    totals = gains[:, np.arange(values.shape[1]), values].sum(axis=2)
    return np.asarray((totals >= needs[:, None]).all(axis=0))


def table_of(gains: Array, needs: Array) -> Array:
    table = np.ones(2 ** gains.shape[1], bool)
    for own, need in zip(gains, needs, strict=True):
        table &= subsets.subset_sums(own) >= need
    return table


def pruned(gains: Array, needs: Array, kept: Array) -> Array:
    """`kept` without its spare features, of which the weakest and latest go first."""
    kept, slack = kept & gains.any(axis=0), gains[:, kept].sum(axis=1) - needs
    for feature in np.argsort(-gains.sum(axis=0), kind="stable")[::-1]:
        if kept[feature] and (gains[:, feature] <= slack).all():
            kept[feature], slack = False, slack - gains[:, feature]
    return kept


def cheapest(gains: Array, needs: Array, costs: Array | None) -> tuple[Array, bool]:
    """The cheapest set that reaches every need, and whether that is proven. One must exist."""
    kept = np.zeros(gains.shape[1], bool)
    gains, needs = gains[needs > 0], needs[needs > 0]
    if not len(needs):
        return kept, True
    if len(needs) == 1 and costs is None:
        return largest_gains(gains, needs[0])[0], True
    useful = np.flatnonzero((gains > 0).any(axis=0))
    gains, costs = gains[:, useful], None if costs is None else costs[useful]
    if len(useful) <= _FEW:
        kept[useful], proven = subsets.cheapest(table_of(gains, needs), costs), True
    else:
        kept[useful], proven = _solved(
            gains, needs, np.ones(len(useful)) if costs is None else costs
        )
    return kept, proven


def _solved(gains: Array, needs: Array, costs: Array) -> tuple[Array, bool]:
    floats, least = solver.scaled(np.minimum(gains, needs[:, None]), needs)
    # Features that gain and cost the same are one variable, and the earliest of them are taken.
    columns = np.vstack([floats, costs / costs.min()])
    kinds, kind, supply = np.unique(columns, axis=1, return_inverse=True, return_counts=True)
    kind = kind.ravel()
    order = np.argsort(kind, kind="stable")
    place = np.arange(len(order)) - (supply.cumsum() - supply)[kind[order]]
    # The solver works in floats, so its answer is checked in integers. If that falls a hair short,
    # its cost is still a bound, and the solver tries again with room to spare.
    bound = None
    for room in (0, 1e-3):
        taken, proven = solver.cheapest(kinds[-1], supply, [(kinds[:-1], least + room, np.inf)])
        if taken is None:
            break
        bound = kinds[-1] @ taken if proven and not room else bound
        kept = np.zeros(len(kind), bool)
        kept[order[place < taken[kind[order]]]] = True
        if (gains[:, kept].sum(axis=1) >= needs).all():
            kept = pruned(gains, needs, kept)
            return kept, bound is not None and bool(columns[-1, kept].sum() <= bound + 1e-6)
    return pruned(gains, needs, np.ones(len(kind), bool)), False


def every_cover(gains: Array, need: int) -> Iterator[Array]:
    """Each minimal set against one rival, the strongest first, with no dead end between them."""
    order = np.argsort(-gains, kind="stable")
    falling = gains[order].tolist()
    to_come = [*itertools.accumulate(reversed(falling), initial=0)][::-1]
    taken: list[int] = []
    position, total = 0, 0
    while True:
        if total < need <= total + to_come[position]:
            taken.append(position)
            position, total = position + 1, total + falling[position]
            continue
        if total >= need:
            kept = np.zeros(len(gains), bool)
            kept[order[taken]] = True
            yield kept
        if not taken:
            return
        last = taken.pop()
        position, total = last + 1, total - falling[last]


def count_covers(gains: Array, need: int) -> tuple[int, list[int]] | None:
    """How many minimal sets there are against one rival, and how many hold each feature.

    In falling order of gain, a set is minimal if it is its last feature that reaches the need.
    None if the numbers are too large to count by sums.
    """
    counts = [0] * len(gains)
    if not 0 < need <= gains.sum():
        return int(need <= 0), counts
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)].tolist()
    common = int(np.gcd.reduce(gains)) or 1
    need = -(-need // common)
    if need * len(order) > MAX_COUNTING_CELLS:
        return None
    steps = [min(int(gains[feature]) // common, need) for feature in order]
    # endings[i][s]: the ways to finish from a sum of s, given that feature i is taken.
    endings, later = [], np.zeros(need, object)
    for step in reversed(steps):
        endings.append(np.concatenate([later[step:], np.ones(step, object)]))
        later = later + endings[-1]
    ways = np.zeros(need, object)
    ways[0] = 1
    for feature, step, ending in zip(order, steps, reversed(endings), strict=True):
        counts[feature] = ways @ ending
        ways[step:] = ways[step:] + ways[: need - step]
    return later[0], counts
