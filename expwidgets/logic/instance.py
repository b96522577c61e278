"""The questions about one decision, each written once over what a neuron or a diagram can do."""

import itertools
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from ..limits import TooLargeError
from . import subsets

# Counting by listing takes at most this many steps, times the features.
MAX_LISTING_WORK = 50_000


class Start(Protocol):
    """An input to change, on the `features` that matter. Masks and costs follow those."""

    @property
    def features(self) -> Array: ...

    @property
    def values(self) -> Array: ...

    def holds_at(self, values: Array) -> Array:
        """Whether each of these rows of values is still short of the change of class."""

    def cheapest_change(self, allowed: Array, costs: Array | None) -> tuple[Array, bool] | None:
        """The nearest values that make the change, of those `allowed` (features, most values)."""


class Instance(Start, Protocol):
    """An input and its own class. A change is one to any other."""

    def forces(self, kept: Array) -> bool: ...

    def table(self) -> Array | None:
        """`forces` for every subset, if there are few enough."""

    def reason_within(self, usable: Array) -> Array | None:
        """Some reason made of usable features, found quickly."""

    def cheapest_reason(self, usable: Array, costs: Array | None) -> tuple[Array, bool]:
        """The cheapest reason, and whether that is proven. The usable features must force."""

    def widened(self, kept: Array) -> dict[int, tuple[int, ...]]: ...

    def necessary(self) -> Array: ...

    def all_sets(self, usable: Array, contrastive: bool) -> Iterator[Array] | None:
        """Every reason, if there is a closed form for it."""

    def count(self, usable: Array) -> tuple[int, list[int]] | None:
        """The number of sufficient reasons, and that per feature, if there is a closed form."""


def _any_value(instance: Start, domain: Domain, changeable: Array) -> Array:
    return domain.exists[instance.features] & changeable[:, None]


def nearest_change(
    instance: Start, domain: Domain, allowed: Array, costs: Array | None = None
) -> tuple[Array, bool] | None:
    """The cheapest change of class. It keeps to real values where that costs nothing more, and
    moves each feature no further than it must."""
    if (found := instance.cheapest_change(allowed, costs)) is None:
        return None
    real, before = allowed & domain.is_real[instance.features], instance.values
    prices = np.ones(len(before)) if costs is None else costs
    if (real != allowed).any() and (plain := instance.cheapest_change(real, costs)):
        cheaper = prices[found[0] != before].sum() < prices[plain[0] != before].sum()
        found = found if cheaper else (plain[0], found[1])
    return eased(instance, before[None], found[0][None], allowed, real)[0], found[1]


def eased(start: Start, before: Array, after: Array, allowed: Array, real: Array) -> Array:
    """Rows of changed values, each moved back in turn as far as the change of class survives."""
    after = after.copy()
    for i in np.flatnonzero((after != before).any(axis=0) & (allowed.sum(axis=1) > 2)):
        rows, options = np.flatnonzero(after[:, i] != before[:, i]), np.flatnonzero(allowed[i])
        tried = after[rows].repeat(len(options), axis=0)
        tried[:, i] = np.tile(options, len(rows))
        fails = start.holds_at(tried).reshape(len(rows), -1)
        distances = np.abs(options - before[rows, i, None]) + allowed.shape[1] * ~real[i, options]
        after[rows, i] = options[np.where(fails, np.inf, distances).argmin(axis=1)]
    return after


def contrastive(
    instance: Start, domain: Domain, changeable: Array, costs: Array | None = None
) -> tuple[Array, bool] | None:
    return nearest_change(instance, domain, _any_value(instance, domain, changeable), costs)


def all_sufficient(instance: Instance, usable: Array, first: Array) -> Iterator[Array]:
    """Every sufficient reason among the usable features, given the `first`: the smallest."""
    if (closed := instance.all_sets(usable, contrastive=False)) is not None:
        return closed
    if (table := instance.table()) is None:
        return subsets.searched(first, usable, instance.reason_within)
    others = subsets.listed(subsets.restricted(table, usable))
    return itertools.chain([first], (kept for kept in others if (kept != first).any()))


def all_contrastive(instance: Instance, domain: Domain, changeable: Array) -> Iterator[Array]:
    """Every contrastive reason among the changeable features, a smallest first."""

    def within(mask: Array) -> Array | None:
        found = instance.cheapest_change(_any_value(instance, domain, mask), None)
        return None if found is None else found[0] != instance.values

    if (found := contrastive(instance, domain, changeable)) is None:
        return iter(())
    first, others = found[0] != instance.values, instance.all_sets(changeable, contrastive=True)
    if others is None:
        if (table := instance.table()) is None:
            return subsets.searched(first, changeable, within)
        # Changing a set can alter the class just where keeping the rest does not force it.
        others = subsets.listed(subsets.restricted(~table[::-1], changeable))
    return itertools.chain([first], (changed for changed in others if (changed != first).any()))


def count_sufficient(instance: Instance, usable: Array) -> tuple[int, list[int]]:
    """The number of sufficient reasons, and the number that hold each feature."""
    if (closed := instance.count(usable)) is not None:
        return closed
    if (table := instance.table()) is not None:
        return subsets.tally(subsets.restricted(table, usable))
    first = instance.reason_within(usable)
    steps = 1 + MAX_LISTING_WORK // max(25, len(usable))
    try:
        found = (
            []
            if first is None
            else [*subsets.searched(first, usable, instance.reason_within, steps)]
        )
    except TooLargeError as error:
        raise TooLargeError(
            f"this decision has too many sufficient reasons among its {len(usable):,} features to "
            "list, and only a two-class neuron with small whole weights, as ew.round_weights "
            "gives, has a formula. Ask for necessary(x) or sufficient_reasons(x)."
        ) from error
    return len(found), np.reshape(found, (len(found), len(usable))).sum(axis=0).tolist()
