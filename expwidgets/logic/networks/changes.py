"""Short changes for a network: a sparse attack finds one, and searches prove how short it is."""

import itertools
import math

import numpy as np

from ...data.arrays import Floats, Mask
from ..box import Box, differing
from ..change_search import Change, ChangeSearch
from ..outcomes import UNKNOWN, Outcome, Target, UndecidedError, Witness
from ..row_query import RowQuery
from .attack import descend
from .freeing import Freeing
from .row_search import NetworkRowSearch

_ATTACK_STEPS = 2
_MOST_GROWTHS = 60
_TINY = 1e-300


class NetworkChanges(NetworkRowSearch, ChangeSearch):
    """Changes the features that lower a lead most, and then tries every set of fewer."""

    max_rounds = 30
    most_batches = 1
    """How many batches of feature sets may be searched for a shorter change."""

    def __init__(self, query: RowQuery, target: Target) -> None:
        super().__init__(query, target)
        self._network = self.engine.fed.folded
        self._goal = self.engine.goal(target)

    @property
    def max_nodes(self) -> int:
        return self.engine.max_nodes // (50 if self.engine.has_many_features else 4)

    def thorough(self) -> ChangeSearch:
        return _ThoroughChanges(self.query, self.target)

    def _sparse_attack(self, freeing: Freeing, box: Box, prices: Floats) -> Witness | None:
        """For each rival, free more features until an attack succeeds. The cheapest set leads."""
        rivals = np.arange(len(self._goal.offsets))
        changeable = box.can_vary[self.features]
        free = np.zeros((len(rivals), len(changeable)), bool)
        slack = freeing.at_row()
        for _ in range(_MOST_GROWTHS):
            harms = freeing.harms(slack.slopes)
            is_waiting = changeable & ~free
            if not is_waiting.any():
                return None
            order = np.argsort(np.where(is_waiting, -harms / (prices + _TINY), np.inf), axis=1)
            # A batch takes a third of the lead, and at most doubles the set.
            taken = np.take_along_axis(harms * is_waiting, order, axis=1).cumsum(axis=1)
            is_added = taken < slack.leads[:, None] / 3
            is_added &= np.arange(len(changeable)) < free.sum(axis=1).min()
            is_added[:, 0] = True
            free[rivals[:, None], order] |= is_added & changeable[order]
            regions = freeing.regions(free)
            inputs, leads = descend(self._network, self._goal, regions, slack.slopes, _ATTACK_STEPS)
            if leads.min() <= 0:
                cheapest = np.where(leads <= 0, free @ prices, np.inf).argmin(axis=0, keepdims=True)
                codes = self._network.slots.codes(inputs.take(cheapest), box, self.query.row)
                if self.engine.decide(codes)[0] not in self.target:
                    return Witness(codes[0])
            slack = freeing.slack_at(inputs)
        return None

    def _search_subsets(self, freeing: Freeing, box: Box, changeable: Mask, size: int) -> Outcome:
        """Is there a change of at most this many features?"""
        places = np.flatnonzero(changeable).tolist()
        batch_size = self.max_nodes // 2 // len(self._goal.offsets)
        if math.comb(len(places), size) > batch_size * self.most_batches:
            return UNKNOWN
        subsets = itertools.combinations(places, size)
        while batch := list(itertools.islice(subsets, batch_size)):
            free = np.zeros((len(batch), len(changeable)), bool)
            np.put_along_axis(free, np.array(batch), True, axis=1)
            outcome = self.engine.search_regions(
                freeing.regions(free), box, self.target, self.max_nodes, self.query.row
            )
            if outcome is not None:
                return outcome
        return None

    def _first_witness(self, freeing: Freeing, box: Box, prices: Floats) -> Witness | None:
        outcome: Outcome = self._sparse_attack(freeing, box, prices)
        outcome = outcome or self.engine.search(box, self.target)
        if outcome is UNKNOWN:
            raise UndecidedError(
                "the search reached its work limit, and neither found a change nor ruled one out."
            )
        return outcome

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        changeable = box.can_vary[self.features]
        if not changeable.any() or not self._goal.offsets.size:
            return None
        if costs is not None and not self.engine.has_many_features:
            return super().cheapest_change(box, costs)
        box = self.box(changeable, box)
        prices = self.prices(costs)
        freeing = self.freeing(box)
        witness = self._first_witness(freeing, box, prices)
        if witness is None:
            return None
        while costs is None:
            values = self.restored(witness, prices)
            size = int(differing(values, self.values).sum())
            outcome = self._search_subsets(freeing, box, changeable, size - 1) if size > 1 else None
            if outcome is None:
                return Change(values, proven_smallest=True)
            if outcome is UNKNOWN:
                break
            witness = outcome
        return self._minimal_change(witness, box, prices)


class _ThoroughChanges(NetworkChanges):
    """Takes seconds, not milliseconds, to prove a change smallest."""

    most_batches = 50

    @property
    def max_nodes(self) -> int:
        return self.engine.max_nodes
