"""One column of any library, brought to one of three kinds: numbers, dates or labels."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

import narwhals as nw
import numpy as np

from .arrays import Array, ColumnLike, Indices, Mask
from .cells import is_numeral, match_key, read_cell, spelling
from .moments import iso_date, seconds, zone_name
from .wording import written

Kind: TypeAlias = Literal["number", "date", "label"]

# From here up, float64 cannot tell neighbouring whole numbers apart.
_FIRST_INEXACT = 2**53


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or dates as seconds, have NaN in their gaps. Labels index `levels`, or are -1."""

    name: Hashable
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    declared: bool = False
    """Whether the user's library already holds the column as categories."""
    time_zone: str = ""
    numeric_levels: frozenset[str] = frozenset()
    """The levels that came as numbers, and so may have lost zeros that their file had."""
    exact_labels: "Column | None" = None
    """The same cells as labels, where they are whole numbers too long for `values`."""
    source: ColumnLike = None
    """The cells as the user has them, if the column came from a table."""

    @property
    def gaps(self) -> Mask:
        return self.values < 0 if self.kind == "label" else np.isnan(self.values)

    def text(self, row: int) -> str:
        """A cell, for a message or a form. A gap is the empty string."""
        value = self.values[row]
        if self.kind == "label":
            return self.levels[value] if value >= 0 else ""
        return "" if np.isnan(value) else written(value, self.kind == "date", self.time_zone)

    def as_labels(self) -> "Column":
        if self.kind == "label":
            return self
        if self.exact_labels is not None:
            return self.exact_labels
        distinct, codes = np.unique(self.values, return_inverse=True)
        levels = distinct.tolist()
        if self.kind == "date":
            levels = [None if np.isnan(v) else written(v, True, self.time_zone) for v in levels]
        return _of_levels(self.name, codes, levels, declared=True)

    def as_dates(self) -> "Column":
        """The dates of a column whose labels are all ISO dates. Any other stays as it is."""
        moments = []
        for level in self.levels:
            moment = iso_date(level)
            if moment is None:
                return self
            moments.append(moment)
        return _of_moments(self.name, self.values, moments) if moments else self

    def expect(self, kind: Kind) -> Array:
        """The numbers or the dates, if that is what the column holds."""
        column = self.as_dates() if kind == "date" else self
        if column.kind == kind:
            return column.values
        if self.gaps.all():
            return np.full(len(self.values), np.nan)
        if self.declared and kind == "number":
            keys = [match_key(level) for level in self.levels]
            if all(map(is_numeral, keys)):
                return np.array([*map(float, keys), np.nan])[self.values]
        row = self._first_misfit(kind)
        found = {"label": "text", "date": "a date", "number": "a number"}[self.kind]
        raise ValueError(
            f"column {self.name!r} holds {found} ({self.text(row)!r} in row {row}), but the model "
            f"takes {kind}s there. Convert the column."
        )

    def _first_misfit(self, kind: Kind) -> int:
        """The first row that does not even look like this kind, or else the first with a cell."""
        fits = iso_date if kind == "date" else is_numeral
        misfits = [i for i, level in enumerate(self.levels) if not fits(level)]
        return int((np.isin(self.values, misfits) if misfits else ~self.gaps).argmax())


def _of_levels(name: Hashable, codes: Indices, levels: Iterable[object], declared: bool) -> Column:
    """The column whose cells are `levels[codes]`, with -1 for a gap."""
    cells = [read_cell(level) for level in levels]
    types = {type(cell) for cell in cells if cell is not None}
    if declared:
        return _of_labels(name, codes, cells, declared)
    if types <= {bool, int, float}:
        column = _of_numbers(name, np.array([*cells, None], np.float64)[codes])
        if int in types and _has_long_numbers(column.values):
            return replace(column, exact_labels=_of_labels(name, codes, cells, declared=True))
        return column
    if all(issubclass(kind, datetime) for kind in types):
        return _of_moments(name, codes, [c if isinstance(c, datetime) else None for c in cells])
    if any(issubclass(kind, timedelta) for kind in types):
        raise ValueError(f"column {name!r} holds durations. Turn them into days or seconds.")
    return _of_labels(name, codes, cells, declared)


