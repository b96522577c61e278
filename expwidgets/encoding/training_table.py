"""Reading the rows that a model is fitted on."""

from typing import Any

from ..data.table import Table, _is_named_row, read_table
from . import misread_files


def read_training_table(X: Any, y: Any = None) -> Table:
    if _is_named_row(X):
        raise ValueError("X is one row or one column. Fit on a frame, such as X.to_frame().")
    table = read_table(X)
    if not len(table):
        # A polars frame with no columns has no rows either.
        misread_files.refuse_unsplit(getattr(y, "name", None))
        raise ValueError("X has no rows. Give at least one sample to fit on.")
    if not table.schema.names:
        misread_files.refuse_unsplit(getattr(y, "name", None))
        raise ValueError(
            f"X has 0 feature(s) (shape=({len(table)}, 0)) while a minimum of 1 is required."
        )
    if table.schema.by_name and table.matrix is None and table is not X:
        top, width = (
            table.take(slice(misread_files.ROWS)),
            min(len(table.schema.names), misread_files.COLUMNS),
        )
        misread_files.refuse_misread([top.column(position) for position in range(width)])
    return table
