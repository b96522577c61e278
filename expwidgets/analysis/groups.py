"""Splitting rows into groups, such as by sex or by age."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from ..data.arrays import Array, ColumnLike, Indices, Integers, Label
from ..data.cells import folded, is_numeral, read_cell, spelling
from ..data.columns import Column, column_of_array, column_of_series
from ..data.features import Binned, Categorical, Feature
from ..encoding.column_profile import Profile
from ..encoding.number_choice import ColumnThresholds, choose_for_numbers
from ..encoding.text_columns import respelled

# A column with no more distinct numbers than this may hold codes, so it is not cut.
MOST_UNCUT = 20
_QUARTILES = 3


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups that have rows, in their order."""

    names: list[str]
    """The condition that each group's rows meet."""
    places: Indices
    """Each row's group."""
    values: list[Label]
    """Each group's cell, with None for a gap. A range has its name."""
    ranges: Binned | None = None
    """The feature that cut the numbers, if they were cut."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """The cells that groups go by, read as a model reads them."""

    column: Column
    order: tuple[str, ...] = ()
    """The labels in the order that their dtype declares."""
    cells: ColumnLike = None
    """The cells as the user has them."""

    @staticmethod
    def of(name: Hashable, cells: ColumnLike) -> "Grouping":
        """One value per row: a Series of any library, an array or a list."""
        if nw.dependencies.is_into_dataframe(cells):
            cells = nw.from_native(cells, eager_only=True)[:, 0].to_native()
        if hasattr(cells, "categories") and hasattr(cells, "codes"):
            import pandas

            cells = pandas.Series(cells)
        if nw.dependencies.is_pandas_like_series(cells):
            order = cells.cat.categories.tolist() if cells.dtype.name == "category" else []
            return Grouping(column_of_series(name, cells), tuple(map(spelling, order)), cells)
        if nw.dependencies.is_into_series(cells):
            series = nw.from_native(cells, series_only=True)
            order = series.dtype.categories if series.dtype == nw.Enum else []
            return Grouping(column_of_series(name, series), tuple(map(spelling, order)), series)
        # numpy would turn the numbers and the gaps of a mixed list into text.
        array = np.array(cells, object) if isinstance(cells, list | tuple) else np.asarray(cells)
        return Grouping(column_of_array(name, array.ravel()), (), array.ravel())

    def by_value(self, feature: Feature | None = None, keeps_spellings: bool = False) -> Groups:
        """A group for each distinct cell.

        Spellings of one word are a group if the model's `feature` reads them as one category. With
        no such feature they are a group if an Encoder would merge them, unless `keeps_spellings`.
        """
        column = self.column.as_labels()
        values = column.values
        levels = list(column.levels)
        if isinstance(feature, Categorical):
            # A pooled label stays a group of its own.
            codes = feature.encode([replace(self.column, source=self.cells)])
            is_category = (codes >= 0) & (codes < len(feature.categories))
            values = np.where(is_category, codes.astype(np.intp) + len(levels), values)
            levels += feature.categories
        elif self.column.kind == "label" and keeps_spellings:
            values, levels = _as_typed(column, np.asarray(self.cells, object))
        elif self.column.kind == "label" and not column.declared:
            levels = _respelled(column)
        numbers = {level: number for number, level in enumerate(levels)}
        values = np.array([*map(numbers.__getitem__, levels), -1])[values]
        present, firsts, places = np.unique(values, return_index=True, return_inverse=True)
        labels = [levels[value] if value >= 0 else None for value in present.tolist()]
        order = self._rising(labels, column, firsts)
        cells = np.asarray(self.cells)[firsts]
        names = []
        shown = []
        for group in order:
            label = labels[group]
            cell = read_cell(cells[group])
            text = cell if isinstance(cell, bool) else label
            names.append(f"{column.name} {'is missing' if label is None else f'= {text}'}")
            shown.append(label if isinstance(cell, str | None) else cell)
        return Groups(names, np.argsort(order)[places], shown)

    def _rising(self, labels: list[str | None], column: Column, firsts: Indices) -> list[int]:
        """The groups with these labels and first rows, in their dtype's order. A gap is last."""
        ranks = {label: rank for rank, label in enumerate(self.order)}

        def key(group: int) -> tuple[bool, float, str]:
            row = firsts[group]
            if labels[group] is None:
                return True, 0, ""
            if self.column.kind != "label":
                return False, self.column.values[row], str(labels[group])
            return False, ranks.get(column.text(row), len(ranks)), str(labels[group])

        return sorted(range(len(labels)), key=key)

    def by_range(self, thresholds: ColumnThresholds) -> Groups:
        """Numbers or dates cut at these thresholds, or at as many round ones as a count says."""
        column = self.column.as_dates()
        if column.declared and all(map(is_numeral, column.levels)):
            column = Column(column.name, "number", column.expect("number"))
        if column.kind == "label":
            raise ValueError(f"thresholds cut numbers and dates, but {column.name!r} holds text.")
        if column.gaps.all():
            return self.by_value()
        profile = Profile.of(column, None)
        feature = choose_for_numbers(profile, thresholds, False, False).feature
        assert isinstance(feature, Binned)
        return cut_by(replace(feature, missing=True), column)

    def by_default(self, feature: Feature | None, keeps_spellings: bool) -> Groups:
        """Quarters for a quantity, and a group per value for anything that may be categories."""
        column = self.column if self.column.declared else self.column.as_dates()
        is_quantity = column.kind != "label" and not isinstance(feature, Categorical)
        if is_quantity and len(np.unique(column.values[~column.gaps])) > MOST_UNCUT:
            return self.by_range(_QUARTILES)
        return self.by_value(feature, keeps_spellings)


def cut_by(feature: Binned, column: Column) -> Groups:
    """A group for each of a feature's values that the column has."""
    present, places = np.unique(feature.encode([column]), return_inverse=True)
    names = [feature.describe([value]) for value in present.tolist()]
    return Groups(names, places, list(names), feature)


def _as_typed(column: Column, cells: Array) -> tuple[Indices, list[str]]:
    """A column's values and levels, with a further level for each text that reading has tidied."""
    values = column.values.copy()
    levels = list(column.levels)
    for cell in set(cells[~column.gaps].tolist()):
        if isinstance(cell, str) and read_cell(cell) != cell:
            values[[isinstance(other, str) and other == cell for other in cells]] = len(levels)
            levels.append(ascii(cell))
    return values, levels


def _respelled(column: Column) -> list[str]:
    """Each level in the spelling that an Encoder would keep for it."""
    kept = set(respelled(Profile.of(column, None)).values.tolist())
    by_word = {folded(label): label for label in sorted(kept)}
    return [
        level if level in kept else by_word.get(folded(level), level) for level in column.levels
    ]


def tally(groups: Indices, values: Indices, shape: tuple[int, int]) -> Integers:
    """How many rows of each group have each value."""
    cells = groups.astype(np.intp) * shape[1] + values
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
