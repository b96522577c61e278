"""Growing a region around a row, a step at a time, while it is proven to hold no witness."""

from ...data.arrays import Integers
from .compiling import compiled
from .routing_loops import BITS, HIGH, LOW
from .search_loops import FOUND, NONE, SPENT, Goals, Workspace, copy_line, search

# A step's columns, and its kinds. A kind of 0 or more adds that bit.
STEP_FEATURE, KIND, OUTCOME = 0, 1, 2
FREE, DROP_LOW, DROP_HIGH, MOVE_LOW, MOVE_HIGH = -1, -2, -3, -4, -5


@compiled
def grow(
    space: Workspace,
    goals: Goals,
    region: Integers,
    scope: Integers,
    steps: Integers,
    found: Integers,
    step_limit: int,
    limit: int,
) -> int:
    """Take each step that is proven safe, and note how its search ended. Gives the nodes visited.

    Only the slab that a step would add is searched. A moving end is found by bisection.
    """
    saved = found[len(found) - 1, 0]
    hint = found[len(found) - 2]
    has_hint = False
    work = 0
    for step in range(len(steps)):
        feature = steps[step, STEP_FEATURE]
        kind = steps[step, KIND]
        is_down = kind in (DROP_LOW, MOVE_LOW)
        end = LOW if is_down else HIGH
        outwards = -1 if is_down else 1
        furthest = scope[feature, end]
        steps[step, OUTCOME] = NONE
        while kind >= FREE or (furthest - region[feature, end]) * outwards > 0:
            for column in range(region.shape[1]):
                saved[column] = region[feature, column]
                region[feature, column] = 0
            reach = furthest
            if kind == FREE:
                # A row in a cell at an end of the scope leaves the rest in one piece.
                cell = saved[HIGH]
                region[feature, LOW] = scope[feature, LOW] + (cell == scope[feature, LOW])
                region[feature, HIGH] = scope[feature, HIGH] - (cell == scope[feature, HIGH])
                for word in range(BITS, region.shape[1]):
                    region[feature, word] = scope[feature, word] & ~saved[word]
            elif kind >= 0:
                region[feature, HIGH] = -1
                region[feature, BITS + (kind >> 6)] = 1 << (kind & 63)
            else:
                if kind <= MOVE_LOW:
                    reach -= outwards * (((furthest - saved[end]) * outwards) >> 1)
                region[feature, end] = reach
                region[feature, LOW + HIGH - end] = saved[end] + outwards

            outcome = SPENT
            if has_hint:
                copy_line(region, feature, hint, feature)
                outcome, _, visits = search(space, goals, hint, found[:-2], step_limit >> 4)
                work += visits
            if outcome != FOUND:
                outcome = SPENT
                if work < limit:
                    outcome, _, visits = search(space, goals, region, found[:-2], step_limit)
                    work += visits
            if outcome == FOUND and kind == FREE:
                has_hint = True
                for other in range(len(region)):
                    copy_line(found[0], other, hint, other)
            steps[step, OUTCOME] = outcome

            if outcome == NONE:
                for word in range(BITS, region.shape[1]):
                    saved[word] |= region[feature, word]
                if kind == FREE:
                    saved[LOW] = scope[feature, LOW]
                    saved[HIGH] = scope[feature, HIGH]
                elif kind < 0:
                    saved[end] = reach
            elif outcome == FOUND:
                furthest = found[0, feature, LOW + HIGH - end] - outwards
            else:
                furthest = reach - outwards
            for column in range(region.shape[1]):
                region[feature, column] = saved[column]
                hint[feature, column] = saved[column]
            if kind > MOVE_LOW:
                break
    return work
