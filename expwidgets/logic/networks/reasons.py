"""Sufficient reasons for a network: which features to free first, and how hard to try."""

from functools import cached_property

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ...data.conditions import Condition
from ..box import Box
from ..outcomes import UNKNOWN
from ..reason_search import Kept, ReasonSearch
from ..row_query import RowQuery
from .attack import descend
from .bounds import Relaxation
from .freeing import with_freed
from .input_splitting import batch_size
from .row_search import NetworkRowSearch
from .shortening import shortened
from .speculation import widen_against_attack

FEW_FEATURES = 40
"""Up to this many, every feature gets a search of its own from the start."""

_ATTACK_STEPS = 2
_ATTACKED_CELLS = 2**18
_MOST_UNKNOWN = 3
# A few rounds cannot prove a reason smallest if it has more features that another might do without.
_MOST_OPEN_FEATURES = 5


class NetworkReasons(NetworkRowSearch, ReasonSearch):
    """Frees features in batches where there are many, and then one at a time."""

    max_rounds = 12

    def __init__(self, query: RowQuery) -> None:
        super().__init__(query)
        self._network = self.engine.fed.folded
        self._goal = self.engine.goal(self.target)
        self._freeing = self.freeing(query.scope)

    @cached_property
    def _movable(self) -> Box:
        """The row, with every feature that the network reads set free."""
        return self.box(np.ones(len(self.features), bool))

    def _attack_each(self, free: Mask, places: Indices, slopes: Floats) -> tuple[Mask, Floats]:
        """Free each of these features in turn, besides `free`, and look for a witness.

        Returns where there is one, and the lowest lead that was found.
        """
        slots = self._network.slots
        rivals = np.tile(np.arange(len(slopes)), len(places))
        masks = free | (places.repeat(len(slopes))[:, None] == np.arange(len(free)))
        regions = self._freeing.regions(masks)
        goal = self._goal.take(rivals)
        inputs, leads = descend(
            self._network, goal, regions, slopes[rivals], _ATTACK_STEPS, -np.inf
        )
        leads = leads.reshape(len(places), -1)
        lowest = leads.min(axis=1)
        is_needed = lowest <= 0
        if is_needed.any():
            worst = np.arange(len(places)) * len(slopes) + leads.argmin(axis=1)
            codes = slots.codes(inputs.take(worst[is_needed]), self._movable, self.query.row)
            is_needed[is_needed] = self.engine.decide(codes) != self.query.class_index
        return is_needed, lowest

    def _bounded_prefix(self, free: Mask, order: Indices) -> int:
        """How many of these features, from the first on, the bound alone can free."""
        order = order[: batch_size(self._network) // len(self._goal.offsets) or 1]
        masks = np.tile(free, (len(order), 1))
        masks[:, order] = np.tri(len(order), dtype=bool)
        relaxation = Relaxation(self._network, self._freeing.regions(masks))
        proven = np.flatnonzero(relaxation.proves(self._goal))
        return int(proven[-1]) + 1 if len(proven) else 0

    def _promising_first(
        self, free: Mask, waiting: Indices, slopes: Floats, costs: Floats | None
    ) -> Indices:
        """The waiting features that no attack shows to be needed, in the order to free them."""
        if not len(waiting):
            return waiting
        is_needed, leads = self._attack_each(free, waiting, slopes)
        order = np.lexsort([-leads, -self.prices(costs)[waiting]])
        return waiting[order[~is_needed[order]]]

    def _free_singly(self, free: Mask, costs: Floats | None, max_unknown: int) -> tuple[Kept, int]:
        """Free the feature that leaves the largest lead, until each that is left has a witness.

        Also returns how many are needed from the start, and so are in every reason that is left.
        """
        slopes = self._freeing.at_row().slopes
        waiting = self._promising_first(free, np.flatnonzero(~free), slopes, costs)
        necessary = np.count_nonzero(~free) - len(waiting)
        unknown = 0
        tries_prefix = True
        while len(waiting):
            count = self._bounded_prefix(free, waiting) if tries_prefix else 0
            tries_prefix = count > 1
            if not count:
                max_nodes = self.max_nodes // 8**unknown if unknown < max_unknown else 0
                outcome = self.search_with(self.box(with_freed(free, waiting[:1])), max_nodes)
                unknown += outcome is UNKNOWN
                count = int(outcome is None)
            if count:
                free = with_freed(free, waiting[:count])
                waiting = self._promising_first(free, waiting[count:], slopes, costs)
            else:
                waiting = waiting[1:]
        return Kept(~free, bool(free.all()), proven_minimal=not unknown), int(necessary)

    def _free_many(self, free: Mask, prices: Floats) -> Mask:
        freeing = self._freeing
        proven = freeing.grown(free, prices, freeing.bounded, freeing.at_row())
        if self.query.radius is not None and freeing.can_split_units:
            proven = shortened(freeing, free, proven, prices, lambda f: self.search_keeping(~f))
        return with_freed(free, proven)

    def _are_all_needed(self, free: Mask) -> bool:
        """Whether an attack shows that no other feature can be freed. The likeliest go first."""
        slack = self._freeing.attacked(free, self._freeing.at_row())
        left = (slack.leads[:, None] - self._freeing.harms(slack.slopes)).min(axis=0)
        order = np.argsort(-left)
        order = order[~free[order]]
        size = max(1, _ATTACKED_CELLS // slack.slopes.size)
        blocks = np.split(order, range(1, len(order), size)) if len(order) else []
        return all(self._attack_each(free, block, slack.slopes)[0].all() for block in blocks)

    def minimal_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        if not self._goal.offsets.size or not usable.any():
            return super().minimal_reason(usable, costs)
        if usable.sum() <= FEW_FEATURES:
            return self._free_singly(~usable, costs, _MOST_UNKNOWN)[0]
        free = self._free_many(~usable, self.prices(costs))
        if self.engine.has_many_features:
            return Kept(~free, bool(free.all()), self._are_all_needed(free))
        return self._free_singly(free, costs, 1)[0]

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        if not self._goal.offsets.size or not 0 < usable.sum() <= FEW_FEATURES:
            return self.minimal_reason(usable, costs)
        kept, necessary = self._free_singly(~usable, costs, _MOST_UNKNOWN)
        open_features = kept.mask.sum() - necessary
        if not kept.proven_minimal or open_features > _MOST_OPEN_FEATURES:
            return kept
        # Any reason holds the necessary features. If this minimal one has more, they are too few.
        if open_features <= (1 if costs is None else 0):
            return kept._replace(proven_smallest=True)
        return super().cheapest_reason(usable, costs)

    def widened(self, kept: Mask) -> dict[int, Condition]:
        if self.engine.has_many_features or not kept.any():
            return {}
        return widen_against_attack(self, self._freeing, kept)
