"""Conditions, from a user or from another model's reason, as boxes of a model's inputs."""

import itertools
import math
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from ..data.arrays import Codes, Mask
from ..data.cells import is_missing
from ..data.conditions import Condition, Interval
from ..data.domain import Domain
from ..data.features import Binned, Feature, Number
from ..data.refinement import beside, check_comparable, places_in, refine_feature, value_map
from ..data.table import as_names
from ..limits import TooLargeError
from .box import Box
from .diagrams.rules import rule_of
from .reason import Reason

MAX_PREMISE_BOXES = 1000
_BOUND = re.compile(r"\s*(>=|<=|>|<|==?)\s*([^=\s].*?)\s*")

Options = list[Condition]
"""Conditions on one feature, of which any will do."""


@dataclass(frozen=True, eq=False)
class Premise:
    """The inputs that meet some conditions."""

    domain: Domain
    """The model's domain, with the features that have a condition made as fine as it needs."""
    models_domain: Domain
    """The model's domain, in the terms that `domain` refines."""
    features: list[int]
    """The features whose conditions are printed."""
    bounded: list[int]
    """The features that the boxes narrow: those, and the numbers that have a range."""
    boxes: list[Box]

    def contains(self, codes: Codes) -> Mask:
        return np.any([box.contains(codes) for box in self.boxes], axis=0)


def _premise(
    domain: Domain, conditions: dict[int, tuple[Feature, Options]], printed: list[int]
) -> Premise:
    features = list(domain.features)
    for place, (feature, _) in conditions.items():
        features[place] = feature
    finer = replace(domain, features=tuple(features), fallback=None)
    choices = [options for _, options in conditions.values()]
    if math.prod(map(len, choices)) > MAX_PREMISE_BOXES:
        raise TooLargeError(
            f"the conditions make over {MAX_PREMISE_BOXES:,} combinations of separate intervals. "
            "Assert fewer at once."
        )
    boxes = []
    for chosen in itertools.product(*choices):
        box = Box.whole(finer)
        for place, condition in zip(conditions, chosen, strict=True):
            box = _stretched(box, place, condition).narrowed(place, condition)
        if not box.is_empty:
            boxes.append(box)
    has_range = np.isfinite(finer.ranges).any(axis=0)
    bounded = sorted({*conditions, *np.flatnonzero(has_range).tolist()})
    return Premise(finer, domain, printed, bounded, boxes)


def _stretched(box: Box, feature: int, condition: Condition) -> Box:
    """The box, with a number's range stretched to hold the ends that a condition names."""
    if not isinstance(condition, Interval):
        return box
    ends = [end for end in (condition.low, condition.high) if math.isfinite(end)]
    low = box.low.copy()
    high = box.high.copy()
    low[feature] = min([low[feature], *ends])
    high[feature] = max([high[feature], *ends])
    return replace(box, low=low, high=high)


def premise_of_conditions(domain: Domain, conditions: Mapping[Hashable, object]) -> Premise:
    """Conditions as `ew.rule` takes them. One on a `Number` may also be a number, > or <=."""
    found: dict[int, tuple[Feature, Options]] = {}
    for name, condition in conditions.items():
        place = domain.find(name)
        feature = domain.features[place]
        if place in found:
            raise ValueError(f"the rule has two conditions on {feature.name!r}.")
        if isinstance(feature, Number):
            found[place] = feature, [_interval(feature, option) for option in as_names(condition)]
        else:
            diagram, finer = rule_of(Domain((feature,)), {feature.name: condition})
            meets = diagram.evaluate(np.arange(finer.sizes[0])[:, None])
            found[place] = finer.features[0], [tuple(np.flatnonzero(meets).tolist())]
    return _premise(domain, found, list(found))


def _interval(feature: Number, condition: object) -> Interval:
    if is_missing(condition):
        return Interval.at(math.nan)
    if isinstance(condition, Real | np.bool_) and not feature.is_date:
        return Interval.at(float(condition))
    reader = Binned(feature.name, (), is_date=feature.is_date, time_zone=feature.time_zone)
    low = -math.inf
    high = math.inf
    for part in str(condition).split(" and "):
        try:
            operator, number = _bound(reader, part)
        except ValueError as error:
            raise ValueError(
                f"a condition on {feature.name!r} reads like 40, '>= 40', '> 40 and <= 65' or None "
                f"for a gap, not {condition!r}."
            ) from error
        if not operator.startswith("<"):
            low = max(low, math.nextafter(number, math.inf) if operator == ">" else number)
        if not operator.startswith(">"):
            high = min(high, math.nextafter(number, -math.inf) if operator == "<" else number)
    return Interval(low, high)


def _bound(reader: Binned, text: str) -> tuple[str, float]:
    match = _BOUND.fullmatch(text)
    number = reader.number_of(match[2]) if match else math.nan
    if match is None or not math.isfinite(number):
        raise ValueError(f"{text!r} is no bound.")
    return match[1], number


def premise_of_reason(domain: Domain, reason: Reason) -> Premise:
    """A reason of any model with these columns. Its conditions include the ranges of its proof.

    A feature with no condition takes every value that `domain` has, and not only those that the
    reason's model had.
    """
    wide, reasons_wide = beside(domain, reason.domain)
    check_comparable(wide, reasons_wide)
    if domain.image_shape:
        domain = wide
    places = {int(place): f for f, place in enumerate(places_in(wide, domain))}
    box = reason.box
    is_bounded = reason.domain.is_number & (np.isfinite(box.low) | np.isfinite(box.high))
    found: dict[int, tuple[Feature, Options]] = {}
    printed = []
    for f, place in enumerate(places_in(reasons_wide, reason.domain).tolist()):
        if place not in places or not (f in reason.kept or is_bounded[f]):
            continue
        earlier = reasons_wide.features[place]
        feature = refine_feature(domain.features[places[place]], earlier)
        condition = box.condition(f)
        if f in reason.kept:
            printed.append(places[place])
        elif isinstance(condition, Interval) and reason.radius is None:
            current = domain.features[places[place]]
            if isinstance(feature, Number) and isinstance(current, Number | Binned):
                feature = replace(feature, missing=current.missing)
            condition = replace(condition, missing=True)
        found[places[place]] = feature, _options(feature, earlier, condition)
    return _premise(domain, found, printed)


def _options(feature: Feature, earlier: Feature, condition: Condition) -> Options:
    """A condition on a feature, as conditions on one that refines it."""
    if not isinstance(feature, Number):
        codes = value_map(feature, earlier)
        if isinstance(condition, Interval):
            meets = (codes >= condition.low) & (codes <= condition.high)
        else:
            meets = np.isin(codes, condition)
        return [tuple(np.flatnonzero(meets).tolist())]
    if isinstance(condition, Interval):
        return [condition]
    assert isinstance(earlier, Binned)
    return _spans(earlier, condition)


def _spans(feature: Binned, values: tuple[int, ...]) -> Options:
    """The intervals that some values of a cut number make up."""
    ends = [-math.inf, *feature.thresholds, math.inf]
    spans: list[Interval] = []
    for value in values:
        if value > len(feature.thresholds):
            spans.append(Interval.at(math.nan))
            continue
        low = spans.pop().low if value - 1 in values else ends[value]
        end = ends[value + 1]
        spans.append(Interval(low, end if math.isinf(end) else math.nextafter(end, -math.inf)))
    return list(spans)
