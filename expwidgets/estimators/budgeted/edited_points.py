"""Points that a user sets by hand, checked against a card."""

import difflib
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np

from ...analysis.score_card import condition_name
from ...data.arrays import Integers, Label, Mask
from ...data.wording import listing
from ...logic.neurons.neuron import Neuron
from .logistic.refine import MOST_UNITS

PointEdits: TypeAlias = Mapping[str, int | Sequence[int] | Mapping[Label, int]]


def _variable_named(neuron: Neuron, condition: str, names: Mapping[str, list[int]]) -> int:
    found = names.get(condition, [])
    if len(found) > 1:
        raise ValueError(f"several conditions read {condition!r}. Rename their columns.")
    if not found:
        nearest = difflib.get_close_matches(str(condition), list(names), n=3, cutoff=0)
        raise ValueError(
            f"the card has no condition {condition!r}. The nearest are {listing(nearest)}, and "
            "domain_.variables has them all. For another threshold, fit with thresholds=."
        )
    return found[0]


def _points_by_output(neuron: Neuron, condition: str, points: object) -> dict[int, object]:
    if neuron.weights.ndim == 1:
        return {0: points}
    classes = neuron.classes.tolist()
    if isinstance(points, Mapping) and all(label in classes for label in points):
        return {classes.index(label): number for label, number in points.items()}
    if isinstance(points, Sequence | np.ndarray) and len(points) == len(classes):
        return dict(enumerate(points))
    raise ValueError(
        f"each class has points, so {condition!r} needs a dict by class, or a list in the order "
        f"{listing(classes, 10)}, not {points!r}."
    )


def edited_weights(neuron: Neuron, edits: PointEdits, signs: Mask) -> Integers:
    """The neuron's weights with these points. `signs` says which may be negative or positive."""
    if not hasattr(edits, "items"):
        raise TypeError("points must be a dict by condition, such as {'age >= 40': 2}.")
    names: dict[str, list[int]] = {}
    for variable, name in enumerate(neuron.domain.variables):
        for spelling in dict.fromkeys([name, condition_name(neuron.domain, variable)]):
            names.setdefault(spelling, []).append(variable)
    weights = np.atleast_2d(neuron.weights).copy()
    for condition, points in edits.items():
        variable = _variable_named(neuron, condition, names)
        for output, given in _points_by_output(neuron, condition, points).items():
            if not isinstance(given, Real) or not float(given).is_integer():
                raise ValueError(f"{condition!r} needs a whole number of points, not {given!r}.")
            number = int(float(given))
            if number and not signs[int(number > 0), variable]:
                raise ValueError(
                    f"{number:+d} for {condition!r} goes against monotonic_cst. Give points of "
                    "the other sign, or fit without that constraint."
                )
            weights[output, variable] = max(-MOST_UNITS - 1, min(number, MOST_UNITS + 1))
    if np.abs(weights).sum(axis=1).max() > MOST_UNITS:
        raise ValueError(f"the sizes of a card's points may sum to {MOST_UNITS:,} at most.")
    return weights.reshape(neuron.weights.shape)
