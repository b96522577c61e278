"""Minimal sets of a property that survives adding features. Sets are Boolean masks.

A *table* holds the property for every subset of n features. The first feature is the highest bit.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..data.arrays import Array, Floats, Mask
from ..limits import TooLargeError

MAX_TABLE_CELLS = 2**24
MAX_FRUITLESS_STEPS = 5_000


def _width(table: Mask) -> int:
    return len(table).bit_length() - 1


def _mask(index: int, width: int) -> Mask:
    """The set at this index of a table."""
    return (index >> np.arange(width)[::-1]) & 1 == 1


def subset_sums(amounts: Array) -> Array:
    """The sum of every subset of the amounts, in a table's order."""
    sums = np.zeros(1, amounts.dtype)
    for amount in amounts[::-1]:
        sums = np.concatenate([sums, sums + amount])
    return sums


def restricted(table: Mask, usable: Mask) -> Mask:
    """The table, false wherever a set has a feature that is not usable."""
    if usable.all():
        return table
    unusable_counts = subset_sums((~usable).astype(np.uint8))
    return table & (unusable_counts == 0)


def cheapest(table: Mask, costs: Floats | None) -> Mask:
    """The cheapest set in the table, or with no costs the smallest. The earliest wins a tie."""
    if costs is None:
        sizes = subset_sums(np.ones(_width(table), np.uint8))
        # The top bit puts the sets that lack the property above every size.
        totals = sizes | (~table * np.uint8(128))
    else:
        totals = np.where(minimal(table), subset_sums(costs), np.inf)
    # Earlier features are higher bits, so a tie goes to the highest index.
    index = len(table) - 1 - int(totals[::-1].argmin())
    return _mask(index, _width(table))


def minimal(table: Mask) -> Mask:
    """The table of the sets that have the property with no feature to spare."""
    result = table.copy()
    for feature in range(_width(table)):
        holds_without = table.reshape(2**feature, 2, -1)[:, 0]
        result.reshape(2**feature, 2, -1)[:, 1] &= ~holds_without
    return result


def tally(table: Mask) -> tuple[int, list[int]]:
    """How many minimal sets there are, and how many hold each feature."""
    sets = np.flatnonzero(minimal(table))
    return len(sets), [int((sets >> bit & 1).sum()) for bit in reversed(range(_width(table)))]


def listed(table: Mask) -> Iterator[Mask]:
    """The minimal sets, the smallest and then the earliest first."""
    sets = np.flatnonzero(minimal(table))[::-1]
    for index in sets[np.argsort(np.bitwise_count(sets), kind="stable")]:
        yield _mask(int(index), _width(table))


def searched(
    first: Mask, usable: Mask, within: Callable[[Mask], Mask | None], in_all: int | None = None
) -> Iterator[Mask]:
    """Every minimal set, from `first` on, given a way to find one `within` any mask.

    Any other minimal set lacks a feature of the one in hand. Each branch bans one, and takes
    those before it as settled. `in_all` limits the steps of the whole search.
    """
    seen = {first.tobytes()}
    steps = 0
    fruitless = 0
    yield first
    stack = [(usable, np.zeros_like(usable), iter(np.flatnonzero(first)[::-1]))]
    while stack:
        usable, settled, choices = stack[-1]
        feature = next(choices, None)
        if feature is None:
            stack.pop()
            continue
        steps += 1
        fruitless += 1
        if steps == in_all:
            raise TooLargeError("the search for all reasons is past its limit.")
        if fruitless > MAX_FRUITLESS_STEPS:
            raise TooLargeError(
                f"no further reason turned up in {MAX_FRUITLESS_STEPS:,} steps, the limit, so "
                "these may not be all. Rule more features out, or ask a smaller model."
            )
        rest = usable.copy()
        rest[feature] = False
        found = within(rest)
        if found is not None:
            if found.tobytes() not in seen:
                seen.add(found.tobytes())
                fruitless = 0
                yield found
            stack.append((rest, settled.copy(), iter(np.flatnonzero(found & ~settled)[::-1])))
        settled[feature] = True
