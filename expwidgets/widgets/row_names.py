"""What the views call a row: its label in a frame's index, or else its position."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from narwhals.dependencies import is_pandas_like_dataframe

from ..data.arrays import Indices, TableLike

if TYPE_CHECKING:
    import pandas as pd


def _label_text(label: Hashable) -> str:
    if isinstance(label, tuple):
        return " / ".join(map(_label_text, label))
    if isinstance(label, datetime):
        return str(label).removesuffix(" 00:00:00")
    return str(label)


@dataclass(frozen=True, eq=False)
class RowNames:
    """The names of the user's rows. An index that repeats a label names none of them."""

    index: "pd.Index | None" = None
    """None if the rows have no index, or one that only counts them."""

    @staticmethod
    def of(X: TableLike, count: int) -> "RowNames":
        if not is_pandas_like_dataframe(X):
            return RowNames()
        is_count = X.index.dtype.kind in "iu" and np.array_equal(X.index, np.arange(count))
        return RowNames(None if is_count else X.index)

    @cached_property
    def _naming(self) -> "pd.Index | None":
        return self.index if self.index is not None and self.index.is_unique else None

    @cached_property
    def _positions_by_name(self) -> dict[str, int]:
        labels = () if self._naming is None else self._naming
        return {_label_text(label): position for position, label in enumerate(labels)}

    def label(self, position: int) -> Hashable:
        """The row's label in the index, or its position if there is none."""
        return position if self.index is None else self.index[[position]].tolist()[0]

    def typed(self, position: int) -> str:
        """The name as the row box holds it."""
        return str(position) if self._naming is None else _label_text(self._naming[position])

    def written(self, position: int) -> str:
        """The name as a sentence gives it. A label is no quantity, so it gets no commas."""
        return f"{position:,}" if self._naming is None else self.typed(position)

    def find(self, name: str, count: int) -> int:
        """The position of the row whose name the user typed."""
        if self._naming is not None:
            position = self._positions_by_name.get(name, self._positions_by_name.get(name.strip()))
            if position is None:
                raise ValueError(
                    f"no row is called {name!r}. Rows go by their index, such as {self.typed(0)}."
                )
            return position
        digits = name.strip().replace(",", "")
        if not digits.isdecimal() or int(digits) >= count:
            raise ValueError(f"the rows run from 0 to {count - 1:,}, so there is no row {name!r}.")
        return int(digits)

    def positions(self, labels: "pd.Index | list[Hashable]", count: int) -> Indices:
        """Where these labels are in the index."""
        import pandas as pd

        index = pd.RangeIndex(count) if self.index is None else self.index
        if not index.is_unique:
            raise ValueError(
                "the index of X repeats a label, so labels do not say which rows are meant. "
                "Choose with a Boolean mask, or give the view X.reset_index(drop=True)."
            )
        positions = index.get_indexer(labels)
        if (positions < 0).any():
            unknown = _label_text(labels[int(positions.argmin())])
            raise ValueError(f"{unknown} is not in the index of the view's rows.")
        return positions
