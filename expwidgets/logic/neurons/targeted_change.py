"""The nearest input that a neuron with several classes puts in a chosen one."""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Array
from ...limits import TooLargeError
from . import covers, solver

_MOST_RETRIES = 50


@dataclass(frozen=True, eq=False)
class Pursuit:
    """A `Start` over a neuron's support. The gains and needs are those of the class wanted."""

    features: Array
    values: Array
    gains: Array
    needs: Array

    def holds_at(self, values: Array) -> Array:
        return ~covers.reached(self.gains, self.needs, values)

    def cheapest_change(self, allowed: Array, costs: Array | None) -> tuple[Array, bool] | None:
        """A change helps against some rivals and may hurt against others, so sorting will not do:
        an integer program picks at most one new value per feature."""
        from scipy.sparse import coo_array

        held = self.gains[:, np.arange(len(self.values)), self.values]
        steps = self.gains - held[:, :, None]
        owners, options = np.nonzero(allowed & (steps > 0).any(axis=0))
        if not len(owners):
            return None
        steps, short = solver.scaled(steps[:, owners, options], self.needs - held.sum(axis=1))
        one_each = coo_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
        rows = [(steps, short, np.inf), (one_each, 0, 1)]
        prices = np.ones(len(owners)) if costs is None else costs[owners] / costs.min()
        for _ in range(_MOST_RETRIES):
            taken, proven = solver.cheapest(prices, 1, rows)
            if taken is None:
                if proven:
                    return None
                break
            values = self.values.copy()
            values[owners[taken > 0]] = options[taken > 0]
            if not self.holds_at(values[None])[0]:
                return values if proven else self._pruned(values), proven
            # In floats it reached the class, and in exact numbers it fell a hair short.
            rows.append((2 * taken - 1, -np.inf, taken.sum() - 1))
        raise TooLargeError(
            "the search for a change to that class reached its limit with no answer. Ask for a "
            "change to any class, without label=."
        )

    def _pruned(self, values: Array) -> Array:
        for feature in np.flatnonzero(values != self.values):
            fewer = values.copy()
            fewer[feature] = self.values[feature]
            if not self.holds_at(fewer[None])[0]:
                return self._pruned(fewer)
        return values
