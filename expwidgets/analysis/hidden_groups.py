"""Numbers that a model treats far better or worse than the quarter that they lie in."""

from dataclasses import replace

import numpy as np
from scipy.stats import beta

from ..data.arrays import Floats, Indices, Mask
from ..encoding.thresholds import roundest
from .audit_result import FEWEST_ROWS, FOUR_FIFTHS
from .groups import Grouping, Groups, cut_by

# The chance that some span of a fair model's column is set apart by accident.
_FALSE_ALARM = 0.01
_QUANTILES = 40
_MOST_SET_APART = 25


def _spans(numbers: Floats, rows: Indices, thresholds: Floats) -> Indices:
    """Runs of the rising distinct numbers, as (start, end) positions: (spans, 2).

    They are each common number, each of the model's ranges, all that lies below or above one of
    its thresholds, and every run between two quantiles.
    """
    count = len(numbers)
    common = np.flatnonzero(rows >= FEWEST_ROWS)
    cuts = np.union1d(numbers.searchsorted(thresholds), [0, count])
    shares = np.linspace(0, rows.sum(), _QUANTILES + 1)
    edges = np.unique(np.append(0, rows.cumsum()).searchsorted(shares))
    lower, upper = np.triu_indices(len(edges), 1)
    starts = np.concatenate([common, cuts[:-1], np.zeros_like(cuts), cuts, edges[lower]])
    ends = np.concatenate([common + 1, cuts[1:], cuts, np.full_like(cuts, count), edges[upper]])
    return np.unique(np.column_stack([starts, ends])[starts < ends], axis=0)


def _margins(grants: Floats, rows: Floats, least: float, most: float) -> Floats:
    """Below 0 where a span is sure to fail the rule against the least or the most favoured rate."""
    margins = np.zeros(len(rows))
    rates = grants / rows
    # These are Clopper-Pearson bounds that hold for all the spans at once.
    tail = _FALSE_ALARM / (2 * len(rows))
    low = rates < FOUR_FIFTHS * most
    margins[low] = beta.isf(tail, grants[low] + 1, (rows - grants)[low]) - FOUR_FIFTHS * most
    high = ~low & (FOUR_FIFTHS * rates > least)
    margins[high] = least - FOUR_FIFTHS * beta.ppf(tail, grants[high], (rows - grants)[high] + 1)
    return margins


def with_hidden_groups(
    grouping: Grouping, quarters: Groups, granted: Mask, thresholds: Floats
) -> Groups:
    """Quarters that meet the four-fifths rule, with any span set apart that is sure to fail it.

    A quarter may hide a code or a range that is always refused. `thresholds` are the model's.
    """
    feature = quarters.ranges
    assert feature is not None
    sizes = np.bincount(quarters.places)
    rates = np.bincount(quarters.places, granted) / sizes
    if np.count_nonzero(sizes >= FEWEST_ROWS) > 1:
        rates = rates[sizes >= FEWEST_ROWS]
    if rates.min() < FOUR_FIFTHS * rates.max():
        return quarters
    column = grouping.column.as_dates()
    is_number = ~column.gaps
    numbers, places, rows = np.unique(
        column.values[is_number], return_inverse=True, return_counts=True
    )
    spans = _spans(numbers, rows, thresholds)
    totals = np.column_stack([np.bincount(places, granted[is_number]), rows]).cumsum(axis=0)
    totals = np.vstack([[0, 0], totals])
    span_grants, span_rows = (totals[spans[:, 1]] - totals[spans[:, 0]]).T
    margins = _margins(span_grants, span_rows, rates.min(), rates.max())
    worst_first = np.lexsort([margins, span_rows < FEWEST_ROWS])
    chosen: list[tuple[int, int]] = []
    for start, end in spans[worst_first[margins[worst_first] < 0]].tolist():
        is_free = all(end <= low or start >= high for low, high in chosen)
        if is_free and len(chosen) < _MOST_SET_APART:
            chosen.append((start, end))
    if not chosen:
        return quarters

    cuts = set()
    for cut, place in zip(
        feature.thresholds, numbers.searchsorted(feature.thresholds), strict=True
    ):
        if not any(start <= place <= end for start, end in chosen):
            cuts.add(cut)
    for place in set(np.ravel(chosen).tolist()) - {0, len(numbers)}:
        below, above = numbers[place - 1 : place + 1]
        cuts.add(roundest(below, above, feature.is_date, None, feature.time_zone))
    return cut_by(replace(feature, thresholds=tuple(sorted(cuts))), column)
