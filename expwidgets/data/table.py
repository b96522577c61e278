"""Reading arrays, images, frames and single rows as named columns."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import narwhals as nw
import numpy as np

from ..limits import TooLargeError
from . import colours
from .arrays import Array, FeatureNames, Indices, RowLike, TableLike
from .columns import Column, column_of_array, column_of_series
from .wording import listing

MAX_DENSE_BYTES = 2 * 10**9
MAX_FEATURES = 300_000
_ONE_IMAGE = "For one image, pass [image] or image[None]."


class Position(int):
    """The position of a column. Handed back, it is never mistaken for an integer name."""


class Positions(tuple[int, ...]):
    """Positions of columns. Handed back, they are never mistaken for integer column names."""


def as_names(names: FeatureNames) -> list[Hashable]:
    """One name or several, as a list."""
    is_several = isinstance(names, Iterable) and np.iterable(names) and not isinstance(names, str)
    return list(names) if is_several else [names]  # type: ignore[arg-type, list-item]


@dataclass(frozen=True)
class Schema:
    """Which columns a table has. With `by_name`, frames are matched by name, not position."""

    names: tuple[Hashable, ...]
    by_name: bool = False
    image_shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        repeated = [name for name, count in Counter(self.names).items() if count > 1]
        if repeated:
            raise ValueError(f"X has more than one column named {listing(repeated)}. Rename them.")

    @staticmethod
    @lru_cache(maxsize=16)
    def of_shape(shape: tuple[int, ...]) -> "Schema":
        """The schema of unnamed rows of this shape: (features,) or (height, width)."""
        if math.prod(shape) > MAX_FEATURES:
            raise TooLargeError(
                f"a row of shape {shape} has {math.prod(shape):,} features, and the limit is "
                f"{MAX_FEATURES:,}. Scale images down, or keep fewer columns."
            )
        if len(shape) == 1:
            return Schema(tuple(f"x{i}" for i in range(shape[0])))
        height, width = shape
        names = tuple(f"pixel ({r}, {c})" for r in range(height) for c in range(width))
        return Schema(names, image_shape=(height, width))

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def integer_names(self) -> dict[str, int]:
        """The position of each column that an integer names, by that name as text."""
        pairs = self.positions.items()
        return {str(name): i for name, i in pairs if isinstance(name, int | np.integer)}

    def as_positions(self, names: list[Hashable]) -> list[int]:
        """These names as positions if they could all be, and otherwise an empty list."""
        numbers = [int(name) for name in names if isinstance(name, int | np.integer)]
        all_fit = len(numbers) == len(names) and all(0 <= n < len(self.names) for n in numbers)
        return numbers if all_fit else []

    def find(self, column: object, parameter: str) -> int:
        """The position of a column that a parameter gives by name, or else by position."""
        is_name = isinstance(column, Hashable) and not isinstance(column, Position)
        if is_name and column in self.positions:
            return self.positions[column]
        if isinstance(column, int | np.integer) and 0 <= column < len(self.names):
            return int(column)
        if isinstance(column, str) and column in self.integer_names:
            return self.integer_names[column]
        raise ValueError(
            f"{parameter} names the column {column!r}, but the columns are {listing(self.names)}."
        )


@dataclass(frozen=True, eq=False)
class Table:
    """The user's data, uncopied. A column is converted only when it is asked for."""

    schema: Schema
    source: TableLike
    """An array (rows, columns), a pandas frame or a narwhals frame."""
    from_dicts: bool = False
    """Whether the rows came as dicts, whose order of keys means nothing."""

    def __len__(self) -> int:
        return len(self.source)

    @property
    def matrix(self) -> Array | None:
        """All the cells, if they are numbers of one type."""
        is_array = isinstance(self.source, np.ndarray)
        return self.source if is_array and self.source.dtype.kind in "biuf" else None

    @property
    def _cells(self) -> TableLike:
        return self.source.iloc if hasattr(type(self.source), "iloc") else self.source

    def column(self, position: int) -> Column:
        read = column_of_array if isinstance(self.source, np.ndarray) else column_of_series
        # pandas finds a column by a text label in half the time that it takes by position.
        label = self.source.columns[position] if hasattr(type(self.source), "iloc") else None
        cells = self.source[label] if isinstance(label, str) else self._cells[:, position]
        column = read(self.schema.names[position], cells)
        # Nobody else has this column yet, and a copy would slow down the reading of one row.
        object.__setattr__(column, "source", cells)
        return column

    def cells(self, position: int) -> Array:
        """A column as the user has it."""
        return np.asarray(self._cells[:, position])

    def take(self, rows: Indices | list[int] | slice) -> "Table":
        return replace(self, source=self._cells[rows])

    def _select(self, names: Iterable[Hashable], schema: Schema) -> "Table":
        return Table(schema, self._cells[:, [self.schema.positions[name] for name in names]])

    def aligned(self, schema: Schema, model: str = "this model") -> "Table":
        """The columns that a model fitted on `schema` takes, in its order."""
        given = self.schema
        if given.by_name and schema.names != given.names:
            absent = [name for name in schema.names if name not in given.positions]
            if not absent:
                return self._select(schema.names, schema)
            if schema.by_name:
                raise ValueError(f"X lacks the column {listing(absent)}, which the model needs.")
            positions = range(len(schema.names))
            if given.positions.keys() == set(positions):
                if self.from_dicts:
                    return self._select(positions, schema)
                if given.names != tuple(positions):
                    raise ValueError(
                        f"the model was fitted without column names, and the columns "
                        f"{listing(given.names, 3)} could be meant by number or by order. Sort "
                        "them, or pass an array in the order of training."
                    )
            if self.from_dicts and len(given.names) > 1:
                raise ValueError(
                    f"the model was fitted without column names, so it cannot place the keys "
                    f"{listing(given.names, 3)}. Pass an array in the order of training, or use "
                    f"the keys {listing(schema.names, 3)}."
                )
        if schema.image_shape and given.image_shape and schema.image_shape != given.image_shape:
            is_one = (len(self), given.image_shape[0]) == schema.image_shape
            raise ValueError(
                f"X holds images of shape {given.image_shape}, but the model takes "
                f"{schema.image_shape}. {_ONE_IMAGE if is_one else 'Resize them.'}"
            )
        if len(given.names) != len(schema.names):
            hint = f" {_ONE_IMAGE}" if schema.image_shape else ""
            raise ValueError(
                f"X has {len(given.names)} features, but {model} is expecting "
                f"{len(schema.names)} features as input.{hint}"
            )
        return Table(schema, self.source)


