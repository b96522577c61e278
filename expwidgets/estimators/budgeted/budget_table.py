"""The dynamic programme that shares a budget out among parameters.

Each parameter's term is concave in its units. So the best use of k units is the k largest
one-unit gains, and a row of the table is the row above merged with one more sorted list.
"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from ...analysis.printing import Grid
from ...data.arrays import Floats, Indices, Integers, Mask
from ...limits import TooLargeError
from .likelihoods import Likelihood

MAX_CELLS = 20_000_000

# Gains are rounded to this many decimals, so that noise in the last bits breaks no tie.
_DECIMALS = 8
_FIRST_GAINS = 64


def _gains(model: Likelihood, parameters: Indices, count: int) -> Floats:
    """What each of the first `count` units adds: (parameters, count), falling along a row."""
    terms = model.terms(parameters[:, None], np.arange(count + 1))
    return np.minimum.accumulate(np.diff(terms).round(_DECIMALS), axis=1)


def _require_cells(rows: int, columns: int, way_out: str) -> None:
    if rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"this budget table has {rows:,} × {columns:,} cells, and the limit is "
            f"{MAX_CELLS:,}. {way_out}"
        )


def best_units(model: Likelihood, eligible: Mask, budget: int) -> Integers:
    """Each parameter's units in the best cell of the last row, found without the table."""
    parameters = np.flatnonzero(eligible)
    count = min(budget, int(np.ceil(model.peaks[parameters].max())))
    _require_cells(len(parameters), count, "Lower the grade or the budget.")
    gains = _gains(model, parameters, count).ravel()
    useful = np.flatnonzero(gains > 0)
    taken = useful[np.argsort(-gains[useful], kind="stable")[:budget]]
    return np.bincount(parameters[taken // max(count, 1)], minlength=len(eligible))


def _contending_gains(
    model: Likelihood, parameter: int, gains: Floats, row: Floats, budget: int
) -> Floats:
    """A parameter's first gains, extended until a further one could not enter the row.

    Few parameters place many units, so the later gains are computed only on need.
    """
    while 0 < len(gains) < budget and (len(row) < budget or gains[-1] > row[-len(gains)]):
        gains = _gains(model, np.array([parameter]), min(budget, 4 * len(gains)))[0]
    return gains


@dataclass(frozen=True, eq=False, repr=False)
class BudgetTable:
    """Cell (i, k) is the best log-likelihood when parameters 0 to i get exactly k units.

    Row i is the row above with `gains[i]` inserted as its steps `steps[i]`, cut to the budget.
    A tie goes to the earlier parameter. One that is not eligible for weight has no steps.

    Attributes
    ----------
    values : array (1 + variables, budget + 1)
        The cells. The first row is the bias's.
    names : tuple of str
        The parameter of each row.
    best_column : int
        The first best cell of the last row: the units that the fit spends.

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=2).fit(*ew.datasets.poster_example())
    >>> neuron.table_
                0        1        2
    bias  -277.26  -264.27  -270.64
    x0    -277.26  -264.27  -260.28
    x1    -277.26  -249.27  -236.28
    x2    -277.26  -249.27  -236.28
    """

    names: tuple[str, ...]
    signs: Integers
    budget: int
    baseline: float
    """The log-likelihood with no units spent."""
    steps: tuple[Indices, ...]
    gains: tuple[Floats, ...]
    best_column: int

    @staticmethod
    def of(
        model: Likelihood, eligible: Mask, budget: int, variables: tuple[str, ...]
    ) -> "BudgetTable":
        parameters = np.arange(len(model.signs))
        _require_cells(len(parameters), budget + 1, "Fit with a lower budget to see the table.")
        row = np.empty(0)
        steps = []
        gains = []
        for parameter, first in enumerate(_gains(model, parameters, min(budget, _FIRST_GAINS))):
            offered = first[:0]
            if eligible[parameter]:
                offered = _contending_gains(model, parameter, first, row, budget)
            after = np.searchsorted(-row, -offered, side="right")
            position = after + np.arange(len(offered))
            fits = position < budget
            row = np.insert(row, after[fits], offered[fits])[:budget]
            steps.append(position[fits])
            gains.append(offered[fits])
        baseline = float(model.terms(parameters, 0).sum())
        best = int((row > 0).sum())
        names = ("bias", *variables)
        return BudgetTable(names, model.signs, budget, baseline, tuple(steps), tuple(gains), best)

    @cached_property
    def values(self) -> Floats:
        """The table itself: (1 + variables, budget + 1), bias row first."""
        values = np.zeros((len(self.names), self.budget + 1))
        row = np.empty(0)
        for cells, steps, gains in zip(values, self.steps, self.gains, strict=True):
            row = np.insert(row, steps - np.arange(len(steps)), gains)[: self.budget]
            row.cumsum(out=cells[1:])
        values += self.baseline
        values.flags.writeable = False
        return values

    @cached_property
    def _takers(self) -> list[int]:
        """The parameters that get a unit in any column of the last row, last first."""
        left = self.budget
        takers = []
        for parameter in reversed(range(len(self.names))):
            units = int(self.steps[parameter].searchsorted(left))
            if units:
                left -= units
                takers.append(parameter)
        return takers

    def trace(self, column: int) -> Integers:
        """The back-trace from a cell of the last row.

        Parameters
        ----------
        column : int
            The number of units to share out.

        Returns
        -------
        int array (1 + variables,)
            The units that each parameter gets.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.table_.trace(4).tolist()
        [1, 1, 2, 0]
        """
        if not isinstance(column, Integral) or not 0 <= column <= self.budget:
            raise ValueError(f"the table has the columns 0 to {self.budget}, not {column!r}.")
        units = np.zeros(len(self.names), np.int64)
        left = int(column)
        for parameter in self._takers:
            units[parameter] = self.steps[parameter].searchsorted(left)
            left -= units[parameter]
        return units

    def parameters(self, budget: int) -> Integers:
        """The fit at a smaller budget.

        Parameters
        ----------
        budget : int

        Returns
        -------
        int array (1 + variables,)
            The signed bias and weights.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.table_.parameters(1).tolist()
        [0, 0, 1, 0]
        """
        return self.signs * self.trace(min(budget, self.best_column))

    def __repr__(self) -> str:
        rows = len(self.names)
        columns = self.budget + 1
        if rows > 16 or columns > 11:
            return f"BudgetTable({rows:,} parameters × {columns:,} budgets)"
        cells = np.char.mod("%.2f", self.values)
        width = np.char.str_len(cells).max()
        header = ["", *(str(column).rjust(width) for column in range(columns))]
        body = [[name, *row] for name, row in zip(self.names, cells.tolist(), strict=True)]
        return Grid([header, *body]).text()
