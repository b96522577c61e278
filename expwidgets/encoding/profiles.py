"""What the encoder needs to know of a table. Profiles of parts add up to that of the whole."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Floats
from ..data.table import Schema, Table
from .column_profile import Profile
from .group_choice import Patterns
from .image_choice import Greys
from .options import ColumnOptions


@dataclass(frozen=True, eq=False)
class TableProfile:
    schema: Schema
    columns: tuple[Profile, ...] = ()
    patterns: tuple[Patterns, ...] = ()
    empty_rows: int = 0
    greys: Greys | None = None

    @staticmethod
    def of(table: Table, weights: Floats | None, options: ColumnOptions) -> "TableProfile":
        if table.schema.image_shape:
            chooses_levels = isinstance(options.default, int) and options.default > 1
            return TableProfile(table.schema, greys=Greys.of(table, weights, chooses_levels))
        profiles = []
        empty = np.ones(len(table), bool)
        for position in range(len(table.schema.names)):
            column = table.column(position)
            if position in options.categorical:
                column = replace(column.as_labels(), declared=True)
            elif not column.declared:
                column = column.as_dates()
            empty &= column.gaps
            profiles.append(Profile.of(column, weights))
        patterns = tuple(
            Patterns.of(table, name, members, weights) for name, members in options.groups.items()
        )
        return TableProfile(table.schema, tuple(profiles), patterns, int(empty.sum()))

    def __add__(self, other: "TableProfile") -> "TableProfile":
        return TableProfile(
            self.schema,
            tuple(a + b for a, b in zip(self.columns, other.columns, strict=True)),
            tuple(a + b for a, b in zip(self.patterns, other.patterns, strict=True)),
            self.empty_rows + other.empty_rows,
            self.greys and other.greys and self.greys + other.greys,
        )
