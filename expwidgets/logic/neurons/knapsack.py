"""One decision of a neuron, straight from its weights.

A free feature takes its worst value against each rival, so a reason must gain what the class needs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ...data.arrays import Array
from . import covers

Wider = dict[tuple[int, int], tuple[int, ...]]

_MOST_TABULATED = 20


def widen(gains: Array, needs: Array, values: Array, kept: Array, sizes: Array) -> Wider:
    """For rows of values and their reasons: the values allowed at each (row, feature) that has
    more than two. The conditions share one slack, which the earlier columns spend first."""
    wider: Wider = {}
    if (many := np.flatnonzero(sizes > 2)).size:
        held = gains[:, np.arange(values.shape[1]), values]
        slack = (held * kept).sum(axis=2) - needs[:, None]
        for feature in many.tolist():
            rows = np.flatnonzero(kept[:, feature])
            losses = held[:, rows, feature, None] - gains[:, None, feature, : sizes[feature]]
            allowed = (losses <= slack[:, rows, None]).all(axis=0)
            slack[:, rows] -= (losses * allowed).max(axis=2)
            for row, own in zip(rows.tolist(), allowed.tolist(), strict=True):
                wider[row, feature] = tuple(compress(range(len(own)), own))
    return wider


def fewest_changes(gains: Array, need: int, values: Array, allowed: Array) -> Array:
    """For rows of values: the allowed ones that let a single rival win, or the same if none do."""
    held, features = gains[np.arange(values.shape[1]), values], np.arange(len(gains))
    worst = np.where(allowed, gains, gains.max(initial=0) + 1).argmin(axis=1)
    losses = np.maximum(held - gains[features, worst], 0) * allowed.any(axis=1)
    excess = held.sum(axis=1, keepdims=True) - need + 1
    possible = losses.sum(axis=1, keepdims=True) >= excess
    return np.where(covers.largest_gains(losses, excess) & possible, worst, values)


def robustness(gains: Array, needs: Array, values: Array) -> Array:
    """For rows of values: the fewest features to change for some rival to win."""
    fewest = np.full(len(values), np.inf)
    for own, need in zip(gains[needs > 0], needs[needs > 0], strict=True):
        weakest_first = np.sort(own[np.arange(values.shape[1]), values], axis=1)
        fewest = np.minimum(fewest, (weakest_first.cumsum(axis=1) >= need).sum(axis=1))
    return fewest


@dataclass(frozen=True, eq=False)
class Knapsack:
    """An `Instance` over the features of a neuron's support."""

    features: Array
    values: Array
    sizes: Array
    gains: Array
    needs: Array

    @cached_property
    def _held(self) -> Array:
        return self.gains[:, np.arange(len(self.values)), self.values]

    @cached_property
    def _slack(self) -> Array:
        return self._held.sum(axis=1) - self.needs

    def forces(self, kept: Array) -> bool:
        return bool((self._held[:, kept].sum(axis=1) >= self.needs).all())

    def table(self) -> Array | None:
        small = len(self.values) <= _MOST_TABULATED
        return covers.table_of(self._held, self.needs) if small else None

    def reason_within(self, usable: Array) -> Array | None:
        return covers.pruned(self._held, self.needs, usable) if self.forces(usable) else None

    def cheapest_reason(self, usable: Array, costs: Array | None) -> tuple[Array, bool]:
        return covers.cheapest(self._held * usable, self.needs, costs)

    def widened(self, kept: Array) -> dict[int, tuple[int, ...]]:
        wider = widen(self.gains, self.needs, self.values[None], kept[None], self.sizes)
        return {feature: values for (_, feature), values in wider.items()}

    def necessary(self) -> Array:
        return np.asarray((self._held > self._slack[:, None]).any(axis=0))

    def holds_at(self, values: Array) -> Array:
        return covers.reached(self.gains, self.needs, values)

    def cheapest_change(self, allowed: Array, costs: Array | None) -> tuple[Array, bool] | None:
        found, proven = [], True
        for gains, held, slack in zip(self.gains, self._held, self._slack, strict=True):
            reachable = np.where(allowed, gains, held[:, None])
            losses = held - reachable.min(axis=1)
            if losses.sum() > slack:
                changed, sure = covers.cheapest(
                    losses[None], np.array([slack + 1], gains.dtype), costs
                )
                price = changed.sum() if costs is None else costs[changed].sum()
                found.append((price, np.where(changed, reachable.argmin(axis=1), self.values)))
                proven &= sure
        return (min(found, key=lambda option: option[0])[1], proven) if found else None

    def all_sets(self, usable: Array, contrastive: bool) -> Iterator[Array] | None:
        if len(self.needs) > 1:
            return None
        return covers.every_cover(
            self._held[0] * usable, self._slack[0] + 1 if contrastive else self.needs[0]
        )

    def count(self, usable: Array) -> tuple[int, list[int]] | None:
        if len(self.needs) > 1:
            return None
        return covers.count_covers(self._held[0] * usable, int(self.needs[0]))
