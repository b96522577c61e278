"""How much changing each feature can add to a lead, compiled."""

from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Integers
from .compiling import Records, compiled
from .routing_loops import GOES_BOTH, GOES_LEFT, GOES_RIGHT, LEAF, sides
from .search_loops import Goals, Workspace

# A node that is still to visit, with the number of changes that lead to it, and the last of them.
VISIT = np.dtype([("node", "u4"), ("changes", "u4"), ("last", "u4")])
# The feature of a change on the present path, and the price of all up to it.
CHANGE = np.dtype([("feature", "u4"), ("price", "f8")], align=True)


class GainSpace(NamedTuple):
    stack: Records
    changes: Records
    """The first stands for no change."""
    shares: Floats


@compiled
def add_gains(
    space: Workspace,
    room: GainSpace,
    goals: Goals,
    goal: int,
    region: Integers,
    scope: Integers,
    prices: Floats,
    budget: float,
    gains: Floats,
) -> int:
    """Bound each lead of a goal, if features within a budget may leave the region for the scope.

    `gains` is (leads, features + 1). Its last column gets the bound with no change. A leaf that is
    higher shares its rise among the changes that it takes, by price. Each tree adds each feature's
    largest share. So a set of changes adds at most its features' gains. Gives the nodes visited.
    """
    stack, changes, shares = room
    values = space.values
    work = 0
    for number in range(goals.starts[goal, 0], goals.starts[goal + 1, 0]):
        tree = goals.trees[number]
        top = -np.inf
        # The first walk finds the highest leaf with no change. The second has the budget.
        for walk in range(2):
            stack[0].node = tree.root
            stack[0].changes = 0
            height = 1
            while height:
                height -= 1
                node = space.nodes[stack[height].node]
                count = stack[height].changes
                last = stack[height].last
                if count:
                    changes[count].feature = last
                    changes[count].price = changes[count - 1].price + prices[last]
                spent = changes[count].price
                while node.feature != LEAF:
                    work += 1
                    way = sides(node, space.tests, region)
                    is_open = way == GOES_BOTH
                    for change in range(count):
                        is_open |= changes[1 + change].feature == node.feature
                    can_turn = is_open or spent + prices[node.feature] <= walk * budget
                    if can_turn and sides(node, space.tests, scope) == GOES_BOTH:
                        visit = stack[height]
                        visit.node = node.right if way & GOES_LEFT else node.left
                        visit.changes = count + (not is_open)
                        visit.last = last if is_open else node.feature
                        height += 1
                    node = space.nodes[node.right if way == GOES_RIGHT else node.left]
                value = values[node.left, tree.plus] - values[node.left, tree.minus]
                value = (value + space.rounder) - space.rounder + values[node.left, -1]
                if count == 0 and value > top:
                    top = value
                for change in range(count if value > top else 0):
                    feature = changes[1 + change].feature
                    share = (value - top) * prices[feature] / spent
                    if share > shares[feature]:
                        gains[tree.lead, feature] += share - shares[feature]
                        shares[feature] = share
        gains[tree.lead, -1] += top
        for feature in range(len(shares)):
            shares[feature] = 0
    return work
