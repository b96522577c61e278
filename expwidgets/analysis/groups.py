"""Splitting rows into groups, such as by sex or by age."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.cells import folded, is_missing, spelling
from ..data.columns import Column
from ..data.features import Binned
from ..data.wording import plain
from ..encoding.thresholds import round_thresholds

_MOST_UNCUT, _CUTS = 6, 3


def groups_of(cells: Any) -> tuple[list[Any], Array]:
    """The distinct cells in order, with None for a gap, and each row's place among them.

    Spellings of one word are one group, under the first of them.
    """
    given = np.asarray(cells).ravel().tolist()
    first: dict[Any, Any] = {}
    kind_of = {}
    for cell in dict.fromkeys(given):
        kind = (
            None if is_missing(cell) else spelling(cell) if isinstance(cell, str) else plain(cell)
        )
        kind_of[cell] = first.setdefault(folded(kind) if isinstance(kind, str) else kind, kind)
    kinds = sorted(first.values(), key=lambda kind: (kind is None, str(kind)))
    place = {kind: i for i, kind in enumerate(kinds)}
    return kinds, np.array([place[kind_of[cell]] for cell in given], np.intp)


def ranges_of(
    name: Hashable, column: Column, thresholds: Sequence[float] | None
) -> tuple[list[str], Array] | None:
    """Numbers or dates cut into ranges: at the thresholds, or into quarters if they are many."""
    is_date = column.kind == "date"
    if thresholds is None:
        values, counts = np.unique(column.values[~column.gaps], return_counts=True)
        if column.kind == "label" or len(values) <= _MOST_UNCUT:
            return None
        thresholds = round_thresholds(values, counts, _CUTS, is_date)
    feature = Binned(name, tuple(sorted(set(thresholds))), missing=True, is_date=is_date)
    present, places = np.unique(feature.encode([column]), return_inverse=True)
    return [feature.describe([value]) for value in present.tolist()], places


def tally(groups: Array, values: Array, shape: tuple[int, int]) -> Array:
    """How many rows of each group have each value."""
    cells = groups.astype(np.intp) * shape[1] + values
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
