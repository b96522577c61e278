"""Growing a region around a row, a step at a time, while it is proven to hold no witness."""

from ...data.arrays import Integers
from .compiling import compiled, inner, whole
from .routing_loops import BITS, HIGH, LOW
from .search_loops import FOUND, NONE, SPENT, Goals, Workspace, copy_line, copy_region, search

# A step's columns, and its kinds. A kind of 0 or more adds that bit.
STEP_FEATURE, KIND = 0, 1
FREE, DROP_LOW, DROP_HIGH, MOVE_LOW, MOVE_HIGH = -1, -2, -3, -4, -5


@inner
def _next_slab(
    kind: int, stride: int, line: Integers, scope: Integers, hope: Integers, slab: Integers
) -> bool:
    """Write what a step would add to a feature's line. Gives whether that is worth a search."""
    has_bits = False
    for word in range(BITS, len(line)):
        slab[word] = scope[word] & ~line[word] if kind == FREE else 0
        has_bits |= slab[word] != 0
    if kind == FREE:
        # A row in a cell at an end of the scope leaves the rest in one piece.
        slab[LOW] = scope[LOW] + (line[HIGH] == scope[LOW])
        slab[HIGH] = scope[HIGH] - (line[HIGH] == scope[HIGH])
        return has_bits or slab[LOW] <= slab[HIGH]
    if kind >= 0:
        word = BITS + (kind >> 6)
        slab[LOW] = 0
        slab[HIGH] = -1
        slab[word] = (1 << (kind & 63)) & hope[word] & ~line[word]
        return slab[word] != 0
    end = LOW if kind == DROP_LOW or kind == MOVE_LOW else HIGH  # noqa: SIM109
    outwards = -1 if end == LOW else 1
    cells = (hope[end] - line[end]) * outwards
    if cells <= 0 or line[LOW] > line[HIGH] or (kind > MOVE_LOW and hope[end] != scope[end]):
        return False
    if kind <= MOVE_LOW:
        cells = stride if 2 * stride < cells else (cells + 1) >> 1
    slab[end] = line[end] + outwards * cells
    slab[LOW + HIGH - end] = line[end] + outwards
    return True


@inner
def _give_up(line: Integers, slab: Integers, hope: Integers) -> None:
    """A line is never to reach this slab."""
    for word in range(BITS, len(line)):
        hope[word] &= ~slab[word]
    if line[HIGH] < slab[LOW] <= slab[HIGH]:
        hope[HIGH] = slab[LOW] - 1
    if slab[LOW] <= slab[HIGH] < line[LOW]:
        hope[LOW] = slab[HIGH] + 1


@compiled
def grow(
    space: Workspace,
    goals: Goals,
    region: Integers,
    scope: Integers,
    hopes: Integers,
    steps: Integers,
    endings: Integers,
    step_limit: int,
    limit: int,
) -> None:
    """Take each step that is proven safe, and note by feature how its last search ended.

    Only the slab that a step would add is searched. `hopes` is the part of the scope that the
    region may yet reach: each witness narrows it. An end moves in growing strides, then by halves.
    """
    found = space.found
    saved = space.spare[0]
    # The last witness to a freeing, back at the row's value there, is often near the next one.
    hint = space.spare[1]
    has_hint = False

    # Features that the bound alone can free come first, and are found by bisection.
    freed = 0
    most = len(steps) if len(steps) and steps[0, KIND] == FREE else 0
    while most - freed > 2:
        middle = (freed + most) >> 1
        copy_region(region, hint)
        for step in range(freed, middle):
            copy_line(scope, steps[step, STEP_FEATURE], hint, steps[step, STEP_FEATURE])
        if search(space, goals, hint, found, whole(0))[0] != NONE:
            most = middle
            continue
        copy_region(hint, region)
        freed = middle

    for step in range(freed, len(steps)):
        feature = steps[step, STEP_FEATURE]
        kind = steps[step, KIND]
        line = saved[feature]
        slab = region[feature]
        stride = whole(1)
        copy_line(region, feature, saved, feature)
        while _next_slab(kind, stride, line, scope[feature], hopes[feature], slab):
            ending = SPENT
            if has_hint and limit > 0:
                copy_line(region, feature, hint, feature)
                ending = search(space, goals, hint, found, step_limit >> 8)[0]
            if ending != FOUND and limit > 0:
                # No step takes more than a quarter of what is left.
                allowed = step_limit if 4 * step_limit < limit else limit >> 2
                ending, _, work = search(space, goals, region, found, allowed)
                limit -= work
            endings[feature] = ending

            if ending == NONE:
                for word in range(BITS, len(line)):
                    line[word] |= slab[word]
                if kind == FREE:
                    line[LOW] = scope[feature, LOW]
                    line[HIGH] = scope[feature, HIGH]
                elif kind < 0 and slab[LOW] < line[LOW]:
                    line[LOW] = slab[LOW]
                elif kind < 0:
                    line[HIGH] = slab[HIGH]
            elif ending == FOUND:
                _give_up(line, found[0, feature], hopes[feature])
                if kind == FREE:
                    has_hint = True
                    copy_region(found[0], hint)
            elif kind <= MOVE_LOW:
                # Only the slab's far end is given up.
                end = LOW if kind == MOVE_LOW else HIGH
                slab[LOW + HIGH - end] = slab[end]
                _give_up(line, slab, hopes[feature])
            if kind > MOVE_LOW:
                break
            stride = 4 * stride if stride < 2**30 else stride
        copy_line(saved, feature, region, feature)
        copy_line(region, feature, hint, feature)
