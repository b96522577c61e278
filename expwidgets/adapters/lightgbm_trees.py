"""LightGBM's estimators and boosters."""

import math
import re

import lightgbm
import numpy as np
from sklearn.base import is_classifier

from ..data.arrays import Floats, Label, ModelLike, TableLike
from ..logic.trees.link import Link, LinkKind
from .tree_snapshot import Reading, TreeSnapshot, unsupported
from .treelite_trees import frontend, trees_of

_LINKS: dict[str, LinkKind] = {
    "binary": "logistic",
    "multiclass": "softmax",
    "cross_entropy": "logistic",
    "regression": "identity",
    "regression_l1": "identity",
    "huber": "identity",
    "fair": "identity",
    "quantile": "identity",
    "mape": "identity",
    "poisson": "exp",
    "gamma": "exp",
    "tweedie": "exp",
}

_ZERO = float(np.float32(1e-35))
# Bits of a test's "decision type".
_IS_CATEGORICAL, _ZERO_IS_GAP, _NAN_IS_GAP = 1, 4, 8


def _lines(text: str, key: str) -> list[str]:
    return re.findall(f"^{key}=(.*)$", text, re.MULTILINE)


def _objective(text: str) -> list[str]:
    """The objective's name, and then its options."""
    return (_lines(text, "objective") or ["custom"])[0].split()


def _booster(model: ModelLike) -> lightgbm.Booster:
    return model if isinstance(model, lightgbm.Booster) else model.booster_


def read(model: ModelLike) -> TreeSnapshot:
    is_booster = isinstance(model, lightgbm.Booster)
    booster = _booster(model)
    # This holds the rounds up to the best one, which are those that `predict` uses.
    text = booster.model_to_string()
    objective, *options = _objective(text)
    predicts_class = objective in ("binary", "multiclass")
    if not is_booster and _LINKS.get(objective) == "logistic":
        predicts_class = is_classifier(model)
    if objective not in _LINKS or (not is_booster and predicts_class != is_classifier(model)):
        raise unsupported(model, f"the objective {objective!r}")
    if "1" in _lines(text, "is_linear"):
        raise unsupported(model, "linear_tree=True")

    zero_is_gap = _columns_where_zero_is_gap(model, text)
    if zero_is_gap:
        booster = lightgbm.Booster(model_str=_with_nan_for_zero(text))
    trees = trees_of(frontend.from_lightgbm(booster))
    outputs = booster.num_model_per_iteration()
    slopes = [float(option[8:]) for option in options if option.startswith("sigmoid:")]
    link = Link(
        kind="square" if "sqrt" in options else _LINKS[objective],
        divisor=len(trees) // outputs if "\naverage_output\n" in text else 1,
        slope=slopes[0] if slopes else 1.0,
    )
    readings = [
        Reading(False, _ZERO, (0.0,) if column in zero_is_gap else (), math.nextafter(-1, 0))
        for column in range(booster.num_feature())
    ]
    classes = None
    if predicts_class:
        classes = np.arange(max(outputs, 2)) if is_booster else model.classes_.copy()
    return TreeSnapshot(trees, readings, np.zeros(outputs), link, classes)


def _columns_where_zero_is_gap(model: ModelLike, text: str) -> set[int]:
    columns = np.array(" ".join(_lines(text, "split_feature")).split(), int)
    kinds = np.array(" ".join(_lines(text, "decision_type")).split(), int)
    is_gap = kinds & (_ZERO_IS_GAP | _IS_CATEGORICAL) == _ZERO_IS_GAP
    if np.isin(columns[~is_gap], columns[is_gap]).any():
        raise unsupported(model, "zero_as_missing=True in only some of its rounds")
    return set(columns[is_gap].tolist())


def _with_nan_for_zero(text: str) -> str:
    """treelite keeps a test's route for gaps only if its gaps are NaN."""

    def rewritten(line: re.Match[str]) -> str:
        kinds = np.array(line[1].split(), int)
        kinds[kinds & _ZERO_IS_GAP > 0] ^= _ZERO_IS_GAP | _NAN_IS_GAP
        return "decision_type=" + " ".join(map(str, kinds))

    text = re.sub("^tree_sizes=.*\n", "", text, flags=re.MULTILINE)
    return re.sub("^decision_type=(.*)$", rewritten, text, flags=re.MULTILINE)


def booster_predictions(booster: ModelLike, rows: TableLike) -> tuple[Floats, bool]:
    """A booster's predictions, and whether they are the second of two classes' probabilities."""
    objective = _objective(booster.model_to_string(num_iteration=1))[0]
    return booster.predict(rows), objective == "binary"


def categories(model: ModelLike) -> dict[int, list[Label]]:
    """The categories that the model keeps from a data frame, by column.

    LightGBM keeps them without their columns, so they are placed only where that is clear.
    """
    booster = _booster(model)
    known = booster.pandas_categorical or []
    text = booster.model_to_string(num_iteration=1)
    declared = re.search(r"^\[categorical_feature: ([\d,]+)\]$", text, re.MULTILINE)
    columns = sorted(map(int, declared[1].split(","))) if declared else []
    return dict(zip(columns, known, strict=True)) if len(columns) == len(known) else {}
