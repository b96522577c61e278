"""The ExpDNN as scikit-learn estimators."""

from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from ...data.arrays import Array
from ...data.columns import column_of_array
from ...data.wording import listing
from ...encoding.targets import check_target, read_labels, refuse_gaps
from .base import ExpDNNEstimator
from .frozen import NetworkDecision, Scaling


class ExpDNNClassifier(ClassifierMixin, ExpDNNEstimator):
    __doc__ = ExpDNNEstimator.__doc__
    _saved = (*ExpDNNEstimator._saved, "classes_")
    classes_: Array

    def _target(self, X: Any, y: Any, rows: int) -> tuple[torch.Tensor, int, dict[str, Any]]:
        classes, positions = read_labels(X, y, rows)
        outputs = 1 if len(classes) == 2 else len(classes)
        return torch.from_numpy(positions), outputs, {"classes_": classes}

    def predict(self, X: Any) -> Array:
        positions = self._frozen().class_scores(self._rows(X)).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._frozen().class_scores(self._rows(X)), axis=1)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def _decision(self) -> NetworkDecision:
        network = self._frozen()
        if continuous := self.encoder_.continuous_:
            where = (
                "grey levels"
                if self.schema_.image_shape
                else f"numbers in column {listing(continuous)}"
            )
            raise ValueError(
                "circuits and reasons need 0/1 inputs or categories, but this network has "
                f"{where}. Fit it with bins, and few enough "
                "features to compile, such as bins=4, max_features=8."
            )
        return NetworkDecision(network, self.encoder_.domain_, self.classes_)


class ExpDNNRegressor(RegressorMixin, ExpDNNEstimator):
    __doc__ = ExpDNNEstimator.__doc__
    _saved = (*ExpDNNEstimator._saved, "target_scaling_", "_target_shape")
    target_scaling_: Scaling
    _target_shape: tuple[int, ...]

    def _target(self, X: Any, y: Any, rows: int) -> tuple[torch.Tensor, int, dict[str, Any]]:
        check_target(X, y, rows)
        given = np.asarray(y)
        columns = [column_of_array("y", cells) for cells in given.reshape(rows, -1).T]
        targets = np.column_stack([column.expect("number") for column in columns])
        if (gaps := (targets != targets).any(axis=1)).any():
            refuse_gaps(X, gaps, "value (NaN)")
        scaling = Scaling.of(targets, self.scale)
        attributes = {"target_scaling_": scaling, "_target_shape": given.shape[1:]}
        return scaling.apply(targets).float(), targets.shape[1], attributes

    def predict(self, X: Any) -> Array:
        outputs = self._frozen().outputs(self._rows(X))
        targets = outputs * self.target_scaling_.spread + self.target_scaling_.center
        return targets.reshape(len(targets), *self._target_shape)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
