"""What the searches around one row share: its boxes, and witnesses that the model confirms."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Codes, Floats, Indices, Mask
from .box import Box, differing
from .outcomes import UNKNOWN, Outcome, Target, Witness

if TYPE_CHECKING:
    from .engine import Engine
    from .row_query import RowQuery

# Up to this many features are tried one at a time. More are tried in halving batches.
_TRIED_SINGLY = 32


def confirmed_search(engine: "Engine", box: Box, target: Target) -> Outcome:
    """The engine's search. A witness that the model's own decision denies counts as unknown."""
    outcome = engine.search(box, target)
    if not isinstance(outcome, Witness):
        return outcome
    codes = np.asarray(outcome.codes, engine.domain.code_dtype)
    if box.contains(codes) and int(engine.decide(codes[None])[0]) not in target:
        return Witness(codes)
    return UNKNOWN


def drop_spare(members: Mask, order: Indices, can_drop: Callable[[Mask, Indices], bool]) -> Mask:
    """Drop what can go from a set, in this order.

    `can_drop(rest, batch)` says whether the `rest` will do without the `batch`.
    """
    order = order[members[order]]
    batches = [order] if len(order) > _TRIED_SINGLY else list(order[::-1, None])
    while batches:
        batch = batches.pop()
        rest = members.copy()
        rest[batch] = False
        if can_drop(rest, batch):
            members = rest
        elif len(batch) > 1:
            batches += np.array_split(batch, 2)[::-1]
    return members


def dearest_first(prices: Floats) -> Indices:
    """The order in which to drop features: the dearest, and of equal ones the latest."""
    return np.argsort(prices, kind="stable")[::-1]


class RowSearch:
    """A search among the inputs that share some of one row's values.

    Masks, costs and values have an entry for each of `features`.
    """

    max_rounds = 200
    """How many candidates are tried in proving an answer smallest."""

    def __init__(self, query: "RowQuery", target: Target, features: Indices | None = None) -> None:
        self.query = query
        self.engine = query.engine
        self.target = target
        self.features = self.engine.support if features is None else features
        self.values = query.row[self.features]

    @cached_property
    def _row_box(self) -> Box:
        return Box.at(self.engine.domain, self.query.row)

    def box(self, free: Mask, scope: Box | None = None) -> Box:
        """The row, with these features free to take any value of the scope."""
        is_free = np.zeros(len(self.query.row), bool)
        is_free[self.features] = free
        return self._row_box.taking(is_free, scope or self.query.scope)

    def search(self, box: Box) -> Outcome:
        return confirmed_search(self.engine, box, self.target)

    def rows_with(self, values: Codes) -> Codes:
        """Copies of the row, with these values (rows, features) on `features`."""
        rows = self.query.row[None].repeat(len(values), axis=0)
        rows[:, self.features] = values
        return rows

    def holds_at(self, values: Codes) -> Mask:
        """Whether each of these rows of values still has a target class."""
        return np.isin(self.engine.decide(self.rows_with(values)), list(self.target))

    def prices(self, costs: Floats | None) -> Floats:
        return np.ones(len(self.features)) if costs is None else costs

    def restored(self, witness: Witness, prices: Floats) -> Codes:
        """A witness's values, with the row's own put back wherever it stays a witness."""
        values = witness.codes[self.features]

        def still_differs(changed: Mask, _: Indices) -> bool:
            return not self.holds_at(np.where(changed, values, self.values)[None])[0]

        changed = drop_spare(differing(values, self.values), dearest_first(prices), still_differs)
        return np.where(changed, values, self.values)
