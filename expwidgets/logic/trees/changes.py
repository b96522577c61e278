"""The cheapest change of an ensemble's class, by branch and bound over the sets of features."""

from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Indices, Integers
from ..box import Box, differing
from ..change_search import Change, ChangeSearch
from ..outcomes import UNKNOWN, Outcome, Target, UndecidedError, Witness
from ..row_query import RowQuery
from .gain_loops import add_gains
from .routing_loops import BITS

if TYPE_CHECKING:
    from .engine import TreeEngine

CHANGE_WORK = 100_000_000
"""The nodes that may be visited in proving a change cheapest."""

# A step in Python takes about as long as visiting this many nodes.
_STEP_WORK = 10_000
_MOST_CHANGES = 200
# Equal sums of floats can differ in their last bits.
_HAIR = 1e-12


def _most_gained(gains: Floats, prices: Floats, budget: float) -> Floats:
    """For each lead, a bound on the gains of features within a budget."""
    order = np.argsort(-gains / prices, axis=1)
    ranked = prices[order]
    shares = np.clip((budget - ranked.cumsum(axis=1)) / ranked + 1, 0, 1)
    return (np.take_along_axis(gains, order, axis=1) * shares).sum(axis=1)


class _BudgetedSearch:
    """Looks for a witness in a box that differs from the row on features within a budget."""

    def __init__(self, changes: "TreeChanges", box: Box, costs: Floats | None) -> None:
        engine = changes.tree_engine
        grid = engine.ensemble.grid
        self.room = engine.ensemble.gain_space
        self.box = box
        self.row = changes.query.row
        self.at_row = grid.region_at(self.row)
        self.scope = grid.region(box)
        self.search = engine.goal_search(changes.target, CHANGE_WORK)
        self.prices = np.full(len(self.row), np.inf)
        self.prices[changes.features] = changes.prices(costs)
        self.prices[(self.scope == self.at_row).all(axis=1)] = np.inf
        self.is_uniform = costs is None

    def within(self, budget: float) -> Outcome:
        for goal in range(len(self.search.goals.starts) - 1):
            outcome = self._extend(goal, self.at_row, self.prices.copy(), budget * (1 + _HAIR))
            if outcome is not None:
                return outcome
        return None

    def _gains(self, goal: int, region: Integers, prices: Floats, budget: float) -> Floats:
        """Each feature's gains, and in the last column what each lead lacks with no change."""
        search = self.search
        first, end = search.goals.starts[goal : goal + 2, 1]
        gains = np.zeros((end - first, len(prices) + 1))
        search.work_left -= _STEP_WORK + add_gains(
            search.space, self.room, search.goals, goal, region, self.scope, prices, budget, gains
        )
        gains[:, -1] = search.goals.needs[first:end] - gains[:, -1]
        return gains

    def _extend(self, goal: int, region: Integers, prices: Floats, budget: float) -> Outcome:
        """Free one more feature in each way that may help. One that was tried then stays fixed."""
        changes = np.count_nonzero((region != self.at_row).any(axis=1))
        if self.search.work_left < 0 or changes > _MOST_CHANGES:
            return UNKNOWN
        table = self._gains(goal, region, prices, budget)
        lacking = table[:, -1] - _HAIR * np.abs(table[:, -1])
        options = np.flatnonzero(prices <= budget)
        gains = table[:, options]
        order = self._order(gains, lacking, prices[options])
        options = options[order]
        gains = gains[:, order]
        for rank, feature in enumerate(options.tolist()):
            if (self._bound(gains[:, rank:], prices[options[rank:]], budget) < lacking).any():
                break
            wider = region.copy()
            wider[feature] = self.scope[feature]
            left = budget - prices[feature]
            prices[feature] = np.inf
            outcome = None
            if (gains[:, rank] >= lacking).all():
                self.search.work_left -= _STEP_WORK
                outcome = self.search(wider, self.box, self.row)
            if outcome is None and left >= prices.min():
                outcome = self._extend(goal, wider, prices.copy(), left)
            if outcome is not None:
                return outcome
        return None

    @staticmethod
    def _order(gains: Floats, lacking: Floats, prices: Floats) -> Indices:
        helps = gains[0] if len(gains) == 1 else np.maximum(lacking, 1e-9) @ gains
        return np.argsort(-helps / prices, kind="stable")

    def _bound(self, gains: Floats, prices: Floats, budget: float) -> Floats:
        if self.is_uniform and len(gains) == 1:
            return gains[:, : int(budget)].sum(axis=1)
        return _most_gained(gains, prices, budget)


class TreeChanges(ChangeSearch):
    """Raises a budget until some change is within it, and then lowers it until none is."""

    def __init__(self, query: RowQuery, target: Target, engine: "TreeEngine") -> None:
        super().__init__(query, target)
        self.tree_engine = engine

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        """Nobody can act on a change into a sliver, so another that is as cheap comes first."""
        change = self._cheapest(_BudgetedSearch(self, box, costs), costs)
        grid = self.tree_engine.ensemble.grid
        if change is None or not grid.has_unordered:
            return change
        budgeted = _BudgetedSearch(self, box, costs)
        slivers = grid.slivers & ~budgeted.at_row[:, BITS:]
        after = self.rows_with(change.values[None])[0]
        if not (grid.region_at(after)[:, BITS:] & slivers).any():
            return change
        budgeted.scope[:, BITS:] &= ~slivers
        outcome = budgeted.within(budgeted.prices[differing(after, self.query.row)].sum())
        if isinstance(outcome, Witness):
            return Change(
                outcome.codes[self.features], change.proven_smallest, change.proven_smallest
            )
        return change

    def _cheapest(self, budgeted: _BudgetedSearch, costs: Floats | None) -> Change | None:
        box = budgeted.box
        prices = budgeted.prices[np.isfinite(budgeted.prices)]
        if not len(prices):
            return None
        budget = prices.min()
        outcome = budgeted.within(budget)
        if isinstance(outcome, Witness):
            return Change(outcome.codes[self.features], proven_smallest=True)

        best = self.tree_engine.goal_search(self.target)(budgeted.scope, box, self.query.row)
        if best is None:
            return None
        while outcome is None and budget < prices.sum():
            budget = budget + 1 if costs is None else 1.5 * budget
            outcome = budgeted.within(budget)
        while isinstance(outcome, Witness):
            best = outcome
            price = budgeted.prices[differing(best.codes, self.query.row)].sum()
            # With no costs, the last budget was one feature less, and held no change.
            outcome = None if costs is None else budgeted.within(price * (1 - 3 * _HAIR))
            if outcome is None:
                return Change(best.codes[self.features], proven_smallest=True)
        if best is UNKNOWN:
            raise UndecidedError(
                "the search reached its work limit, and neither found a change nor ruled one out."
            )
        return self._minimal_change(best, box, self.prices(costs))
