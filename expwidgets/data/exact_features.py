"""Features that read a cell exactly as another library's pipeline does, with no leniency."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

import numpy as np

from .arrays import Array, Codes, Floats, Label
from .binned import Binned
from .categorical import Categorical
from .cells import read_cell, spelling
from .column_feature import MISSING, OTHER
from .columns import Column
from .number import Number


def is_nan(cell: object) -> bool:
    """Whether a cell is NaN, NaT or NA. None and blank text are not."""
    return cell is not None and not isinstance(cell, str) and read_cell(cell) is None


def _shown(cell: Label) -> str:
    """A label as it is written. Text that tidying would change keeps its quotes and spaces."""
    if cell is None:
        return "None"
    if isinstance(cell, str) and (read_cell(cell) != cell or cell in (MISSING, OTHER, "None")):
        return ascii(cell).replace("  ", " \\x20")
    return spelling(cell)


@dataclass(frozen=True)
class ExactCategorical(Categorical):
    """Labels that match only if they are equal: "clerk", "Clerk" and "clerk " are three."""

    cells: tuple[Label, ...] = ()
    """The cell of each category."""
    none_is_gap: bool = True
    """False for a column of text in pandas or numpy, where scikit-learn takes None for a label."""

    @staticmethod
    def of(
        name: Hashable, cells: Sequence[Label], other: bool, missing: bool, none_is_gap: bool
    ) -> "ExactCategorical":
        return ExactCategorical(
            name,
            tuple(map(_shown, cells)),
            other,
            missing,
            cells=tuple(cells),
            none_is_gap=none_is_gap,
        )

    @cached_property
    def _values_by_cell(self) -> dict[Label, int]:
        return {cell: value for value, cell in enumerate(self.cells)}

    @cached_property
    def _holds_text(self) -> bool:
        return any(isinstance(cell, str) for cell in self.cells)

    @property
    def examples(self) -> tuple[Label, ...]:
        pool = (self.new_cell,) if self.other else ()
        gap = (None if self.none_is_gap else math.nan,) if self.missing else ()
        return self.cells + pool + gap

    @property
    def new_cell(self) -> Label:
        """A cell that is none of the categories."""
        dates = [cell for cell in self.cells if isinstance(cell, date)]
        if dates and not self._holds_text:
            return max(dates) + timedelta(days=1)
        numbers = [cell for cell in self.cells if isinstance(cell, int | float)]
        if numbers and not self._holds_text:
            return math.floor(max(numbers)) + 1
        label = OTHER
        while label in self._values_by_cell:
            label += "*"
        return label

    @property
    def _pool(self) -> int:
        return len(self.categories) if self.other else -1

    def value_of(self, label: str, is_number: bool = False) -> int:
        return self._values_by_label.get(label, self._pool)

    def _value_of_cell(self, cell: Label) -> int:
        if cell in self._values_by_cell:
            return self._values_by_cell[cell]
        if is_nan(cell) or (cell is None and (self.none_is_gap or not self.other)):
            return len(self.labels) - 1 if self.missing else -1
        # A form or a file may hold a number or a truth value as text.
        return self._pool if self._holds_text else self.value_of(spelling(cell))

    def encode(self, columns: Sequence[Column]) -> Codes:
        source = columns[0].source
        if source is None:
            return super().encode(columns)
        cells = source.to_list() if hasattr(source, "to_list") else source.tolist()
        values = {cell: self._value_of_cell(cell) for cell in set(cells)}
        return np.fromiter(map(values.__getitem__, cells), np.int16, len(cells))


def _above_floor(name: Hashable, numbers: Array, floor: float) -> Array:
    is_below = numbers.astype(np.float64) < floor
    if is_below.any():
        row = is_below.argmax()
        raise ValueError(
            f"column {name!r} holds {numbers[row]} in row {row}, which is too low for the "
            "logarithm or the root that the pipeline takes of it."
        )
    return numbers


@dataclass(frozen=True)
class FlooredNumber(Number):
    """A number that a step cannot take below its `floor`."""

    floor: float = -math.inf

    def encode(self, columns: Sequence[Column]) -> Floats:
        return _above_floor(self.name, super().encode(columns), self.floor)


@dataclass(frozen=True)
class ExactBinned(Binned):
    """Ranges that are cut at the very floats given. A cut just above 0 is written "> 0"."""

    floor: float = -math.inf

    @cached_property
    def _float32_forms(self) -> dict[float, float]:
        return {}

    def numbers(self, column: Column) -> Array:
        return _above_floor(self.name, super().numbers(column), self.floor)

    @cached_property
    def _ends(self) -> list[tuple[str, str, str]]:
        """For each cut: the sign for what is below it, the sign for what is above, and a number."""
        ends = []
        for threshold in self.thresholds:
            at = self.written(threshold)
            before = self.written(math.nextafter(threshold, -math.inf) + 0.0)
            ends.append(("<=", ">", before) if len(before) < len(at) - 2 else ("<", ">=", at))
        return ends

    @cached_property
    def labels(self) -> tuple[str, ...]:
        below = [f"{sign} {number}" for sign, _, number in self._ends]
        above = [f"{sign} {number}" for _, sign, number in self._ends]
        between = [f"{above[low]} and {below[high]}" for low, high in pairwise(range(len(below)))]
        ranges = (below[0], *between, above[-1]) if below else ("any",)
        return (*ranges, MISSING) if self.missing else ranges

    @property
    def variables(self) -> tuple[str, ...]:
        tests = tuple(f"{self.name} {sign} {number}" for _, sign, number in self._ends)
        return (*tests, f"{self.name} is missing") if self.missing else tests

    def _describe_span(self, first: int, last: int) -> str:
        if last == len(self.thresholds):
            return self.variables[first - 1] if first else f"{self.name} is not missing"
        sign, _, number = self._ends[last]
        below = f"{self.name} {sign} {number}"
        if not first:
            return below
        _, sign, number = self._ends[first - 1]
        return f"{number} {sign.replace('>', '<')} {below}"
