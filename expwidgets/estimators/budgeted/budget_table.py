"""The dynamic programme that shares a budget out among parameters.

Each parameter's term is concave in its units. So the best use of k units is the k largest
one-unit gains, and a row of the table is the row above merged with one more sorted list.
"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from ...data.arrays import Array
from ...limits import TooLargeError
from .likelihoods import Likelihood

MAX_CELLS = 20_000_000

# Gains are rounded to this many decimals, so that noise in the last bits breaks no tie.
_DECIMALS = 8


def _gains(model: Likelihood, parameters: Array, count: int) -> Array:
    """What each of the first `count` units adds: (parameters, count), falling along a row."""
    terms = model.terms(parameters[:, None], np.arange(count + 1))
    return np.minimum.accumulate(np.diff(terms).round(_DECIMALS), axis=1)


def _require_cells(rows: int, columns: int, way_out: str) -> None:
    if rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"this budget table has {rows:,} × {columns:,} cells, and the limit is "
            f"{MAX_CELLS:,}. {way_out}"
        )


def best_units(model: Likelihood, eligible: Array, budget: int) -> Array:
    """Each parameter's units in the best cell of the last row, found without the table."""
    parameters = np.flatnonzero(eligible)
    count = min(budget, int(np.ceil(model.peaks[parameters].max())))
    _require_cells(len(parameters), count, "Lower the grade or the budget.")
    gains = _gains(model, parameters, count).ravel()
    useful = np.flatnonzero(gains > 0)
    taken = useful[np.argsort(-gains[useful], kind="stable")[:budget]]
    return np.bincount(parameters[taken // max(count, 1)], minlength=len(eligible))


@dataclass(frozen=True, eq=False, repr=False)
class BudgetTable:
    """Cell (i, k) is the best log-likelihood when parameters 0 to i get exactly k units.

    Row i is the row above with `gains[i]` inserted as its steps `steps[i]`, cut to the budget.
    A tie goes to the earlier parameter. One that is not eligible for weight has no steps.
    """

    names: tuple[str, ...]
    signs: Array
    budget: int
    baseline: float
    """The log-likelihood with no units spent."""
    steps: tuple[Array, ...]
    gains: tuple[Array, ...]
    best_column: int
    """The first best cell of the last row: the units that the fit spends."""

    @staticmethod
    def of(
        model: Likelihood, eligible: Array, budget: int, variables: tuple[str, ...]
    ) -> "BudgetTable":
        parameters = np.arange(len(model.signs))
        _require_cells(len(parameters), budget + 1, "Fit with a lower budget to see the table.")
        row, steps, gains = np.empty(0), [], []
        for parameter, own in enumerate(_gains(model, parameters, min(budget, 64))):
            # Few parameters place many units, so the later gains are computed only on need.
            own = own if eligible[parameter] else own[:0]
            while 0 < len(own) < budget and (len(row) < budget or own[-1] > row[-len(own)]):
                own = _gains(model, parameters[[parameter]], min(budget, 4 * len(own)))[0]
            after = np.searchsorted(-row, -own, side="right")
            position = after + np.arange(len(own))
            fits = position < budget
            row = np.insert(row, after[fits], own[fits])[:budget]
            steps.append(position[fits])
            gains.append(own[fits])
        baseline = float(model.terms(parameters, 0).sum())
        best = int((row > 0).sum())
        names = ("bias", *variables)
        return BudgetTable(names, model.signs, budget, baseline, tuple(steps), tuple(gains), best)

    @cached_property
    def values(self) -> Array:
        """The table itself: (1 + variables, budget + 1), bias row first."""
        values, row = np.zeros((len(self.names), self.budget + 1)), np.empty(0)
        for cells, steps, gains in zip(values, self.steps, self.gains, strict=True):
            row = np.insert(row, steps - np.arange(len(steps)), gains)[: self.budget]
            row.cumsum(out=cells[1:])
        values += self.baseline
        values.flags.writeable = False
        return values

    @cached_property
    def _takers(self) -> list[int]:
        """The parameters that get a unit in any column of the last row, last first."""
        left, takers = self.budget, []
        for parameter in reversed(range(len(self.names))):
            if units := int(self.steps[parameter].searchsorted(left)):
                left -= units
                takers.append(parameter)
        return takers

    def trace(self, column: int) -> Array:
        """The back-trace from this cell of the last row: the units that each parameter gets."""
        if not isinstance(column, Integral) or not 0 <= column <= self.budget:
            raise ValueError(f"the table has the columns 0 to {self.budget}, not {column!r}.")
        units, left = np.zeros(len(self.names), np.int64), int(column)
        for parameter in self._takers:
            units[parameter] = self.steps[parameter].searchsorted(left)
            left -= units[parameter]
        return units

    def parameters(self, budget: int) -> Array:
        """The signed bias and weights that a fit with this smaller budget has."""
        return self.signs * self.trace(min(budget, self.best_column))

    def __repr__(self) -> str:
        rows, columns = len(self.names), self.budget + 1
        if rows > 16 or columns > 11:
            return f"BudgetTable({rows:,} parameters × {columns:,} budgets)"
        cells = [["", *map(str, range(columns))]]
        cells += [
            [name, *(f"{value:.2f}" for value in row)]
            for name, row in zip(self.names, self.values, strict=True)
        ]
        left = max(len(row[0]) for row in cells)
        width = 2 + max(len(cell) for row in cells for cell in row[1:])
        return "\n".join(
            row[0].ljust(left) + "".join(cell.rjust(width) for cell in row[1:]) for row in cells
        )
