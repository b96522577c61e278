"""Features: columns with finitely many values, numbered from 0, and the variables that test them.

A feature is a frozen dataclass of plain data. Every kind has:

- `name`, and the `columns` that it reads.
- `labels`: how each value is written.
- `examples`: for each value, a cell that has it.
- `variables`: the names of its yes/no tests.
- `truth`: which variables each value passes, as bool (values, variables).
- `encode(columns)`: each row's value, or -1 for a cell that has none.
- `describe(values)`: the condition that the feature has one of these values.

No two values of a feature pass the same variables, so either can stand for the other.

`Number` is the one kind with endless values. It encodes a cell as the number itself, and describes
an `Interval`.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .arrays import Codes, Mask
from .binned import Binned
from .categorical import Categorical
from .column_feature import MISSING, OTHER, ColumnFeature, among
from .columns import Column
from .number import Number

__all__ = [
    "MISSING",
    "OTHER",
    "Binary",
    "Binned",
    "Categorical",
    "Feature",
    "Group",
    "Ignored",
    "Number",
]


@dataclass(frozen=True)
class Binary(ColumnFeature):
    """A 0/1 column or a pixel. Its one variable is the feature itself."""

    is_pixel: bool = False
    examples = (0, 1)
    truth = np.array([[False], [True]])

    @property
    def labels(self) -> tuple[str, ...]:
        return ("off", "on") if self.is_pixel else ("0", "1")

    @property
    def variables(self) -> tuple[str, ...]:
        return (str(self.name),)

    def encode(self, columns: Sequence[Column]) -> Codes:
        numbers = columns[0].expect("number")
        is_one = (numbers == 1).view(np.int8)
        is_neither = ((numbers != 0) & (numbers != 1)).view(np.int8)
        return is_one - is_neither

    def describe(self, values: Sequence[int]) -> str:
        return f"{self.name} {'is' if self.is_pixel else '='} {self.labels[values[0]]}"


@dataclass(frozen=True)
class Group:
    """Several 0/1 columns as one feature. Its values are `patterns`; its variables, the columns."""

    name: Hashable
    columns: tuple[Hashable, ...]
    patterns: tuple[tuple[int, ...], ...]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        names = np.array(self.variables, object)
        return tuple(" + ".join(names[on]) or "(none)" for on in self.truth)

    @property
    def examples(self) -> tuple[tuple[int, ...], ...]:
        return self.patterns

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(map(str, self.columns))

    @cached_property
    def truth(self) -> Mask:
        return np.array(self.patterns, bool)

    def encode(self, columns: Sequence[Column]) -> Codes:
        cells = np.array([Binary(column.name).encode([column]) for column in columns])
        values = np.full(cells.shape[1], -1, np.int16)
        for value, pattern in enumerate(self.truth):
            values[(cells == pattern[:, None]).all(axis=0)] = value
        return values

    def describe(self, values: Sequence[int]) -> str:
        return among(self.name, [self.labels[value] for value in values])


@dataclass(frozen=True)
class Ignored(ColumnFeature):
    """A column that is never read: one value, and no variables."""

    labels = ("any",)
    examples = (None,)
    variables = ()
    truth = np.empty((1, 0), bool)

    def encode(self, columns: Sequence[Column]) -> Codes:
        return np.zeros(len(columns[0].values), np.int8)

    def describe(self, values: Sequence[int]) -> str:
        return f"{self.name} is anything"


Feature: TypeAlias = Binary | Binned | Categorical | Group | Ignored | Number
