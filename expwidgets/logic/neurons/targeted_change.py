"""The nearest input that a neuron with several classes puts in a chosen one."""

import numpy as np

from ...data.arrays import Codes, Floats, Mask
from ..box import Box
from ..change_search import Change, ChangeSearch
from ..outcomes import Target, UndecidedError
from ..row_query import RowQuery
from . import solver
from .knapsack import Contest

_MOST_RETRIES = 50


def cheapest_win(contest: Contest, values: Codes, allowed: Mask, prices: Floats) -> Change | None:
    """The cheapest allowed change to `values` that wins the contest, which they lose.

    A change helps against some rivals and may hurt against others, so sorting will not do. An
    integer program picks at most one new value per feature.
    """
    from scipy.sparse import coo_array

    held = contest.held(values)
    steps = contest.gains - held[:, :, None]
    places, options = np.nonzero(allowed & (steps > 0).any(axis=0))
    if not len(places):
        return None
    steps, shortfall = solver.scaled(steps[:, places, options], contest.needs - held.sum(axis=1))
    one_per_feature = coo_array((np.ones(len(places)), (places, np.arange(len(places)))))
    constraints: list[solver.Constraint] = [(steps, shortfall, np.inf), (one_per_feature, 0, 1)]
    for _ in range(_MOST_RETRIES):
        taken, proven = solver.cheapest(prices[places] / prices.min(), 1, constraints)
        if taken is None and proven:
            return None
        if taken is None:
            break
        after = values.copy()
        after[places[taken > 0]] = options[taken > 0]
        if contest.is_won(after[None])[0]:
            return Change(after if proven else _pruned(contest, values, after), proven, proven)
        # In floats it reached the class, and in exact numbers it fell just short. Rule it out.
        constraints.append((2 * taken - 1, -np.inf, taken.sum() - 1))
    raise UndecidedError(
        "the search for a change to that class reached its limit with no answer. Ask for a "
        "change to any class, without label=."
    )


def _pruned(contest: Contest, before: Codes, after: Codes) -> Codes:
    for place in np.flatnonzero(after != before):
        fewer = after.copy()
        fewer[place] = before[place]
        if contest.is_won(fewer[None])[0]:
            return _pruned(contest, before, fewer)
    return after


class TargetedChange(ChangeSearch):
    """Changes into the one class that is not in the target. The contest is that class's."""

    def __init__(self, query: RowQuery, target: Target, contest: Contest) -> None:
        super().__init__(query, target, contest.features)
        self._contest = contest

    def holds_at(self, values: Codes) -> Mask:
        return ~self._contest.is_won(values)

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        allowed = box.allowed[self.features]
        return cheapest_win(self._contest, self.values, allowed, self.prices(costs))
