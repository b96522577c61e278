"""Branch and bound over a region, compiled.

A *lead* is a sum of trees that must exceed a need. A *goal* is met where all its leads do. Each
level of the search holds its own copy of the trees, without the tests that its region settles.
So the trees shrink with depth, and the sum of their highest leaves bounds a lead.
"""

from typing import NamedTuple

import numpy as np

from ...data.arrays import Array, Floats, Integers
from .compiling import Record, Records, compiled, inner, whole
from .routing_loops import FEATURE, GOES_BOTH, GOES_LEFT, GOES_RIGHT, HIGH, LEAF, LOW, narrow, sides

# What a search ends with. DOUBTFUL means that it found only regions that rounding decides.
NONE, FOUND, DOUBTFUL, SPENT = 0, 1, 2, 3

TREE = np.dtype(
    [
        ("root", "u4"),
        # A leaf is worth the value in its `plus` column, less that in its `minus` column.
        ("plus", "u4"),
        ("minus", "u4"),
        ("lead", "u4"),
        # A bit for each feature that the tree still tests, modulo 64.
        ("reads", "i8"),
        ("top", "f8"),
        ("bottom", "f8"),
    ]
)
LEVEL = np.dtype(
    [
        # The level's trees, and the end of their nodes.
        ("first", "u4"),
        ("end", "u4"),
        ("nodes_end", "u4"),
        # The test that led here, and its side that is still to search.
        ("branch", "u4"),
        ("pending", "i8"),
        # The features narrowed since the trees were copied, modulo 64.
        ("narrowed", "i8"),
    ]
)
# Some neighbouring tests of a feature: what going each way loses, and the test that loses most.
BUCKET = np.dtype([("left", "f8"), ("right", "f8"), ("most", "f8"), ("node", "i8")])
BUCKETS = 16
UPPER, LOWER = 0, 1


class Workspace(NamedTuple):
    """An ensemble's arrays, with room for a search after them. A search holds the GIL."""

    nodes: Records
    last_start: int
    """The last place in `nodes` from which a copy of any tree still fits."""
    tests: Integers
    values: Floats
    """For each leaf: its values, a zero, and how far rounding may move a sum that holds it."""
    rounder: float
    """Adding this and taking it away rounds a leaf, so that all sums of leaves are exact."""
    trees: Records
    levels: Records
    saved: Integers
    """For each level, the line of the region that its branch narrowed."""
    bounds: Floats
    """For each level, the UPPER and the LOWER bound of one lead after another."""
    found: Integers
    spare: Integers
    """Regions for the searches that one compiled call both starts and reads."""
    buckets: Records
    """(features, 1 + BUCKETS). The first holds the total `left`, and the last used as `node`."""


class Goals(NamedTuple):
    """Goals of which a witness must meet one."""

    trees: Records
    needs: Floats
    starts: Integers
    """Each goal's first tree and first lead, and then the ends of the last."""


@inner
def _copy_tree(space: Workspace, region: Integers, tree: Record, end: int) -> tuple[int, int]:
    """Point a tree at a copy of what the region reaches. Gives the new end, and the nodes visited.

    Until a copied test has both children, its `left` is its parent, and its `hope` is infinite
    while its `right` is the node that is still to be copied.
    """
    nodes = space.nodes
    values = space.values
    place = tree.root
    tree.root = end
    tree.reads = 0
    tree.bottom = np.inf
    parent = LEAF
    visits = 0
    while True:
        visits += 1
        node = nodes[place]
        if node.feature != LEAF:
            way = sides(node, space.tests, region)
            place = node.right if way == GOES_RIGHT else node.left
            if way == GOES_BOTH:
                nodes[end] = node
                nodes[end].left = parent
                nodes[end].hope = np.inf
                parent = end
                end += 1
            continue
        value = values[node.left, tree.plus] - values[node.left, tree.minus]
        value = (value + space.rounder) - space.rounder
        doubt = values[node.left, -1]
        leaf = nodes[end]
        leaf.feature = LEAF
        leaf.left = node.left
        leaf.top = value + doubt
        leaf.hope = value
        tree.bottom = value - doubt if value - doubt < tree.bottom else tree.bottom
        end += 1
        while parent != LEAF and nodes[parent].hope != np.inf:
            first_child = parent + 1
            done = nodes[parent]
            left = nodes[first_child]
            right = nodes[done.right]
            parent = done.left
            done.top = left.top if left.top > right.top else right.top
            done.hope = 0.5 * (left.hope + right.hope) + 0.2 * abs(left.hope - right.hope)
            if (
                left.hope == right.hope
                and left.feature & right.feature == LEAF
                and values[left.left, tree.plus] == values[right.left, tree.plus]
                and values[left.left, tree.minus] == values[right.left, tree.minus]
            ):
                done.feature = LEAF
                done.left = left.left
                end = first_child
            else:
                done.left = first_child
                tree.reads |= 1 << (done.feature & 63)
        if parent == LEAF:
            tree.top = nodes[tree.root].top
            return end, visits
        node = nodes[parent]
        place = node.right
        node.right = end
        node.hope = 0


