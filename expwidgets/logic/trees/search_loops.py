"""Branch and bound over a region, compiled.

A *lead* is a sum of trees that must exceed a need. A *goal* is met where all its leads do. Each
level of the search holds its own copy of the trees, without the tests that its region settles.
So the trees shrink with depth, and the sum of their highest leaves bounds a lead. Where trees need
one feature on opposite sides, branch_loops.py lowers that bound.
"""

from typing import NamedTuple

import numpy as np

from ...data.arrays import Array, Floats, Integers
from .branch_loops import best_branch, note_losses
from .compiling import Record, Records, compiled, inner, whole
from .routing_loops import FEATURE, GOES_BOTH, GOES_RIGHT, LEAF, narrow, sides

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
    """(features, 1 + BUCKETS), as branch_loops.py lays them out."""


class Goals(NamedTuple):
    """Goals of which a witness must meet one."""

    trees: Records
    needs: Floats
    starts: Integers
    """Each goal's first tree and first lead, and then the ends of the last."""


@inner
def _copy_tree(
    nodes: Records,
    tests: Integers,
    values: Floats,
    rounder: float,
    region: Integers,
    tree: Record,
    narrowed: int,
    end: int,
) -> tuple[int, int]:
    """Point a tree at a copy of what the region reaches. Gives the new end, and the nodes visited.

    A subtree that tests no narrowed feature is shared. Until a copied test has both children, its
    `left` is its parent, and its `hope` is infinite while its `right` is still to be copied.
    """
    place = tree.root
    tree.root = end
    parent = LEAF
    visits = 0
    while True:
        visits += 1
        node = nodes[place]
        if node.reads & narrowed == 0:
            nodes[end] = node
        elif node.feature != LEAF:
            way = sides(node, tests, region)
            place = node.right if way == GOES_RIGHT else node.left
            if way == GOES_BOTH:
                nodes[end] = node
                nodes[end].left = parent
                nodes[end].hope = np.inf
                parent = end
                end += 1
            continue
        else:
            value = values[node.left, tree.plus] - values[node.left, tree.minus]
            value = (value + rounder) - rounder
            doubt = values[node.left, -1]
            leaf = nodes[end]
            leaf.feature = LEAF
            leaf.left = node.left
            leaf.reads = 0
            leaf.top = value + doubt
            leaf.bottom = value - doubt
            leaf.hope = value
        end += 1
        while parent != LEAF and nodes[parent].hope != np.inf:
            first_child = parent + 1
            done = nodes[parent]
            left = nodes[first_child]
            right = nodes[done.right]
            parent = done.left
            done.top = left.top if left.top > right.top else right.top
            done.bottom = left.bottom if left.bottom < right.bottom else right.bottom
            done.hope = 0.5 * (left.hope + right.hope) + 0.3 * abs(left.hope - right.hope)
            if (
                left.hope == right.hope
                and left.feature & right.feature == LEAF
                and values[left.left, tree.plus] == values[right.left, tree.plus]
                and values[left.left, tree.minus] == values[right.left, tree.minus]
            ):
                done.feature = LEAF
                done.left = left.left
                done.reads = 0
                end = first_child
            else:
                done.left = first_child
                done.reads = left.reads | right.reads | 1 << (done.feature & 63)
        if parent == LEAF:
            root = nodes[tree.root]
            tree.reads = root.reads
            tree.top = root.top
            tree.bottom = root.bottom
            return end, visits
        node = nodes[parent]
        place = node.right
        node.right = end
        node.hope = 0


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
    nodes = space.nodes
    buckets = space.buckets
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
                    nodes_end, visits = _copy_tree(
                        nodes,
                        space.tests,
                        space.values,
                        space.rounder,
                        region,
                        tree,
                        level.narrowed,
                        nodes_end,
                    )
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
                    weight = 1 / (slack + 0.01 * width + 1e-30)
                    note_losses(nodes, buckets, region, tree, weight)
                branch, side, fall = best_branch(buckets, region)
                is_possible = leads > 1 or bounds[below, UPPER] - fall > goals.needs[first_lead]

            if is_possible and trees_end > level.end:
                deeper = levels[below]
                deeper.first = level.end
                deeper.end = trees_end
                deeper.nodes_end = nodes_end
                deeper.narrowed = 0
                if 2 * nodes_end > len(nodes) or 2 * trees_end > len(trees):
                    # Room is short, so the next level starts from this one's trees again.
                    levels[below] = level
                    copy_line(bounds, depth, bounds, below)
                deeper.branch = nodes[branch].test
                deeper.pending = GOES_BOTH - side
                feature = whole(nodes[branch].feature)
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
