"""Which feature a group of 0/1 columns becomes."""

import math
import warnings
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np

from ..data.arrays import Floats
from ..data.features import Binary, Group
from ..data.table import Table
from ..limits import TooLargeError
from .choices import Choice
from .column_profile import PRIVATE_FROM

Pattern: TypeAlias = tuple[int, ...]

MAX_PATTERNS = 256


@dataclass(frozen=True, eq=False)
class Patterns:
    """The weight and the number of the rows that have each pattern of a group's columns."""

    weights: Counter[Pattern]
    rows: Counter[Pattern]

    @staticmethod
    def of(
        table: Table, group: Hashable, positions: Sequence[int], weights: Floats | None
    ) -> "Patterns":
        columns = [table.column(position) for position in positions]
        cells = np.column_stack([Binary(column.name).encode([column]) for column in columns])
        if (cells < 0).any():
            row, column = np.argwhere(cells < 0)[0]
            raise ValueError(
                f"group {group!r} takes 0/1 columns with no gaps, but {columns[column].name!r} "
                f"holds {columns[column].text(row) or 'NaN'} in row {row}."
            )
        keys = cells.view(f"V{len(columns)}").ravel()
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        patterns = list(map(tuple, cells[first].tolist()))

        def tally(amounts: Floats | None) -> Counter[Pattern]:
            return +Counter(dict(zip(patterns, np.bincount(places, amounts).tolist(), strict=True)))

        return Patterns(tally(weights), tally(None if weights is None else np.sign(weights)))

    def __add__(self, other: "Patterns") -> "Patterns":
        return Patterns(self.weights + other.weights, self.rows + other.rows)


def choose_for_group(
    name: Hashable, columns: Mapping[int, Hashable], seen: Patterns
) -> dict[int, Choice]:
    """The group, by the position of its first column. `columns` has their names by position."""
    if len(seen.rows) > MAX_PATTERNS:
        raise TooLargeError(f"group {name!r} has over {MAX_PATTERNS} patterns. Split it.")
    most_common = max(sorted(seen.rows, reverse=True), key=seen.weights.__getitem__)
    patterns = _with_lone_patterns_hidden(seen, len(columns))
    if patterns is None:
        warnings.warn(
            f"group {name!r} is read as separate 0/1 columns, because its patterns would show "
            "single rows. To keep it, split it into smaller groups.",
            stacklevel=6,
        )
        pairs = zip(columns.items(), most_common, strict=True)
        return {position: Choice(Binary(column), fallback=bit) for (position, column), bit in pairs}
    note = ""
    if len(patterns) > len(seen.rows):
        note = f"has {len(patterns) - len(seen.rows):,} more pattern(s), which hide single rows'"
    group = Group(name, tuple(columns.values()), patterns)
    return {min(columns): Choice(group, note, patterns.index(most_common))}


def _with_lone_patterns_hidden(seen: Patterns, width: int) -> tuple[Pattern, ...] | None:
    """A pattern of one row brings in all that have as many columns on. None if that is too many.

    Leaving the pattern out would refuse its row.
    """
    patterns = set(seen.rows)
    if seen.rows.total() >= PRIVATE_FROM:
        for count in {sum(pattern) for pattern, rows in seen.rows.items() if rows == 1}:
            if math.comb(width, count) > MAX_PATTERNS:
                return None
            for on in combinations(range(width), count):
                patterns.add(tuple(int(column in on) for column in range(width)))
    return tuple(sorted(patterns, reverse=True)) if len(patterns) <= MAX_PATTERNS else None
