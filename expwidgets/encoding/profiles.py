"""What the encoder needs to know of a table. Profiles of parts add up to that of the whole."""

from collections import Counter
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Array
from ..data.columns import Column, Kind
from ..data.features import Binary
from ..data.images import Greys
from ..data.table import Schema, Table

# A column with more distinct numbers is summed up by this many of its quantiles.
_MOST_VALUES = 20_000


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's distinct values in rising order, and the weight of the rows that hold each."""

    name: Hashable
    kind: Kind
    values: Array
    counts: Array
    gaps: int
    declared: bool = False
    repeats: bool = True
    """False if no value is known to stand in two rows."""

    @staticmethod
    def of(column: Column, weights: Array | None) -> "Profile":
        values, gaps = column.values, column.gaps
        if gaps.any():
            values, weights = values[~gaps], None if weights is None else weights[~gaps]
        if column.kind == "label":
            distinct = np.array(column.levels, object)
            counts = np.bincount(values, weights, minlength=len(distinct))
            order = distinct.argsort()
            distinct, counts = distinct[order], counts[order]
        elif weights is None:
            distinct, counts = np.unique(values, return_counts=True)
        else:
            distinct, position = np.unique(values, return_inverse=True)
            counts = np.bincount(position, weights)
        repeats = len(distinct) < len(values)
        seen = counts > 0
        found = distinct[seen], counts[seen].astype(float), int(gaps.sum())
        return Profile(column.name, column.kind, *found, column.declared, repeats)._thinned()

    def _thinned(self) -> "Profile":
        if self.kind == "label" or len(self.values) <= _MOST_VALUES:
            return self
        before = self.counts.cumsum() - self.counts
        steps = np.floor(before * (_MOST_VALUES / 2 / self.counts.sum()))
        starts = np.flatnonzero(
            (np.diff(steps, prepend=-1) > 0) | (self.counts > before[-1] / 1000)
        )
        return replace(
            self, values=self.values[starts], counts=np.add.reduceat(self.counts, starts)
        )

    def __add__(self, other: "Profile") -> "Profile":
        gaps = self.gaps + other.gaps
        if not (len(self.values) and len(other.values)):
            return replace(self if len(self.values) else other, gaps=gaps)
        if self.kind != other.kind:
            raise ValueError(
                f"column {self.name!r} holds {self.kind}s in one partition and {other.kind}s in "
                "another. Give it one dtype."
            )
        values, position = np.unique(np.append(self.values, other.values), return_inverse=True)
        counts = np.bincount(position, np.append(self.counts, other.counts))
        repeats = self.repeats or other.repeats or len(values) < len(position)
        return replace(self, values=values, counts=counts, gaps=gaps, repeats=repeats)._thinned()


@dataclass(frozen=True, eq=False)
class TableProfile:
    schema: Schema
    columns: tuple[Profile, ...] = ()
    patterns: tuple[Counter[tuple[int, ...]], ...] = ()
    """For each declared group, the weight of each pattern of its columns."""
    empty_rows: int = 0
    greys: Greys | None = None

    @staticmethod
    def of(
        table: Table,
        weights: Array | None,
        categorical: Container[int],
        groups: Mapping[Hashable, Sequence[int]],
    ) -> "TableProfile":
        if table.schema.image_shape:
            return TableProfile(table.schema, greys=Greys.of(table))
        profiles, empty = [], np.ones(len(table), bool)
        for position in range(len(table.schema.names)):
            column = table.column(position)
            if position in categorical:
                column = replace(column.as_labels(), declared=True)
            empty &= column.gaps
            profiles.append(Profile.of(column, weights))
        patterns = tuple(_patterns(table, name, own, weights) for name, own in groups.items())
        return TableProfile(table.schema, tuple(profiles), patterns, int(empty.sum()))

    def __add__(self, other: "TableProfile") -> "TableProfile":
        return TableProfile(
            self.schema,
            tuple(a + b for a, b in zip(self.columns, other.columns, strict=True)),
            tuple(a + b for a, b in zip(self.patterns, other.patterns, strict=True)),
            self.empty_rows + other.empty_rows,
            self.greys and other.greys and self.greys + other.greys,
        )


def _patterns(
    table: Table, group: Hashable, positions: Sequence[int], weights: Array | None
) -> Counter[tuple[int, ...]]:
    columns = [table.column(position) for position in positions]
    cells = np.column_stack([Binary(column.name).encode([column]) for column in columns])
    for row, column in np.argwhere(cells < 0)[:1]:
        raise ValueError(
            f"group {group!r} takes 0/1 columns with no gaps, but {columns[column].name!r} holds "
            f"{columns[column].text(row) or 'NaN'} in row {row}."
        )
    keys = cells.view(f"V{len(columns)}").ravel()
    _, first, position = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(position, weights).tolist()
    return +Counter(dict(zip(map(tuple, cells[first].tolist()), totals, strict=True)))