def _of_labels(name: Hashable, codes: Indices, cells: Sequence[object], declared: bool) -> Column:
    positions: dict[str, int] = {}
    merged, numeric = [], set()
    for cell in cells:
        if cell is None:
            merged.append(-1)
            continue
        label = cell if isinstance(cell, str) else spelling(cell)
        merged.append(positions.setdefault(label, len(positions)))
        if isinstance(cell, int | float):
            numeric.add(label)
    values = np.array([*merged, -1], np.int32)[codes]
    return Column(name, "label", values, (*positions,), declared, numeric_levels=frozenset(numeric))


def _of_moments(name: Hashable, codes: Indices, moments: Sequence[datetime | None]) -> Column:
    zones = {zone_name(moment.tzinfo, moment) for moment in moments if moment is not None}
    if "" in zones and len(zones) > 1:
        raise ValueError(
            f"column {name!r} holds dates with a time zone and dates without. Give them all one."
        )
    numbers = [np.nan if moment is None else seconds(moment) for moment in moments]
    # Dates are printed with their offset, so any of several zones will do.
    return Column(name, "date", np.array([*numbers, np.nan])[codes], time_zone=min(zones))


def _of_numbers(name: Hashable, values: Array) -> Column:
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise ValueError(
            f"column {name!r} holds infinity in row {np.isinf(values).argmax()}. Replace it with "
            "a number, or with NaN if the value is unknown."
        )
    return Column(name, "number", values.astype(np.uint8) if values.dtype == bool else values)


def _has_long_numbers(values: Array) -> bool:
    return bool((np.abs(values) >= _FIRST_INEXACT).any())


def column_of_array(name: Hashable, cells: Array, declared: bool = False) -> Column:
    if cells.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, and column {name!r} holds some.")
    if cells.dtype.kind in "biuf":
        return _of_numbers(name, np.ascontiguousarray(cells))
    if cells.dtype.kind == "M":
        moments = cells.astype("M8[us]").astype(np.int64) / 1e6
        return Column(name, "date", np.where(np.isnat(cells), np.nan, moments))
    if cells.dtype.kind == "m":
        cells = cells.astype("m8[us]")
    positions: dict[object, int] = {}
    try:
        codes = [positions.setdefault(cell, len(positions)) for cell in cells.tolist()]
    except TypeError as error:
        raise TypeError(
            f"column {name!r} holds a list or a dict. Each cell of the argument must be a string, "
            "a date or a number."
        ) from error
    return _of_levels(name, np.array(codes, np.intp), positions, declared)


def column_of_series(name: Hashable, series: ColumnLike) -> Column:
    """A pandas column, or any other that narwhals reads."""
    read = _of_narwhals if isinstance(series, nw.Series) else _of_pandas
    return read(name, series)


def _of_narwhals(name: Hashable, series: ColumnLike) -> Column:
    dtype = series.dtype
    if dtype.is_nested():
        raise TypeError(f"column {name!r} holds a list or a struct. Split it into columns.")
    if not len(series):
        return _of_numbers(name, np.empty(0))
    declared = dtype in (nw.Categorical, nw.Enum)
    if declared or dtype == nw.String:
        text = series.cast(nw.String).fill_null("")
        levels = text.unique().to_list()
        codes = text.replace_strict(levels, range(len(levels)), return_dtype=nw.Int32)
        return _of_levels(name, codes.to_numpy(), levels, declared)
    is_wide = dtype in (nw.Int128, nw.UInt128)
    cells = (series.cast(nw.Float64) if is_wide else series).to_numpy()
    if dtype.is_integer() and cells.dtype.kind == "f" and _has_long_numbers(cells):
        cells = np.array(series.to_list(), object)
    column = column_of_array(name, cells)
    time_zone = getattr(dtype, "time_zone", None)
    return replace(column, time_zone=time_zone) if time_zone else column


def _of_pandas(name: Hashable, series: ColumnLike) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return column_of_array(name, series.to_numpy())
    if getattr(dtype, "tz", None) is not None:
        column = column_of_array(name, series.dt.tz_convert(None).to_numpy())
        return replace(column, time_zone=zone_name(dtype.tz))
    if dtype.kind in "biuf":
        is_single = dtype.kind == "f" and getattr(dtype, "itemsize", 8) == 4
        numbers = series.to_numpy("f4" if is_single else "f8", na_value=np.nan)
        if dtype.kind == "f" or not _has_long_numbers(numbers):
            return _of_numbers(name, numbers)
    try:
        codes, levels = series.factorize()
    except TypeError:
        return column_of_array(name, series.to_numpy())
    return _of_levels(name, codes, levels.tolist(), declared=dtype.name == "category")
