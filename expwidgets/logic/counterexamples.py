"""Making a witness easy to read: near a real row, in round numbers, and cut to what matters."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..data.arrays import Codes, Indices, Mask
from ..data.domain import Domain
from ..data.features import Number
from .box import Box, differing
from .engine import Engine
from .pairs import Turn
from .row_search import drop_spare
from .sides import Region, Side

_ROWS_TRIED = 200
_SECONDS_PER_DAY = 86_400

Fails = Callable[[Codes], Mask]
"""Whether each encoded row is a witness."""


class Counterexample(NamedTuple):
    codes: Codes
    row: int | None
    """The position of the real row that it was made from."""


def nearest(
    domain: Domain, witness: Codes, fails: Fails, support: Indices, rows: Codes | None
) -> Counterexample:
    """A witness that shares as many codes with one of `rows` as a greedy search can find.

    Its other numbers are as round as they can be. `fails` depends only on the `support`.
    """
    if rows is None or not len(rows):
        return Counterexample(_rounded(domain, witness, fails, domain.is_number), None)
    distances = _distances(domain.is_number[support], witness[support], rows[:, support])
    tried = np.argsort(distances.sum(axis=1), kind="stable")[:_ROWS_TRIED]
    real = rows[tried]
    found = real.copy()
    found[:, support] = witness[support]
    nearest_first = support[np.argsort(distances[tried].sum(axis=0), kind="stable")]
    # Putting one feature back may make room for another, so there are two rounds.
    for feature in np.tile(nearest_first, 2):
        is_apart = differing(found[:, feature], real[:, feature])
        if is_apart.any():
            restored = found.copy()
            restored[:, feature] = real[:, feature]
            found = np.where((is_apart & fails(restored))[:, None], restored, found)
    is_changed = differing(found, real)
    best = int(is_changed.sum(axis=1).argmin())
    is_loose = is_changed[best] & domain.is_number
    return Counterexample(_rounded(domain, found[best], fails, is_loose), int(tried[best]))


def nearest_turn(engine: Engine, turn: Turn, inputs: Codes, rows: Codes | None) -> Counterexample:
    """The same for the two inputs of a turn. The result has both, as (2, features)."""
    if not engine.domain.has_numbers:
        if rows is None:
            return Counterexample(inputs, None)
        row = _row_alike(inputs[0], rows, turn.feature)
        if row is not None:
            return Counterexample(inputs, row)
    pair = turn.as_pair(engine)
    real = None if rows is None else np.column_stack([rows, rows[:, turn.feature]])
    found = nearest(pair.domain, turn.joined(inputs), pair.clashes, pair.support, real)
    return Counterexample(turn.parted(found.codes), found.row)


def _row_alike(codes: Codes, rows: Codes, feature: int) -> int | None:
    """The first row that has these codes, but for one feature. A probe finds an early one."""
    for start in range(0, len(rows), _ROWS_TRIED):
        is_apart = rows[start : start + _ROWS_TRIED] != codes
        is_apart[:, feature] = False
        is_alike = ~is_apart.any(axis=1)
        if is_alike.any():
            return start + int(is_alike.argmax())
    return None


def _distances(is_number: Mask, witness: Codes, rows: Codes) -> Codes:
    """For each cell, from 0 to 1: how far it is from the witness's."""
    is_apart = differing(rows, witness)
    if not is_number.any():
        return is_apart
    gaps = np.abs(rows - witness)
    widest = np.fmax.reduce(gaps, axis=0)
    shares = np.divide(gaps, widest, out=np.ones_like(gaps), where=np.isfinite(gaps) & (widest > 0))
    return np.where(is_number & is_apart, shares, is_apart)


def _round_neighbours(feature: Number, number: float) -> Iterator[float]:
    """Numbers on both sides of this one, from two digits, or whole days, to ever more."""
    unit = _SECONDS_PER_DAY if feature.is_date else 1
    size = abs(number / unit)
    first = 0 if feature.is_date or not 1e-12 < size < 1e18 else 1 - math.floor(math.log10(size))
    for decimals in range(min(first, 0), max(first, 0) + 15):
        nearest = round(number / unit, decimals)
        step = 10.0**-decimals
        for neighbour in (nearest, nearest + step, nearest - step):
            yield round(neighbour, decimals) * unit + 0.0


def _rounded(domain: Domain, witness: Codes, fails: Fails, is_loose: Mask) -> Codes:
    witness = witness.copy()
    for place in np.flatnonzero(is_loose & np.isfinite(witness)):
        feature = domain.features[place]
        assert isinstance(feature, Number)
        options = np.array(list(_round_neighbours(feature, float(witness[place]))))
        options = options[(options >= feature.low) & (options <= feature.high)]
        tried = np.tile(witness, (len(options) + 1, 1))
        tried[:-1, place] = options
        witness = tried[np.append(fails(tried)[:-1], True).argmax()]
    return witness


def features_that_matter(
    codes: Codes, regions: Sequence[tuple[Side, Region]], kept: Sequence[int] = ()
) -> list[int]:
    """Few features of an input that are proven to hold each side's output in its region.

    The `kept` ones are always among them.
    """
    domain = regions[0][0].domain
    support = np.unique(np.concatenate([side.support for side, _ in regions]))
    scope = Box.around(domain, codes, support, None)
    point = Box.at(domain, codes)

    def can_free(rest: Mask, _: Indices) -> bool:
        box = scope.taking(rest, point)
        return all(side.search(box, region) is None for side, region in regions)

    members = np.isin(np.arange(len(codes)), [*support, *kept])
    order = np.setdiff1d(support, kept).astype(np.intp)[::-1]
    return np.flatnonzero(drop_spare(members, order, can_free)).tolist()
