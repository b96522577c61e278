"""Signs that a frame came from a file that was read with the wrong separator or header."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from ..data.cells import is_numeral, match_key
from ..data.columns import Column
from ..data.wording import listing

# How much of a frame is looked at.
ROWS, COLUMNS = 200, 40
# What pandas and polars call a column whose header cell is blank.
_UNNAMED = re.compile(r"Unnamed: \d+|_duplicated_\d+|")
# pandas tells equal names apart as "y" and "y.1", and polars as "y" and "y_duplicated_0".
_REPEAT_MARK = re.compile(r"(\.|_duplicated_)\d+$")


def refuse_unsplit(name: Hashable) -> None:
    """`name` is that of a file's only column."""
    for separator, least in [(";", 2), ("\t", 1), ("|", 2), (",", 2), (" ", 8)]:
        if str(name).count(separator) >= least:
            raise ValueError(
                f"the table is a single column, {str(name)[:40]!r}..., so its lines were not "
                f"split. Read the file with the separator {separator!r} (sep= in pandas, "
                "separator= in polars)."
            )


def refuse_misread(columns: Sequence[Column]) -> None:
    """`columns` are the top left corner of a frame."""
    if columns and str(columns[0].name).startswith("sep="):
        raise ValueError(
            "the file's first line is a spreadsheet's note, 'sep=', and not the header. Skip it "
            "(skiprows=1 in pandas, skip_rows=1 in polars)."
        )
    text = [column for column in columns if column.kind == "label" and not column.declared]
    if len(columns) == 1 and text and len(text[0].levels) > len(text[0].values) / 2:
        refuse_unsplit(text[0].name)
    unnamed = [column.name for column in text if _UNNAMED.fullmatch(str(column.name))]
    if len(unnamed) >= max(2, len(columns) / 2):
        raise ValueError(
            f"most columns have no name ({listing(unnamed, 2)}), so a title stands above the "
            "header. Skip its lines (skiprows= in pandas, skip_rows= in polars)."
        )
    if _repeats_header(columns):
        raise ValueError("some rows repeat the file's header. Drop those rows.")
    echoes = [column.name for column in text if _is_named_after_a_cell(column)]
    if len(echoes) >= max(2, len(text) / 2) and _has_cells_for_names(columns):
        raise ValueError(
            f"the column names {listing(echoes, 3)} are also cells of their columns. If the file "
            "has no header, say so (header=None in pandas, has_header=False in polars)."
        )
    titles = [column.text(0) for column in text if _is_titled(column)]
    if len(titles) >= 2:
        raise ValueError(
            f"row 0 holds names or units ({listing(titles, 3)}) above columns of numbers. Skip the "
            "lines that are neither the header nor data (skiprows= in pandas, skip_rows= or "
            "skip_rows_after_header= in polars)."
        )


def _repeats_header(columns: Sequence[Column]) -> bool:
    """Whether a few rows hold every column's name, and no other row holds any."""
    if len(columns) < 2 or any(str(column.name) not in column.levels for column in columns):
        return False
    is_name = np.array([c.values == c.levels.index(str(c.name)) for c in columns])
    return bool((is_name == is_name[0]).all() and is_name[0].mean() < 0.1)


def _is_named_after_a_cell(column: Column) -> bool:
    return len(column.levels) > 1 and _REPEAT_MARK.sub("", str(column.name)) in column.levels


def _has_cells_for_names(columns: Sequence[Column]) -> bool:
    """A column "Smoker" may hold "Smoker". But nobody names columns "y.1", or all by numbers."""
    numeric = [str(column.name) for column in columns if column.kind == "number"]
    if numeric:
        stems = [_REPEAT_MARK.sub("", name) for name in numeric if not _UNNAMED.fullmatch(name)]
        return all(is_numeral(match_key(stem)) for stem in stems)
    return any(_REPEAT_MARK.search(str(column.name)) for column in columns)


def _is_titled(column: Column) -> bool:
    first = column.values[0]
    words = [i for i, level in enumerate(column.levels) if not is_numeral(level)]
    return words == [first] and len(column.levels) > 2 and first not in column.values[1:]
