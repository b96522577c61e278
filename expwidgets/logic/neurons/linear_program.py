"""Inputs at which several linear sums are all above zero, by mixed-integer programs."""

from functools import partial

import numpy as np

from ...data.arrays import Codes, Floats, Mask
from ..box import GAP, NUMBER, Box
from ..outcomes import UNKNOWN, Unknown
from ..trees.floats import first_true
from .linear_scores import Bend, LinearScores, Sums
from .solver import MAX_COEFFICIENTS, MAX_NODES, MAX_WORK

# As shares of how far a sum can vary: what the solver's tolerances may hide, and a lead that is
# clear enough to stop at.
_TOLERANCE = 1e-6
_CLEAR = 1e-3
_OPTIMAL = 0
_INFEASIBLE = 2


class Program:
    """The condition that some sums are all above zero, over the inputs of a box.

    None, as an answer, is a proof that at every input some sum is below zero by more than rounding.
    """

    def __init__(self, scores: LinearScores, sums: Sums, box: Box) -> None:
        self._scores = scores
        self._best, margin = scores.lowest(sums.negated, box)
        highest = sums.offsets - self._best.terms.sum(axis=1)
        lowest = sums.offsets + scores.lowest(sums, box)[0].terms.sum(axis=1)
        self._is_hopeless = (highest < -margin).any()
        self._is_open = lowest <= margin
        spans = ((highest - lowest)[self._is_open] + margin).clip(min=1e-100)
        self._sums = sums.mixed(np.eye(len(lowest))[self._is_open] / spans[:, None])
        self._least = -margin / spans.min(initial=np.inf) - _TOLERANCE
        self._places, self._values = np.nonzero(box.allowed[scores.support])
        self._is_number = scores.is_number[self._places] & (self._values == NUMBER)
        self._ends = scores.ends(box)
        self._levels = scores.levels(self._ends)

    def best_input(self) -> Floats | Unknown | None:
        """The support's codes at an input where the lowest sum is about as high as can be."""
        if self._is_hopeless:
            return None
        if self._is_open.sum() <= 1:
            return self._best.codes[self._is_open.argmax()]
        amounts, is_proven = self._solve(None, None)
        if amounts is None:
            return None if is_proven else UNKNOWN
        choices, slides = np.split(amounts[:-1], [len(self._places)])
        values = self._values[choices > 0.5]
        shares = np.zeros(len(values))
        shares[self._places[self._is_number]] = slides
        low, high = self._levels
        numbers = self._numbers_at(low + shares * (high - low))
        return np.where(self._scores.is_number, np.where(values == GAP, np.nan, numbers), values)

    def cheapest_change(self, row: Codes, prices: Floats) -> tuple[Mask | None, bool]:
        """The cheapest features of a row to change, and whether it is proven that none are cheaper.

        Rounding counts in their favour, so they may fall a hair short.
        """
        if self._is_hopeless:
            return None, True
        amounts, is_proven = self._solve(row, prices)
        return None if amounts is None else amounts[-1 - len(row) : -1] < 0.5, is_proven

    def _solve(self, row: Codes | None, prices: Floats | None) -> tuple[Floats | None, bool]:
        """The variables' amounts, and whether they are proven best, or proven not to exist.

        The variables are a 0/1 choice for each allowed value, how far each number is along its
        interval, with a row a 0/1 choice for each feature to stay as it is, and the lowest sum.
        """
        from scipy import sparse
        from scipy.optimize import Bounds, LinearConstraint, milp

        from .solver_output import silenced

        sums = self._sums
        places = self._places
        numbers = places[self._is_number]
        low, high = self._levels
        choices = sums.tables[:, places, self._values]
        choices += self._is_number * (sums.slopes * low)[:, places]
        slides = (sums.slopes * (high - low))[:, numbers]
        if choices.size + slides.size > MAX_COEFFICIENTS:
            return None, False
        # Each feature's first term moves into the offsets, which keeps the coefficients small.
        firsts = choices[:, places.searchsorted(np.arange(len(low)))]
        stays = firsts[:, :0] if row is None else self._scores.terms(sums, row) - firsts
        leads = np.hstack([choices - firsts[:, places], slides, stays, -np.ones((len(stays), 1))])
        count = leads.shape[1]
        # For each choice its feature, and -1 for every other variable.
        owners = np.concatenate([places, -np.ones_like(numbers), np.arange(stays.shape[1]), [-1]])
        chosen = np.flatnonzero(owners >= 0)
        one_each = sparse.csr_array(
            (np.ones(len(chosen)), (owners[chosen], chosen)), (len(low), count)
        )
        variables = sparse.eye_array(count, format="csr")
        slide_rows = variables[len(places) + np.arange(len(numbers))]
        only_as_number = slide_rows - variables[np.flatnonzero(self._is_number)]
        objective = np.zeros(count)
        if prices is None:
            objective[-1] = -1
        else:
            objective[: len(places)] = prices[places] / prices.min()
        lows = np.append(np.zeros(count - 1), self._least)
        highs = np.append(np.ones(count - 1), _CLEAR)
        constraints = [
            LinearConstraint(leads, -sums.offsets - firsts.sum(axis=1), np.inf),
            LinearConstraint(one_each, 1, 1),
            LinearConstraint(only_as_number, -np.inf, 0),
        ]
        options = {"node_limit": min(MAX_NODES, MAX_WORK // (leads.size + 1)), "mip_rel_gap": 0}
        with silenced():
            result = milp(
                objective,
                integrality=owners >= 0,
                bounds=Bounds(lows, highs),
                constraints=constraints,
                options=options,
            )
        return result.x, result.status in (_OPTIMAL, _INFEASIBLE)

    def _numbers_at(self, levels: Floats) -> Floats:
        """Numbers of the box that have these levels."""
        numbers = levels.copy()
        for place, bend in self._scores.bends.items():
            rises = self._levels[0, place] <= self._levels[1, place]
            numbers[place] = first_true(partial(_has_reached, bend, levels[place], rises))
        return numbers.clip(*self._ends)


def _has_reached(bend: Bend, level: float, rises: bool, numbers: Floats) -> Mask:
    return bend(numbers) >= level if rises else bend(numbers) <= level
