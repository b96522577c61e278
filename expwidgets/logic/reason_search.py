"""Sufficient reasons for one row, over an engine's search."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..data.arrays import Floats, Indices, Mask
from ..data.conditions import Condition
from .box import differing
from .hitting_sets import cheapest_hitting_set
from .outcomes import UNKNOWN, Outcome, UndecidedError, Witness
from .row_search import RowSearch, dearest_first, drop_spare
from .widening import widen

if TYPE_CHECKING:
    from .row_query import RowQuery


class Kept(NamedTuple):
    """Features that force a prediction, and how short that set is proven to be."""

    mask: Mask
    proven_smallest: bool
    proven_minimal: bool = True


class ReasonSearch(RowSearch):
    """Finds the features that force a row's class. Unknown keeps a feature in the reason."""

    def __init__(self, query: "RowQuery", features: Indices | None = None) -> None:
        super().__init__(query, frozenset([query.class_index]), features)

    def search_keeping(self, kept: Mask) -> Outcome:
        """Is there an input of another class that has the row's values on these features?"""
        return self.search(self.box(~kept))

    def forces(self, kept: Mask) -> bool:
        """Whether these features force the class. Raises UndecidedError if that is unknown."""
        if kept.all():
            return True
        outcome = self.search_keeping(kept)
        if outcome is UNKNOWN:
            raise UndecidedError(
                "the search reached its work limit, so it is unknown whether these features force "
                "the prediction. Ask for sufficient(x), which always holds, or use a smaller model."
            )
        return outcome is None

    def freeing_order(self, costs: Floats | None) -> Indices:
        """The order in which to try freeing the features."""
        return dearest_first(self.prices(costs))

    def minimal_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        """Free each feature that is proven spare. The usable features must force the class."""
        undecided: list[int] = []

        def can_free(rest: Mask, batch: Indices) -> bool:
            outcome = self.search_keeping(rest)
            if outcome is UNKNOWN and len(batch) == 1:
                undecided.append(batch[0])
            return outcome is None

        kept = drop_spare(usable, self.freeing_order(costs), can_free)
        return Kept(kept, proven_smallest=not kept.any(), proven_minimal=not undecided)

    def reason_within(self, usable: Mask) -> Mask | None:
        """Some minimal reason made of usable features, or None if they force nothing."""
        if not self.forces(usable):
            return None
        found = self.minimal_reason(usable, None)
        if not found.proven_minimal:
            raise UndecidedError(
                "the search reached its work limit before it proved a further reason minimal, so "
                "these may not be all. Ask for sufficient(x), or use a smaller model."
            )
        return found.mask

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        """The cheapest reason that `max_rounds` can find. The usable features must force."""
        best = self.minimal_reason(usable, costs)
        prices = self.prices(costs)
        changes: list[Mask] = []
        for _ in range(self.max_rounds if best.proven_minimal else 0):
            candidate = cheapest_hitting_set(changes, prices, prices[best.mask].sum())
            if candidate is None:
                return Kept(best.mask, proven_smallest=True)
            if candidate is UNKNOWN:
                break
            outcome = self.search_keeping(candidate)
            if outcome is None:
                return Kept(candidate, proven_smallest=True)
            if not isinstance(outcome, Witness):
                break
            changes.append(usable & differing(self.restored(outcome, prices), self.values))
        return best

    def widened(self, kept: Mask) -> dict[int, Condition]:
        """Wider conditions that still force the class together, by place in `features`."""
        return widen(self, kept)

    def necessary(self) -> Mask:
        """The features that are in every reason: each alone can change the class."""
        places = np.arange(len(self.features))
        return np.array([not self.forces(places != place) for place in places], bool)

    # Closed forms, which an engine may have. Without them, reasons are listed by search.

    def table(self) -> Mask | None:
        """`forces` for every subset of the features."""
        return None

    def all_sets(self, usable: Mask, contrastive: bool) -> Iterator[Mask] | None:
        """Every sufficient reason, or every contrastive one."""
        return None

    def count(self, usable: Mask) -> tuple[int, list[int]] | None:
        """The number of sufficient reasons, and the number that hold each feature."""
        return None
