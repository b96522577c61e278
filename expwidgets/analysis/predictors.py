"""Any model's predictions for given rows, whether or not it has an engine."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..adapters.models import engine_of
from ..data.arrays import Label, Labels, ModelLike, TableLike
from ..logic.engine import Engine


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model, and its engine if it has one."""

    model: ModelLike
    engine: Engine | None
    refusal: Exception | None = None
    """Why it has no engine."""
    cutoff: float | None = None
    """For a regressor with no engine, the prediction from which the decision is True."""

    @staticmethod
    def of(model: ModelLike, X: TableLike) -> "Predictor":
        """With rows, a model that can only predict will do. Its `predict` then checks them."""
        try:
            return Predictor(model, engine_of(model, X))
        except (TypeError, ValueError) as refusal:
            if X is None or isinstance(model, type) or not hasattr(model, "predict"):
                raise
            return Predictor(model, None, refusal)

    @property
    def labels(self) -> list[Label]:
        """The classes. The list is empty if the model does not tell them."""
        if self.engine is not None:
            return [] if self.engine.predicts_numbers else self.engine.labels
        if self.cutoff is not None:
            return [False, True]
        return np.asarray(getattr(self.model, "classes_", [])).tolist()

    @property
    def has_labels(self) -> bool:
        return self.cutoff is None if self.engine is None else self.engine.has_labels

    def at_cutoff(self, cutoff: float) -> "Predictor":
        """The decision that a regressor's prediction reaches the cutoff."""
        if self.engine is not None:
            return Predictor(self.model, self.engine.deciding(None, cutoff))
        if self.labels:
            raise ValueError("cutoff= is for regressors, and this model predicts classes.")
        if not isinstance(cutoff, Real) or not math.isfinite(cutoff):
            raise ValueError(f"cutoff must be a finite number, not {cutoff!r}.")
        return Predictor(self.model, None, self.refusal, cutoff)

    def predictions(self, X: TableLike, rows: int) -> Labels:
        """One prediction for each of the rows."""
        if self.engine is not None:
            return self.engine.predictions(self.engine.domain.encode(X, self.engine.support))
        predictions = np.asarray(self.model.predict(X))
        if predictions.shape not in ((rows,), (rows, 1)):
            raise ValueError(
                f"{type(self.model).__name__}.predict gave the shape {predictions.shape} for "
                f"{rows:,} rows. It must give one prediction per row."
            )
        predictions = predictions.ravel()
        if predictions.dtype.kind == "f" and not np.isfinite(predictions).all():
            raise ValueError(
                f"{type(self.model).__name__} predicts no finite number for row "
                f"{np.isfinite(predictions).argmin()}."
            )
        return predictions if self.cutoff is None else predictions >= self.cutoff


def tolerance_of(within: float | None) -> float:
    """How far a regressor's predictions may be apart. None is 0."""
    if within is None:
        return 0.0
    if not isinstance(within, Real) or not 0 <= within < math.inf:
        raise ValueError(f"within must be a finite number, 0 or more, not {within!r}.")
    return float(within)
