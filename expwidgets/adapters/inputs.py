"""The columns that a final model takes, as functions of the user's raw columns."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..data.arrays import Codes, Floats
from ..data.domain import Domain
from .curves import Curve


@dataclass(frozen=True, eq=False)
class Input:
    """One column as a function of one feature: `table[value]`, or `curve(number)`.

    A Number has the values 0, for any number, and 1, for a gap, if it may have one. A `curve` takes
    the place of `table[0]`. NaN in the table is a gap that reaches the model.
    """

    feature: int
    table: Floats
    curve: Curve | None = None

    def values(self, domain: Domain, codes: Codes) -> Floats:
        """The column, for encoded rows."""
        cells = codes[:, self.feature]
        if not domain.is_number[self.feature]:
            return self.table[cells.astype(np.intp)]
        numbers = self.curve(cells) if self.curve else self.table[0]
        return np.where(np.isnan(cells), self.table[-1], numbers)


class Mixing(NamedTuple):
    """An affine step that mixes columns: `columns @ weights + bias`."""

    weights: Floats
    bias: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the final model takes: the `columns`, or their `mixing` if there is one."""

    domain: Domain
    columns: tuple[Input, ...]
    mixing: Mixing | None = None
    is_single: bool = False
    """Whether the model is handed float32, or some step before it computes in float32."""
    is_sparse: bool = False
    """Whether the model is handed a sparse matrix. Every zero is then left out of it."""

    def values(self, codes: Codes) -> Floats:
        """The columns (rows, columns) for encoded rows, before any mixing."""
        return np.column_stack([column.values(self.domain, codes) for column in self.columns])


class Cutoff(NamedTuple):
    """A classifier predicts the class at `class_index` where its response is `value` or more.

    The response is that class's probability, or the decision function signed towards that class.
    """

    value: float
    response: Literal["probability", "score"] = "probability"
    class_index: int = 1
