"""Widening a network's reason against an attack, so that few boxes need a proof.

Widening asks about a hundred boxes. The last that passes holds all the others that did, so one
proof may do for all. If that proof fails, each step is proven as it is taken.
"""

import numpy as np

from ...data.arrays import Mask
from ...data.conditions import Condition
from ..box import Box
from ..outcomes import UNKNOWN, Outcome
from ..row_search import RowSearch
from ..widening import widen
from .attack import descend_from
from .freeing import Freeing
from .row_search import NetworkRowSearch
from .slots import Regions

_ATTACK_STEPS = 2
_CORNERS = 24
_CARRIED = 8
_MOST_GUESSED_FEATURES = 6
# The nodes of a whole search, divided by these, go to a whole rule and to one step.
_RULE_DIVISOR = 40
_STEP_DIVISOR = 200


def _added_part(old: Regions, new: Regions) -> Regions:
    """A box that holds what the new one adds to the old: a slab, if only one end has moved."""
    is_lower = new.low < old.low
    is_higher = new.high > old.high
    if is_lower.sum() + is_higher.sum() + (new.allowed != old.allowed).sum() != 1:
        return new
    low = np.where(is_higher, old.high, new.low)
    return Regions(low, np.where(is_lower, old.low, new.high), new.allowed)


class _Steps(RowSearch):
    """Passes a wider box if an attack fails in it. With `step_nodes`, it must be proven too.

    An attack starts from fixed corners, and from the worst inputs of the last box that passed.
    """

    def __init__(
        self, proofs: NetworkRowSearch, freeing: Freeing, kept: Mask, step_nodes: int | None
    ) -> None:
        super().__init__(proofs.query, proofs.target)
        self._prover = proofs.engine
        self._step_nodes = step_nodes
        self._network = freeing.network
        self._goal = freeing.goal
        slots = self._network.slots
        # RandomState's stream never changes between numpy versions.
        slopes = np.random.RandomState(0).randn(_CORNERS + _CARRIED, len(slots.features))
        self._starts = slots.corners(slopes, freeing.regions(np.ones_like(kept)))
        self._rivals = np.arange(len(slopes)) % len(self._goal.offsets)
        self._regions = freeing.regions(~kept)
        self.passed: Box | None = None

    def _withstands_attack(self, regions: Regions) -> bool:
        starts = self._network.slots.nearest(self._starts, regions)
        goal = self._goal.take(self._rivals)
        inputs, leads = descend_from(self._network, goal, regions, starts, _ATTACK_STEPS, 0.0)
        worst = leads.argsort()[:_CARRIED]
        if leads[worst[0]] <= 0:
            return False
        self._starts.at[_CORNERS:] = inputs.at[worst]
        self._starts.chosen[_CORNERS:] = inputs.chosen[worst]
        self._rivals[_CORNERS:] = self._rivals[worst]
        return True

    def search(self, box: Box) -> Outcome:
        regions = self._network.slots.region(box)
        if not self._withstands_attack(regions):
            return UNKNOWN
        if self._step_nodes is not None:
            added = _added_part(self._regions, regions)
            outcome = self._prover.search_regions(added, box, self.target, self._step_nodes)
            if outcome is UNKNOWN:
                # The steps that remain are no easier, since the rule only grows.
                self._step_nodes = self._step_nodes * 5 // 6
            if outcome is not None:
                return outcome
        self._regions = regions
        self.passed = box
        return None


def widen_against_attack(
    proofs: NetworkRowSearch, freeing: Freeing, kept: Mask
) -> dict[int, Condition]:
    """Proven conditions for the kept features, which must force the class."""
    if kept.sum() <= _MOST_GUESSED_FEATURES:
        guesses = _Steps(proofs, freeing, kept, None)
        conditions = widen(guesses, kept)
        rule = guesses.passed
        if rule is None or proofs.search_with(rule, proofs.max_nodes // _RULE_DIVISOR) is None:
            return conditions
    return widen(_Steps(proofs, freeing, kept, proofs.max_nodes // _STEP_DIVISOR), kept)
