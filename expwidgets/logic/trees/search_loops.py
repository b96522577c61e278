"""Branch and bound over a region, compiled.

A *lead* is a sum of trees that must exceed a need. A *goal* is met where all its leads do. Each
level of the search holds its own copy of the trees, without the tests that its region settles.
So the trees shrink with depth, and the sum of their highest leaves bounds a lead.
"""

from typing import NamedTuple

from ...data.arrays import Floats, Integers
from .compiling import compiled, inner
from .routing_loops import (
    BITS,
    CUT,
    FEATURE,
    GOES_BOTH,
    GOES_LEFT,
    GOES_RIGHT,
    HIGH,
    LEFT,
    LOW,
    RIGHT,
    TEST,
    sides,
)

# What a search ends with. DOUBTFUL means that it found only regions that rounding decides.
NONE, FOUND, DOUBTFUL, SPENT = 0, 1, 2, 3

# A tree's columns. A leaf is worth its PLUS value less its MINUS value. READS has a bit for each
# feature that the tree still tests, modulo 64.
ROOT, PLUS, MINUS, LEAD, READS = 0, 1, 2, 3, 4
# A level's columns: where its trees and nodes lie, the features narrowed since those were copied,
# the test that it branches on, the side still to search, and the line that the test narrowed.
FIRST, END, NODES_END, NARROWED, BRANCH, PENDING, SAVED = 0, 1, 2, 3, 4, 5, 6
UPPER, LOWER = 0, 1

TIE = 0.1
DECAY = 0.5
MIX = 0.1
BUCKETS = 16
# A bucket's columns: what going each way would lose, and its weightiest test with that weight.
LOSS_LEFT, LOSS_RIGHT, WEIGHT, HEAVIEST = 0, 1, 2, 3


class Workspace(NamedTuple):
    """An ensemble's arrays, with room for a search after them. A search holds the GIL."""

    nodes: Integers
    tests: Integers
    values: Floats
    """For each leaf: its values, a zero, and how far rounding may move a sum that holds it."""
    rounder: float
    """Adding this and taking it away rounds a leaf, so that all sums of leaves are exact."""
    tops: Floats
    """The highest leaf below each copied node."""
    trees: Integers
    bottoms: Floats
    """The lowest leaf of each copied tree."""
    levels: Integers
    bounds: Floats
    """The UPPER and the LOWER bound of each lead at each level."""
    buckets: Floats
    """(features, BUCKETS + 1, 4). The last bucket's WEIGHT is the feature's total."""


class Goals(NamedTuple):
    """Goals of which a witness must meet one."""

    trees: Integers
    needs: Floats
    starts: Integers
    """Each goal's first tree and first lead, and then the ends of the last."""


@inner
def _copy_tree(
    space: Workspace, region: Integers, tree: int, copy: int, end: int
) -> tuple[int, int]:
    """Copy what the region reaches of a tree. Gives the nodes' new end, and the nodes visited."""
    nodes = space.nodes
    values = space.values
    tops = space.tops
    plus = space.trees[tree, PLUS]
    minus = space.trees[tree, MINUS]
    node = space.trees[tree, ROOT]
    space.trees[copy, ROOT] = end
    bottom = 1e300
    reads = 0
    visits = 0
    # Until a copied test has both children, its LEFT is its parent, and its RIGHT is -1 minus the
    # node that is still to be copied.
    parent = -1
    while True:
        visits += 1
        test = nodes[node, TEST]
        if test >= 0:
            way = sides(space.tests, test, region)
            if way == GOES_BOTH:
                nodes[end, TEST] = test
                nodes[end, LEFT] = parent
                nodes[end, RIGHT] = -1 - nodes[node, RIGHT]
                parent = end
                end += 1
            node = nodes[node, RIGHT if way == GOES_RIGHT else LEFT]
            continue
        leaf = nodes[node, LEFT]
        value = (values[leaf, plus] - values[leaf, minus] + space.rounder) - space.rounder
        doubt = values[leaf, values.shape[1] - 1]
        nodes[end, TEST] = -1
        nodes[end, LEFT] = leaf
        tops[end] = value + doubt
        bottom = value - doubt if value - doubt < bottom else bottom
        end += 1
        while parent >= 0 and nodes[parent, RIGHT] >= 0:
            done = parent
            parent = nodes[done, LEFT]
            left = done + 1
            right = nodes[done, RIGHT]
            tops[done] = tops[left] if tops[left] > tops[right] else tops[right]
            if (
                nodes[left, TEST] & nodes[right, TEST] < 0
                and values[nodes[left, LEFT], plus] == values[nodes[right, LEFT], plus]
                and values[nodes[left, LEFT], minus] == values[nodes[right, LEFT], minus]
            ):
                nodes[done, TEST] = -1
                nodes[done, LEFT] = nodes[left, LEFT]
                end = left
            else:
                nodes[done, LEFT] = left
                reads |= 1 << (space.tests[nodes[done, TEST], FEATURE] & 63)
        if parent < 0:
            space.trees[copy, READS] = reads
            space.bottoms[copy] = bottom
            return end, visits
        node = -1 - nodes[parent, RIGHT]
        nodes[parent, RIGHT] = end


