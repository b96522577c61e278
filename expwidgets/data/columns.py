"""One column of any library, brought to one of three kinds: numbers, dates or labels."""

import datetime
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, TypeAlias

import narwhals as nw
import numpy as np

from .arrays import Array
from .cells import is_missing, is_numeral, seconds, spelling
from .wording import written

Kind: TypeAlias = Literal["number", "date", "label"]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or dates as seconds, have NaN in their gaps. Labels index `levels`, or are -1."""

    name: Hashable
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    declared: bool = False
    """Whether the user's library already holds the column as categories."""

    @property
    def gaps(self) -> Array:
        return self.values < 0 if self.kind == "label" else self.values != self.values

    def text(self, row: int) -> str:
        """A cell, for a message or a form."""
        value = self.values[row]
        if self.kind == "label":
            return self.levels[value] if value >= 0 else ""
        return "" if value != value else written(value, self.kind == "date")

    def as_labels(self) -> "Column":
        if self.kind == "label":
            return self
        distinct, codes = np.unique(self.values, return_inverse=True)
        dates = self.kind == "date"
        levels = [written(v, True) if dates and v == v else v for v in distinct]
        return _of_levels(self.name, codes, levels, declared=True)

    def expect(self, kind: Kind) -> Array:
        """The numbers or the dates, if that is what the column holds."""
        if self.kind == kind:
            return self.values
        if self.gaps.all():
            return np.full(len(self.values), np.nan)
        row = int(self.gaps.argmin())
        if self.kind == "label":
            try:
                if self.declared and kind == "number":
                    return np.array([*map(float, self.levels), np.nan])[self.values]
            except ValueError:
                pass
            words = [not is_numeral(level) for level in self.levels]
            row = int(np.append(np.add(words, 1), 0)[self.values].argmax())
        found = {"label": "text", "date": "a date", "number": "a number"}[self.kind]
        raise ValueError(
            f"column {self.name!r} holds {found} ({self.text(row)!r} in row {row}), but the model "
            f"takes {kind}s there. Convert the column."
        )


def _of_levels(name: Hashable, codes: Array, levels: Iterable[Any], declared: bool) -> Column:
    """The column whose cells are `levels[codes]`, with -1 for a gap."""
    cells = [None if is_missing(level) else level for level in levels]
    present = [cell for cell in cells if cell is not None]
    if not declared:
        if all(isinstance(cell, Real | Decimal | np.bool_) for cell in present):
            return _of_numbers(name, np.array([*cells, None], np.float64)[codes])
        if all(isinstance(cell, datetime.date | np.datetime64) for cell in present):
            moments = [None if cell is None else seconds(cell) for cell in cells]
            return Column(name, "date", np.array([*moments, None], np.float64)[codes])
        if any(isinstance(cell, datetime.timedelta) for cell in present):
            raise ValueError(f"column {name!r} holds durations. Turn them into days or seconds.")
    position: dict[str, int] = {}
    merged = [-1 if c is None else position.setdefault(spelling(c), len(position)) for c in cells]
    return Column(name, "label", np.array([*merged, -1], np.int32)[codes], (*position,), declared)


def _of_numbers(name: Hashable, values: Array) -> Column:
    if values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
        raise ValueError(
            f"column {name!r} holds infinity in row {infinite.argmax()}. Replace it with a number, "
            "or with NaN if the value is unknown."
        )
    return Column(name, "number", values.astype(np.uint8) if values.dtype == bool else values)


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
    position: dict[Any, int] = {}
    try:
        codes = [position.setdefault(cell, len(position)) for cell in cells.tolist()]
    except TypeError as error:
        raise TypeError(
            f"column {name!r} holds a list or a dict. Each cell of the argument must be a string, "
            "a date or a number."
        ) from error
    return _of_levels(name, np.array(codes, np.intp), position, declared)


def column_of_series(name: Hashable, series: Any) -> Column:
    """A pandas column, or any other that narwhals reads."""
    if isinstance(series, nw.Series):
        if series.dtype.is_nested():
            raise TypeError(f"column {name!r} holds a list or a struct. Split it into columns.")
        if series.dtype in (nw.Int128, nw.UInt128):
            series = series.cast(nw.Float64)
        declared = series.dtype in (nw.Categorical, nw.Enum)
        if not (declared or series.dtype == nw.String):
            return column_of_array(name, series.to_numpy())
        text = series.cast(nw.String).fill_null("")
        levels = text.unique().to_list()
        codes = text.replace_strict(levels, range(len(levels)), return_dtype=nw.Int32)
        return _of_levels(name, codes.to_numpy(), levels, declared)
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return column_of_array(name, series.to_numpy())
    if dtype.kind in "biuf":
        single = dtype.kind == "f" and getattr(dtype, "itemsize", 8) == 4
        return _of_numbers(name, series.to_numpy("f4" if single else "f8", na_value=np.nan))
    try:
        codes, levels = series.factorize()
    except TypeError:
        return column_of_array(name, series.to_numpy())
    return _of_levels(name, codes, levels.tolist(), declared=dtype.name == "category")