def _densify(X: TableLike) -> Array:
    X = X.tocsr()
    if np.isin(X.data, (0, 1)).all() and X.has_canonical_format:
        X = X.astype(bool)
    if math.prod(X.shape) * X.dtype.itemsize > MAX_DENSE_BYTES:
        raise TooLargeError(
            f"the sparse X of shape {X.shape} takes more than 2 GB as a dense one, the limit. "
            "Keep fewer columns, or pass it in parts to partial_fit."
        )
    return X.toarray()


def _is_list_of_images(X: TableLike) -> bool:
    if not isinstance(X, list | tuple) or not X:
        return False
    return colours.is_pillow(X[0]) or getattr(X[0], "ndim", 0) > 1


def _as_array(X: TableLike) -> Array:
    if hasattr(X, "toarray"):
        return _densify(X)
    if colours.is_pillow(X):
        return colours.one_grey(X)
    if _is_list_of_images(X):
        X = colours.with_one_dtype([colours.one_grey(image) for image in X])
    elif hasattr(X, "filled") and np.ma.is_masked(X):
        return X.astype(float if X.dtype.kind in "biuf" else object).filled(np.nan)
    try:
        cells = np.asarray(X)
    except ValueError as error:
        shapes = [np.shape(np.asarray(row, object)) for row in X]
        odd = next((i for i, shape in enumerate(shapes) if shape != shapes[0]), 0)
        raise ValueError(
            f"the rows of X differ in length or shape ({shapes[0]} in row 0, {shapes[odd]} in row "
            f"{odd}). Give each the same features, or resize the images."
        ) from error
    # numpy turns every number of a mixed list into text.
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def _is_dict(X: TableLike) -> bool:
    """One kind of sparse matrix is a dict too."""
    return isinstance(X, Mapping) and not hasattr(X, "toarray")


