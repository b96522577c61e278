"""Random inputs for which a reason is proven."""

import math

import numpy as np

from ..data.arrays import Codes
from ..logic.box import GAP, NUMBER
from ..logic.reason import Reason

_CHANCE_OF_A_GAP = 0.1


def _range_to_draw_from(low: float, high: float, column: Codes) -> tuple[float, float]:
    """A proof's range. Where that has no end, as a tree's has not, the rows' range stands in."""
    if math.isfinite(low) and math.isfinite(high):
        return low, high
    known = column[~np.isnan(column)]
    ends = (known.min(), known.max()) if len(known) else (0.0, 1.0)
    start, end = np.clip(ends, low, high).tolist()
    return (low if math.isfinite(low) else start), (high if math.isfinite(high) else end)


def _round_number(low: float, high: float, is_whole: bool, rng: np.random.Generator) -> float:
    """A number of the range, with only the digits that the range's width calls for."""
    if low == high:
        return low
    decimals = 0 if is_whole else max(0, 2 - math.floor(math.log10(high - low)))
    return min(max(round(rng.uniform(low, high), decimals), low), high)


def scrambled(reason: Reason, codes: Codes, rows: Codes, rng: np.random.Generator) -> Codes:
    """The input `codes`, with every feature outside its reason drawn at random."""
    domain = reason.domain
    noise = rng.integers(domain.sizes).astype(codes.dtype)
    box = reason.box
    sample = rows[:: 1 + len(rows) // 1000]
    for feature in np.flatnonzero(domain.is_number):
        allowed = box.allowed[feature]
        is_gap = allowed[GAP:].any() and rng.random() < _CHANCE_OF_A_GAP
        if is_gap or not allowed[NUMBER]:
            noise[feature] = np.nan
            continue
        column = sample[:, feature]
        low, high = _range_to_draw_from(box.low[feature], box.high[feature], column)
        is_whole = high - low > 1 and not np.any(column % 1 > 0)
        noise[feature] = _round_number(low, high, bool(is_whole), rng)
    noise[list(reason.kept)] = codes[list(reason.kept)]
    return noise
