"""Answers sufficiency and counterfactual queries for one encoded row."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Codes, Floats, Label, Mask, Points
from . import chance_answers, listing
from .answers import Contrast, NoReasonError
from .background import Background
from .box import Box, differing
from .change_search import Change, ChangeSearch
from .outcomes import UndecidedError
from .reason import Reason
from .reason_search import Kept, ReasonSearch
from .row_search import RowSearch

if TYPE_CHECKING:
    from .engine import Engine


def _all_but(search: RowSearch, features: Sequence[int]) -> Mask:
    if not len(features):
        return np.ones(len(search.features), bool)
    return ~np.isin(search.features, features)


def _costs_for(search: RowSearch, costs: Floats | None) -> Floats | None:
    return None if costs is None else costs[search.features]


@dataclass(frozen=True, eq=False)
class RowQuery:
    """Features are positions in the domain, and costs have one entry for each.

    A sufficient reason is found in two steps. First come the fewest features. Then their
    conditions are widened, one after another, as far as the rule as a whole still holds.
    """

    engine: "Engine"
    row: Codes
    radius: float | None = None
    """The share of its range by which a free number may move. None is the whole range."""

    @cached_property
    def class_index(self) -> int:
        return int(self.engine.decide(self.row[None])[0])

    def prediction_of(self, row: Codes) -> Label:
        return self.engine.labels[self.engine.decide(row[None])[0]]

    @property
    def prediction(self) -> Label:
        return self.engine.labels[self.class_index]

    @property
    def claim(self) -> str:
        """What a reason for this row forces, in words."""
        return repr(self.prediction)

    @cached_property
    def scope(self) -> Box:
        """The inputs that the answers range over."""
        return Box.around(self.engine.domain, self.row, self.engine.support, self.radius)

    @cached_property
    def _reasons(self) -> ReasonSearch:
        return self.engine.reason_search(self)

    @cached_property
    def _changes(self) -> ChangeSearch:
        return self.engine.change_search(self, frozenset([self.class_index]))

    def _reason(self, kept: Kept) -> Reason:
        domain = self.engine.domain
        features = self._reasons.features.tolist()
        values = self._reasons.values.tolist()
        wider = self._reasons.widened(kept.mask)
        places = sorted(np.flatnonzero(kept.mask).tolist(), key=features.__getitem__)
        conditions = [wider.get(p) or domain.condition_of(features[p], values[p]) for p in places]
        return Reason(
            kept=tuple(features[place] for place in places),
            allowed=tuple(conditions),
            prediction=self.prediction,
            proven_smallest=kept.proven_smallest,
            domain=domain,
            proven_minimal=kept.proven_minimal,
            scope=self.scope if domain.has_numbers else None,
            cutoff=self.engine.regression_cutoff,
            radius=self.radius,
        )

    def sufficient(self, exclude: Sequence[int] = (), costs: Floats | None = None) -> Reason:
        search = self._reasons
        usable = _all_but(search, exclude)
        if len(exclude) and not search.forces(usable):
            found = self.contrastive(fixed=search.features[usable].tolist())
            raise NoReasonError(
                f"every sufficient reason needs an excluded feature: the prediction would be "
                f"{found.alternative!r} if {found}."
            )
        return self._reason(search.cheapest_reason(usable, _costs_for(search, costs)))

    def sufficient_reasons(self, exclude: Sequence[int] = ()) -> Iterator[Reason]:
        search = self._reasons
        usable = _all_but(search, exclude)
        if not search.forces(usable):
            return
        first = search.cheapest_reason(usable, None)
        for mask in listing.all_sufficient(search, usable, first.mask):
            is_smallest = first.proven_smallest and mask.sum() == first.mask.sum()
            is_minimal = first.proven_minimal or (mask != first.mask).any()
            yield self._reason(Kept(mask, bool(is_smallest), bool(is_minimal)))

    def count_sufficient(self, exclude: Sequence[int] = ()) -> tuple[int, Points]:
        """How many sufficient reasons there are, and how many hold each feature of the domain."""
        search = self._reasons
        total, per_place = listing.count_sufficient(search, _all_but(search, exclude))
        per_feature = np.zeros(len(self.row), object)
        per_feature[search.features] = per_place
        return int(total), per_feature

    def necessary(self) -> list[int]:
        return self._reasons.features[self._reasons.necessary()].tolist()

    def _contrast(self, search: ChangeSearch, change: Change) -> Contrast:
        after = search.rows_with(change.values[None])[0]
        changed = np.flatnonzero(differing(after, self.row))
        return Contrast(
            changed=tuple(changed.tolist()),
            values=tuple(after[changed].tolist()),
            prediction=self.prediction,
            alternative=self.prediction_of(after),
            proven_smallest=change.proven_smallest,
            domain=self.engine.domain,
            proven_minimal=change.proven_minimal,
        )

    def change_within(self, box: Box) -> Contrast | None:
        """The nearest input of another class in a box that holds the row.

        Raises UndecidedError if it is unknown whether there is one.
        """
        change = self._changes.nearest_change(box, None)
        return None if change is None else self._contrast(self._changes, change)

    @property
    def _limits(self) -> str:
        """How far numbers were let move, as the end of a sentence."""
        if self.radius is not None:
            return f", while numbers move by up to {100 * self.radius:g}% of their ranges"
        has_ranges = self.engine.domain.is_number & np.isfinite(self.engine.domain.ranges).any(0)
        return ", for numbers within their ranges" if has_ranges.any() else ""

    def contrastive(
        self, fixed: Sequence[int] = (), costs: Floats | None = None, class_index: int | None = None
    ) -> Contrast:
        """The cheapest change to this class, or to any other."""
        labels = self.engine.labels
        if class_index == self.class_index:
            raise NoReasonError(f"the prediction is {self.prediction!r} already.")
        if class_index is None or len(labels) == 2:
            search = self._changes
            outcome = f"alters the prediction {self.claim}"
        else:
            others = frozenset(range(len(labels))) - {class_index}
            search = self.engine.change_search(self, others)
            outcome = f"gives {labels[class_index]!r}"
        box = search.box(_all_but(search, fixed))
        change = search.nearest_change(box, _costs_for(search, costs))
        if change is None:
            scope = "the features that may change" if len(fixed) else "any input"
            raise NoReasonError(f"no change to {scope} {outcome}{self._limits}.")
        return self._contrast(search, change)

    def fewest_changes(self) -> float:
        """The size of the smallest change, by the most thorough search. Infinity if none exists."""
        search = self._changes.thorough()
        change = search.cheapest_change(search.box(_all_but(search, ())), None)
        if change is None:
            return math.inf
        if not change.proven_smallest:
            raise UndecidedError(
                "the search reached its work limit before it proved a row's change smallest. "
                "report(X) gives the changes that it finds, and says which are proven."
            )
        return float(differing(change.values, search.values).sum())

    def contrastive_reasons(self, fixed: Sequence[int] = ()) -> Iterator[Contrast]:
        search = self._changes
        changeable = _all_but(search, fixed)
        first = search.nearest_change(search.box(changeable), None)
        if first is None:
            return
        yield self._contrast(search, first)
        smallest = differing(first.values, search.values)
        every = listing.all_contrastive(self._reasons, search, changeable, smallest)
        next(every)
        for changed in every:
            change = search.nearest_change(search.box(changed), None)
            assert change is not None
            is_smallest = first.proven_smallest and changed.sum() == smallest.sum()
            yield self._contrast(search, Change(change.values, bool(is_smallest)))

    def probable(self, least: float, background: Background) -> Reason:
        return chance_answers.probable(self, least, background)
