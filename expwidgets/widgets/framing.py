"""The decision that the views explain: a classifier's own, or one made of a regressor's number."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.arrays import Codes, ColumnLike, Floats, Indices, Label, Labels, TableLike
from ..data.wording import written
from ..encoding.targets import (
    check_target,
    class_numbers,
    distinct_labels,
    known_labels,
    refuse_gaps,
)
from ..logic.engine import Engine

_MOST_ROWS_FOR_SPREAD = 2000


class Truth(NamedTuple):
    """What `y` says of the rows."""

    labels: Labels | None = None
    wanted: Indices | None = None
    """The class number that each row should get, if the labels say that."""


def usual_within(predictions: Floats) -> float:
    """About half the predictions' standard deviation, as 1, 2 or 5 times a power of ten.

    If they are all the same, it is about a tenth of their size.
    """
    size = float(np.abs(predictions).max())
    reach = float(predictions.std()) / 2
    if reach <= 1e-9 * size:
        reach = size / 10 or 1.0
    power = math.floor(math.log10(reach))
    options = [float(f"{digit}e{power}") for digit in (1, 2, 5, 10)]
    return min(options, key=lambda option: abs(math.log(option / reach)))


@dataclass(frozen=True, eq=False)
class Framing:
    engine: Engine
    """It answers the questions."""
    regressor: Engine | None = None
    """If the model predicts a number, the engine that gives it."""
    within: float | None = None
    cutoff: float | None = None

    @staticmethod
    def of(model: Engine, rows: Codes, within: float | None, cutoff: float | None) -> "Framing":
        if model.predicts_numbers and within is None and cutoff is None:
            sample = rows[:: 1 + len(rows) // _MOST_ROWS_FOR_SPREAD]
            within = usual_within(model.predictions(sample))
        regressor = model if model.predicts_numbers else None
        return Framing(model.deciding(within, cutoff), regressor, within, cutoff)

    @property
    def class_names(self) -> list[str]:
        """With `within` there are none, since every row has a decision of its own."""
        if self.within is not None:
            return []
        if self.cutoff is not None:
            return [f"below {written(self.cutoff)}", f"{written(self.cutoff)} or more"]
        return [str(label) for label in self.engine.labels]

    def number_text(self, number: float) -> str:
        """A regressor's number, to a tenth of `within` or finer, or else to four digits."""
        if self.within:
            decimals = max(0, 1 - math.floor(math.log10(self.within)))
        else:
            decimals = max(0, 3 - math.floor(math.log10(abs(number) or 1)))
        return f"{round(number, decimals) + 0.0:,.{decimals}f}".replace("-", "−")

    def name_of(self, prediction: Label) -> str:
        if self.within is not None:
            return self.number_text(prediction)
        if self.cutoff is not None:
            return self.class_names[int(prediction)]
        return str(prediction)

    def truth(self, X: TableLike, y: ColumnLike | None, count: int) -> Truth:
        """Read `y`. A label that the model does not know is refused."""
        if y is None:
            return Truth()
        if self.regressor is not None:
            return self._numeric_truth(X, y, count)
        if self.engine.has_labels:
            labels = known_labels(X, y, count, self.engine.labels)
            return Truth(labels, class_numbers(labels, self.engine.labels))
        # A circuit's true and false are not the user's labels.
        found, positions = distinct_labels(X, y, count)
        return Truth(found[positions])

    def _numeric_truth(self, X: TableLike, y: ColumnLike, count: int) -> Truth:
        check_target(X, y, count)
        if self.cutoff is not None and np.asarray(y).dtype == bool:
            answers = np.asarray(y).reshape(count).astype(np.intp)
            return Truth(np.array(self.class_names)[answers], answers)
        try:
            numbers = np.asarray(y, np.float64).reshape(count)
        except (TypeError, ValueError) as error:
            raise ValueError(
                "the model predicts a number, so y must hold one number per row."
            ) from error
        if not np.isfinite(numbers).all():
            refuse_gaps(X, ~np.isfinite(numbers), "finite number")
        if self.cutoff is None:
            return Truth(numbers)
        return Truth(numbers, (numbers >= self.cutoff).astype(np.intp))
