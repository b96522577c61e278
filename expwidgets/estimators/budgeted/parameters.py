"""Checking a BudgetedNeuron's parameters, and resolving them against its data."""

from collections.abc import Hashable, Mapping, Sequence, Sized
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ...data.arrays import Floats, Label, Labels, Mask
from ...data.domain import Domain
from ...data.features import Binary, Binned, Ignored
from ...data.wording import listing
from ...encoding.encoder import DEFAULT_THRESHOLDS, Encoder
from ...limits import TooLargeError
from .counts import Counts
from .solution import Settings

METHODS = ("logistic", "naive_bayes", "symmetric")
DEFAULT_BUDGET = 30
BUDGETS = (2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
MAX_BUDGETS = 1000

Directions: TypeAlias = Mapping[Hashable, int] | Sequence[int] | None
ClassWeight: TypeAlias = Mapping[Label, float] | str | None
ColumnGroups: TypeAlias = Mapping[Hashable, Sequence[Hashable]] | None


def check_budget(budget: object) -> int:
    if not isinstance(budget, Integral) or budget < 0:
        raise ValueError(f"budget must be a whole number, 0 or more, not {budget!r}.")
    return int(budget)


def rising_budgets(budgets: Sequence[int]) -> list[int]:
    """The distinct budgets, checked and sorted."""
    if isinstance(budgets, Sized) and len(budgets) > MAX_BUDGETS:
        raise TooLargeError(
            f"there are {len(budgets):,} budgets, and the limit is {MAX_BUDGETS:,}. Space them out."
        )
    if np.ndim(budgets) != 1 or not len(budgets):
        raise ValueError(f"budgets must be a list of whole numbers, not {budgets!r}.")
    return sorted({check_budget(budget) for budget in budgets})


def require_two_classes(classes: Labels) -> None:
    if len(classes) > 2:
        raise ValueError("a cutoff needs two classes. Fit one class against the rest.")


def check_cutoff(risk: object, classes: Labels) -> None:
    if not isinstance(risk, Real) or not 0 < float(risk) < 1:
        raise ValueError(
            f"a cutoff is the chance of a class from which it is predicted, "
            f"between 0 and 1, not {risk!r}."
        )
    require_two_classes(classes)


def encoder_of(parameters: Mapping[str, Any]) -> Encoder:
    """The encoder that the parameters describe. It is already fitted if they give the domain."""
    names = "thresholds", "categorical", "groups", "special", "unknown"
    encoder = Encoder(**{name: parameters[name] for name in names})
    domain = parameters["domain"]
    if encoder.thresholds is None:
        raise ValueError("a neuron needs thresholds for its numbers. Give a count or a dict.")
    if domain is None:
        return encoder
    if not isinstance(domain, Domain):
        raise ValueError("domain must be None or a Domain, such as Encoder().fit(X).domain_.")
    has_no_effect = {
        "thresholds": not np.array_equal(parameters["thresholds"], DEFAULT_THRESHOLDS),
        "categorical": encoder.categorical is not None and np.size(parameters["categorical"]) > 0,
        "groups": bool(encoder.groups),
        "special": bool(encoder.special),
        "unknown": encoder.unknown != "error" and domain.fallback is None,
    }
    for name in names:
        if has_no_effect[name]:
            raise ValueError(f"with domain=, give {name}= to the Encoder that fits the domain.")
    return encoder.fix(domain)


def resolve(parameters: Mapping[str, Any], budget: int, domain: Domain, counts: Counts) -> Settings:
    """Check an estimator's parameters, and turn those about columns and classes into arrays."""
    method = parameters["method"]
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {listing(METHODS)}, not {method!r}.")
    grade = parameters["grade"]
    if not isinstance(grade, Real) or not 1e-3 <= float(grade) <= 1e4:
        raise ValueError(f"grade must be a number from 0.001 to 10,000, not {grade!r}.")
    most = parameters["max_features"]
    if most is not None:
        if not isinstance(most, Integral) or most < 1:
            raise ValueError(
                f"max_features must be None or a whole number, 1 or more, not {most!r}."
            )
        most = int(most)
    if parameters["cutoff"] is not None:
        check_cutoff(parameters["cutoff"], counts.classes)
    signs = _allowed_signs(parameters["monotonic_cst"], domain)
    if len(counts.classes) > 2 and not signs.all():
        raise ValueError("monotonic_cst needs two classes: with more, a score has no direction.")
    factors = _class_factors(parameters["class_weight"], counts)
    return Settings(method, float(grade), budget, most, signs, factors)


def _directions_by_position(constraints: Directions, domain: Domain) -> dict[int, int]:
    if constraints is None:
        return {}
    if hasattr(constraints, "items"):
        return {
            domain.schema.find(column, "monotonic_cst"): direction
            for column, direction in constraints.items()
        }
    if np.size(constraints) != len(domain.columns):
        raise ValueError(
            f"monotonic_cst must be a dict by column, or hold one of -1, 0 and 1 for each of the "
            f"{len(domain.columns)} columns."
        )
    return dict(enumerate(np.ravel(constraints).tolist()))


def _allowed_signs(constraints: Directions, domain: Domain) -> Mask:
    """A number's variables are steps, so its points never fall if none of their weights is < 0."""
    signs = np.ones((2, len(domain.variables)), bool)
    for column, direction in _directions_by_position(constraints, domain).items():
        name = domain.columns[column]
        if direction not in (-1, 0, 1):
            raise ValueError(f"monotonic_cst of {name!r} must be -1, 0 or 1, not {direction!r}.")
        if direction == 0:
            continue
        position = domain.feature_at(column)
        feature = domain.features[position]
        if not isinstance(feature, Binary | Binned | Ignored):
            raise ValueError(
                f"monotonic_cst names {name!r}, which is read as categories, with no order. Give "
                "it as numbers, such as an ordered categorical's .cat.codes."
            )
        variables = np.flatnonzero(domain.owners == position)
        if isinstance(feature, Binned):
            # A gap and the special codes have no order, so their variables stay free.
            variables = variables[: len(feature.thresholds)]
        forbidden_side = 0 if direction > 0 else 1
        signs[forbidden_side, variables] = False
    return signs


def _class_factors(class_weight: ClassWeight, counts: Counts) -> Floats:
    labels = counts.classes.tolist()
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        # scikit-learn's formula, on counts: a fit in parts has no labels to hand to it.
        return counts.rows.sum() / len(labels) / counts.rows.clip(1e-9)
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}.")
    strangers = [label for label in class_weight if label not in labels]
    if strangers:
        raise ValueError(f"class_weight names {listing(strangers)}, but y has {listing(labels)}.")
    factors = np.array([class_weight.get(label, 1) for label in labels], float)
    if not (np.isfinite(factors) & (factors > 0)).all():
        raise ValueError(f"each class_weight must be a number above 0: {class_weight!r}.")
    return factors