@inner
def _note_losses(space: Workspace, region: Integers, tree: Record, weight: float) -> None:
    """Along a tree's most hopeful path, note what the other side of each test would lose."""
    place = tree.root
    node = space.nodes[place]
    second_best = tree.bottom
    # Where both sides are as hopeful, a test near the root is still worth settling.
    share = 0.03 * weight * (tree.top - tree.bottom) + 1e-30
    while node.feature != LEAF:
        low = region[node.feature, LOW]
        cuts = region[node.feature, HIGH] - low
        number = node.test % BUCKETS
        if cuts > 0:
            number = node.cut - low if cuts <= BUCKETS else int((node.cut - low) * (BUCKETS / cuts))
            number = 0 if number < 0 else number if number < BUCKETS else BUCKETS - 1
        left = space.nodes[node.left].hope
        right = space.nodes[node.right].hope
        best = left if left > right else right
        other = left + right - best
        second_best = other if other > second_best else second_best
        beyond = best - second_best if best > second_best else 0.0
        loss = share + weight * (0.4 * (best - other) + 0.6 * beyond)
        bucket = space.buckets[node.feature, 1 + number]
        bucket.left += share if left >= right else loss
        bucket.right += loss if left >= right else share
        if loss >= bucket.most:
            bucket.most = loss
            bucket.node = place
        total = space.buckets[node.feature, 0]
        total.left += share if left >= right else loss
        total.node = total.node if total.node > number else 1 + number
        place = node.left if left >= right else node.right
        node = space.nodes[place]
        share = 0.5 * share + 1e-30
        weight *= 0.7


@inner
def _best_branch(buckets: Records, region: Integers) -> tuple[int, int]:
    """The node on whose sides the trees lose most, and the side that loses less."""
    best_score = -1.0
    best_node = 0
    best_side = GOES_LEFT
    for feature in range(len(region)):
        total = buckets[feature, 0]
        # Going left of a threshold also goes left of those above it, and right likewise.
        spills = 1.0 if region[feature, HIGH] > region[feature, LOW] else 0.0
        above = total.left
        below = 0.0
        for number in range(total.node):
            bucket = buckets[feature, 1 + number]
            above -= bucket.left
            left = bucket.left + spills * abs(above)
            right = bucket.right + spills * below
            below += bucket.right
            score = (left + 0.003 * right) * (right + 0.003 * left)
            if bucket.right > 0 and score > best_score:
                best_score = score
                best_node = bucket.node
                best_side = GOES_LEFT if left <= right else GOES_RIGHT
            bucket.left = bucket.right = bucket.most = 0
        total.left = total.node = 0
    return best_node, best_side


@inner
def copy_line(source: Array, line: int, target: Array, target_line: int) -> None:
    for column in range(source.shape[1]):
        target[target_line, column] = source[line, column]


@inner
def copy_region(source: Integers, target: Integers) -> None:
    for feature in range(len(source)):
        copy_line(source, feature, target, feature)


