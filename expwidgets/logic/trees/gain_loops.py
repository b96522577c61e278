"""How much changing each feature can add to a lead, compiled."""

from ...data.arrays import Floats, Integers
from .compiling import compiled
from .routing_loops import FEATURE, GOES_BOTH, GOES_LEFT, GOES_RIGHT, LEFT, RIGHT, TEST, sides
from .search_loops import LEAD, MINUS, PLUS, ROOT, Goals, Workspace

# The columns of the stack: a node, the changes that lead to it, and the last of those.
_NODE, _CHANGES, _LAST = 0, 1, 2


@compiled
def add_gains(
    space: Workspace,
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
    nodes = space.nodes
    values = space.values
    stack = space.trees
    changes = space.levels[1:, 0]
    spent = space.bottoms
    shares = space.tops[: len(prices)]
    shares[:] = 0
    work = 0
    for tree in range(goals.starts[goal, 0], goals.starts[goal + 1, 0]):
        top = -1e300
        # The first walk finds the highest leaf with no change. The second has the budget.
        for allowance in (0.0, budget):
            stack[0, _NODE] = goals.trees[tree, ROOT]
            stack[0, _CHANGES] = 0
            spent[0] = 0
            height = 1
            while height:
                height -= 1
                node = stack[height, _NODE]
                count = stack[height, _CHANGES]
                if count:
                    changes[count - 1] = stack[height, _LAST]
                    spent[count] = spent[count - 1] + prices[changes[count - 1]]
                last = stack[height, _LAST]
                while nodes[node, TEST] >= 0:
                    work += 1
                    test = nodes[node, TEST]
                    feature = space.tests[test, FEATURE]
                    way = sides(space.tests, test, region)
                    is_open = way == GOES_BOTH
                    for change in range(count):
                        is_open |= changes[change] == feature
                    if (is_open or spent[count] + prices[feature] <= allowance) and sides(
                        space.tests, test, scope
                    ) == GOES_BOTH:
                        stack[height, _NODE] = nodes[node, RIGHT if way & GOES_LEFT else LEFT]
                        stack[height, _CHANGES] = count if is_open else count + 1
                        stack[height, _LAST] = last if is_open else feature
                        height += 1
                    node = nodes[node, RIGHT if way == GOES_RIGHT else LEFT]
                leaf = nodes[node, LEFT]
                value = (
                    values[leaf, goals.trees[tree, PLUS]] - values[leaf, goals.trees[tree, MINUS]]
                )
                value = (value + space.rounder) - space.rounder + values[leaf, values.shape[1] - 1]
                if count == 0 and value > top:
                    top = value
                for change in range(count if value > top else 0):
                    share = (value - top) * prices[changes[change]] / spent[count]
                    if share > shares[changes[change]]:
                        gains[goals.trees[tree, LEAD], changes[change]] += (
                            share - shares[changes[change]]
                        )
                        shares[changes[change]] = share
        gains[goals.trees[tree, LEAD], len(prices)] += top
        shares[:] = 0
    return work
