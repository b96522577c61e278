"""An input as a form: its fields, the text in them, and what a typed value means."""

import math

import numpy as np

from ...data.cells import as_float32_prints
from ...data.column_feature import MISSING
from ...data.columns import Column
from ...data.domain import Domain
from ...data.edits import change_text
from ...data.features import Binned
from ...data.moments import iso_date, seconds
from ...data.number import Number
from ...data.table import Table
from ...logic.answers import Contrast
from ..export import State
from ..selection import Selection

_CELLS_READ_AT_ONCE = 2**20


def number_text(feature: Number, code: float) -> str:
    """A gap is the empty string."""
    if math.isnan(code):
        return ""
    return feature.written(code if feature.is_date else as_float32_prints(code))


def range_text(feature: Number, low: float, high: float) -> str:
    """An interval, such as "4.3 to 7.9". One with no ends is the empty string."""
    if math.isinf(low):
        return "" if math.isinf(high) else f"up to {number_text(feature, high)}"
    if math.isinf(high):
        return f"{number_text(feature, low)} or more"
    return f"{number_text(feature, low)} to {number_text(feature, high)}"


def _parsed(feature: Number | Binned, text: str) -> float:
    if not text:
        return math.nan
    if feature.is_date:
        moment = iso_date(text)
        if moment is None:
            raise ValueError(f"{feature.name!r} takes a date such as 2024-03-31, not {text!r}.")
        return seconds(moment, feature.time_zone)
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise ValueError(f"{feature.name!r} takes a number such as 1234.5, not {text!r}.") from None


def _range_holding(feature: Binned, number: float) -> int:
    if math.isinf(number):
        raise ValueError(f"{feature.name!r} takes a finite number, not {number}.")
    if math.isnan(number) and not feature.missing:
        raise ValueError(f"{feature.name!r} needs a value, since the model takes no gap there.")
    return int(feature.values_of(np.array([number]))[0])


class Form:
    def __init__(self, domain: Domain, table: Table) -> None:
        self._domain = domain
        self._table = table.aligned(domain.schema)
        features = list(enumerate(domain.features))
        self._typed = {i: feature for i, feature in features if isinstance(feature, Number)}
        self._binned = {i: feature for i, feature in features if isinstance(feature, Binned)}
        self._block = -1
        self._columns: dict[int, Column] = {}

    @property
    def fields(self) -> list[State]:
        return [
            {
                "name": str(feature.name),
                "choices": None if i in self._typed else feature.labels,
                "isTyped": i in self._typed or i in self._binned,
            }
            for i, feature in enumerate(self._domain.features)
        ]

    def numbers(self, selection: Selection) -> dict[int, str]:
        """The text in each field that is typed."""
        codes = selection.codes.tolist()
        numbers = {i: number_text(feature, codes[i]) for i, feature in self._typed.items()}
        return numbers | self._cells(selection)

    def ranges(self, selection: Selection) -> dict[int, str]:
        """For each number that has one, the range that the answers cover."""
        if not self._typed:
            return {}
        scope = selection.query.scope
        if selection.held is not None and selection.held.scope is not None:
            scope = selection.held.scope
        ranges = {
            i: range_text(feature, float(scope.low[i]), float(scope.high[i]))
            for i, feature in self._typed.items()
        }
        return {i: text for i, text in ranges.items() if text}

    def unread(self, selection: Selection) -> dict[int, str]:
        """A note for each number that plays no part in the model."""
        if not self._typed:
            return {}
        return dict.fromkeys(self._typed.keys() - selection.model.support.tolist(), "not used")

    def _original_cells(self, selection: Selection) -> dict[int, str]:
        """The row's own numbers and dates, where its values give only their range."""
        block_rows = max(1, _CELLS_READ_AT_ONCE // len(self._domain.features))
        block, row = divmod(selection.row, block_rows)
        if self._binned and self._block != block:
            rows = self._table.take(slice(block * block_rows, (block + 1) * block_rows))
            self._columns = {i: rows.column(self._domain.sources[i][0]) for i in self._binned}
            self._block = block
        return {i: self._columns[i].text(row) for i in self._binned}

    def _cells(self, selection: Selection) -> dict[int, str]:
        """The same, as edited. A range that was picked from its menu has no number."""
        original = self._original_cells(selection)
        unedited = {i: text for i, text in original.items() if i not in selection.edits}
        return {**unedited, **selection.typed}

    def _value_text(self, feature: int, code: float, cells: dict[int, str]) -> str:
        if feature in self._typed:
            return number_text(self._typed[feature], code) or MISSING
        return cells.get(feature) or self._domain.features[feature].labels[int(code)]

    def originals(self, selection: Selection) -> dict[int, str]:
        """What each edited field held at first."""
        cells = self._original_cells(selection)
        codes = selection.rows[selection.row].tolist()
        return {i: self._value_text(i, codes[i], cells) for i in selection.edited_features}

    def changes(self, selection: Selection, contrast: Contrast) -> list[str]:
        """Each change, from the row's own value: "age 23 → 40"."""
        cells = self._cells(selection)
        lines = []
        for i, after in zip(contrast.changed, contrast.values, strict=True):
            before = selection.codes[i].item()
            feature = self._domain.features[i]
            old = self._value_text(i, before, cells)
            if i in self._typed:
                lines.append(f"{feature.name} {old} → {self._value_text(i, after, cells)}")
            else:
                lines.append(change_text(feature, old, int(before), int(after)))
        return lines

    def typed(self, selection: Selection, feature: int, text: str) -> Selection:
        """With a number or a date as the user typed it. An empty field is a gap."""
        text = text.strip()
        if feature in self._typed:
            return selection.edited({feature: _parsed(self._typed[feature], text)})
        if text == self._original_cells(selection)[feature]:
            return selection.edited({feature: selection.rows[selection.row, feature].item()})
        binned = self._binned[feature]
        value = _range_holding(binned, _parsed(binned, text))
        return selection.edited({feature: value}, typed={feature: text})
