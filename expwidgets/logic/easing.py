"""Moving a counterfactual's values back towards the row, as far as the change of class survives."""

from collections.abc import Callable

import numpy as np

from ..data.arrays import Codes, Floats, Mask
from ..data.features import Number
from .box import Box, differing
from .round_numbers import decimals_for, round_numbers
from .row_search import RowSearch

_MOST_TRIED = 101
_MOST_REFINEMENTS = 8


def ease_values(
    holds_at: Callable[[Codes], Mask], before: Codes, after: Codes, allowed: Mask, real: Mask
) -> Codes:
    """For rows of changed values: each in turn becomes the nearest allowed one that still works.

    A real value is nearer than any gap or (other).
    """
    after = after.copy()
    has_choice = allowed.sum(axis=1) > 2
    for place in np.flatnonzero((after != before).any(axis=0) & has_choice):
        rows = np.flatnonzero(after[:, place] != before[:, place])
        options = np.flatnonzero(allowed[place])
        tried = after[rows].repeat(len(options), axis=0)
        tried[:, place] = np.tile(options, len(rows))
        undoes_change = holds_at(tried).reshape(len(rows), -1)
        distances = np.abs(options - before[rows, place, None])
        distances += allowed.shape[1] * ~real[place, options]
        after[rows, place] = options[np.where(undoes_change, np.inf, distances).argmin(axis=1)]
    return after


def ease_numbers(search: RowSearch, values: Codes, box: Box) -> Codes:
    """Changed values in which each number is a common or a round one, near the row's."""
    values = values.copy()
    is_moved = differing(values, search.values) & np.isfinite(values)
    places = np.flatnonzero(is_moved & box.domain.is_number[search.features]).tolist()
    # Columns with few values go first, since their long steps leave the others less to do.
    unsettled = []
    for place in places:
        common = _working(search, values, place, box, _common_values(search, place, box))
        if len(common):
            values[place] = common[0]
        else:
            unsettled.append(place)
    for place in unsettled:
        values[place] = _nearest_round_number(search, values, place, box)
    return values


def _number_at(search: RowSearch, place: int, box: Box) -> Number:
    number = box.domain.features[search.features[place]]
    assert isinstance(number, Number)
    return number


def _common_values(search: RowSearch, place: int, box: Box) -> Floats:
    """The column's few values, those nearest to the row's first."""
    common = np.array(_number_at(search, place, box).common_values, float)
    return common[np.abs(common - search.values[place]).argsort(kind="stable")]


def _working(search: RowSearch, values: Codes, place: int, box: Box, options: Floats) -> Floats:
    """The options for one number that lie in the box and still change the class."""
    feature = search.features[place]
    options = options[(options >= box.low[feature]) & (options <= box.high[feature])]
    options = options[options != search.values[place]]
    if not len(options):
        return options
    tried = np.tile(values, (len(options), 1))
    tried[:, place] = options
    return options[~search.holds_at(tried)]


def _nearest_round_number(search: RowSearch, values: Codes, place: int, box: Box) -> float:
    number = _number_at(search, place, box)
    best = float(values[place])
    start = float(search.values[place])
    if np.isnan(start):
        # A gap is near no number, so the number is only rounded.
        start = best - max(abs(best), 1) / 10
    decimals = decimals_for(number, abs(best - start))
    for _ in range(_MOST_REFINEMENTS):
        options = round_numbers(number, start, best, decimals, _MOST_TRIED)
        working = _working(search, values, place, box, options)
        if len(working):
            best = float(working[0])
            if best == start or decimals_for(number, abs(best - start)) <= decimals:
                break
        decimals += 1
    return best
