"""Taking a foreign model apart: its steps, its final model, and a threshold around that."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, Floats, ModelLike, TableLike
from .inputs import Cutoff
from .library_classes import class_name, require_unchanged
from .readers import Reader, reader_of

_THRESHOLDS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


@dataclass(frozen=True, eq=False)
class ModelParts:
    """`whole` runs `steps`, then `final`, and then the threshold of `thresholder` if it has one."""

    whole: ModelLike
    steps: tuple[ModelLike, ...]
    final: ModelLike
    reader: Reader
    thresholder: ModelLike = None

    @staticmethod
    def of(whole: ModelLike) -> "ModelParts":
        steps: list[ModelLike] = []
        thresholder = None
        model = whole
        while True:
            require_unchanged(model)
            name = class_name(model)
            if name == "Pipeline":
                steps += [step for _, step in model.steps[:-1]]
                model = model.steps[-1][1]
            elif name == "FrozenEstimator":
                model = model.estimator
            elif name.endswith("SearchCV"):
                model = _fitted(model, "best_estimator_")
            elif name in _THRESHOLDS:
                thresholder = thresholder or model
                is_fixed = name == _THRESHOLDS[0] and not hasattr(model, "estimator_")
                model = model.estimator if is_fixed else _fitted(model, "estimator_")
            else:
                return ModelParts(whole, _unnested(steps), model, _reader(model), thresholder)

    @property
    def has_predict(self) -> bool:
        """Whether it predicts labels or numbers from rows. A booster or a torch module does not."""
        return hasattr(self.whole, "fit")

    @property
    def gives_chances(self) -> bool:
        return not self.has_predict or hasattr(self.whole, "predict_proba")

    def answers(self, rows: TableLike) -> Array:
        """What `predict` gives. With no such method, numbers or each class's probability."""
        return self._respond("predict", rows)

    def chances(self, rows: TableLike) -> Floats:
        return self._respond("predict_proba", rows)

    def _respond(self, method: str, rows: TableLike) -> Array:
        # A step with copy=False writes over its rows.
        rows = rows.copy() if self.steps and hasattr(rows, "copy") else rows
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if self.has_predict:
                return np.asarray(getattr(self.whole, method)(rows))
            return np.asarray(self.reader.module.responses(self.whole, rows))

    def fitted_cutoff(self, rows: TableLike) -> Cutoff | None:
        """The thresholder's cutoff. The rows tell which class a tuned one is for."""
        model = self.thresholder
        if model is None:
            return None
        is_chance = model.response_method != "decision_function" and self.gives_chances
        classes = np.asarray(model.classes_)
        if class_name(model) == "FixedThresholdClassifier":
            value = model.threshold
            if value == "auto":
                value = 0.5 if is_chance else 0.0
            class_index = int(model.pos_label is None or model.pos_label == classes[1])
        else:
            value = model.best_threshold_
            # The scorer's positive label has no public name.
            responses = self._respond("predict_proba" if is_chance else "decision_function", rows)
            is_reached = (responses[:, 1] if is_chance else responses) >= value
            class_index = int((is_reached == (self.answers(rows) == classes[1])).all())
        return Cutoff(float(value), "probability" if is_chance else "score", class_index)


def _fitted(model: ModelLike, attribute: str) -> ModelLike:
    if not hasattr(model, attribute):
        raise ValueError(f"{type(model).__name__} has no {attribute}. Fit it, with refit=True.")
    return getattr(model, attribute)


def _unnested(steps: list[ModelLike]) -> tuple[ModelLike, ...]:
    """The steps that do something, with those of inner pipelines in their place."""
    flat: list[ModelLike] = []
    for step in steps:
        if step is None or isinstance(step, str):
            continue
        require_unchanged(step)
        if class_name(step) == "Pipeline":
            flat += _unnested([inner for _, inner in step.steps])
        elif class_name(step) == "FrozenEstimator":
            flat += _unnested([step.estimator])
        else:
            flat.append(step)
    return tuple(flat)


def _reader(model: ModelLike) -> Reader:
    reader = reader_of(model)
    if reader is None:
        raise TypeError(
            f"{type(model).__name__} has no exact decision to compile or explain. Expected one of "
            "expwidgets' models or a pysdd node; or, alone or at the end of a pipeline, a linear "
            "model (an SVC with a linear kernel), a tree, a random forest, extra trees, gradient "
            "boosting, XGBoost, LightGBM or a small network."
        )
    return reader
