"""Any model's predictions for given rows, whether or not it has an engine."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..adapters.models import engine_of
from ..data.arrays import Array, Label, Labels, ModelLike, TableLike
from ..data.wording import listing
from ..encoding.targets import class_numbers
from ..logic.engine import Engine
from ..logic.reason import Reason
from ..logic.sides import outputs_of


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
        except Exception as refusal:
            # The cause may be a missing extra or another library's parser. Results print it.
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

    def outputs(self, X: TableLike, rows: int) -> Array:
        """Each row's position in `labels`, or its prediction if there are none."""
        if self.engine is not None:
            return outputs_of(self.engine, self.engine.domain.encode(X, self.engine.support))
        predictions = self._predict(X, rows)
        if not self.labels:
            return predictions
        numbers = class_numbers(predictions, self.labels)
        if (numbers < 0).any():
            raise ValueError(
                f"{type(self.model).__name__} predicts {listing(predictions[numbers < 0][:1])}, "
                f"which is not among its classes, {listing(self.labels)}."
            )
        return numbers

    def predictions_of(self, outputs: Array) -> Labels:
        return np.array(self.labels)[outputs] if self.labels else outputs

    def _predict(self, X: TableLike, rows: int) -> Labels:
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


def decision_for(
    engine: Engine, reason: Reason, within: float | None, cutoff: float | None
) -> tuple[float | None, float | None]:
    """The `within` and `cutoff` to check a reason by: those given, or else the reason's."""
    if within is not None or cutoff is not None:
        return within, cutoff
    return reason.within, reason.cutoff if engine.predicts_numbers else None


def tolerance_of(within: float | None) -> float:
    """How far a regressor's predictions may be apart. None is 0."""
    if within is None:
        return 0.0
    if not isinstance(within, Real) or not 0 <= within < math.inf:
        raise ValueError(f"within must be a finite number, 0 or more, not {within!r}.")
    return float(within)
