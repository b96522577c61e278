"""A user's row with some features changed, in the form that it came in."""

import math
from typing import Any

import narwhals as nw
import numpy as np

from .columns import Array
from .domain import Domain
from .features import Binned
from .table import read_row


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
        feature, value = domain.features[f], int(after[f])
        for column in domain.sources[f]:
            falls = isinstance(feature, Binned) and value < before[f] <= len(feature.thresholds)
            cell = feature.top_of(value) if isinstance(feature, Binned) and falls else cells[column]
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