@inner
def _note_losses(space: Workspace, region: Integers, tree: int, weight: float) -> None:
    """Along the path to a tree's highest leaf, note what the other side of each test would lose."""
    nodes = space.nodes
    buckets = space.buckets
    node = space.trees[tree, ROOT]
    # Where both sides are as high, a test near the root is still worth settling.
    share = TIE * weight * (space.tops[node] - space.bottoms[tree]) + 1e-30
    while nodes[node, TEST] >= 0:
        test = nodes[node, TEST]
        feature = space.tests[test, FEATURE]
        low = region[feature, LOW]
        cells = region[feature, HIGH] - low
        bucket = test % BUCKETS
        if cells > 0:
            bucket = int((space.tests[test, CUT] - low) * (BUCKETS / cells))
            bucket = 0 if bucket < 0 else bucket if bucket < BUCKETS else BUCKETS - 1
        lead = space.tops[nodes[node, LEFT]] - space.tops[nodes[node, RIGHT]]
        loss = weight * abs(lead) + share
        buckets[feature, bucket, LOSS_RIGHT if lead >= 0 else LOSS_LEFT] += loss
        buckets[feature, bucket, LOSS_LEFT if lead >= 0 else LOSS_RIGHT] += share
        buckets[feature, BUCKETS, LOSS_RIGHT if lead >= 0 else LOSS_LEFT] += loss
        if loss > buckets[feature, bucket, WEIGHT]:
            buckets[feature, bucket, WEIGHT] = loss
            buckets[feature, bucket, HEAVIEST] = test
        node = nodes[node, LEFT if lead >= 0 else RIGHT]
        share *= DECAY


