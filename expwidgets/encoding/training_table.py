"""Reading the rows that a model is fitted on."""

from ..data.arrays import ColumnLike, TableLike
from ..data.table import Table, is_named_row, read_table
from ..data.wording import listing
from . import misread_files
from .profiles import TableProfile


def read_training_table(X: TableLike, y: ColumnLike = None) -> Table:
    if is_named_row(X):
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
        top = table.take(slice(misread_files.ROWS))
        width = min(len(table.schema.names), misread_files.COLUMNS)
        misread_files.refuse_misread([top.column(position) for position in range(width)])
    return table


def refuse_empty_rows(profile: TableProfile) -> None:
    """A file's blank lines would give a value "missing" to columns that have no other gap."""
    filled = [column for column in profile.columns if len(column.values)]
    complete = [column.name for column in filled if column.gaps == profile.empty_rows]
    if profile.empty_rows and complete and len(filled) > 1:
        raise ValueError(
            f"X has {profile.empty_rows:,} all-empty row(s), the only gaps in column "
            f"{listing(complete)}. Drop them: X.dropna(how='all')."
        )
