"""Encoded training rows, which can be solved at one budget after another."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...data.arrays import Array
from ...data.domain import Domain
from .counts import Counts
from .logistic.refine import refine
from .logistic.rows import Rows
from .naive_bayes import NaiveFit
from .solution import Settings, Solution


@dataclass(frozen=True, eq=False)
class Training:
    domain: Domain
    codes: Array
    positions: Array
    weights: Array | None
    counts: Counts
    settings: Settings

    def on(self, rows: Array) -> "Training":
        """The same problem on some of the rows."""
        codes, positions = self.codes[rows], self.positions[rows]
        weights = None if self.weights is None else self.weights[rows]
        counts = Counts.of(self.domain, codes, self.counts.classes, positions, weights)
        return Training(self.domain, codes, positions, weights, counts, self.settings)

    @cached_property
    def row_weights(self) -> Array:
        factors = self.settings.class_factors[self.positions]
        return factors if self.weights is None else factors * self.weights

    @cached_property
    def _naive(self) -> NaiveFit:
        return NaiveFit(self.domain, self.counts, self.settings)

    @cached_property
    def _rows(self) -> Rows:
        classes = len(self.counts.classes)
        return Rows.of(self.domain, self.codes, self.positions, self.row_weights, classes)

    def solve(
        self, budget: int, smaller: Solution | None = None, n_jobs: int | None = None
    ) -> Solution:
        """The fit at a budget. The search starts from the fit at a `smaller` one, if given."""
        if self.settings.method != "logistic":
            return self._naive.solve(budget)
        warm = smaller is not None and bool(smaller.weights.any())
        start = smaller if warm and smaller else self._naive.solve(budget)
        settings = replace(self.settings, budget=budget)
        return refine(self.domain, self._rows, settings, start.weights, warm, n_jobs)
