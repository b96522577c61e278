"""A card whose points are being edited: its history, and what each edit does to the rows."""

import copy
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, Self, runtime_checkable

import numpy as np

from ...adapters.models import engine_of
from ...analysis.weights import require_neuron
from ...data.arrays import ColumnLike, Indices, ModelLike, TableLike
from ...encoding.targets import class_numbers, known_labels
from ...logic.engine import Engine
from ..drawing import counted

Points = Mapping[str, object]
"""New points by condition, as `with_points` takes them."""


@runtime_checkable
class _Editable(Protocol):
    def with_points(self, points: Points, X: TableLike, y: ColumnLike) -> Self: ...


@dataclass(frozen=True, eq=False)
class Version:
    """The card after some edits, and how it does on the rows."""

    model: ModelLike
    engine: Engine
    predicted: Indices
    loss: float
    accuracy: float


class CardEditor:
    def __init__(self, model: ModelLike, X: TableLike, y: ColumnLike) -> None:
        if not isinstance(model, _Editable):
            raise TypeError(
                f"X and y are for editing a BudgetedNeuron's points, and a {type(model).__name__} "
                "has none to edit. Leave them out."
            )
        if X is None or y is None:
            raise ValueError("an edited card is calibrated again on rows, so give both X and y.")
        engine = engine_of(model)
        self._X = X
        self._y = y
        self._codes = engine.domain.encode(X)
        if not len(self._codes):
            raise ValueError("X has no rows. Give some to calibrate the edited card on.")
        labels = known_labels(X, y, len(self._codes), engine.labels)
        self._truth = class_numbers(labels, engine.labels)
        # A copy, so that the view stays as it is when the model is fitted again.
        self._versions = [self._judged(copy.deepcopy(model))]

    def _judged(self, model: ModelLike) -> Version:
        engine = engine_of(model)
        predicted = engine.decide(self._codes)
        chances = engine.probabilities(self._codes)
        assert chances is not None
        of_truth = chances[np.arange(len(chances)), self._truth]
        loss = float(-np.log(of_truth.clip(1e-15)).mean())
        return Version(model, engine, predicted, loss, float((predicted == self._truth).mean()))

    @property
    def original(self) -> Version:
        return self._versions[0]

    @property
    def current(self) -> Version:
        return self._versions[-1]

    @property
    def is_edited(self) -> bool:
        return len(self._versions) > 1

    @property
    def turned(self) -> Indices:
        """The positions of the rows whose class differs from the original card's."""
        return np.flatnonzero(self.current.predicted != self.original.predicted)

    def set_points(self, points: Points) -> None:
        with warnings.catch_warnings():
            # The view's own figures show a card that always gives one class.
            warnings.simplefilter("ignore", UserWarning)
            edited = self.current.model.with_points(points, self._X, self._y)
        self._versions.append(self._judged(edited))

    def undo(self) -> None:
        if self.is_edited:
            self._versions.pop()

    def reset(self) -> None:
        del self._versions[1:]

    def figures(self) -> list[tuple[str, str]]:
        """Each figure, and what it is of."""
        before = self.original
        now = self.current
        rows = counted(len(self._codes), "row")
        if not self.is_edited:
            return [(f"{now.loss:.3f}", "log-loss"), (f"{now.accuracy:.1%}", f"accurate on {rows}")]
        classes, counts = np.unique(now.predicted[self.turned], return_counts=True)
        destinations = ", ".join(
            f"{count:,} to {now.engine.labels[class_index]}"
            for class_index, count in zip(classes, counts, strict=True)
        )
        turned = f"of {rows} turned: {destinations}" if destinations else f"of {rows} turned"
        figures = [
            (f"{now.loss:.3f}", f"log-loss, from {before.loss:.3f}"),
            (f"{now.accuracy:.1%}", f"accurate, from {before.accuracy:.1%}"),
            (f"{len(self.turned):,}", turned),
        ]
        if now.engine.points is not None:
            # Calibrating moves the threshold too, which can turn rows against the edit.
            old, new = (require_neuron(version.engine).threshold for version in (before, now))
            if new != old:
                figures.append((f"{new:,}", f"threshold, from {old:,}"))
        return figures
