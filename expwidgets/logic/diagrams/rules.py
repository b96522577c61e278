"""Conditions as users write them, turned into values of a domain's features."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.cells import is_missing, seconds
from ...data.columns import column_of_array
from ...data.domain import Domain
from ...data.features import Binary, Binned, Feature, Group, Ignored
from ...data.refinement import split_into
from ...data.wording import listing
from .diagram import Diagram

_BOUND = re.compile(r"\s*(>=|<)\s*([^=\s].*?)\s*")


def value_of(feature: Feature, cell: Any) -> int:
    """The value that holds a cell, or that has this label."""
    if isinstance(cell, str) and cell in feature.labels:
        return feature.labels.index(cell)
    value = -1
    if not isinstance(feature, Group):
        value = int(feature.encode([column_of_array(feature.name, np.array([cell], object))])[0])
    if value < 0:
        raise ValueError(
            f"{feature.name!r} has no value {cell!r}, only {listing(feature.labels, 8)}."
        )
    return value


def _bounds(feature: Binned, condition: Any) -> list[tuple[str, float]]:
    parts = condition.split(" and ") if isinstance(condition, str) else [""]
    try:
        matches: Any = [_BOUND.fullmatch(part) for part in parts]
        return [(m[1], seconds(m[2]) if feature.is_date else float(m[2])) for m in matches]
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"a condition on {feature.name!r} reads like '>= 40', '< 65', '>= 40 and < 65' or None "
            f"for a gap, not {condition!r}."
        ) from error


def _allowed(feature: Feature, condition: Any) -> tuple[Feature, Array]:
    """The feature, with any new thresholds, and the values that meet any of the conditions."""
    options = (
        list(condition)
        if np.iterable(condition) and not isinstance(condition, str)
        else [condition]
    )
    if isinstance(feature, Ignored):
        raise ValueError(f"the model dropped {feature.name!r}, so no rule can speak of its values.")
    if not isinstance(feature, Binned):
        labels = [o for o in options if isinstance(o, str) and not isinstance(feature, Binary)]
        strangers = [o for o in labels if o not in feature.labels]
        values = [value_of(feature, option) for option in options]
        if any(feature.labels[value_of(feature, o)] == "(other)" for o in strangers):
            raise ValueError(
                f"{feature.name!r} has no category {listing(strangers)} outside '(other)'."
            )
        return feature, np.isin(np.arange(len(feature.labels)), values)
    ranges = [_bounds(feature, option) for option in options if not is_missing(option)]
    cuts = sorted({*feature.thresholds, *(cut for own in ranges for _, cut in own)})
    feature, starts = replace(feature, thresholds=tuple(cuts)), np.array([-np.inf, *cuts])
    allowed = np.zeros(len(feature.labels), bool)
    for own in ranges:
        allowed[: len(starts)] |= np.all(
            [(starts >= cut) == (op == ">=") for op, cut in own], axis=0
        )
    if len(ranges) < len(options):
        allowed[value_of(feature, None)] = True
    return feature, allowed


def rule_of(domain: Domain, conditions: Mapping[Any, Any]) -> tuple[Diagram, Domain]:
    """The diagram of all the conditions holding, over the domain with any new thresholds."""
    features, levels = list(domain.features), {}
    for name, condition in conditions.items():
        index = domain.find(name)
        if index in levels:
            raise ValueError(f"the rule has two conditions on {features[index].name!r}.")
        features[index], levels[index] = _allowed(features[index], condition)
    if features != list(domain.features):
        domain = split_into(domain, tuple(features))
    return conjunction(levels), domain


def conjunction(allowed: Mapping[int, Array]) -> Diagram:
    """The diagram of each of these features having a value that its mask allows."""
    order, levels, reached = sorted(allowed), [], np.zeros(1, np.intp)
    for feature in order:
        # Node 0 has met every condition so far, and node 1 has failed one.
        level = np.array([~allowed[feature], np.ones_like(allowed[feature])], np.int32)
        reached, kept = np.unique(level[reached], return_inverse=True)
        levels.append(kept.reshape(-1, level.shape[1]))
    return Diagram.reduced(order, levels, reached == 0)
