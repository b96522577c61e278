"""The cheapest set that shares a feature with each of several others.

Every sufficient reason hits every contrastive change, and the other way round. So the cheapest set
that hits those found so far is a lower bound, and it is the answer once it works.
"""

import numpy as np

from ..data.arrays import Floats, Mask
from .outcomes import UNKNOWN, Unknown

MAX_NODES = 20_000


def cheapest_hitting_set(sets: list[Mask], prices: Floats, below: float) -> Mask | Unknown | None:
    """The cheapest set that hits all the `sets`, or None if none costs less than `below`."""
    costs = prices.tolist()
    # Equal sums of floats can differ in their last bits.
    best_cost = below * (1 - 1e-12)
    best: frozenset[int] | None = None
    unhit = sorted((frozenset(np.flatnonzero(mask).tolist()) for mask in sets), key=len)
    stack = [(frozenset[int](), 0.0, unhit)]
    for _ in range(MAX_NODES):
        if not stack:
            return None if best is None else np.isin(np.arange(len(costs)), list(best))
        taken, cost, unhit = stack.pop()
        if not all(unhit) or cost + _least_to_hit(unhit, costs) >= best_cost:
            continue
        if not unhit:
            best = taken
            best_cost = cost * (1 - 1e-12)
            continue
        # Each branch takes one feature of the smallest set, and bans those before it.
        smallest = min(unhit, key=len)
        options = sorted(smallest)
        for place, feature in reversed(list(enumerate(options))):
            rest = [other.difference(options[:place]) for other in unhit if feature not in other]
            stack.append((taken | {feature}, cost + costs[feature], rest))
    return UNKNOWN


def _least_to_hit(sets: list[frozenset[int]], costs: list[float]) -> float:
    """A lower bound: sets that share no feature each need one of their own."""
    used: set[int] = set()
    total = 0.0
    for features in sets:
        if used.isdisjoint(features):
            used |= features
            total += min(costs[feature] for feature in features)
    return total
