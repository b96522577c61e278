"""XGBoost's estimators and boosters."""

import json
import math
from itertools import pairwise
from typing import Any

import numpy as np
import xgboost
from sklearn.base import is_classifier

from ..data.arrays import Floats, Label, ModelLike, TableLike
from ..logic.trees.link import Link, LinkKind
from .tree_snapshot import Reading, Tree, TreeSnapshot, unsupported
from .treelite_trees import frontend, trees_of

_LINKS: dict[str, LinkKind] = {
    "binary:logistic": "logistic",
    "multi:softprob": "softmax",
    "multi:softmax": "softmax",
    "reg:logistic": "logistic",
    "reg:squarederror": "identity",
    "reg:squaredlogerror": "identity",
    "reg:absoluteerror": "identity",
    "reg:pseudohubererror": "identity",
    "reg:quantileerror": "identity",
    "reg:gamma": "exp",
    "reg:tweedie": "exp",
    "count:poisson": "exp",
}


def _booster(model: ModelLike) -> xgboost.Booster:
    return model if isinstance(model, xgboost.Booster) else model.get_booster()


def _configuration(booster: xgboost.Booster) -> dict[str, Any]:
    return json.loads(booster.save_config())["learner"]


def read(model: ModelLike) -> TreeSnapshot:
    is_booster = isinstance(model, xgboost.Booster)
    booster = _booster(model)
    learner = _configuration(booster)
    objective = learner["objective"]["name"]
    parameters = learner["learner_model_param"]
    if learner["gradient_booster"]["name"] == "gblinear":
        raise unsupported(model, "the booster 'gblinear'")
    if int(parameters["num_target"]) > 1:
        raise unsupported(model, f"{parameters['num_target']} targets")
    if learner["learner_train_param"].get("multi_strategy") == "multi_output_tree":
        raise unsupported(model, "the strategy 'multi_output_tree'")
    class_count = int(parameters["num_class"]) or 2
    predicts_class = objective.startswith(("binary", "multi"))
    if not is_booster and _LINKS.get(objective) == "logistic":
        predicts_class = is_classifier(model)
    if objective not in _LINKS or (not is_booster and predicts_class != is_classifier(model)):
        raise unsupported(model, f"the objective {objective!r}")

    # An estimator predicts with its best round, and a booster with all of them.
    if not is_booster and booster.attr("best_iteration") is not None:
        booster = booster[: booster.best_iteration + 1]
    link = Link(_LINKS[objective], is_single=True)
    base = _base(parameters["base_score"], link, class_count if link.kind == "softmax" else 1)
    if learner["gradient_booster"]["name"] == "dart":
        trees = _dart_trees(booster, None if is_booster else base)
    elif "c" in (booster.feature_types or ()):
        trees = _parsed(_saved(booster))
    else:
        trees = trees_of(frontend.from_xgboost(booster))
    missing = getattr(model, "missing", None)
    gaps = () if missing is None or math.isnan(missing) else (float(np.float32(missing)),)
    return TreeSnapshot(
        trees=trees,
        readings=[Reading(is_single=True, gaps=gaps)] * booster.num_features(),
        base=base,
        link=link,
        classes=np.arange(class_count) if predicts_class else None,
        rule="sum" if objective == "multi:softmax" else "probability",
        unstored_is_gap=True,
    )


def _base(base_score: str, link: Link, outputs: int) -> Floats:
    """The sums that the trees start from, worked out in float32 as XGBoost does."""
    base = np.array(json.loads(base_score), np.float32) * np.ones(outputs, np.float32)
    if link.kind == "logistic":
        base = -np.log((1 / base - 1).astype(np.float64))
    if link.kind == "exp":
        base = np.log(base.astype(np.float64))
    return base.astype(np.float32).astype(np.float64)


def _saved(booster: ModelLike) -> dict[str, Any]:
    return json.loads(booster.save_raw("json"))


def _forest(saved: dict[str, Any]) -> dict[str, Any]:
    booster = saved["learner"]["gradient_booster"]
    return booster.get("gbtree", booster)["model"]


def _parsed(saved: dict[str, Any]) -> list[Tree]:
    """treelite refuses a model that keeps its categories' labels, so it is given none."""
    _forest(saved).pop("cats", None)
    return trees_of(frontend.from_xgboost_json(json.dumps(saved)))


def _dart_trees(booster: ModelLike, base: Floats | None) -> list[Tree]:
    """The trees times their weights. An estimator rounds each leaf by way of the base."""
    saved = _saved(booster)
    dart = saved["learner"]["gradient_booster"]
    weights = np.array(dart["weight_drop"], np.float32)
    dart["weight_drop"] = [1.0] * len(weights)
    trees = []
    for tree, weight in zip(_parsed(saved), weights, strict=True):
        start = np.float32(0 if base is None else base[tree.output])
        values = (tree.values.astype(np.float32) + start - start) * weight
        trees.append(tree._replace(values=values.astype(np.float64)))
    return trees


def booster_predictions(booster: ModelLike, rows: TableLike) -> tuple[Floats, bool]:
    """A booster's predictions, and whether they are the second of two classes' probabilities."""
    learner = _configuration(booster)
    objective = learner["objective"]["name"]
    predicted = booster.predict(xgboost.DMatrix(rows, enable_categorical=True))
    if objective == "multi:softmax":
        predicted = np.eye(int(learner["learner_model_param"]["num_class"]))[predicted.astype(int)]
    return predicted, objective.startswith("binary")


def categories(model: ModelLike) -> dict[int, list[Label]]:
    """The categories that the model keeps from a data frame, by column."""
    booster = _booster(model)
    if "c" not in (booster.feature_types or ()):
        return {}
    columns = _forest(_saved(booster)).get("cats", {}).get("enc", [])
    labels = {}
    for column, stored in enumerate(columns):
        if stored.get("offsets"):
            text = np.array(stored["values"]).astype(np.uint8).tobytes()
            labels[column] = [text[a:b].decode() for a, b in pairwise(stored["offsets"])]
        elif stored["values"]:
            labels[column] = stored["values"]
    return labels
