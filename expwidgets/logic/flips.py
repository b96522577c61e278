"""For each row, whether another value of one feature alone changes its decision."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Codes, Mask
from ..progress import progress
from .box import GAP, Box
from .engine import Engine
from .outcomes import UNKNOWN, Outcome, Witness
from .pairs import Turn, probed_numbers
from .row_search import confirmed_search


class Flips(NamedTuple):
    rows: Mask
    """The rows whose decision is shown to change. Gaps and (other) are not tried."""
    uses: bool
    """Whether the feature can change any decision. True unless that is proven otherwise."""
    decided: bool
    """False if a search reached its work limit, for some row or for `uses`."""


def flips_of(engine: Engine, codes: Codes, feature: int) -> Flips:
    domain = engine.domain
    flips = np.zeros(len(codes), bool)
    if feature not in engine.support:
        return Flips(flips, uses=False, decided=True)
    is_number = domain.is_number[feature]
    values = np.flatnonzero(domain.is_real[feature]).tolist()
    before = engine.decide(codes)
    changed = codes.copy()
    for value in probed_numbers(codes[:, feature]) if is_number else values:
        changed[:, feature] = value
        flips |= engine.decide(changed) != before
    outcome = None
    if not flips.any():
        outcome = engine.search_turn(Turn(feature), codes)
        if outcome is None:
            return Flips(flips, uses=False, decided=True)
    decided = _search_rows(engine, codes, feature, flips) if is_number else True
    is_shown = outcome is not UNKNOWN or bool(flips.any())
    return Flips(flips, uses=True, decided=decided and is_shown)


def _search_rows(engine: Engine, codes: Codes, feature: int, flips: Mask) -> bool:
    """Mark the further rows that some number flips. The result says whether all were settled."""
    domain = engine.domain
    is_free = np.arange(len(domain.features)) == feature
    others = np.setdiff1d(engine.support, feature)
    predicted = engine.decide(codes)
    # The range holds every row's number, as the numbers that were tried first come from the rows.
    low, high = domain.ranges
    allowed = domain.exists.copy()
    allowed[feature, GAP:] = False
    scope = Box(
        domain, allowed, np.fmin(low, np.fmin.reduce(codes)), np.fmax(high, np.fmax.reduce(codes))
    )
    known: dict[tuple[bytes, int], Outcome] = {}
    with progress(np.flatnonzero(~flips), "Auditing", "row") as rows:
        for row in rows:
            key = codes[row, others].tobytes(), predicted[row]
            if key not in known:
                box = Box.at(domain, codes[row]).taking(is_free, scope)
                known[key] = confirmed_search(engine, box, frozenset([int(predicted[row])]))
            flips[row] = isinstance(known[key], Witness)
    return UNKNOWN not in known.values()
