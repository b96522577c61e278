"""The naive Bayes fit: one budget table for two classes, else one per class against the rest."""

import numpy as np

from ...data.arrays import Floats, Mask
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
        self._domain = domain
        kind = Symmetric if settings.method == "symmetric" else NaiveBayes
        class_indices = range(len(counts.classes)) if len(counts.classes) > 2 else [1]
        self._models: list[Likelihood] = [
            kind(counts.against_rest(class_index, settings.class_factors), settings.grade)
            for class_index in class_indices
        ]
        variables = np.arange(len(domain.variables))
        is_positive = np.array([model.signs[1:] > 0 for model in self._models])
        allowed = settings.signs[is_positive.astype(int), variables]
        if not domain.is_binary or settings.max_features is not None:
            gains = [
                model.terms(variables + 1, model.peaks[1:]) - model.terms(variables + 1, 0)
                for model in self._models
            ]
            allowed &= _most_telling(np.round(gains, 8), allowed, domain, settings.max_features)
        # The bias is always eligible.
        self._eligible = np.insert(allowed, 0, True, axis=1)

    def solve(self, budget: int) -> Solution:
        weights = []
        boundaries = []
        for model, eligible in zip(self._models, self._eligible, strict=True):
            units = best_units(model, eligible, budget)
            weights.append((model.signs * units)[1:])
            boundaries.append(model.boundary(units))
        scale = self._models[0].scale
        if len(self._models) == 1:
            return Solution.of_two_classes(weights[0], scale, boundaries[0])
        thresholds = np.rint(np.round(boundaries, 9)).astype(np.int64)
        return Solution(np.array(weights), thresholds, scale)

    def table(self, position: int, budget: int) -> BudgetTable:
        model = self._models[position]
        return BudgetTable.of(model, self._eligible[position], budget, self._domain.variables)


def _most_telling(gains: Floats, allowed: Mask, domain: Domain, max_features: int | None) -> Mask:
    """For each class, the best allowed variable of each of the best features."""
    chosen = np.zeros(gains.shape, bool)
    worth = np.zeros(len(domain.features))
    for position, class_gains in enumerate(gains):
        candidates = np.flatnonzero(allowed[position])
        best_first = candidates[np.argsort(-class_gains[candidates], kind="stable")]
        features, first = np.unique(domain.owners[best_first], return_index=True)
        chosen[position, best_first[first]] = True
        worth[features] += class_gains[best_first[first]]
    best_features = np.argsort(-worth, kind="stable")[:max_features]
    return chosen & np.isin(domain.owners, best_features)
