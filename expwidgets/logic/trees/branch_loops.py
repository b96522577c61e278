"""Where the trees of a search disagree: the test to branch on, and how far the bound must fall.

Each tree is read along its most hopeful path. Leaving that path at a test has two prices. The
*loss* is an estimate, which picks the branch. The *fall* is certain: a tree's leaf is below its
highest by at least the falls of all the path's tests that an input fails. So each feature lowers
the bound by the least total fall of any of its cells.
"""

import numpy as np

from ...data.arrays import Integers
from .compiling import Record, Records, inner, whole
from .routing_loops import BITS, GOES_LEFT, GOES_RIGHT, HIGH, LEAF, LOW

BUCKETS = 16
BUCKET = np.dtype(
    [
        # What some neighbouring tests of a feature lose by going each way, and how far they fall.
        ("left", "f8"),
        ("right", "f8"),
        ("fall_left", "f8"),
        ("fall_right", "f8"),
        # The greatest loss of one node, and that node.
        ("most", "f8"),
        ("node", "u4"),
        # The cut or the test that all the bucket's nodes share, or _MIXED.
        ("shared", "i4"),
    ]
)
"""A feature's first bucket holds totals: `left`, `fall_left`, a gap's fall as `fall_right`, and
the number of buckets in use as `node`."""
_MIXED = -9


@inner
def note_losses(
    nodes: Records, buckets: Records, region: Integers, tree: Record, weight: float
) -> None:
    """Add the losses and the falls along one tree's most hopeful path to their buckets."""
    place = tree.root
    node = nodes[place]
    second_best = tree.bottom
    # The highest leaf of an input that has left the path by now.
    highest_off = tree.bottom
    # Where both sides are as hopeful, a test near the root is still worth settling.
    share = 0.03 * weight * (tree.top - tree.bottom) + 1e-30
    while node.feature != LEAF:
        goes_left = nodes[node.left].hope >= nodes[node.right].hope
        child = node.left if goes_left else node.right
        taken = nodes[child]
        other = nodes[node.left + node.right - child]
        second_best = other.hope if other.hope > second_best else second_best
        beyond = taken.hope - second_best if taken.hope > second_best else 0.0
        loss = share + weight * (0.15 * (taken.hope - other.hope) + 0.85 * beyond)

        highest_off = other.top if other.top > highest_off else highest_off
        highest_next = tree.top
        if taken.feature != LEAF:
            left = nodes[taken.left]
            right = nodes[taken.right]
            highest_next = right.top if left.hope >= right.hope else left.top
        fall = highest_next - highest_off if highest_next > highest_off else 0.0

        low = region[node.feature, LOW]
        cuts = region[node.feature, HIGH] - low
        key = whole(node.test)
        number = key % BUCKETS
        inside_fall = fall
        if cuts > 0:
            key = node.cut - low
            number = key if cuts <= BUCKETS else int(key * (BUCKETS / cuts))
            if key < 0 or key >= cuts:
                # This test parts only a gap from the region's numbers.
                number = 0 if key < 0 else BUCKETS - 1
                inside_fall = 0.0

        bucket = buckets[node.feature, 1 + number]
        total = buckets[node.feature, 0]
        loss_left = share if goes_left else loss
        fall_left = 0.0 if goes_left else inside_fall
        bucket.left += loss_left
        total.left += loss_left
        bucket.right += loss if goes_left else share
        bucket.fall_left += fall_left
        total.fall_left += fall_left
        bucket.fall_right += inside_fall - fall_left
        total.fall_right += fall * ((node.bits & 1) != goes_left)
        bucket.shared = key if (bucket.most == 0) | (bucket.shared == key) else _MIXED
        if loss >= bucket.most:
            bucket.most = loss
            bucket.node = place
        total.node = total.node if total.node > number else 1 + number
        place = child
        node = taken
        share = 0.5 * share + 1e-30
        weight *= 0.6


@inner
def best_branch(buckets: Records, region: Integers) -> tuple[int, int, float]:
    """The node on whose sides the trees lose most, its better side, and the bound's whole fall.

    The buckets are left empty.
    """
    best_score = -1.0
    best_node = 0
    best_side = GOES_LEFT
    fall = 0.0
    for feature in range(len(region)):
        total = buckets[feature, 0]
        # Going left of a threshold also goes left of those above it, and right likewise.
        spills = 1.0 if region[feature, HIGH] > region[feature, LOW] else 0.0
        above = total.left
        below = 0.0
        # The falls of a cell in one bucket: those from the other buckets, and the least so far.
        outside = total.fall_left
        least = total.fall_right if region[feature, BITS] else outside
        # Tests with no order are each counted alone.
        unordered = 0.0
        for number in range(total.node):
            bucket = buckets[feature, 1 + number]
            above -= bucket.left
            left = bucket.left + spills * abs(above)
            right = bucket.right + spills * below
            below += bucket.right
            score = (left + 0.015 * right) * (right + 0.015 * left)
            if bucket.right > 0 and score > best_score:
                best_score = score
                best_node = bucket.node
                best_side = GOES_LEFT if left <= right else GOES_RIGHT

            inside = bucket.fall_left if bucket.fall_left < bucket.fall_right else bucket.fall_right
            inside *= bucket.shared != _MIXED
            unordered += inside
            outside -= bucket.fall_left
            least = outside + inside if outside + inside < least else least
            outside += bucket.fall_right
            bucket.left = bucket.right = bucket.most = bucket.fall_left = bucket.fall_right = 0
        fall += least if spills else unordered
        total.left = total.fall_left = total.fall_right = total.node = 0
    return best_node, best_side, fall
