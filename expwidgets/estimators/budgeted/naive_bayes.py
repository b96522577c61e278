"""The naive Bayes fit: one budget table for two classes, else one per class against the rest."""

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from .budget_table import BudgetTable, best_units
from .counts import Counts
from .likelihoods import Likelihood, NaiveBayes, Symmetric
from .solution import Settings, Solution


class NaiveFit:
    """Solves one set of counts at any budget.

    A feature's variables are not independent, so only its most telling one may get weight. With
    `max_features`, only the most telling features may. Both are judged at unlimited budget.
    """

    def __init__(self, domain: Domain, counts: Counts, settings: Settings) -> None:
        self._domain, count = domain, len(counts.classes)
        kind = Symmetric if settings.method == "symmetric" else NaiveBayes
        self._models: list[Likelihood] = [
            kind(counts.against_rest(c, settings.class_factors), settings.grade)
            for c in (range(count) if count > 2 else [1])
        ]
        variables = np.arange(len(domain.variables))
        allowed = np.array([settings.signs[(m.signs[1:] > 0) * 1, variables] for m in self._models])
        if not domain.is_binary or settings.max_features is not None:
            gains = [
                m.terms(variables + 1, m.peaks[1:]) - m.terms(variables + 1, 0)
                for m in self._models
            ]
            allowed &= _most_telling(np.round(gains, 8), allowed, domain, settings.max_features)
        self._eligible = np.insert(allowed, 0, True, axis=1)

    def solve(self, budget: int) -> Solution:
        models = self._models
        units = [best_units(m, own, budget) for m, own in zip(models, self._eligible, strict=True)]
        weights = np.array([(m.signs * own)[1:] for m, own in zip(models, units, strict=True)])
        boundaries = [m.boundary(own) for m, own in zip(models, units, strict=True)]
        if len(models) == 1:
            return Solution.of_two_classes(weights[0], models[0].scale, boundaries[0])
        return Solution(weights, np.rint(np.round(boundaries, 9)).astype(np.int64), models[0].scale)

    def table(self, position: int, budget: int) -> BudgetTable:
        model, eligible = self._models[position], self._eligible[position]
        return BudgetTable.of(model, eligible, budget, self._domain.variables)


def _most_telling(gains: Array, allowed: Array, domain: Domain, most: int | None) -> Array:
    chosen, worth = np.zeros(gains.shape, bool), np.zeros(len(domain.features))
    for own, may, picked in zip(gains, allowed, chosen, strict=True):
        order = np.flatnonzero(may)[np.argsort(-own[may], kind="stable")]
        features, first = np.unique(domain.owners[order], return_index=True)
        picked[order[first]] = True
        worth[features] += own[order[first]]
    return chosen & np.isin(domain.owners, np.argsort(-worth, kind="stable")[:most])
