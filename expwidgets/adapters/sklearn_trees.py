"""scikit-learn's trees, forests and gradient boostings. They hold their nodes as plain arrays."""

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.validation import check_is_fitted

from ..data.arrays import Floats, Indices, Label, Labels, ModelLike
from ..logic.trees.link import Link
from .tree_snapshot import Reading, Tree, TreeSnapshot, unsupported

_BOOSTINGS = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_HISTOGRAM_BOOSTINGS = (
    ensemble.HistGradientBoostingClassifier,
    ensemble.HistGradientBoostingRegressor,
)

_LINKS = {
    "log_loss": Link("logistic"),
    "exponential": Link("logistic", slope=2.0),
    "poisson": Link("exp"),
    "gamma": Link("exp"),
} | dict.fromkeys(["squared_error", "absolute_error", "huber", "quantile"], Link())


def read(model: ModelLike) -> TreeSnapshot:
    check_is_fitted(model)
    if isinstance(model, _HISTOGRAM_BOOSTINGS):
        return _histogram_boosting(model)
    return _boosting(model) if isinstance(model, _BOOSTINGS) else _forest(model)


def categories(model: ModelLike) -> dict[int, list[Label]]:
    if getattr(model, "is_categorical_", None) is None:
        return {}
    columns = np.flatnonzero(model.is_categorical_).tolist()
    known = model._preprocessor.named_transformers_["encoder"].categories_
    return {
        column: labels[~pd.isna(labels)].tolist()
        for column, labels in zip(columns, known, strict=True)
    }


def _classes(model: ModelLike) -> Labels | None:
    return model.classes_.copy() if is_classifier(model) else None


def _tree(estimator: ModelLike, scale: float = 1.0, output: int = 0) -> Tree:
    nodes = estimator.tree_
    return Tree(
        left=nodes.children_left,
        right=nodes.children_right,
        column=nodes.feature,
        threshold=nodes.threshold,
        gap_goes_left=nodes.missing_go_to_left.astype(bool),
        values=scale * nodes.value[:, 0],
        output=output,
    )


def _forest(model: ModelLike) -> TreeSnapshot:
    if model.n_outputs_ > 1:
        raise unsupported(model, f"{model.n_outputs_} targets")
    trees = [_tree(estimator) for estimator in getattr(model, "estimators_", [model])]
    return TreeSnapshot(
        trees=trees,
        readings=[Reading(is_single=True)] * model.n_features_in_,
        base=np.zeros(trees[0].values.shape[1]),
        link=Link(divisor=len(trees)),
        classes=_classes(model),
    )


def _link(model: ModelLike, base: Floats) -> Link:
    if not isinstance(model.loss, str) or model.loss not in _LINKS:
        raise unsupported(model, f"the loss {model.loss!r}")
    return Link("softmax") if len(base) > 1 else _LINKS[model.loss]


def _boosting(model: ModelLike) -> TreeSnapshot:
    start = model.init_
    is_dummy = isinstance(start, DummyClassifier | DummyRegressor)
    if start != "zero" and (not is_dummy or start.strategy == "stratified"):
        raise unsupported(model, f"the initial estimator {start!r}")
    base = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    return TreeSnapshot(
        trees=[
            _tree(estimator, model.learning_rate, output)
            for stage in model.estimators_
            for output, estimator in enumerate(stage)
        ],
        readings=[Reading(is_single=True)] * model.n_features_in_,
        base=base,
        link=_link(model, base),
        classes=_classes(model),
        rule="sum from 0",
    )


def _histogram_tree(predictor: ModelLike, columns: Indices, output: int) -> Tree:
    nodes = predictor.nodes
    bits = np.unpackbits(predictor.raw_left_cat_bitsets.view(np.uint8), axis=1, bitorder="little")
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp)),
        right=nodes["right"].astype(np.intp),
        column=columns[nodes["feature_idx"]],
        threshold=nodes["num_threshold"],
        gap_goes_left=nodes["missing_go_to_left"].astype(bool),
        values=nodes["value"][:, None],
        output=output,
        categories={
            node: tuple(np.flatnonzero(bits[nodes["bitset_idx"][node]]).tolist())
            for node in np.flatnonzero(nodes["is_categorical"]).tolist()
        },
    )


def _histogram_boosting(model: ModelLike) -> TreeSnapshot:
    columns = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:
        # The model moves its categorical columns to the front.
        columns = np.argsort(~model.is_categorical_, kind="stable")
    base = model._baseline_prediction.ravel()
    return TreeSnapshot(
        trees=[
            _histogram_tree(predictor, columns, output)
            for stage in model._predictors
            for output, predictor in enumerate(stage)
        ],
        readings=[Reading()] * model.n_features_in_,
        base=base,
        link=_link(model, base),
        classes=_classes(model),
        rule="sum",
    )