@inner
def _best_branch(buckets: Floats, region: Integers) -> tuple[int, int]:
    """The test on whose sides the trees lose most, and the side that loses less."""
    best_score = -1.0
    best_test = 0
    best_side = GOES_LEFT
    for feature in range(len(region)):
        above = buckets[feature, BUCKETS, LOSS_LEFT]
        if above + buckets[feature, BUCKETS, LOSS_RIGHT] == 0:
            continue
        buckets[feature, BUCKETS, LOSS_LEFT] = 0
        buckets[feature, BUCKETS, LOSS_RIGHT] = 0
        # Going left of a threshold also goes left of those above it, and right likewise.
        spills = 1.0 if region[feature, HIGH] > region[feature, LOW] else 0.0
        above = 0.0
        for bucket in range(BUCKETS):
            above += buckets[feature, bucket, LOSS_LEFT]
        below = 0.0
        for bucket in range(BUCKETS):
            if buckets[feature, bucket, WEIGHT] == 0:
                continue
            above -= buckets[feature, bucket, LOSS_LEFT]
            left = buckets[feature, bucket, LOSS_LEFT] + spills * abs(above)
            right = buckets[feature, bucket, LOSS_RIGHT] + spills * below
            below += buckets[feature, bucket, LOSS_RIGHT]
            score = (left + MIX * right) * (right + MIX * left)
            if score > best_score:
                best_score = score
                best_test = int(buckets[feature, bucket, HEAVIEST])
                best_side = GOES_LEFT if left <= right else GOES_RIGHT
            for column in range(HEAVIEST):
                buckets[feature, bucket, column] = 0
    return best_test, best_side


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
        for feature in range(len(start)):
            for column in range(start.shape[1]):
                region[feature, column] = start[feature, column]
        first_lead = goals.starts[goal, 1]
        leads = goals.starts[goal + 1, 1] - first_lead
        levels[0, END] = goals.starts[goal + 1, 0] - goals.starts[goal, 0]
        for tree in range(levels[0, END]):
            for column in range(READS + 1):
                trees[tree, column] = goals.trees[goals.starts[goal, 0] + tree, column]
        depth = 0
        while depth >= 0:
            below = depth + 1
            if work > limit or below == len(levels):
                return SPENT, count, work
            for lead in range(leads):
                bounds[below, lead, UPPER] = bounds[depth, lead, UPPER]
                bounds[below, lead, LOWER] = bounds[depth, lead, LOWER]

            # Copy the trees that test a narrowed feature, and share the others. Trees that the
            # level takes straight from the model have no bounds yet.
            is_model = levels[depth, FIRST] == 0
            is_possible = True
            copy = levels[depth, END]
            end = levels[depth, NODES_END]
            for tree in range(levels[depth, FIRST], levels[depth, END]):
                for column in range(READS + 1):
                    trees[copy, column] = trees[tree, column]
                space.bottoms[copy] = space.bottoms[tree]
                if is_model or trees[tree, READS] & levels[depth, NARROWED]:
                    end, visits = _copy_tree(space, region, tree, copy, end)
                    work += visits
                    lead = trees[tree, LEAD]
                    rise = space.tops[trees[copy, ROOT]]
                    lift = space.bottoms[copy]
                    if not is_model:
                        rise -= space.tops[trees[tree, ROOT]]
                        lift -= space.bottoms[tree]
                    bounds[below, lead, UPPER] += rise
                    bounds[below, lead, LOWER] += lift
                    need = goals.needs[first_lead + lead]
                    if not is_model and bounds[below, lead, UPPER] <= need:
                        break
                copy += trees[copy, READS] != 0
            work += levels[depth, END] - levels[depth, FIRST] + len(region)

            is_sure = True
            for lead in range(leads):
                is_possible &= bounds[below, lead, UPPER] > goals.needs[first_lead + lead]
                is_sure &= bounds[below, lead, LOWER] > goals.needs[first_lead + lead]
            if is_possible and is_sure:
                return FOUND, count, work

            has_tests = False
            for tree in range(levels[depth, END], copy if is_possible else 0):
                lead = trees[tree, LEAD]
                slack = bounds[below, lead, UPPER] - goals.needs[first_lead + lead]
                width = bounds[below, lead, UPPER] - bounds[below, lead, LOWER]
                _note_losses(space, region, tree, 1 / (slack + 0.01 * abs(width) + 1e-30))
                has_tests = True

            if has_tests:
                test, side = _best_branch(space.buckets, region)
                feature = space.tests[test, FEATURE]
                levels[below, FIRST] = levels[depth, END]
                levels[below, END] = copy
                levels[below, NODES_END] = end
                levels[below, NARROWED] = 1 << (feature & 63)
                if 2 * end > len(space.nodes) or 2 * copy > len(trees):
                    # Room is short, so the next level starts from this one's trees again.
                    for column in range(NARROWED):
                        levels[below, column] = levels[depth, column]
                    levels[below, NARROWED] |= levels[depth, NARROWED]
                    for lead in range(leads):
                        bounds[below, lead, UPPER] = bounds[depth, lead, UPPER]
                        bounds[below, lead, LOWER] = bounds[depth, lead, LOWER]
                levels[below, BRANCH] = test
                levels[below, PENDING] = GOES_BOTH - side
                for column in range(region.shape[1]):
                    levels[below, SAVED + column] = region[feature, column]
                depth = below
            else:
                if is_possible:
                    if count == len(found):
                        return SPENT, count, work
                    for feature in range(len(region)):
                        for column in range(region.shape[1]):
                            found[count, feature, column] = region[feature, column]
                    count += 1
                side = 0
                while depth > 0 and side == 0:
                    feature = space.tests[levels[depth, BRANCH], FEATURE]
                    for column in range(region.shape[1]):
                        region[feature, column] = levels[depth, SAVED + column]
                    side = levels[depth, PENDING]
                    levels[depth, PENDING] = 0
                    depth -= side == 0
                if side == 0:
                    break

            test = levels[depth, BRANCH]
            feature = space.tests[test, FEATURE]
            cut = space.tests[test, CUT]
            if side == GOES_LEFT and cut < region[feature, HIGH]:
                region[feature, HIGH] = cut
            if side == GOES_RIGHT and cut >= region[feature, LOW]:
                region[feature, LOW] = cut + 1
            for word in range(BITS, region.shape[1]):
                bits = space.tests[test, word]
                region[feature, word] &= bits if side == GOES_LEFT else ~bits
    return DOUBTFUL if count > 1 else NONE, count, work
