"""Checking a BudgetedNeuron's parameters, and resolving them against its data."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...data.features import Binary, Binned, Ignored
from ...data.wording import listing
from .counts import Counts
from .solution import Settings

METHODS = ("logistic", "naive_bayes", "symmetric")


def check_budget(budget: Any) -> int:
    if not isinstance(budget, Integral) or budget < 0:
        raise ValueError(f"budget must be a whole number, 0 or more, not {budget!r}.")
    return int(budget)


def check_cutoff(risk: Any, classes: Array) -> None:
    if not isinstance(risk, Real) or not 0 < float(risk) < 1:
        raise ValueError(
            f"a cutoff is the chance of a class from which it is predicted, "
            f"between 0 and 1, not {risk!r}."
        )
    if len(classes) > 2:
        raise ValueError("a cutoff needs two classes. Fit one class against the rest.")


def resolve(estimator: Any, budget: int, domain: Domain, counts: Counts) -> Settings:
    method, grade, most = estimator.method, estimator.grade, estimator.max_features
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {listing(METHODS)}, not {method!r}.")
    if not isinstance(grade, Real) or not 1e-3 <= float(grade) <= 1e4:
        raise ValueError(f"grade must be a number from 0.001 to 10,000, not {grade!r}.")
    if most is not None and (not isinstance(most, Integral) or most < 1):
        raise ValueError(f"max_features must be None or a whole number, 1 or more, not {most!r}.")
    if estimator.cutoff is not None:
        check_cutoff(estimator.cutoff, counts.classes)
    signs = _signs(estimator.monotonic_cst, domain)
    if len(counts.classes) > 2 and not signs.all():
        raise ValueError("monotonic_cst needs two classes: with more, a score has no direction.")
    factors = _class_factors(estimator.class_weight, counts)
    return Settings(
        method, float(grade), budget, None if most is None else int(most), signs, factors
    )


def _signs(constraints: Any, domain: Domain) -> Array:
    """A number's variables are steps, so its points never fall if none of their weights is < 0."""
    signs = np.ones((2, len(domain.variables)), bool)
    if constraints is None:
        return signs
    if hasattr(constraints, "items"):
        directions = {domain.schema.find(c, "monotonic_cst"): d for c, d in constraints.items()}
    elif np.size(constraints) == len(domain.columns):
        directions = dict(enumerate(np.ravel(constraints).tolist()))
    else:
        raise ValueError(
            f"monotonic_cst must be a dict by column, or hold one of -1, 0 and 1 for each of the "
            f"{len(domain.columns)} columns."
        )
    for column, direction in directions.items():
        feature, name = domain.features[domain.feature_at(column)], domain.columns[column]
        if direction not in (-1, 0, 1):
            raise ValueError(f"monotonic_cst of {name!r} must be -1, 0 or 1, not {direction!r}.")
        if direction and not isinstance(feature, Binary | Binned | Ignored):
            raise ValueError(
                f"monotonic_cst names {name!r}, which is read as categories, with no order. Give "
                "it as numbers, such as an ordered categorical's .cat.codes."
            )
        if direction:
            own = signs[int(direction < 0), domain.variables_of(domain.feature_at(column))]
            own[: len(feature.thresholds) if isinstance(feature, Binned) else None] = False
    return signs


def _class_factors(class_weight: Any, counts: Counts) -> Array:
    labels = counts.classes.tolist()
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return counts.rows.sum() / len(labels) / counts.rows.clip(1e-9)
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}.")
    if strangers := [label for label in class_weight if label not in labels]:
        raise ValueError(f"class_weight names {listing(strangers)}, but y has {listing(labels)}.")
    factors = np.array([class_weight.get(label, 1) for label in labels], float)
    if not (np.isfinite(factors) & (factors > 0)).all():
        raise ValueError(f"each class_weight must be a number above 0: {class_weight!r}.")
    return factors
