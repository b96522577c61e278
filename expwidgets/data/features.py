"""Features: columns with finitely many values, numbered from 0, and the variables that test them.

Each kind has `labels` (how each value is written), `examples` (cells that have each value),
`variables`, `truth` (values × variables), `encode` (-1 for a cell with no value) and `describe`.
No two values of a feature pass the same variables, so either can stand for the other.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array
from .cells import folded, spelling
from .columns import Column
from .wording import written

MISSING, OTHER = "(missing)", "(other)"


@dataclass(frozen=True)
class _Named:
    name: Hashable

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.name,)


def _either(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"


def _among(name: Hashable, labels: Sequence[str], negated: bool = False) -> str:
    if len(labels) > 1:
        return f"{name} {'not in' if negated else 'in'} {{{', '.join(labels)}}}"
    if labels[0] == MISSING:
        return f"{name} is {'not missing' if negated else 'missing'}"
    return f"{name} {'!=' if negated else '='} {labels[0]}"


@dataclass(frozen=True)
class Binary(_Named):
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

    def encode(self, columns: Sequence[Column]) -> Array:
        numbers = columns[0].expect("number")
        return 2 * (numbers == 1).view(np.int8) + (numbers == 0) - np.int8(1)

    def describe(self, values: Sequence[int]) -> str:
        return f"{self.name} {'is' if self.is_pixel else '='} {self.labels[values[0]]}"


@dataclass(frozen=True)
class Binned(_Named):
    """A number or a date cut at rising thresholds. Each variable is `name >= threshold`.

    With `missing`, a gap is the last value and passes only the last variable.
    """

    thresholds: tuple[float, ...]
    missing: bool = False
    is_date: bool = False
    is_single: bool = False
    """Whether to compare in float32, where 0.7 is a hair less than it is in float64."""

    def __post_init__(self) -> None:
        rising = all(low < high for low, high in pairwise(self.thresholds))
        if not (rising and np.isfinite(self.thresholds).all()):
            raise ValueError(f"feature {self.name!r} needs finite thresholds in rising order.")

    @cached_property
    def _cuts(self) -> list[str]:
        return [written(threshold, self.is_date) for threshold in self.thresholds]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        cuts = self._cuts
        between = (f"{low} to < {high}" for low, high in pairwise(cuts))
        bins = (f"< {cuts[0]}", *between, f">= {cuts[-1]}") if cuts else ("any",)
        return bins + (MISSING,) * self.missing

    @cached_property
    def examples(self) -> tuple[Any, ...]:
        lowest = self.top_of(0) if self.thresholds else self._cell(0)
        return (lowest, *map(self._cell, self.thresholds), *[None] * self.missing)

    def _cell(self, number: float) -> Any:
        if self.is_date:
            return np.datetime64(round(number * 1e6), "us").item()
        return int(number) if number % 1 == 0 and abs(number) < 2**53 else number

    def top_of(self, value: int) -> Any:
        """A cell just below the threshold that ends this range: 39 for 40, and 0.27 for 0.28."""
        end = Decimal(repr(float(self.thresholds[value])))
        step = (
            Decimal(86_400)
            if self.is_date
            else Decimal(10) ** min(0, int(end.normalize().as_tuple().exponent))
        )
        below = float(end - max(step, 0 if self.is_date else Decimal(10) ** (end.adjusted() - 5)))
        return self._cell(max([below, *self.thresholds[:value]]))

    @property
    def variables(self) -> tuple[str, ...]:
        tests = tuple(f"{self.name} >= {cut}" for cut in self._cuts)
        return tests + (f"{self.name} is missing",) * self.missing

    @cached_property
    def truth(self) -> Array:
        count = len(self.thresholds) + self.missing
        truth = np.tri(count + 1, count, -1, dtype=bool)
        truth[-1, :-1] &= not self.missing
        return truth

    def encode(self, columns: Sequence[Column]) -> Array:
        numbers = columns[0].expect("date" if self.is_date else "number")
        single = self.is_single or numbers.dtype == np.float32
        with np.errstate(over="ignore"):
            numbers = numbers.astype(np.float32 if single else np.float64, copy=False)
            cuts = np.array(self.thresholds, numbers.dtype)
        values = np.zeros(len(numbers), np.int16)
        for cut in cuts:
            values += numbers >= cut
        values[np.isnan(numbers)] = len(cuts) + 1 if self.missing else -1
        return values

    def describe(self, values: Sequence[int]) -> str:
        cuts, parts = self._cuts, []
        bins = [value for value in values if value <= len(cuts)]
        for _, run in groupby(enumerate(bins), lambda pair: pair[1] - pair[0]):
            stretch = [value for _, value in run]
            low, high = stretch[0], stretch[-1]
            if high < len(cuts):
                parts.append(f"{cuts[low - 1]} <= " * bool(low) + f"{self.name} < {cuts[high]}")
            else:
                parts.append(f"{self.name} " + (f">= {cuts[low - 1]}" if low else "is not missing"))
        return _either(parts + [f"{self.name} is missing"] * (len(bins) < len(values)))


@dataclass(frozen=True)
class Categorical(_Named):
    """One of several labels, then any `other` label, then a gap. Each is one variable."""

    categories: tuple[str, ...]
    other: bool = False
    missing: bool = False
    lookalikes: tuple[str, ...] = ()
    """Labels that count as other, though only their letter case tells them from a category."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "categories", tuple(map(spelling, self.categories)))
        if not self.labels or len(set(self.categories)) < len(self.categories):
            raise ValueError(f"feature {self.name!r} needs at least one category, each once.")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.categories + (OTHER,) * self.other + (MISSING,) * self.missing

    @property
    def examples(self) -> tuple[Any, ...]:
        stranger = (
            OTHER + "*" * max(map(len, self.categories)) if OTHER in self.categories else OTHER
        )
        return self.categories + (stranger,) * self.other + (None,) * self.missing

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(_among(self.name, [label]) for label in self.labels)

    @cached_property
    def truth(self) -> Array:
        return np.eye(len(self.labels), dtype=bool)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        known = self.categories + self.lookalikes
        return {key: [k for k in known if folded(k) == key] for key in map(folded, known)}

    def value_of(self, label: str, pool: bool = True) -> int:
        """A label's own value, else that of the one label it is another spelling of, else other."""
        alike = self._spellings.get(folded(label), [])
        alike = [label] if label in alike else alike
        if len(alike) == 1 and alike[0] in self.categories:
            return self.categories.index(alike[0])
        return len(self.categories) if self.other and pool else -1

    def encode(self, columns: Sequence[Column]) -> Array:
        (column,) = columns
        # Numbers where there were words, or codes such as 007, are a mistake and not rare labels.
        numerals = [c for c in self.categories if c.lstrip("-")[:1].isdigit()]
        padded = any(c[0] == "0" and c[1:2].isdigit() for c in numerals)
        pool = column.kind == "label" or not self.categories or (bool(numerals) and not padded)
        column = column.as_labels()
        gap = len(self.labels) - 1 if self.missing else -1
        values = [self.value_of(level, pool) for level in column.levels]
        return np.array([*values, gap], np.int16)[column.values]

    def describe(self, values: Sequence[int]) -> str:
        has_other = self.other and len(self.categories) in values
        negated = has_other or 2 * len(values) > len(self.labels) + 1
        listed = [label for v, label in enumerate(self.labels) if (v in values) != negated]
        return _among(self.name, listed, negated)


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
    def examples(self) -> tuple[Any, ...]:
        return self.patterns

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(map(str, self.columns))

    @cached_property
    def truth(self) -> Array:
        return np.array(self.patterns, bool)

    def encode(self, columns: Sequence[Column]) -> Array:
        cells = np.array([Binary(column.name).encode([column]) for column in columns])
        values = np.full(cells.shape[1], -1, np.int16)
        for value, pattern in enumerate(self.truth):
            values[(cells == pattern[:, None]).all(axis=0)] = value
        return values

    def describe(self, values: Sequence[int]) -> str:
        return _among(self.name, [self.labels[value] for value in values])


@dataclass(frozen=True)
class Ignored(_Named):
    """A column that is never read: one value, and no variables."""

    labels = ("any",)
    examples = (None,)
    variables = ()
    truth = np.empty((1, 0), bool)

    def encode(self, columns: Sequence[Column]) -> Array:
        return np.zeros(len(columns[0].values), np.int8)

    def describe(self, values: Sequence[int]) -> str:
        return f"{self.name} is anything"


Feature: TypeAlias = Binary | Binned | Categorical | Group | Ignored
