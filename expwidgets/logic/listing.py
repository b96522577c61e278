"""Listing and counting every reason of one row: by a closed form, by a table, or by search."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..data.arrays import Mask
from ..limits import TooLargeError
from . import subsets
from .box import differing
from .change_search import ChangeSearch
from .outcomes import UndecidedError
from .reason_search import ReasonSearch

# Counting by listing takes at most this many steps, divided by the features.
MAX_LISTING_WORK = 50_000


def _starting_with(first: Mask, sets: Iterator[Mask]) -> Iterator[Mask]:
    return itertools.chain([first], (mask for mask in sets if (mask != first).any()))


def all_sufficient(search: ReasonSearch, usable: Mask, first: Mask) -> Iterator[Mask]:
    """Every sufficient reason among the usable features, from the smallest, `first`, on."""
    closed_form = search.all_sets(usable, contrastive=False)
    if closed_form is not None:
        return closed_form
    table = search.table()
    if table is None:
        return subsets.searched(first, usable, search.reason_within)
    return _starting_with(first, subsets.listed(subsets.restricted(table, usable)))


def all_contrastive(
    reasons: ReasonSearch, changes: ChangeSearch, changeable: Mask, first: Mask
) -> Iterator[Mask]:
    """Every contrastive reason among the changeable features, from the smallest, `first`, on."""

    def change_within(free: Mask) -> Mask | None:
        change = changes.cheapest_change(changes.box(free), None)
        if change is None:
            return None
        if not change.proven_minimal:
            raise UndecidedError(
                "the search reached its work limit before it proved a further change minimal, so "
                "these may not be all. Name more features in fixed=, or use a smaller model."
            )
        return differing(change.values, changes.values)

    closed_form = reasons.all_sets(changeable, contrastive=True)
    if closed_form is not None:
        return _starting_with(first, closed_form)
    table = reasons.table()
    if table is None:
        return subsets.searched(first, changeable, change_within)
    # Changing a set can alter the class exactly where keeping the rest does not force it.
    can_alter = ~table[::-1]
    return _starting_with(first, subsets.listed(subsets.restricted(can_alter, changeable)))


def count_sufficient(search: ReasonSearch, usable: Mask) -> tuple[int, list[int]]:
    """The number of sufficient reasons, and the number that hold each feature."""
    closed_form = search.count(usable)
    if closed_form is not None:
        return closed_form
    table = search.table()
    if table is not None:
        return subsets.tally(subsets.restricted(table, usable))
    first = search.reason_within(usable)
    if first is None:
        return 0, [0] * len(usable)
    steps = 1 + MAX_LISTING_WORK // max(25, len(usable))
    try:
        found = list(subsets.searched(first, usable, search.reason_within, steps))
    except TooLargeError as error:
        raise TooLargeError(
            f"this decision has too many sufficient reasons among its {len(usable):,} features to "
            "list, and only a two-class neuron with small whole weights, as ew.round_weights "
            "gives, has a formula. Ask for necessary(x) or sufficient_reasons(x)."
        ) from error
    return len(found), np.sum(found, axis=0).tolist()
