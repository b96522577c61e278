"""Widening a reason's conditions, one after another, while the rule as a whole still holds."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from ..data.arrays import Mask
from ..data.conditions import Condition, Interval
from ..data.features import Number
from .box import NUMBER
from .round_numbers import decimals_for, round_numbers
from .row_search import RowSearch

_MOST_ENDS = 100
_MOST_READABLE_DIGITS = 6


class _Rule:
    """A reason's conditions, which change only where the wider rule is proven."""

    def __init__(self, search: RowSearch, kept: Mask) -> None:
        self.search = search
        self.scope = search.query.scope
        self.box = search.box(~kept)
        domain = self.scope.domain
        self.conditions = {
            feature: domain.condition_of(feature, search.query.row[feature])
            for feature in search.features[kept].tolist()
        }

    def widen_to(self, feature: int, condition: Condition) -> bool:
        """Take a wider condition on a feature if the rule still holds with it."""
        is_feature = np.arange(len(self.box.allowed)) == feature
        wider = self.box.taking(is_feature, self.scope.narrowed(feature, condition))
        is_same = wider.condition(feature) == self.box.condition(feature)
        if not is_same and self.search.search(wider) is not None:
            return False
        self.box = wider
        self.conditions[feature] = condition
        return True

    def add_values(self, feature: int) -> None:
        for value in np.flatnonzero(self.scope.allowed[feature] & ~self.box.allowed[feature]):
            values = self.conditions[feature]
            assert isinstance(values, tuple)
            self.widen_to(feature, tuple(sorted([*values, int(value)])))

    def interval(self, feature: int) -> Interval:
        condition = self.conditions[feature]
        assert isinstance(condition, Interval)
        return condition

    def move_end(self, feature: int, side: str, ends: Sequence[float]) -> None:
        """Move the "low" or the "high" end to the furthest of these that the rule allows."""

        def fails(end: float) -> bool:
            interval = self.interval(feature)
            wider = replace(interval, low=end) if side == "low" else replace(interval, high=end)
            return not self.widen_to(feature, wider)

        if math.isfinite(getattr(self.interval(feature), side)):
            bisect_left(ends, True, key=fails)

    def shorten_end(self, feature: int, side: str) -> None:
        """Move an end with many digits, such as a float32's, outwards to a near one with few."""
        number = self.scope.domain.features[feature]
        assert isinstance(number, Number)
        start = getattr(self.interval(feature), side)
        is_short = float(f"{start:.{_MOST_READABLE_DIGITS}g}") == start
        if is_short or number.is_date or float(start).is_integer():
            return
        outwards = ROUND_FLOOR if side == "low" else ROUND_CEILING
        for digits in range(3, _MOST_READABLE_DIGITS + 1):
            end = float(Context(digits, outwards).create_decimal_from_float(float(start)))
            self.move_end(feature, side, [end])
            if getattr(self.interval(feature), side) == end:
                return

    def round_ends(self, feature: int, side: str) -> list[float]:
        """The round numbers from the row's own outwards, short of the end of the scope."""
        number = self.scope.domain.features[feature]
        assert isinstance(number, Number)
        start = float(self.search.query.row[feature])
        end = float(getattr(self.scope, side)[feature])
        span = float(self.scope.high[feature] - self.scope.low[feature])
        if math.isinf(span):
            span = 2 * max(abs(start), 1)
        if math.isinf(end):
            end = start + math.copysign(span, end)
        if end == start:
            return []
        ends = round_numbers(number, start, end, decimals_for(number, span), _MOST_ENDS)[:-1]
        reached = getattr(self.interval(feature), side)
        return ends[ends <= reached if side == "low" else ends >= reached].tolist()


def widen(search: RowSearch, kept: Mask) -> dict[int, Condition]:
    """The conditions of the kept features, by place in `search.features`.

    The conditions share one slack. So every interval first loses the ends that it does not need
    and gets round ones, and only then do the earlier columns spend what is left.
    """
    rule = _Rule(search, kept)
    domain = rule.scope.domain
    if any(isinstance(feature, Number) and feature.is_pixel for feature in domain.features):
        # Hundreds of grey levels would each take a dozen searches, and nobody reads them.
        return {}
    numbers = [f for f in rule.conditions if domain.is_number[f] and rule.box.allowed[f, NUMBER]]
    sides = [(feature, side) for feature in numbers for side in ("low", "high")]
    for feature, side in sides:
        rule.move_end(feature, side, [-math.inf if side == "low" else math.inf])
    for feature, side in sides:
        rule.move_end(feature, side, rule.round_ends(feature, side)[:1])
    for feature, side in sides:
        rule.shorten_end(feature, side)
    for feature in list(rule.conditions):
        if not domain.is_number[feature]:
            rule.add_values(feature)
        elif feature in numbers:
            for side in ("low", "high"):
                rule.move_end(feature, side, rule.round_ends(feature, side))
            if rule.scope.allowed[feature].sum() > 1:
                rule.widen_to(feature, replace(rule.interval(feature), missing=True))
    return dict(zip(np.flatnonzero(kept).tolist(), rule.conditions.values(), strict=True))
