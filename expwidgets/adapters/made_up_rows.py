"""Rows with chosen cells, in the container and the dtypes of the user's table."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import narwhals as nw
import numpy as np
import pandas as pd

from ..data.arrays import Array, Codes, ColumnLike, Label, TableLike
from ..data.domain import Domain
from ..data.features import Ignored, Number
from ..data.table import read_table

_CATEGORY_DTYPES = (nw.Categorical, nw.Enum)


class RowMaker:
    """Makes rows that a model takes just as it takes `X`. A cell that is not chosen is row 0's."""

    def __init__(self, X: TableLike) -> None:
        self.table = read_table(X)
        self._X = X
        self.in_float32: set[int] = set()
        """The columns that steps compute with in float32. A gap must not widen them past it."""

    @cached_property
    def columns(self) -> list[ColumnLike]:
        """Each column of X: a pandas Series for a frame, and otherwise an array."""
        source = self.table.source
        if nw.dependencies.is_pandas_like_dataframe(self._X):
            return [column for _, column in self._X.items()]
        if isinstance(source, nw.DataFrame):
            return [_as_pandas(column) for column in source.iter_columns()]
        if not isinstance(source, np.ndarray):
            return [column for _, column in source.items()]
        if self.table.schema.by_name:
            return [pd.Series(column) for column in source.T]
        return list(source.T)

    @property
    def has_nulls(self) -> bool:
        """Whether X is a frame with one form of gap for every dtype, as polars' are."""
        return isinstance(self.table.source, nw.DataFrame)

    @property
    def given(self) -> TableLike:
        """X itself, or the frame that a dict or a list of them stands for."""
        if self.table.from_dicts:
            return pd.DataFrame(dict(zip(self.table.schema.names, self.columns, strict=True)))
        return self._X

    def rows(self, cells: Mapping[int, Array], count: int = 1) -> TableLike:
        """`count` rows, with these cells in the columns at these positions."""
        first = np.zeros(count, np.intp)
        columns = [
            _stored_like(column, cells[position], position in self.in_float32)
            if position in cells
            else column.take(first)
            for position, column in enumerate(self.columns)
        ]
        schema = self.table.schema
        if self.has_nulls:
            return _as_frame_like(self.table.source, columns)
        if schema.by_name:
            series = (pd.Series(column.array, dtype=column.dtype) for column in columns)
            return pd.DataFrame(dict(zip(schema.names, series, strict=True)))
        matrix = np.column_stack(columns)
        if hasattr(self._X, "toarray"):
            return type(self._X)(matrix.astype(np.result_type(matrix, self._X.dtype)))
        return matrix.reshape(count, *schema.image_shape or [-1])

    def rows_with(self, domain: Domain, codes: Codes) -> TableLike:
        """Rows that have these codes, as nearly as their dtypes allow."""
        cells = {}
        for position, (feature, column) in enumerate(zip(domain.features, codes.T, strict=True)):
            if isinstance(feature, Number):
                cells[position] = column
            elif not isinstance(feature, Ignored):
                cells[position] = np.array(feature.examples, object)[column.astype(np.intp)]
        return self.rows(cells, len(codes))


def categories_of(rows: TableLike) -> dict[int, Sequence[Label]]:
    """The categories of each column of a frame whose dtype has some."""
    if nw.dependencies.is_pandas_like_dataframe(rows):
        dtypes = enumerate(rows.dtypes)
        return {c: dtype.categories.tolist() for c, dtype in dtypes if hasattr(dtype, "categories")}
    if not nw.dependencies.is_into_dataframe(rows):
        return {}
    columns = enumerate(nw.from_native(rows).iter_columns())
    return {c: _categories(cells) for c, cells in columns if cells.dtype in _CATEGORY_DTYPES}


def _categories(column: nw.Series) -> list[Label]:  # type: ignore[type-arg]
    if isinstance(column.dtype, nw.Enum):
        return list(column.dtype.categories)
    return column.drop_nulls().unique(maintain_order=True).to_list()


def _as_pandas(column: nw.Series) -> pd.Series:  # type: ignore[type-arg]
    if column.dtype in _CATEGORY_DTYPES:
        return pd.Series(pd.Categorical(column.to_list(), _categories(column)))
    if column.dtype == nw.Boolean and column.null_count():
        return pd.Series(column.to_list(), dtype="boolean")
    if column.dtype.is_temporal():
        return pd.Series(column.to_list(), dtype=object)
    cells = column.to_numpy()
    return pd.Series(cells, dtype=object if cells.dtype.kind in "OU" else cells.dtype)


def _as_frame_like(frame: TableLike, columns: list[pd.Series]) -> TableLike:
    """Some pandas columns as a frame of another library."""
    series = {}
    for (name, dtype), column in zip(frame.schema.items(), columns, strict=True):
        cells = column.astype(object).where(column.notna(), None).tolist()
        if dtype == nw.Enum and not set(cells) <= {None, *dtype.categories}:
            raise ValueError(f"column {name!r} has a fixed set of labels.")
        if column.dtype.kind == "f" and not dtype.is_float():
            dtype = nw.Float32() if column.dtype == np.float32 else nw.Float64()
        elif dtype.is_temporal() and any(isinstance(cell, str) for cell in cells):
            raise ValueError(f"column {name!r} holds no text.")
        series[name] = nw.new_series(name, cells, dtype, backend=frame.implementation)
    return nw.from_dict(series, backend=frame.implementation).to_native()


def _stored_like(column: ColumnLike, cells: Array, is_single: bool) -> ColumnLike:
    """Cells in a column's dtype, or in the nearest wider one that holds them."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        new = [cell for cell in pd.unique(cells[~pd.isna(cells)]) if cell not in dtype.categories]
        return pd.Series(pd.Categorical(cells, [*dtype.categories, *new], dtype.ordered))
    if dtype.kind in "biuf":
        cells = np.where(pd.isna(cells), np.nan, cells).astype(np.float64)
        plain = getattr(dtype, "numpy_dtype", dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            is_held = cells.astype(plain) == cells
        # The dtypes of pandas' own hold a gap.
        is_held |= np.isnan(cells) & (plain is not dtype)
        if dtype.kind != "f" and not is_held.all():
            dtype = np.result_type(plain, np.float32 if is_single else np.float64)
    elif any(cell is None for cell in cells):
        dtype = np.dtype(object)
    if isinstance(column, np.ndarray):
        return cells.astype(dtype)
    return pd.Series(cells, dtype=cells.dtype).astype(dtype)
