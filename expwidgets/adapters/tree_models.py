"""The reader of tree models: scikit-learn's, XGBoost's and LightGBM's."""

import math
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Floats, Label, Mask, ModelLike, TableLike
from ..logic.engine import Engine
from ..logic.regression import RegressionEngine
from ..logic.trees.floats import first_true
from .inputs import Cutoff, Inputs
from .tree_snapshot import TreeSnapshot

if TYPE_CHECKING:
    from ..logic.trees.ensemble import Ensemble

_SKLEARN_ENSEMBLES = [
    kind + task
    for kind in ("RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting")
    for task in ("Classifier", "Regressor")
]
_LIBRARIES = (
    ("sklearn.tree", ["DecisionTreeClassifier", "DecisionTreeRegressor"], "sklearn_trees"),
    ("sklearn.ensemble", _SKLEARN_ENSEMBLES, "sklearn_trees"),
    ("xgboost", ["Booster", "XGBModel"], "xgboost_trees"),
    ("lightgbm", ["Booster", "LGBMModel"], "lightgbm_trees"),
)


def _module_name(model: ModelLike) -> str | None:
    """The module that reads a model, which can only come from a library that is loaded."""
    for library, names, module in _LIBRARIES:
        loaded = sys.modules.get(library)
        if loaded and isinstance(model, tuple(getattr(loaded, name) for name in names)):
            return module
    return None


def _module(model: ModelLike) -> ModuleType:
    return import_module(f".{_module_name(model)}", __package__)


def reads(model: ModelLike) -> bool:
    return _module_name(model) is not None


def categories(model: ModelLike) -> dict[int, Sequence[Label]]:
    return _module(model).categories(model)


def responses(model: ModelLike, rows: TableLike) -> Floats:
    """What a booster predicts: a number for each row, or each class's probability."""
    predicted, has_two_classes = _module(model).booster_predictions(model, rows)
    return np.column_stack([1 - predicted, predicted]) if has_two_classes else predicted


def read(model: ModelLike, inputs: Inputs, cutoff: Cutoff | None) -> Engine:
    from ..logic.trees.engine import HighestSum, SumInRange, TreeRegression
    from .tree_pull_back import pull_back

    snapshot = _module(model).read(model)
    ensemble = pull_back(snapshot, inputs)
    classes = snapshot.classes
    if classes is None:
        return RegressionEngine(TreeRegression(ensemble))
    if cutoff is None and len(snapshot.base) == len(classes):
        return HighestSum(ensemble, classes, by_sums=snapshot.rule != "probability")
    if snapshot.link.kind == "softmax":
        raise ValueError(
            "a cutoff needs one score for two classes, and this model has a score for each. Fit it "
            "with a binary objective."
        )
    if cutoff is not None and len(snapshot.base) == 2 and cutoff.class_index == 0:
        lowest = first_true(lambda sums: ensemble.link(sums) >= cutoff.value)
        return SumInRange(ensemble, classes, -math.inf, math.nextafter(lowest, -math.inf), output=0)
    lowest = _lowest_sum_of_second_class(ensemble, cutoff or _own_cutoff(snapshot))
    return SumInRange(ensemble, classes, lowest, math.inf, output=len(snapshot.base) - 1)


def _own_cutoff(snapshot: TreeSnapshot) -> Cutoff:
    """The cutoff of the library's `predict`. Only one rule gives a tie to the second class."""
    if snapshot.rule == "probability":
        return Cutoff(math.nextafter(0.5, 1))
    return Cutoff(0.0, "score", class_index=int(snapshot.rule == "sum from 0"))


def _lowest_sum_of_second_class(ensemble: "Ensemble", cutoff: Cutoff) -> float:
    dtype = ensemble.link.dtype

    def is_second(sums: Floats) -> Mask:
        is_score = cutoff.response == "score"
        response = sums if is_score else ensemble.link(sums)
        if cutoff.class_index == 1:
            return response >= cutoff.value
        response = -sums if is_score else (1 - response.astype(dtype)).astype(np.float64)
        return response < cutoff.value

    return first_true(is_second)
