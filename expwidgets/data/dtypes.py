"""Putting a cell into the dtype that a user's column already has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

import narwhals as nw
import numpy as np

from .arrays import Array, ColumnLike
from .cells import is_missing
from .columns import Column, column_of_array, column_of_series


@dataclass(frozen=True, eq=False)
class Slot:
    """The place of one cell. What it holds is a column of one row, in the user's library."""

    current: ColumnLike
    cast: Callable[[object], ColumnLike]
    """A cell in the column's dtype. It may round the cell, or raise."""
    widen: Callable[[object], ColumnLike]
    """A cell in a dtype that holds it as it is."""
    categories: Sequence[object] | None = None
    """All that the dtype holds, if it is a list of categories."""

    def holding(self, cell: object) -> ColumnLike | None:
        """The cell in the column's dtype, or None if that cannot hold it."""
        try:
            return self.cast(cell)
        except Exception:  # numpy, pandas, polars and Arrow each refuse with errors of their own.
            return None


def read_stored(stored: ColumnLike) -> Column:
    """An array or a Series of cells, as a model reads it."""
    read = column_of_array if isinstance(stored, np.ndarray) else column_of_series
    return replace(read("", stored), source=stored)


def _boxed(cell: object) -> Array:
    return np.array([cell], object)


def _of_type(cell: object, like: object) -> object:
    """The cell with the Python type of another. Any type will do in place of a gap."""
    if isinstance(like, float | np.floating):
        return type(like)(np.nan if cell is None else cell)  # type: ignore[arg-type]
    # A Python int is how anyone writes a round number, so it says nothing of the column.
    if is_missing(cell) or (type(like) is int and isinstance(cell, float)):
        return cell
    if isinstance(like, int | np.integer | np.bool_):
        return type(like)(cell)  # type: ignore[call-overload, arg-type]
    if isinstance(like, np.datetime64):
        return np.array(cell, like.dtype)[()]
    if isinstance(like, datetime) and isinstance(cell, datetime):
        is_pandas = hasattr(like, "to_pydatetime") and like == like
        return type(like)(cell) if is_pandas else cell  # type: ignore[arg-type, call-arg]
    if isinstance(like, str) and not isinstance(cell, str):
        raise TypeError("the cell is not text.")
    if type(like) is date and type(cell) is not date:
        raise TypeError("the cell is not a day.")
    return cell


def array_slot(current: Array) -> Slot:
    """The slot of a numpy array of one cell. An object keeps its Python type."""
    if current.dtype == object:
        return Slot(current, lambda cell: _boxed(_of_type(cell, current[0])), _boxed)

    def cast(cell: object) -> Array:
        if is_missing(cell) and current.dtype.kind not in "fM":
            raise TypeError("the dtype has no gap.")
        with np.errstate(over="raise"):
            return np.array([cell], current.dtype)

    return Slot(current, cast, _boxed)


def pandas_slot(current: ColumnLike) -> Slot:
    """The slot of a pandas Series of one cell."""

    def series(cell: object, dtype: object) -> ColumnLike:
        return type(current)([cell], current.index, dtype)

    def cast(cell: object) -> ColumnLike:
        if current.dtype == object:
            cell = _of_type(cell, current.iloc[0])
        return series(cell, current.dtype)

    if current.dtype.name == "category":

        def with_category(cell: object) -> ColumnLike:
            return series(cell, current.cat.add_categories([cell]).dtype)

        return Slot(current, cast, with_category, current.cat.categories.tolist())

    def widen(cell: object) -> ColumnLike:
        is_gap_in_numbers = is_missing(cell) and current.dtype.kind in "biu"
        return series(cell, float if is_gap_in_numbers else None)

    return Slot(current, cast, widen)


def narwhals_slot(current: ColumnLike) -> Slot:
    """The slot of a narwhals Series of one cell."""

    def widen(cell: object) -> ColumnLike:
        return nw.new_series(current.name, [cell], backend=current.implementation)

    def cast(cell: object) -> ColumnLike:
        stored = widen(cell)
        zone = getattr(current.dtype, "time_zone", None)
        if zone and cell is not None:
            stored = stored.dt.convert_time_zone(zone)
        return stored.cast(current.dtype)

    categories = current.dtype.categories if current.dtype == nw.Enum else None
    return Slot(current, cast, widen, categories)
