"""Splitting rows into groups, such as by sex or by age."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from ..data.arrays import ColumnLike, Indices, Integers, Label
from ..data.cells import folded, read_cell, spelling
from ..data.columns import Column, column_of_array, column_of_series
from ..data.features import Binned, Categorical, Feature
from ..encoding.number_choice import ColumnThresholds, choose_for_numbers
from ..encoding.profiles import Profile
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
        levels = list(column.levels)
        if isinstance(feature, Categorical):
            levels = [_category_of(feature, level) for level in levels]
        elif self.column.kind == "label" and not (column.declared or keeps_spellings):
            levels = _respelled(column)
        kinds = list(dict.fromkeys(levels))
        if self.order:
            ranks = {label: rank for rank, label in enumerate(self.order)}
            rank_of = dict(zip(levels, map(ranks.__getitem__, column.levels), strict=True))
            kinds.sort(key=rank_of.__getitem__)
        elif self.column.kind == "label" or self.column.exact_labels is not None:
            kinds.sort()
        numbers = {kind: number for number, kind in enumerate(kinds)}
        values = np.array([*map(numbers.__getitem__, levels), len(kinds)])[column.values]
        present, firsts, places = np.unique(values, return_index=True, return_inverse=True)
        cells = [read_cell(cell) for cell in np.asarray(self.cells)[firsts]]
        names = []
        for place, value in enumerate(present.tolist()):
            if value == len(kinds):
                names.append(f"{column.name} is missing")
                continue
            label = str(cells[place]) if isinstance(cells[place], bool) else kinds[value]
            names.append(f"{column.name} = {label}")
            if isinstance(cells[place], str):
                cells[place] = label
        return Groups(names, places, cells)

    def by_range(self, thresholds: ColumnThresholds) -> Groups:
        """Numbers or dates cut at these thresholds, or at as many round ones as a count says."""
        column = self.column.as_dates()
        if column.kind == "label":
            raise ValueError(
                f"thresholds cut numbers and dates, but {column.name!r} holds text or categories."
            )
        profile = Profile.of(column, None)
        feature = choose_for_numbers(profile, thresholds, False, False).feature
        assert isinstance(feature, Binned)
        feature = replace(feature, missing=True)
        present, places = np.unique(feature.encode([column]), return_inverse=True)
        names = [feature.describe([value]) for value in present.tolist()]
        return Groups(names, places, list(names), feature)

    def by_default(self, feature: Feature | None, keeps_spellings: bool) -> Groups:
        """Quarters for a quantity, and a group per value for anything that may be categories."""
        column = self.column if self.column.declared else self.column.as_dates()
        is_quantity = column.kind != "label" and not isinstance(feature, Categorical)
        if is_quantity and len(np.unique(column.values[~column.gaps])) > MOST_UNCUT:
            return self.by_range(_QUARTILES)
        return self.by_value(feature, keeps_spellings)


def _category_of(feature: Categorical, label: str) -> str:
    """The category that a label is a spelling of. A pooled label stays itself."""
    value = feature.value_of(label)
    return feature.categories[value] if 0 <= value < len(feature.categories) else label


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
