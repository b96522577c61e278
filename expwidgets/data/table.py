"""Reading arrays, images, frames and single rows as named columns."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def plain(value: Any) -> Any:
    """The Python value of a numpy scalar, which prints as the user wrote it."""
    return value.item() if isinstance(value, np.generic) else value


def listing(items: Any, most: int = 5) -> str:
    """The first few items, for an error message."""
    shown = [repr(plain(item)) for item in items[:most]]
    return ", ".join(shown) + (f" and {len(items) - most:,} more" if len(items) > most else "")


@dataclass(frozen=True)
class Schema:
    """Which columns a table has. With `by_name`, frames are matched by name, not position."""

    names: tuple[Hashable, ...]
    by_name: bool = False
    image_shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if not self.names:
            raise ValueError("X has no columns. Give at least one feature.")
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(f"X has more than one column named {listing(repeated)}. Rename them.")

    @staticmethod
    @lru_cache(maxsize=16)
    def of_shape(shape: tuple[int, ...]) -> "Schema":
        """The schema of unnamed rows of this shape: (features,) or (height, width)."""
        if len(shape) == 1:
            return Schema(tuple(f"x{i}" for i in range(shape[0])))
        height, width = shape
        names = tuple(f"pixel ({r}, {c})" for r in range(height) for c in range(width))
        return Schema(names, image_shape=(height, width))

    def select(self, table: "Table") -> Array:
        """The table's cells as (rows, features), in this schema's order."""
        given = table.schema
        if self.by_name and given.by_name and self.names != given.names:
            position = {name: i for i, name in enumerate(given.names)}
            if absent := [name for name in self.names if name not in position]:
                raise ValueError(f"X lacks the column {listing(absent)}, which the model needs.")
            return table.cells[:, [position[name] for name in self.names]]
        if self.image_shape and given.image_shape and self.image_shape != given.image_shape:
            raise ValueError(
                f"X holds images of shape {given.image_shape}, but the model takes "
                f"{self.image_shape}. Resize them."
            )
        if len(given.names) != len(self.names):
            hint = " For one image, pass image[None]." if self.image_shape else ""
            raise ValueError(
                f"X has {len(given.names)} features, but the model takes {len(self.names)}.{hint}"
            )
        return table.cells


@dataclass(frozen=True, eq=False)
class Table:
    """Raw cells, shaped (rows, features), and the columns they stand in."""

    schema: Schema
    cells: Array


def _as_array(X: Any) -> Array:
    if hasattr(X, "toarray"):
        raise TypeError("X is a sparse matrix, and dense data is required. Pass X.toarray().")
    try:
        cells = np.asarray(X)
    except ValueError as error:
        raise ValueError("the rows of X differ in length. Give each the same features.") from error
    # numpy turns every number of a mixed list into text.
    return np.asarray(X, dtype=object) if cells.dtype.kind in "US" else cells


def read_table(X: Any) -> Table:
    """Read a data frame, an array (rows, features) or images (rows, height, width)."""
    if nw.dependencies.is_pandas_like_dataframe(X):
        # narwhals refuses repeated names with an error of its own.
        return Table(Schema(tuple(X.columns), by_name=True), X.to_numpy())
    if nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X, eager_only=True)
        schema = Schema(tuple(frame.columns), by_name=True)
        columns = [column.to_numpy() for column in frame.iter_columns()]
        numeric = all(column.dtype.kind in "biuf" for column in columns)
        return Table(schema, np.array(columns, dtype=None if numeric else object).T)
    cells = _as_array(X)
    if cells.ndim not in (2, 3):
        raise ValueError(
            f"X has shape {cells.shape}, but must be (rows, features) or (rows, height, width). "
            "Reshape your data: one row is X[None], and one feature is X[:, None]."
        )
    schema = Schema.of_shape(cells.shape[1:])
    return Table(schema, cells.reshape(len(cells), len(schema.names)))


def read_row(x: Any) -> Table:
    """Read one row: an array, an image, a Series, a dict or a one-row frame."""
    if nw.dependencies.is_into_dataframe(x):
        table = read_table(x)
    elif hasattr(x, "keys"):
        pairs = list(x.items())
        cells = np.fromiter((value for _, value in pairs), dtype=object)
        table = Table(Schema(tuple(name for name, _ in pairs), by_name=True), cells[None])
    else:
        cells = _as_array(x)
        if cells.ndim not in (1, 2, 3):
            raise ValueError(f"x has shape {cells.shape}, but must be one row or one image.")
        is_batch = cells.ndim == 3 or (cells.ndim == 2 and len(cells) == 1)
        table = read_table(cells if is_batch else cells[None])
    if len(table.cells) != 1:
        raise ValueError(f"x must be one row, but holds {len(table.cells):,}. Pass one of them.")
    return table


def as_numbers(cells: Array, names: tuple[Hashable, ...]) -> Array:
    """The cells (rows, features) as finite numbers, or an error that names the first other."""
    if cells.dtype.kind in "biu":
        return cells
    numbers = cells
    if cells.dtype.kind != "f":
        real = (int, float, np.integer, np.floating, np.bool_)
        is_real = np.frompyfunc(lambda cell: isinstance(cell, real), 1, 1)
        boxed = cells if cells.dtype == object else np.full(cells.shape, None)
        numbers = np.where(is_real(boxed).astype(bool), boxed, np.nan).astype(np.float64)
    refuse_cells(
        ~np.isfinite(numbers),
        cells,
        names,
        "is not a finite number. Fill in gaps (NaN, inf), and turn text or dates into numbers.",
    )
    return numbers


def refuse_cells(bad: Array, cells: Array, names: tuple[Hashable, ...], cause: str) -> None:
    """Raise a ValueError about the first cell that `bad` marks, if there is one."""
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"column {names[column]!r} holds {plain(cells[row, column])!r} in row {row}, "
            f"which {cause}"
        )
