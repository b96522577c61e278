"""Conditions as users write them, turned into values of a domain's features."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...data.arrays import Mask
from ...data.cells import is_missing
from ...data.columns import column_of_array
from ...data.domain import Domain
from ...data.features import OTHER, Binned, Feature, Group, Ignored
from ...data.refinement import split_into
from ...data.wording import listing
from .diagram import Diagram

_BOUND = re.compile(r"\s*(>=|<)\s*([^=\s].*?)\s*")


def value_of(feature: Feature, cell: object) -> int:
    """The value that holds a cell, or that has this label."""
    if isinstance(cell, str) and cell in feature.labels:
        return feature.labels.index(cell)
    value = -1
    if not isinstance(feature, Group):
        column = column_of_array(feature.name, np.array([cell], object))
        value = int(feature.encode([column])[0])
    if value < 0:
        raise ValueError(
            f"{feature.name!r} has no value {cell!r}, only {listing(feature.labels, 8)}."
        )
    return value


def _bound(feature: Binned, text: str) -> tuple[str, float]:
    """The operator and the threshold of a text such as '>= 40'."""
    match = _BOUND.fullmatch(text)
    if match is None:
        raise ValueError(f"{text!r} is no bound.")
    operator, threshold = match.groups()
    return operator, feature.number_of(threshold)


def _bounds(feature: Binned, condition: object) -> list[tuple[str, float]]:
    """The bounds of a condition such as '>= 40 and < 65'."""
    try:
        return [_bound(feature, part) for part in str(condition).split(" and ")]
    except ValueError as error:
        raise ValueError(
            f"a condition on {feature.name!r} reads like '>= 40', '< 65', '>= 40 and < 65' or None "
            f"for a gap, not {condition!r}."
        ) from error


def _allowed_ranges(feature: Binned, options: list[object]) -> tuple[Binned, Mask]:
    """The feature with the options' thresholds added, and its values that meet any option."""
    # A gap and a special code each name one value, and lie in no range.
    named = [option for option in options if is_missing(option) or option in feature.special]
    bounded = [o for o in options if not (is_missing(o) or o in feature.special)]
    ranges = [_bounds(feature, option) for option in bounded]
    new_cuts = {cut for bounds in ranges for _, cut in bounds}
    cuts = sorted({*feature.thresholds, *new_cuts})
    feature = replace(feature, thresholds=tuple(cuts))
    starts = np.array([-np.inf, *cuts])
    allowed = np.zeros(len(feature.labels), bool)
    for bounds in ranges:
        meets = [starts >= cut if operator == ">=" else starts < cut for operator, cut in bounds]
        allowed[: len(starts)] |= np.all(meets, axis=0)
    allowed[[value_of(feature, option) for option in named]] = True
    return feature, allowed


def _allowed_values(feature: Feature, options: list[object]) -> Mask:
    """The values that the options name. A label that is only pooled as other is refused."""
    values = [value_of(feature, option) for option in options]
    pooled = [
        option
        for option, value in zip(options, values, strict=True)
        if isinstance(option, str) and feature.labels[value] == OTHER and option != OTHER
    ]
    if pooled:
        raise ValueError(f"{feature.name!r} has no category {listing(pooled)} outside '(other)'.")
    return np.isin(np.arange(len(feature.labels)), values)


def _allowed(feature: Feature, condition: object) -> tuple[Feature, Mask]:
    """The feature, with any new thresholds, and the values that meet the condition.

    A collection of conditions is met by meeting any of them.
    """
    if isinstance(feature, Ignored):
        raise ValueError(f"the model dropped {feature.name!r}, so no rule can speak of its values.")
    options = [condition]
    if (
        isinstance(condition, Iterable)
        and np.iterable(condition)
        and not isinstance(condition, str)
    ):
        options = list(condition)
    if isinstance(feature, Binned):
        return _allowed_ranges(feature, options)
    return feature, _allowed_values(feature, options)


def rule_of(domain: Domain, conditions: Mapping[Hashable, object]) -> tuple[Diagram, Domain]:
    """The diagram of all the conditions holding, over the domain with any new thresholds."""
    features = list(domain.features)
    allowed: dict[int, Mask] = {}
    for name, condition in conditions.items():
        index = domain.find(name)
        if index in allowed:
            raise ValueError(f"the rule has two conditions on {features[index].name!r}.")
        features[index], allowed[index] = _allowed(features[index], condition)
    if features != list(domain.features):
        domain = split_into(domain, tuple(features))
    return conjunction(allowed), domain


def conjunction(allowed: Mapping[int, Mask]) -> Diagram:
    """The diagram of each of these features having a value that its mask allows."""
    order = sorted(allowed)
    levels = []
    reached = np.zeros(1, np.intp)
    for feature in order:
        # Node 0 has met every condition so far, and node 1 has failed one.
        level = np.array([~allowed[feature], np.ones_like(allowed[feature])], np.int32)
        reached, kept = np.unique(level[reached], return_inverse=True)
        levels.append(kept.reshape(-1, level.shape[1]))
    return Diagram.reduced(order, levels, reached == 0)
