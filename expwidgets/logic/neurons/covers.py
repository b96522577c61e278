"""Sets of features whose gains reach a need, against one rival or against several at once."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Integers, Mask, Points
from .. import subsets
from . import solver

MAX_COUNTING_CELLS = 10_000_000
# Up to this many features, trying every subset is faster than the solver.
_FEW = 12


def largest_gains(gains: Points, need: Points | int) -> Mask:
    """For each row, the fewest features that reach the need: the largest, then the earliest."""
    order = np.argsort(-gains, axis=1, kind="stable")
    rows = np.arange(len(gains))[:, None]
    kept = np.empty(gains.shape, bool)
    falling = gains[rows, order]
    kept[rows, order] = falling.cumsum(axis=1) - falling < need
    return kept


def reached(gains: Points, needs: Points, values: Codes) -> Mask:
    """Whether each row of values gains every need. `gains` is (rivals, features, most values)."""
    totals = gains[:, np.arange(values.shape[1]), values].sum(axis=2)
    return np.asarray((totals >= needs[:, None]).all(axis=0))


def table_of(gains: Points, needs: Points) -> Mask:
    """Whether each subset of the features reaches every need."""
    table = np.ones(2 ** gains.shape[1], bool)
    for rival_gains, need in zip(gains, needs, strict=True):
        table &= subsets.subset_sums(rival_gains) >= need
    return table


def pruned(gains: Points, needs: Points, kept: Mask) -> Mask:
    """`kept` without its spare features, of which the weakest and latest go first."""
    slack = gains[:, kept].sum(axis=1) - needs
    kept = kept & gains.any(axis=0)
    for feature in np.argsort(-gains.sum(axis=0), kind="stable")[::-1]:
        if kept[feature] and (gains[:, feature] <= slack).all():
            kept[feature] = False
            slack = slack - gains[:, feature]
    return kept


def cheapest(gains: Points, needs: Points, costs: Floats | None) -> tuple[Mask, bool]:
    """The cheapest set that reaches every need, and whether that is proven. One must exist."""
    kept = np.zeros(gains.shape[1], bool)
    unmet = needs > 0
    gains = gains[unmet]
    needs = needs[unmet]
    if not len(needs):
        return kept, True
    if len(needs) == 1 and costs is None:
        return largest_gains(gains, needs[0])[0], True
    useful = np.flatnonzero((gains > 0).any(axis=0))
    gains = gains[:, useful]
    if costs is not None:
        costs = costs[useful]
    if len(useful) <= _FEW:
        kept[useful] = subsets.cheapest(table_of(gains, needs), costs)
        return kept, True
    if costs is None:
        costs = np.ones(len(useful))
    chosen, proven = _solved(gains, needs, costs)
    kept[useful] = chosen
    return kept, proven


def _solved(gains: Points, needs: Points, costs: Floats) -> tuple[Mask, bool]:
    """`cheapest`, as an integer program."""
    scaled_gains, scaled_needs = solver.scaled(np.minimum(gains, needs[:, None]), needs)
    prices = costs / costs.min()
    # Features that gain and cost the same are one variable, and the earliest of them are taken.
    kinds, kind_of, supply = np.unique(
        np.vstack([scaled_gains, prices]), axis=1, return_inverse=True, return_counts=True
    )
    kind_of = kind_of.ravel()
    kind_gains = kinds[:-1]
    kind_prices = kinds[-1]
    place = _place_within_kind(kind_of, supply)
    # The solver works in floats, so its answer is checked in integers. If that falls a hair short,
    # its cost is still a lower bound, and the solver tries again with a margin.
    lower_bound = -np.inf
    for margin in (0, 1e-3):
        constraint = kind_gains, scaled_needs + margin, np.inf
        taken, proven = solver.cheapest(kind_prices, supply, [constraint])
        if taken is None:
            break
        if proven and margin == 0:
            lower_bound = float(kind_prices @ taken)
        kept = place < taken[kind_of]
        if (gains[:, kept].sum(axis=1) >= needs).all():
            kept = pruned(gains, needs, kept)
            return kept, bool(prices[kept].sum() <= lower_bound + 1e-6)
    return pruned(gains, needs, np.ones(len(prices), bool)), False


def _place_within_kind(kind_of: Indices, supply: Integers) -> Indices:
    """For each feature, how many earlier features are of its kind."""
    order = np.argsort(kind_of, kind="stable")
    starts = supply.cumsum() - supply
    place = np.empty(len(order), np.intp)
    place[order] = np.arange(len(order)) - starts[kind_of[order]]
    return place


def every_cover(gains: Points, need: int) -> Iterator[Mask]:
    """Each minimal set against one rival, the strongest first, with no dead end between them."""
    order = np.argsort(-gains, kind="stable")
    falling = gains[order].tolist()
    to_come = [*itertools.accumulate(reversed(falling), initial=0)][::-1]
    taken: list[int] = []
    position = 0
    total = 0
    while True:
        if total < need <= total + to_come[position]:
            taken.append(position)
            total += falling[position]
            position += 1
            continue
        if total >= need:
            kept = np.zeros(len(gains), bool)
            kept[order[taken]] = True
            yield kept
        if not taken:
            return
        # Go on without the last feature taken.
        last = taken.pop()
        total -= falling[last]
        position = last + 1


def count_covers(gains: Points, need: int) -> tuple[int, list[int]] | None:
    """How many minimal sets there are against one rival, and how many hold each feature.

    In falling order of gain, a set is minimal if it is its last feature that reaches the need.
    None if the numbers are too large to count by sums.
    """
    counts = [0] * len(gains)
    if not 0 < need <= gains.sum():
        return int(need <= 0), counts
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)].tolist()
    common = int(np.gcd.reduce(gains)) or 1
    need = -(-need // common)  # Rounded up.
    if need * len(order) > MAX_COUNTING_CELLS:
        return None
    steps = [min(int(gains[feature]) // common, need) for feature in order]
    # endings[i][s]: the ways to finish from a sum of s, given that feature i is taken.
    endings = []
    later = np.zeros(need, object)
    for step in reversed(steps):
        endings.append(np.concatenate([later[step:], np.ones(step, object)]))
        later = later + endings[-1]
    # ways[s]: how many sets of the features so far have a sum of s.
    ways = np.zeros(need, object)
    ways[0] = 1
    for feature, step, ending in zip(order, steps, reversed(endings), strict=True):
        counts[feature] = ways @ ending
        ways[step:] = ways[step:] + ways[: need - step]
    return later[0], counts
