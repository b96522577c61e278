"""A neuron's reasons and changes, straight from its weights.

A free feature takes its worst value against each rival class. So the kept features must gain, over
their own worst values, what the class needs against every rival.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask, Points
from ...data.conditions import Condition, Values
from ..box import Box
from ..change_search import Change, ChangeSearch
from ..reason_search import Kept, ReasonSearch
from ..row_query import RowQuery
from . import covers

_MOST_TABULATED = 20


@dataclass(frozen=True, eq=False)
class Contest:
    """What one class must do to win, over the features of a neuron's support.

    The methods take rows of values, (rows, features). One row is a batch of one.
    """

    features: Indices
    sizes: Indices
    """How many values each feature has."""
    gains: Points
    """Each value's lead over its feature's worst: (rivals, features, most values)."""
    needs: Points
    """What the gains must add up to: (rivals,)."""

    def held(self, values: Codes) -> Points:
        """The gain of each value given: (rivals, rows, features)."""
        return self.gains[:, np.arange(values.shape[-1]), values]

    def is_won(self, values: Codes) -> Mask:
        return covers.reached(self.gains, self.needs, values)

    def widen(self, values: Codes, kept: Mask) -> dict[tuple[int, int], Values]:
        """The values allowed at each kept (row, feature) that has more than two.

        The conditions share one slack, which the earlier columns spend first.
        """
        wider: dict[tuple[int, int], Values] = {}
        many_valued = np.flatnonzero(self.sizes > 2).tolist()
        if not many_valued:
            return wider
        held = self.held(values)
        slack = (held * kept).sum(axis=2) - self.needs[:, None]
        for place in many_valued:
            rows = np.flatnonzero(kept[:, place])
            losses = held[:, rows, place, None] - self.gains[:, None, place, : self.sizes[place]]
            allowed = (losses <= slack[:, rows, None]).all(axis=0)
            slack[:, rows] -= (losses * allowed).max(axis=2)
            for row, flags in zip(rows.tolist(), allowed.tolist(), strict=True):
                wider[row, place] = tuple(compress(range(len(flags)), flags))
        return wider

    def worst_values(self, rival: int, allowed: Mask) -> Indices:
        """Each feature's allowed value that gains least against a rival."""
        gains = self.gains[rival]
        return np.where(allowed, gains, gains.max(initial=0) + 1).argmin(axis=1)

    def cheapest_loss(
        self, rival: int, values: Codes, allowed: Mask, costs: Floats | None = None
    ) -> tuple[Codes, bool]:
        """The cheapest allowed changes that let a rival win, and whether that is proven.

        A row that has none stays as it is.
        """
        places = np.arange(len(self.features))
        held = self.gains[rival, places, values]
        worst = self.worst_values(rival, allowed)
        losses = np.maximum(held - self.gains[rival, places, worst], 0) * allowed.any(axis=1)
        needed = held.sum(axis=1, keepdims=True) - self.needs[rival] + 1
        is_possible = losses.sum(axis=1, keepdims=True) >= needed
        changed = covers.largest_gains(losses, needed) & is_possible
        proven = True
        if costs is not None:
            for row in np.flatnonzero(is_possible):
                changed[row], is_cheapest = covers.cheapest(losses[[row]], needed[row], costs)
                proven &= is_cheapest
        return np.where(changed, worst, values), proven

    def robustness(self, values: Codes) -> Floats:
        """The fewest features to change for some rival to win."""
        fewest = np.full(len(values), np.inf)
        places = np.arange(values.shape[1])
        for rival in np.flatnonzero(self.needs > 0):
            weakest_first = np.sort(self.gains[rival][places, values], axis=1)
            changes = (weakest_first.cumsum(axis=1) >= self.needs[rival]).sum(axis=1)
            fewest = np.minimum(fewest, changes)
        return fewest


class NeuronReasons(ReasonSearch):
    """A reason is a set of features whose gains cover every need."""

    def __init__(self, query: RowQuery, contest: Contest) -> None:
        super().__init__(query, contest.features)
        self._contest = contest
        self._held = contest.held(self.values)

    @cached_property
    def _slack(self) -> Points:
        return self._held.sum(axis=1) - self._contest.needs

    def forces(self, kept: Mask) -> bool:
        return bool((self._held[:, kept].sum(axis=1) >= self._contest.needs).all())

    def reason_within(self, usable: Mask) -> Mask | None:
        if not self.forces(usable):
            return None
        return covers.pruned(self._held, self._contest.needs, usable)

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        return Kept(*covers.cheapest(self._held * usable, self._contest.needs, costs))

    def widened(self, kept: Mask) -> dict[int, Condition]:
        wider = self._contest.widen(self.values[None], kept[None])
        return {place: values for (_, place), values in wider.items()}

    def necessary(self) -> Mask:
        return np.asarray((self._held > self._slack[:, None]).any(axis=0))

    def table(self) -> Mask | None:
        if len(self.values) > _MOST_TABULATED:
            return None
        return covers.table_of(self._held, self._contest.needs)

    def all_sets(self, usable: Mask, contrastive: bool) -> Iterator[Mask] | None:
        if len(self._contest.needs) > 1:
            return None
        need = self._slack[0] + 1 if contrastive else self._contest.needs[0]
        return covers.every_cover(self._held[0] * usable, need)

    def count(self, usable: Mask) -> tuple[int, list[int]] | None:
        if len(self._contest.needs) > 1:
            return None
        return covers.count_covers(self._held[0] * usable, int(self._contest.needs[0]))


class NeuronChanges(ChangeSearch):
    """A change to any other class is the cheapest of those that let one rival win."""

    def __init__(self, query: RowQuery, contest: Contest) -> None:
        super().__init__(query, frozenset([query.class_index]), contest.features)
        self._contest = contest

    def holds_at(self, values: Codes) -> Mask:
        return self._contest.is_won(values)

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        allowed = box.allowed[self.features]
        options = []
        proven = True
        for rival in range(len(self._contest.needs)):
            rows, is_cheapest = self._contest.cheapest_loss(
                rival, self.values[None], allowed, costs
            )
            proven &= is_cheapest
            if (rows[0] != self.values).any():
                options.append(rows[0])
        if not options:
            return None
        prices = self.prices(costs)
        return Change(min(options, key=lambda values: prices[values != self.values].sum()), proven)