@compiled
def search(
    space: Workspace, goals: Goals, start: Integers, found: Integers, limit: int
) -> tuple[int, int, int]:
    """Is there a part of the region `start` that meets a goal?

    Gives how the search ended, the number of regions written to `found`, and the nodes visited.
    After FOUND, all of `found[0]` meets a goal. Any others are doubtful.
    """
    trees = space.trees
    levels = space.levels
    bounds = space.bounds
    region = found[0]
    count = 1
    work = 0
    for goal in range(len(goals.starts) - 1):
        copy_region(start, region)
        first_lead = goals.starts[goal, 1]
        leads = goals.starts[goal + 1, 1] - first_lead
        levels[0].end = goals.starts[goal + 1, 0] - goals.starts[goal, 0]
        for number in range(levels[0].end):
            trees[number] = goals.trees[goals.starts[goal, 0] + number]
        depth = whole(0)
        while True:
            below = depth + 1
            if (depth > 0 and work > limit) or below == len(levels):
                return SPENT, count, work
            level = levels[depth]
            copy_line(bounds, depth, bounds, below)

            # Copy the trees that test a narrowed feature, and share the others. The model's own
            # trees have no bounds yet, so there it takes them all to rule anything out.
            trees_end = whole(level.end)
            nodes_end = whole(level.nodes_end)
            for number in range(level.first, level.end):
                trees[trees_end] = trees[number]
                tree = trees[trees_end]
                if nodes_end > space.last_start:
                    return SPENT, count, work
                if tree.reads & level.narrowed:
                    nodes_end, visits = _copy_tree(space, region, tree, nodes_end)
                    work += visits
                    upper = bounds[below, 2 * tree.lead + UPPER] + tree.top - trees[number].top
                    bounds[below, 2 * tree.lead + UPPER] = upper
                    bounds[below, 2 * tree.lead + LOWER] += tree.bottom - trees[number].bottom
                    if level.first > 0 and upper <= goals.needs[first_lead + tree.lead]:
                        break
                trees_end += tree.reads != 0
            work += level.end - level.first + len(region)

            is_possible = is_sure = True
            for lead in range(leads):
                is_possible &= bounds[below, 2 * lead + UPPER] > goals.needs[first_lead + lead]
                is_sure &= bounds[below, 2 * lead + LOWER] > goals.needs[first_lead + lead]
            if is_possible and is_sure:
                return FOUND, count, work

            if is_possible and trees_end > level.end:
                for number in range(level.end, trees_end):
                    tree = trees[number]
                    upper = bounds[below, 2 * tree.lead + UPPER]
                    slack = upper - goals.needs[first_lead + tree.lead]
                    width = upper - bounds[below, 2 * tree.lead + LOWER]
                    _note_losses(space, region, tree, 1 / (slack + 0.01 * width + 1e-30))
                branch, side = _best_branch(space.buckets, region)
                deeper = levels[below]
                deeper.first = level.end
                deeper.end = trees_end
                deeper.nodes_end = nodes_end
                deeper.narrowed = 0
                if 2 * nodes_end > len(space.nodes) or 2 * trees_end > len(trees):
                    # Room is short, so the next level starts from this one's trees again.
                    levels[below] = level
                    copy_line(bounds, depth, bounds, below)
                deeper.branch = space.nodes[branch].test
                deeper.pending = GOES_BOTH - side
                feature = whole(space.nodes[branch].feature)
                deeper.narrowed |= 1 << (feature & 63)
                copy_line(region, feature, space.saved, below)
                depth = below
            else:
                if is_possible:
                    if count == len(found):
                        return SPENT, count, work
                    copy_region(region, found[count])
                    count += 1
                side = 0
                while depth > 0 and side == 0:
                    copy_line(
                        space.saved, depth, region, space.tests[levels[depth].branch, FEATURE]
                    )
                    side = levels[depth].pending
                    levels[depth].pending = 0
                    depth -= side == 0
                if side == 0:
                    break
            narrow(region, space.tests, levels[depth].branch, side)
    return DOUBTFUL if count > 1 else NONE, count, work
