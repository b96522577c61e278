"""The range that proofs cover for each column of numbers."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from numbers import Real
from typing import TypeAlias

import numpy as np

from ..data.arrays import Floats, TableLike
from ..data.domain import Domain
from ..data.features import Number
from ..data.table import Schema, Table
from ..encoding.ranges import Range, range_of
from ..logic.engine import Engine
from ..logic.regression import RegressionEngine

Pair: TypeAlias = tuple[float, float]
Ranges: TypeAlias = Mapping[Hashable, Pair] | Pair | None
"""The lowest and the highest number: by column, or one pair for all."""

_FEWEST_PIXELS = 49
_WHITES = (1.0, 255.0, 65535.0)


def given_ranges(ranges: Ranges, schema: Schema) -> dict[int, Pair]:
    """The user's ranges, by position of the column."""
    if ranges is None:
        return {}
    if not isinstance(ranges, Mapping):
        return dict.fromkeys(range(len(schema.names)), _pair(ranges, "ranges"))
    return {
        schema.find(name, "ranges"): _pair(pair, f"the range of {name!r}")
        for name, pair in ranges.items()
    }


def _pair(pair: object, what: str) -> Pair:
    ends = list(pair) if isinstance(pair, tuple | list | np.ndarray) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] <= ends[1]:
        raise ValueError(f"{what} must be two numbers, the lowest and the highest, not {pair!r}.")
    return float(ends[0]), float(ends[1])


def require_numbers(ranges: Ranges, domain: Domain) -> None:
    """Refuse ranges that would have no effect."""
    if isinstance(ranges, Mapping):
        for position in given_ranges(ranges, domain.schema):
            feature = domain.features[domain.feature_at(position)]
            if not isinstance(feature, Number):
                raise ValueError(
                    f"ranges names {feature.name!r}, which the model does not read as a number."
                )
    elif ranges is not None and not domain.has_numbers:
        raise ValueError("ranges= is for numbers, and the model reads no column as one.")


def grey_range(table: Table) -> Range | None:
    """The one range of all the columns, if they are pixels with more than two levels.

    Flat rows are pixels if they fill a square, most columns reach the lowest level of all, and a
    quarter of them span half of the levels.
    """
    pixels = table.matrix
    if pixels is None or pixels.dtype == bool or not np.isfinite(pixels).all():
        return None
    lows = pixels.min(axis=0).astype(np.float64)
    highs = pixels.max(axis=0).astype(np.float64)
    low, high = float(lows.min()), float(highs.max())
    if table.schema.image_shape is None:
        count = len(lows)
        is_square = any(math.isqrt(count // colours) ** 2 * colours == count for colours in (1, 3))
        is_wide = np.quantile(highs - lows, 0.75) >= (high - low) / 2
        if not (count >= _FEWEST_PIXELS and is_square and is_wide and np.median(lows) == low):
            return None
    if low == high or ((pixels == 0) | (pixels == 1)).all():
        return None
    rounded = range_of(pixels[:: 1 + pixels.size // 10**6].ravel())
    ends = range_of(np.array([low, high]))
    if low < 0:
        return Range(ends.low, ends.high, rounded.decimals)
    white = next((white for white in _WHITES if white / 2 < high <= white), ends.high)
    return Range(0.0, white, rounded.decimals)


def range_above(numbers: Floats, floor: float) -> Range:
    """The rounded range of some numbers, which stays clear of the floor of a logarithm."""
    found = range_of(numbers)
    if found.low >= floor:
        return found
    margin = float(np.nanmin(numbers)) - floor
    low = floor + (10.0 ** math.floor(math.log10(margin)) if margin > 0 else 0.0)
    return found._replace(low=max(floor, float(f"{low:.12g}")))


def ranged(engine: Engine, X: TableLike, ranges: Ranges = None) -> Engine:
    """The engine of one of our models, with the given ranges, and X's where it lacks some."""
    holder = engine.regression if isinstance(engine, RegressionEngine) else engine
    if not hasattr(holder, "with_domain"):
        if ranges is not None:
            require_numbers(ranges, engine.domain)
            raise ValueError("this model has its ranges. Wrap the original again, with ranges=.")
        return engine
    domain = _with_ranges(engine.domain, X, ranges)
    if domain == engine.domain:
        return engine
    holder = holder.with_domain(domain)
    return RegressionEngine(holder) if isinstance(engine, RegressionEngine) else holder


def _with_ranges(domain: Domain, X: TableLike, ranges: Ranges) -> Domain:
    require_numbers(ranges, domain)
    given = given_ranges(ranges, domain.schema)
    features = list(domain.features)
    codes = None
    for position, feature in enumerate(features):
        if not isinstance(feature, Number):
            continue
        column = domain.sources[position][0]
        if column in given:
            features[position] = replace(feature, low=given[column][0], high=given[column][1])
        elif math.isinf(feature.high - feature.low):
            if codes is None:
                codes = domain.encode(X)
            low, high, decimals = range_of(codes[:, position], feature.is_date)
            features[position] = replace(feature, low=low, high=high, decimals=decimals)
    return replace(domain, features=tuple(features))
