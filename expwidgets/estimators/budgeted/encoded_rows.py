"""Encoded training rows, which can be solved at one budget after another."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Integers, Labels
from ...data.domain import Domain
from ...data.table import Table
from ...data.wording import plain
from .counts import Counts
from .logistic.pool import calibrated
from .logistic.refine import limits_of, refine
from .logistic.rows import Rows
from .logistic.softmax import share_a_scale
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

    @staticmethod
    def of(
        domain: Domain,
        table: Table,
        classes: Labels,
        class_indices: Indices,
        weights: Floats | None,
        settings_for: Callable[[Counts], Settings],
    ) -> "Training":
        if weights is not None and not weights.all():
            # Rows with no weight did not shape the domain, and may lie outside it.
            counted = np.flatnonzero(weights)
            table = table.take(counted)
            class_indices = class_indices[counted]
            weights = weights[counted]
        codes = domain.encode(table)
        counts = Counts.of(domain, codes, classes, class_indices, weights)
        if not counts.rows.all():
            label = plain(classes[counts.rows.argmin()])
            raise ValueError(f"class {label!r} has no weight. Each class needs rows that count.")
        return Training(domain, codes, class_indices, weights, counts, settings_for(counts))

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
    def rows(self) -> Rows:
        classes = len(self.counts.classes)
        return Rows.of(self.domain, self.codes, self.class_indices, self.row_weights, classes)

    def solve(self, budget: int, n_jobs: int | None = None) -> Solution:
        """The fit at a budget. It does not depend on which other budgets were solved."""
        start = self._naive.solve(budget)
        if self.settings.method != "logistic":
            return start
        settings = replace(self.settings, budget=budget)
        return refine(self.domain, self.rows, settings, start.weights, False, n_jobs)

    def solve_from(self, smaller: Solution | None, budget: int) -> Solution:
        """A quicker fit, whose search starts from the answer at a smaller budget.

        It can differ from `solve`, so it serves to score budgets and never becomes a user's model.
        """
        if self.settings.method != "logistic" or smaller is None or not smaller.weights.any():
            return self.solve(budget)
        settings = replace(self.settings, budget=budget)
        return refine(self.domain, self.rows, settings, smaller.weights, True, None)

    def settings_without(self, features: Collection[int]) -> Settings:
        is_allowed = ~np.isin(self.domain.owners, list(features))
        return replace(self.settings, signs=self.settings.signs & is_allowed)

    def solve_without(self, features: Collection[int], near: Solution) -> Solution:
        """A fit that gives these features no points. A logistic one starts from `near`."""
        settings = self.settings_without(features)
        if settings.method != "logistic":
            return NaiveFit(self.domain, self.counts, settings).solve(settings.budget)
        start = near.weights * settings.signs.any(axis=0)
        return refine(self.domain, self.rows, settings, start, True, None)

    def calibrate(self, weights: Integers) -> Solution:
        """These points, with the calibration and the thresholds that suit the rows best."""
        if weights.ndim == 1:
            return calibrated(self.rows, weights)
        limits = limits_of(self.domain, self.rows, self.settings, weights)
        return share_a_scale(self.rows, limits, weights, sweeps=0)

    def log_loss(self, solution: Solution) -> float:
        """The log-loss on the rows, with their weights."""
        card = solution.card(self.domain, self.counts.classes)
        return card.measure(self.codes, self.class_indices, self.row_weights)[0]
