"""What a network's searches around one row share."""

from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Codes, Floats, Mask
from ..box import Box, differing
from ..outcomes import Outcome, Witness
from ..row_search import RowSearch
from .freeing import Freeing

if TYPE_CHECKING:
    from .engine import BoundedEngine

_MOST_TRIED_SINGLY = 128


class NetworkRowSearch(RowSearch):
    """A search that has a limit of nodes, and evaluates its candidates in batches."""

    engine: "BoundedEngine"

    @property
    def max_nodes(self) -> int:
        return self.engine.max_nodes

    def freeing(self, scope: Box) -> Freeing:
        network = self.engine.fed.folded
        row = network.slots.region(self._row_box)
        return Freeing(network, self.engine.goal(self.target), row, network.slots.region(scope))

    def search(self, box: Box) -> Outcome:
        return self.search_with(box, self.max_nodes)

    def search_with(self, box: Box, max_nodes: int) -> Outcome:
        regions = self.engine.fed.folded.slots.region(box)
        return self.engine.search_regions(regions, box, self.target, max_nodes)

    def _leads(self, values: Codes, is_restored: Mask) -> Floats:
        """For each mask, the least lead once its features have the row's own values again."""
        fed = self.engine.fed
        rows = self.rows_with(np.where(is_restored, self.values, values))
        outputs = fed.network.forward(fed.feeds.inputs(rows))
        return self.engine.goal(self.target).leads(outputs).min(axis=1)

    def restored(self, witness: Witness, prices: Floats) -> Codes:
        """The dearest go back first, and of equal ones those that the witness needs least."""
        values = witness.codes[self.features]
        if differing(values, self.values).sum() > _MOST_TRIED_SINGLY:
            return super().restored(witness, prices)
        places = np.arange(len(values))
        while True:
            changed = np.flatnonzero(differing(values, self.values))
            singles = changed[:, None] == places
            leads = self._leads(values, singles)
            order = np.lexsort([leads, -prices[changed]])
            order = order[leads[order] < 0]
            if not len(order):
                break
            prefixes = singles[order].cumsum(axis=0) > 0
            longest = prefixes[0]
            if len(order) > 1:
                still_work = self._leads(values, prefixes[1:]) < 0
                longest = prefixes[np.append(still_work, False).argmin()]
            values = np.where(longest, self.values, values)
        # These leads are not the model's decisions. Near a tie, only those can tell.
        is_confirmed = self.engine.decide(self.rows_with(values[None]))[0] not in self.target
        return values if is_confirmed and leads.all() else super().restored(witness, prices)
