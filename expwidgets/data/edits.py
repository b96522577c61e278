"""A user's row with some features changed, in the form that it came in."""

import math
from typing import Any

import narwhals as nw
import numpy as np

from .arrays import Array
from .cells import seconds
from .columns import Column
from .domain import Domain
from .features import Binned, Feature
from .table import read_row
from .wording import written


def _nearest_cell(feature: Binned, before: int, after: int) -> Any:
    """The end of the range `after` that faces the range `before`."""
    falls = after < before <= len(feature.thresholds)
    return feature.top_of(after) if falls else feature.examples[after]


def cell_text(feature: Feature, value: int, column: Column, row: int) -> str:
    """A row's own number or date, or else the label of its value."""
    return (column.text(row) if isinstance(feature, Binned) else "") or feature.labels[value]


def change_text(feature: Feature, own: str, before: int, after: int) -> str:
    """A change of value, such as "age 23 → 40". `own` is the cell as it stands."""
    new = feature.labels[after]
    if isinstance(feature, Binned) and (cell := _nearest_cell(feature, before, after)) is not None:
        new = written(seconds(cell) if feature.is_date else cell, feature.is_date)
    return f"{feature.name} {own} → {new}"


def edited(domain: Domain, x: Any, before: Array, after: Array) -> Any:
    """`x`, whose codes are `before`, with the codes `after`. Other cells stay as they are."""
    table = read_row(x, domain.image_shape)
    given, original = table.schema, table.source
    if domain.image_shape and not given.by_name:
        shape = (len(after),) if hasattr(x, "toarray") else np.shape(x)
        is_grey = math.prod(shape) == len(after)
        return after.astype(bool).reshape(shape if is_grey else domain.image_shape)
    cells, changes = domain.decode(after[None]).ravel().tolist(), {}
    for f in np.flatnonzero(before != after).tolist():
        feature = domain.features[f]
        for column in domain.sources[f]:
            cell = cells[column]
            if isinstance(feature, Binned):
                cell = _nearest_cell(feature, int(before[f]), int(after[f]))
            name = (
                domain.columns[column] if domain.by_name and given.by_name else given.names[column]
            )
            changes[name] = int(cell) if isinstance(cell, bool) else cell
    if nw.dependencies.is_pandas_like_dataframe(x) or nw.dependencies.is_pandas_like_series(x):
        copy = x.astype(object) if x.ndim == 1 else x.copy()
        for name, cell in changes.items():
            copy[name] = cell
        return copy.infer_objects() if x.ndim == 1 else copy
    if nw.dependencies.is_into_dataframe(x):
        literals = (nw.lit(cell).alias(str(name)) for name, cell in changes.items())
        return nw.from_native(x, eager_only=True).with_columns(*literals).to_native()
    if given.by_name:
        return {**x, **changes}
    row = original.astype(object)
    for name, cell in changes.items():
        row[0, given.positions[name]] = cell
    if original.dtype != object and all(
        isinstance(c, int | float | None) for c in changes.values()
    ):
        numbers = row.astype(np.float64)
        with np.errstate(invalid="ignore"):
            narrow = numbers.astype(original.dtype)
        row = narrow if original.dtype.kind == "f" or (narrow == numbers).all() else numbers
    return row.reshape(-1 if hasattr(x, "toarray") else np.shape(x))
