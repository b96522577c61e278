"""The smallest change that takes one row out of some classes, over an engine's search."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.arrays import Codes, Floats, Indices, Mask
from .box import Box, differing
from .easing import ease_numbers, ease_values
from .hitting_sets import cheapest_hitting_set
from .outcomes import UNKNOWN, UndecidedError, Witness
from .row_search import RowSearch, dearest_first, drop_spare


class Change(NamedTuple):
    """The values after a change, and how short the change is proven to be."""

    values: Codes
    proven_smallest: bool
    proven_minimal: bool = True


def prefer_real(before: Codes, best: Codes, real: Codes, prices: Floats) -> Codes:
    """For rows of values: the `real` change, which makes no gap or (other), if it is as cheap."""
    best_price = differing(best, before) @ prices
    real_price = differing(real, before) @ prices
    is_as_cheap = (real_price > 0) & (real_price <= best_price)
    return np.where(is_as_cheap[..., None], real, best)


class ChangeSearch(RowSearch):
    """Finds values for which the row has none of the target classes."""

    def nearest_change(self, box: Box, costs: Floats | None) -> Change | None:
        """The cheapest change within a box that holds the row, or None if it has none.

        It keeps to real values where that costs nothing more, and moves each feature no further
        than it must.
        """
        change = self.cheapest_change(box, costs)
        if change is None:
            return None
        domain = box.domain
        if domain.is_binary:
            return change
        real_box = replace(box, allowed=box.allowed & (domain.is_real | self._row_box.allowed))
        if not real_box.contains(self.rows_with(change.values[None]))[0]:
            change = self._real_if_as_cheap(change, real_box, costs)
        allowed = box.allowed[self.features] & ~domain.is_number[self.features, None]
        real = domain.is_real[self.features]
        (values,) = ease_values(
            self.holds_at, self.values[None], change.values[None], allowed, real
        )
        if domain.has_numbers:
            values = ease_numbers(self, values, box)
        return change._replace(values=values)

    def _real_if_as_cheap(self, change: Change, real_box: Box, costs: Floats | None) -> Change:
        try:
            real = self.cheapest_change(real_box, costs)
        except UndecidedError:
            return change
        if real is None:
            return change
        values = prefer_real(self.values, change.values, real.values, self.prices(costs))
        return Change(values, change.proven_smallest, change.proven_smallest)

    def thorough(self) -> "ChangeSearch":
        """This search with a higher work limit, if it has one."""
        return self

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        """The cheapest change that `max_rounds` can find, or None if the box has none."""
        changeable = box.can_vary[self.features]
        outcome = self.search(self.box(changeable, box))
        if outcome is None:
            return None
        if outcome is UNKNOWN:
            raise UndecidedError(
                "the search reached its work limit, and neither found a change nor ruled one out."
            )
        prices = self.prices(costs)
        best = self._minimal_change(outcome, box, prices)
        best_price = prices[differing(best.values, self.values)].sum()
        reasons = [changeable]
        for _ in range(self.max_rounds if best.proven_minimal else 0):
            candidate = cheapest_hitting_set(reasons, prices, best_price)
            if candidate is None:
                return Change(best.values, proven_smallest=True)
            if candidate is UNKNOWN:
                break
            outcome = self.search(self.box(candidate, box))
            if isinstance(outcome, Witness):
                return Change(outcome.codes[self.features], proven_smallest=True)
            if outcome is UNKNOWN:
                break
            reasons.append(self._reason_among(changeable & ~candidate, box, prices))
        return best

    def _minimal_change(self, witness: Witness, box: Box, prices: Floats) -> Change:
        """Drop each feature that the others can do without, at any of their values."""
        values = self.restored(witness, prices)
        proven_minimal = True
        for place in dearest_first(prices):
            others = differing(values, self.values)
            if not others[place]:
                continue
            others[place] = False
            outcome = self.search(self.box(others, box))
            if isinstance(outcome, Witness):
                values = self.restored(outcome, prices)
            elif outcome is UNKNOWN:
                proven_minimal = False
        return Change(values, proven_smallest=False, proven_minimal=proven_minimal)

    def _reason_among(self, kept: Mask, box: Box, prices: Floats) -> Mask:
        """Few of these features, which hold the row in the target while the others vary."""

        def can_free(rest: Mask, _: Indices) -> bool:
            return self.search(self.box(~rest, box)) is None

        return drop_spare(kept, dearest_first(prices)[::-1], can_free)
