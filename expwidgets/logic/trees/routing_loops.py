"""Compiled loops that send a row, or a region, through a test.

A feature's thresholds cut it into *cells*. Cells in rising order are held as a range, and those
with no order as bits. A row's *slot* is its cell in the range, or -1 minus its bit.

A *region* has a line (LOW, HIGH, bits...) for each feature. A *test* is a line (FEATURE, CUT,
bits...): the ordered cells up to CUT go left, and so do those whose bit is set.
"""

import numpy as np

from ...data.arrays import Floats, Indices, Integers
from .compiling import Record, compiled, inner

LOW, HIGH, BITS = 0, 1, 2
FEATURE, CUT = 0, 1
# The CUT of a feature whose bits fill more than one word.
WIDE = -2

# A node's columns. A leaf has a TEST below 0, and its line of the leaf values in LEFT.
TEST, LEFT, RIGHT = 0, 1, 2

NODE = np.dtype(
    [
        # A node as a search holds it, with the start of its test's line. A leaf's feature is LEAF.
        ("feature", "u4"),
        ("cut", "i4"),
        ("bits", "i8"),
        ("left", "u4"),
        ("right", "u4"),
        ("test", "u4"),
        # A bit for each feature that is tested from here down, modulo 64. The model's have all.
        ("reads", "i8"),
        # In a copy, the highest and the lowest leaf below it, and a guide between the two.
        ("top", "f8"),
        ("bottom", "f8"),
        ("hope", "f8"),
    ],
    align=True,
)
LEAF = 2**32 - 1

GOES_LEFT, GOES_RIGHT, GOES_BOTH = 1, 2, 3

FINITE, ORDERED, UNORDERED = 0, 1, 2
"""The kinds of feature. A number is UNORDERED if some test of it is not a threshold."""


@compiled
def find_slots(
    codes: Floats, kinds: Indices, edges: Floats, starts: Indices, slots: Indices
) -> None:
    """Fill in the slot of each code. A number's gap is its first bit."""
    for row in range(codes.shape[0]):
        for feature in range(codes.shape[1]):
            code = codes[row, feature]
            low = starts[feature]
            high = starts[feature + 1]
            while low < high:
                middle = (low + high) >> 1
                if edges[middle] < code:
                    low = middle + 1
                else:
                    high = middle
            cell = low - starts[feature]
            if code != code:
                slots[row, feature] = -1
            elif kinds[feature] == FINITE:
                slots[row, feature] = -1 - int(code)
            else:
                slots[row, feature] = cell if kinds[feature] == ORDERED else -2 - cell


@compiled
def fill_region(slots: Indices, region: Integers) -> None:
    """Turn an array of zeros into the region of one row's slots."""
    for feature in range(len(slots)):
        slot = slots[feature]
        if slot >= 0:
            region[feature, LOW] = region[feature, HIGH] = slot
        else:
            bit = -1 - slot
            region[feature, HIGH] = -1
            region[feature, BITS + (bit >> 6)] = 1 << (bit & 63)


@inner
def slot_goes_left(tests: Integers, test: int, slot: int) -> bool:
    if slot >= 0:
        return slot <= tests[test, CUT]
    bit = -1 - slot
    return (tests[test, BITS + (bit >> 6)] >> (bit & 63)) & 1 == 1


@compiled
def add_leaves(
    slots: Indices,
    nodes: Integers,
    tests: Integers,
    roots: Indices,
    outputs: Indices,
    values: Floats,
    is_single: bool,
    places: Indices,
    sums: Floats,
) -> None:
    """Add each row's leaves to its sums, tree after tree, rounding as the library does.

    `places` is room for each row's node. Rows take each step together, so their loads overlap.
    """
    for tree in range(len(roots)):
        for row in range(len(slots)):
            places[row] = roots[tree]
        has_moved = True
        while has_moved:
            has_moved = False
            for row in range(len(slots)):
                node = places[row]
                test = nodes[node, TEST]
                if test >= 0:
                    is_left = slot_goes_left(tests, test, slots[row, tests[test, FEATURE]])
                    places[row] = nodes[node, RIGHT - is_left]
                    has_moved = True
        for row in range(len(slots)):
            node = places[row]
            for column in range(values.shape[1]):
                output = outputs[tree] + column
                total = sums[row, output] + values[nodes[node, LEFT], column]
                sums[row, output] = float(np.float32(total)) if is_single else total


@inner
def sides(node: Record, tests: Integers, region: Integers) -> int:
    """Where a node sends the region: GOES_LEFT, GOES_RIGHT or GOES_BOTH."""
    low = region[node.feature, LOW]
    high = region[node.feature, HIGH]
    left = region[node.feature, BITS] & node.bits
    right = region[node.feature, BITS] & ~node.bits
    if node.cut == WIDE:
        for word in range(BITS + 1, region.shape[1]):
            left |= region[node.feature, word] & tests[node.test, word]
            right |= region[node.feature, word] & ~tests[node.test, word]
    has_range = low <= high
    goes_left = (left != 0) | (has_range & (low <= node.cut))
    goes_right = (right != 0) | (has_range & (high > node.cut))
    return goes_left * GOES_LEFT + goes_right * GOES_RIGHT


@inner
def narrow(region: Integers, tests: Integers, test: int, side: int) -> None:
    """Keep only the part of a region that a test sends to one side."""
    feature = tests[test, FEATURE]
    cut = tests[test, CUT]
    if side == GOES_LEFT and cut < region[feature, HIGH]:
        region[feature, HIGH] = cut
    if side == GOES_RIGHT and cut >= region[feature, LOW]:
        region[feature, LOW] = cut + 1
    for word in range(BITS, region.shape[1]):
        region[feature, word] &= tests[test, word] if side == GOES_LEFT else ~tests[test, word]
