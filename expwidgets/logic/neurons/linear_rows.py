"""A linear model's smallest reasons and changes for one row, by the neuron's sorting.

Each is first solved with rounding in its favour, which bounds its size from below. It is proven
smallest if it also holds with rounding against it.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ..box import Box
from ..change_search import Change, ChangeSearch
from ..outcomes import Target, Witness
from ..reason_search import Kept, ReasonSearch
from . import covers
from .linear_program import Program
from .linear_scores import LinearScores, Sums

if TYPE_CHECKING:
    from ..row_query import RowQuery

_STEPS = 2**40


def _cheapest_cover(gains: Floats, needs: Floats, costs: Floats | None) -> tuple[Mask, bool]:
    """`covers.cheapest` in whole numbers, rounded so that no set that reaches the needs is lost."""
    unit = gains.sum(axis=1).max() / _STEPS or 1.0
    whole_needs = np.floor(needs.clip(0, gains.sum(axis=1)) / unit).astype(np.int64)
    return covers.cheapest(np.ceil(gains / unit).astype(np.int64), whole_needs, costs)


class LinearReasons(ReasonSearch):
    """For a row whose class is that every one of the `leads` is above zero."""

    def __init__(self, query: "RowQuery", scores: LinearScores, leads: Sums) -> None:
        super().__init__(query)
        worst, self._margin = scores.lowest(leads, query.scope)
        self._gains = (scores.terms(leads, self.values) - worst.terms).clip(min=0)
        self._needs = -leads.offsets - worst.terms.sum(axis=1)

    def _clearly_forces(self, kept: Mask) -> bool:
        return bool((self._gains @ kept > self._needs + self._margin).all())

    def forces(self, kept: Mask) -> bool:
        return self._clearly_forces(kept) or super().forces(kept)

    def freeing_order(self, costs: Floats | None) -> Indices:
        return np.argsort(self._gains.sum(axis=0) / self.prices(costs), kind="stable")

    def cheapest_reason(self, usable: Mask, costs: Floats | None) -> Kept:
        if not self._clearly_forces(usable):
            return super().cheapest_reason(usable, costs)
        gains = self._gains * usable
        bound, is_proven = _cheapest_cover(gains, self._needs - self._margin, costs)
        if self._clearly_forces(bound):
            return Kept(bound, is_proven)
        safe, _ = _cheapest_cover(gains, self._needs + 2 * self._margin, costs)
        if not self._clearly_forces(safe):
            safe = usable
        kept = self.minimal_reason(safe, costs)
        prices = self.prices(costs)
        is_cheapest = is_proven and prices[kept.mask].sum() <= prices[bound].sum()
        return Kept(kept.mask, bool(is_cheapest), bool(is_cheapest) or kept.proven_minimal)


class LinearChanges(ChangeSearch):
    """For a row that leaves its class once any of the `leads` falls below zero."""

    def __init__(self, query: "RowQuery", scores: LinearScores, leads: Sums) -> None:
        super().__init__(query, frozenset([query.class_index]))
        self._scores = scores
        self._leads = leads

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        worst, margin = self._scores.lowest(self._leads, box)
        terms = self._scores.terms(self._leads, self.values)
        drops = (terms - worst.terms).clip(min=0)
        needs = terms.sum(axis=1) + self._leads.offsets - margin
        prices = self.prices(costs)
        covered = {
            rival: _cheapest_cover(drops[[rival]], needs[[rival]], costs)
            for rival in np.flatnonzero(drops.sum(axis=1) >= needs).tolist()
        }
        if not covered:
            return None
        rival = min(covered, key=lambda rival: prices[covered[rival][0]].sum())
        values = np.where(covered[rival][0], worst.codes[rival], self.values)
        values = values.astype(self.values.dtype)
        if self.holds_at(values[None])[0]:
            return super().cheapest_change(box, costs)
        return Change(values, all(is_proven for _, is_proven in covered.values()))


class LinearTargetedChanges(ChangeSearch):
    """For a row that is to get the one class in which all the `leads` are above zero."""

    # Each round of the general search solves many programs.
    max_rounds = 0

    def __init__(
        self, query: "RowQuery", target: Target, scores: LinearScores, leads: Sums
    ) -> None:
        super().__init__(query, target)
        self._scores = scores
        self._leads = leads

    def cheapest_change(self, box: Box, costs: Floats | None) -> Change | None:
        program = Program(self._scores, self._leads, box)
        changed, is_proven = program.cheapest_change(self.values, self.prices(costs))
        if changed is None:
            return None if is_proven else super().cheapest_change(box, costs)
        outcome = self.search(self.box(changed, box))
        if not isinstance(outcome, Witness):
            return super().cheapest_change(box, costs)
        values = self.restored(outcome, self.prices(costs))
        return Change(values, is_proven, is_proven)
