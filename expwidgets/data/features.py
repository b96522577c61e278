"""Features: columns with finitely many values, numbered from 0, and the variables that test them.

No two values of a feature pass the same variables, so either can stand for the other.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .table import Array, as_numbers, listing, refuse_cells


def as_bits(cells: Array, names: tuple[Hashable, ...]) -> Array:
    """The cells (rows, features) as uint8 zeros and ones."""
    numbers = as_numbers(cells, names)
    if numbers.dtype == bool:
        return numbers.astype(np.uint8)
    on = numbers == 1
    refuse_cells(
        on != (numbers != 0),
        cells,
        names,
        "is neither 0 nor 1. Choose a threshold first, such as X >= 128 for grey images.",
    )
    return on.view(np.uint8)


@dataclass(frozen=True)
class Binary:
    """A 0/1 column or a pixel. Its one variable is the feature itself."""

    name: Hashable
    is_pixel: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        """How each value is written."""
        return ("off", "on") if self.is_pixel else ("0", "1")

    @property
    def examples(self) -> tuple[Any, ...]:
        """For each value, a cell that has it."""
        return (0, 1)

    @property
    def variables(self) -> tuple[str, ...]:
        return (str(self.name),)

    @property
    def truth(self) -> Array:
        """Which variables each value passes: (values, variables)."""
        return np.array([[False], [True]])

    def encode(self, column: Array) -> Array:
        return as_bits(column[:, None], (self.name,))[:, 0]

    def describe(self, value: int) -> str:
        return f"{self.name} {'is' if self.is_pixel else '='} {self.labels[value]}"


@dataclass(frozen=True)
class Binned:
    """A number cut at rising thresholds. Each variable is `name >= threshold`."""

    name: Hashable
    thresholds: tuple[float, ...]

    def __post_init__(self) -> None:
        rising = all(low < high for low, high in pairwise(self.thresholds))
        if not (self.thresholds and rising and np.isfinite(self.thresholds).all()):
            raise ValueError(f"feature {self.name!r} needs finite thresholds in rising order.")

    @property
    def labels(self) -> tuple[str, ...]:
        between = (f"in [{low}, {high})" for low, high in pairwise(self.thresholds))
        return (f"< {self.thresholds[0]}", *between, f">= {self.thresholds[-1]}")

    @property
    def examples(self) -> tuple[Any, ...]:
        first = self.thresholds[0]
        return (min(first - 1, float(np.nextafter(first, -np.inf))), *self.thresholds)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(f"{self.name} >= {threshold}" for threshold in self.thresholds)

    @property
    def truth(self) -> Array:
        return np.tri(len(self.thresholds) + 1, len(self.thresholds), -1, dtype=bool)

    def encode(self, column: Array) -> Array:
        numbers = as_numbers(column[:, None], (self.name,))[:, 0]
        return np.searchsorted(self.thresholds, numbers, side="right")

    def describe(self, value: int) -> str:
        return f"{self.name} {self.labels[value]}"


@dataclass(frozen=True)
class Categorical:
    """One of several categories. Each variable is `name = category`."""

    name: Hashable
    categories: tuple[Hashable, ...]

    def __post_init__(self) -> None:
        if not self.categories or len(set(self.categories)) < len(self.categories):
            raise ValueError(f"feature {self.name!r} needs at least one category, each once.")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.categories))

    @property
    def examples(self) -> tuple[Any, ...]:
        return self.categories

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {label}" for label in self.labels)

    @property
    def truth(self) -> Array:
        return np.eye(len(self.categories), dtype=bool)

    def encode(self, column: Array) -> Array:
        position = {category: i for i, category in enumerate(self.categories)}
        values = np.array([position.get(cell, -1) for cell in column.tolist()], dtype=int)
        cause = f"is none of its categories: {listing(self.categories)}."
        refuse_cells(values[:, None] < 0, column[:, None], (self.name,), cause)
        return values

    def describe(self, value: int) -> str:
        return self.variables[value]


Feature: TypeAlias = Binary | Binned | Categorical


def refine(a: Feature, b: Feature) -> Feature:
    """The feature whose every value lies within one value of `a` and one of `b`."""
    match a, b:
        case Binary(), Binary():
            return a
        case Binned(), Binned():
            return Binned(a.name, tuple(sorted({*a.thresholds, *b.thresholds})))
        case Categorical(), Categorical() if set(a.categories) & set(b.categories):
            return Categorical(a.name, tuple(c for c in a.categories if c in b.categories))
    raise ValueError(
        f"feature {a.name!r} takes {listing(a.labels)} in one model and {listing(b.labels)} in "
        "the other, so they have no inputs in common."
    )
