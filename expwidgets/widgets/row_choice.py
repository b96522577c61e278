"""Which rows the `rows=` of a file or a picture means."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from narwhals.dependencies import is_pandas_index, is_pandas_series

from ..data.arrays import Indices, Mask
from .row_names import RowNames

if TYPE_CHECKING:
    import pandas as pd

LISTED = "chosen rows"


@dataclass(frozen=True, eq=False)
class Chosen:
    """A choice that has been read, so that its positions are never taken for labels."""

    positions: Indices = field(default_factory=lambda: np.arange(0))
    order: str | None = None
    """What the menu of orders calls these rows. None for the row on screen alone."""


AS_SHOWN = Chosen()
"""The row on screen, with the small pictures of other rows that stand beside it."""

ListedRows: TypeAlias = "pd.Index | pd.Series | Sequence[Hashable] | Indices | Mask | slice"

RowChoice: TypeAlias = "ListedRows | Chosen | str | None"
"""Labels, a mask, positions, an order such as "mistakes", or None for the row on screen."""


def _masked(mask: "Mask | pd.Series", names: RowNames, count: int) -> Indices:
    if np.shape(mask) != (count,):
        raise ValueError(f"a mask for rows needs {count:,} values, not {np.size(mask):,}.")
    if is_pandas_series(mask) and names.index is not None and not mask.index.equals(names.index):
        raise ValueError("the mask's index is not that of the view's rows, or not in their order.")
    return np.flatnonzero(mask)


def _numbered(numbers: Indices, names: RowNames, count: int) -> Indices:
    """Whole numbers are positions or labels, and are refused where they could be either."""
    is_position = (numbers >= -count) & (numbers < count)
    if names.index is not None and names.index.inferred_type in ("integer", "floating"):
        labels = names.index.to_numpy()
        is_label = np.isin(numbers, labels)
        if is_label.any() and not (is_position.all() and names.index.is_unique):
            return names.positions(numbers.tolist(), count)
        if is_label.any() and (labels[numbers] != numbers).any():
            raise ValueError(
                "rows could be labels of the index of X or positions in X, and those are different "
                "rows. For labels, pass pd.Index(rows). For positions, pass X.index[rows]."
            )
    if not is_position.all():
        raise ValueError(f"rows must be labels of the index of X, or positions below {count:,}.")
    return np.arange(count)[numbers]


def _positions(rows: ListedRows, names: RowNames, count: int) -> Indices:
    if isinstance(rows, slice):
        return np.arange(count)[rows]
    if is_pandas_index(rows):
        return names.positions(rows, count)
    given = np.asarray(rows)
    values = np.atleast_1d(given)
    if not values.size:
        return np.arange(0)
    if values.dtype == bool:
        return _masked(rows if is_pandas_series(rows) else values, names, count)
    if values.dtype.kind in "iu" and values.ndim == 1:
        return _numbered(values, names, count)
    return names.positions(list(rows) if given.ndim else [rows], count)


def listed_rows(rows: ListedRows, names: RowNames, count: int) -> Chosen:
    """The rows that labels, a mask or positions mean, each once and in the order given."""
    positions = _positions(rows, names, count)
    if not len(positions):
        raise ValueError("rows is empty. List some, or leave it out.")
    _, firsts = np.unique(positions, return_index=True)
    return Chosen(positions[np.sort(firsts)], LISTED)
