"""The search for an input at which several linear sums are all above zero."""

import numpy as np

from ...data.arrays import Floats
from ..box import GAP, NUMBER, Box
from ..outcomes import UNKNOWN, Unknown
from ..trees.floats import first_true
from .linear_scores import LinearScores, Sums
from .solver import MAX_COEFFICIENTS, MAX_NODES

# As shares of how far a sum can vary: what the solver's tolerances may hide, and a lead that is
# clear enough to stop at.
_TOLERANCE = 1e-6
_CLEAR = 1e-3
_INFEASIBLE = 2


def all_above_zero(scores: LinearScores, sums: Sums, box: Box) -> Floats | Unknown | None:
    """The support's codes at an input of the box where the lowest sum is about as high as can be.

    None is a proof that some sum is below zero everywhere, by more than rounding.
    """
    negated, margin = scores.lowest(Sums(-sums.tables, -sums.slopes, -sums.offsets), box)
    highest = sums.offsets - negated.terms.sum(axis=1)
    if (highest < -margin).any():
        return None
    lowest = sums.offsets + scores.lowest(sums, box)[0].terms.sum(axis=1)
    is_open = lowest <= margin
    if is_open.sum() <= 1:
        return negated.codes[is_open.argmax()]
    spans = (highest - lowest)[is_open] + margin
    return _solved(
        scores, sums.mixed(np.eye(len(lowest))[is_open] / spans[:, None]), box, margin / spans.min()
    )


def _solved(scores: LinearScores, sums: Sums, box: Box, margin: float) -> Floats | Unknown | None:
    """As a mixed-integer program.

    Its variables are one 0/1 choice for each allowed value, how far each number is along its
    interval, and last the lowest sum.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    from .solver_output import silenced

    places, values = np.nonzero(box.allowed[scores.support])
    ends = scores.ends(box)
    levels = scores.levels(ends)
    is_number = scores.is_number[places] & (values == NUMBER)
    numbers = places[is_number]
    choices = sums.tables[:, places, values] + is_number * (sums.slopes * levels[0])[:, places]
    slides = (sums.slopes * (levels[1] - levels[0]))[:, numbers]
    if choices.size + slides.size > MAX_COEFFICIENTS:
        return UNKNOWN
    # Each feature's first term moves into the offsets, which keeps the coefficients small.
    firsts = choices[:, places.searchsorted(np.arange(len(scores.support)))]
    leads = np.hstack([choices - firsts[:, places], slides, -np.ones((len(choices), 1))])
    variables = sparse.eye_array(leads.shape[1], format="csr")
    slide_columns = len(places) + np.arange(len(numbers))
    one_each = sparse.csr_array(
        (np.ones(len(places)), (places, np.arange(len(places)))),
        shape=(len(scores.support), leads.shape[1]),
    )
    only_as_number = variables[slide_columns] - variables[np.flatnonzero(is_number)]
    low = np.append(np.zeros(leads.shape[1] - 1), -margin - _TOLERANCE)
    high = np.append(np.ones(leads.shape[1] - 1), _CLEAR)
    with silenced():
        result = milp(
            -variables[[-1]].toarray()[0],
            integrality=np.arange(leads.shape[1]) < len(places),
            bounds=Bounds(low, high),
            constraints=[
                LinearConstraint(leads, -sums.offsets - firsts.sum(axis=1), np.inf),
                LinearConstraint(one_each, 1, 1),
                LinearConstraint(only_as_number, -np.inf, 0),
            ],
            options={"node_limit": MAX_NODES},
        )
    if result.x is None:
        return None if result.status == _INFEASIBLE else UNKNOWN
    codes = values[result.x[: len(places)] > 0.5].astype(np.float64)
    shares = np.zeros(len(codes))
    shares[numbers] = result.x[slide_columns]
    found = _numbers_at(scores, levels[0] + shares * (levels[1] - levels[0]), ends)
    return np.where(scores.is_number, np.where(codes == GAP, np.nan, found), codes)


def _numbers_at(scores: LinearScores, levels: Floats, ends: Floats) -> Floats:
    """Numbers between the ends that have these levels."""
    numbers = levels.copy()
    for place, bend in scores.bends.items():
        at_low, at_high = bend(ends[:, place])
        sign = 1 if at_low <= at_high else -1
        goal = sign * levels[place]
        numbers[place] = first_true(lambda x, b=bend, s=sign, g=goal: s * b(x) >= g)  # type: ignore[misc]
    return numbers.clip(ends[0], ends[1])