def is_named_row(X: TableLike) -> bool:
    if nw.dependencies.is_pandas_like_series(X):
        return X.index.inferred_type == "string"
    return _is_dict(X) and not any(map(np.ndim, X.values()))


def _is_row_of(X: TableLike, schema: Schema | None) -> bool:
    """Whether a Series has just these columns. One with a longer index may be a column."""
    if schema is None or not nw.dependencies.is_pandas_like_series(X):
        return False
    names = schema.names if schema.by_name else range(len(schema.names))
    return len(X) == len(names) and set(X.index) == set(names)


def read_table(X: TableLike, schema: Schema | None = None) -> Table:
    """Read a frame, a dense or sparse array (rows, features), or images (rows, height, width).

    A model's `schema` tells a row with numbered columns from a column with numbered rows.
    """
    if isinstance(X, Table):
        return X
    if is_named_row(X) or _is_row_of(X, schema):
        return read_row(X, None)
    if _is_dict(X) or (isinstance(X, list) and X and _is_dict(X[0])):
        import pandas

        return replace(read_table(pandas.DataFrame(X)), from_dicts=True)
    if nw.dependencies.is_pandas_like_dataframe(X):
        dtype, *others = set(X.dtypes) or {None}
        is_uniform = not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        return Table(Schema(tuple(X.columns), by_name=True), X.to_numpy() if is_uniform else X)
    if nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X, eager_only=True)
        return Table(Schema(tuple(frame.columns), by_name=True), frame)
    if hasattr(X, "__dask_graph__") or nw.dependencies.is_polars_lazyframe(X):
        raise TypeError(
            "X is lazy, and this call needs rows in memory. Pass a part of it after .compute() or "
            ".collect(), or map the call over its partitions."
        )
    cells = _as_array(X)
    if colours.has_channels(cells.shape[1:]) and cells.dtype.kind in "biuf":
        cells = colours.grey(cells)
    if cells.ndim not in (2, 3):
        raise ValueError(
            f"X has shape {cells.shape}, but must be (rows, features) or (rows, height, width). "
            "Reshape your data: one row is X[None], and one feature is X[:, None]."
        )
    unnamed = Schema.of_shape(cells.shape[1:])
    return Table(unnamed, cells.reshape(len(cells), len(unnamed.names)))


def read_row(x: RowLike, image_shape: tuple[int, int] | None) -> Table:
    """Read one row: an array, an image, a Series, a dict or a one-row frame."""
    if nw.dependencies.is_into_dataframe(x):
        table = read_table(x)
    elif hasattr(x, "keys") and not hasattr(x, "toarray"):
        pairs = list(x.items())
        cells = np.fromiter((value for _, value in pairs), dtype=object)
        schema = Schema(tuple(name for name, _ in pairs), by_name=True)
        table = Table(schema, cells[None], from_dicts=_is_dict(x))
    else:
        cells = _as_array(x)
        if cells.ndim not in (1, 2, 3, 4):
            raise ValueError(f"x has shape {cells.shape}, but must be one row or one image.")
        # With its channels first, an image could as well be several.
        is_colour = cells.ndim == 3 and cells.shape[:2] == image_shape != cells.shape[1:]
        is_batch = (cells.ndim > 2 and not is_colour) or (cells.ndim == 2 and len(cells) == 1)
        table = read_table(cells if is_batch else cells[None])
    if len(table) != 1:
        raise ValueError(f"x must be one row, but holds {len(table):,}. Pass one of them.")
    return table
