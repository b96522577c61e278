"""Encoded training rows, which can be solved at one budget after another."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...data.arrays import Codes, Floats, Indices
from ...data.domain import Domain
from .counts import Counts
from .logistic.refine import refine
from .logistic.rows import Rows
from .naive_bayes import NaiveFit
from .solution import Settings, Solution


@dataclass(frozen=True, eq=False)
class Training:
    domain: Domain
    codes: Codes
    class_indices: Indices
    sample_weights: Floats | None
    counts: Counts
    settings: Settings

    def on(self, rows: Indices) -> "Training":
        """The same problem on some of the rows."""
        codes = self.codes[rows]
        class_indices = self.class_indices[rows]
        weights = None if self.sample_weights is None else self.sample_weights[rows]
        counts = Counts.of(self.domain, codes, self.counts.classes, class_indices, weights)
        return Training(self.domain, codes, class_indices, weights, counts, self.settings)

    @cached_property
    def row_weights(self) -> Floats:
        """Each row's sample weight times its class weight."""
        factors = self.settings.class_factors[self.class_indices]
        return factors if self.sample_weights is None else factors * self.sample_weights

    @cached_property
    def _naive(self) -> NaiveFit:
        return NaiveFit(self.domain, self.counts, self.settings)

    @cached_property
    def _rows(self) -> Rows:
        classes = len(self.counts.classes)
        return Rows.of(self.domain, self.codes, self.class_indices, self.row_weights, classes)

    def solve(self, budget: int, n_jobs: int | None = None) -> Solution:
        """The fit at a budget. It does not depend on which other budgets were solved."""
        start = self._naive.solve(budget)
        if self.settings.method != "logistic":
            return start
        settings = replace(self.settings, budget=budget)
        return refine(self.domain, self._rows, settings, start.weights, False, n_jobs)

    def solve_from(self, smaller: Solution | None, budget: int) -> Solution:
        """A quicker fit, whose search starts from the answer at a smaller budget.

        It can differ from `solve`, so it serves to score budgets and never becomes a user's model.
        """
        if self.settings.method != "logistic" or smaller is None or not smaller.weights.any():
            return self.solve(budget)
        settings = replace(self.settings, budget=budget)
        return refine(self.domain, self._rows, settings, smaller.weights, True, None)
