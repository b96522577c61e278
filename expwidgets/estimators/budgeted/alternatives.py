"""Near-best cards on other features than a given card's, under the same constraints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ...analysis.printing import Grid, Sheet
from ...data.arrays import Floats
from ...logic.neurons.neuron import Neuron
from ...progress import progress
from .encoded_rows import Training
from .logistic.local_search import one_thread
from .logistic.pool import without_each
from .logistic.refine import limits_of
from .neuron_state import NeuronState
from .solution import Solution

MOST_ALTERNATIVES = 1000
_MOST_NAMES = 4

Model = TypeVar("Model", bound=NeuronState)


class Alternatives(Sheet, list[Model], Generic[Model]):
    """A list of fitted neurons, best first. It prints as a table of how each differs.

    Attributes
    ----------
    log_loss, accuracy : array (alternatives,)
        On the rows that they were fitted on.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> others = ew.BudgetedNeuron(5, max_features=1).fit(X, y).alternatives(X, y)
    >>> others[0].neuron_.support.tolist(), others.accuracy.round(2).tolist()
    ([0], [0.75, 0.75])
    """

    def __init__(
        self, models: Sequence[Model], log_loss: Floats, accuracy: Floats, original: Neuron
    ) -> None:
        super().__init__(models)
        self.log_loss = log_loss
        self.accuracy = accuracy
        self._original = original

    def _names(self, these: Neuron, but_not: Neuron) -> str:
        positions = np.setdiff1d(these.support, but_not.support)
        names = [str(these.domain.features[f].name) for f in positions[:_MOST_NAMES]]
        if len(positions) > len(names):
            names.append(f"{len(positions) - len(names):,} more")
        return ", ".join(names)

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        if not self:
            return ["No card on other features was found."], []
        columns = {
            "Alternative": [str(position) for position in range(len(self))],
            "Drops": [self._names(self._original, model.neuron_) for model in self],
            "Adds": [self._names(model.neuron_, self._original) for model in self],
            "Log-loss": [f"{loss:.4f}" for loss in self.log_loss],
            "Accuracy": [f"{share:.1%}" for share in self.accuracy],
        }
        return [Grid.of(columns)], []


@dataclass(frozen=True)
class _Candidate:
    loss: float
    solution: Solution
    barred: frozenset[int]
    """The features that it, and the cards that are found from it, may not use."""


def _features_of(training: Training, solution: Solution) -> frozenset[int]:
    used = np.atleast_2d(solution.weights).any(axis=0)
    return frozenset(training.domain.owners[used].tolist())


def _neighbours(training: Training, parent: _Candidate, count: int) -> list[_Candidate]:
    """Cards that each do without one more feature: one of the `count` with the fewest points."""
    owners = training.domain.owners
    spent = np.bincount(owners, np.abs(np.atleast_2d(parent.solution.weights)).sum(axis=0))
    features = sorted(_features_of(training, parent.solution), key=lambda f: (spent[f], f))[:count]
    if not features:
        return []
    if training.settings.method == "logistic" and parent.solution.weights.ndim == 1:
        settings = training.settings_without(parent.barred)
        limits = limits_of(training.domain, training.rows, settings, parent.solution.weights)
        found = without_each(training.rows, limits, parent.solution, features, count)
        return [_Candidate(loss, card, parent.barred | {feature}) for feature, loss, card in found]
    candidates = []
    with progress(features, "Searching", "card") as steps:
        for feature in steps:
            barred = parent.barred | {feature}
            solution = training.solve_without(barred, parent.solution)
            candidates.append(_Candidate(training.log_loss(solution), solution, barred))
    return candidates


def find_alternatives(training: Training, solution: Solution, count: int) -> list[Solution]:
    """Up to `count` cards on different sets of features. Each lacks a feature of `solution`.

    The search goes on from the best card that it has not yet left, until it has enough.
    """
    best: dict[frozenset[int], _Candidate] = {}
    visited: set[frozenset[int]] = set()
    parent = _Candidate(0.0, solution, frozenset())
    with one_thread():
        while True:
            for candidate in _neighbours(training, parent, count):
                features = _features_of(training, candidate.solution)
                if features and (features not in best or candidate.loss < best[features].loss):
                    best[features] = candidate
            # Comparing in float32 keeps noise in the last bits from breaking a tie.
            ranked = sorted(best, key=lambda features: float(np.float32(best[features].loss)))
            waiting = [features for features in ranked if features not in visited]
            if len(best) >= count or not waiting:
                return [best[features].solution for features in ranked[:count]]
            visited.add(waiting[0])
            parent = best[waiting[0]]
