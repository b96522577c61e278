"""One neuron per budget, for much less than a fit each, and a cross-validated choice among them."""

import copy
from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.printing import Grid, Sheet
from ...data.arrays import Array
from ...encoding.targets import class_numbers, known_labels
from ...limits import TooLargeError
from ...logic.diagrams.circuit import circuit_of
from ...progress import progress, working
from .classifier import BudgetedNeuron, NeuronEstimator
from .encoded_rows import Training
from .naive_bayes import NaiveFit
from .parameters import check_budget
from .solution import Solution

BUDGETS = (2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
MAX_BUDGETS = 1000


def _rising(budgets: Any) -> list[int]:
    if isinstance(budgets, Sized) and len(budgets) > MAX_BUDGETS:
        raise TooLargeError(
            f"there are {len(budgets):,} budgets, and the limit is {MAX_BUDGETS:,}. Space them out."
        )
    if np.ndim(budgets) != 1 or not len(budgets):
        raise ValueError(f"budgets must be a list of whole numbers, not {budgets!r}.")
    return sorted({check_budget(budget) for budget in budgets})


def _solutions(training: Training, budgets: list[int], n_jobs: int | None) -> list[Solution]:
    """Each search goes on from the answer at the budget before."""
    solutions: list[Solution] = []
    with progress(budgets, "Budgets", "fit") as steps:
        for budget in steps:
            solutions.append(training.solve(budget, solutions[-1] if solutions else None, n_jobs))
    return solutions


@dataclass(frozen=True, eq=False, repr=False)
class BudgetPath(Sheet):
    budgets: Array
    models: tuple[BudgetedNeuron, ...]
    accuracy: Array
    log_loss: Array
    measured_on: str
    """The rows that those were measured on: "training" or "test"."""

    @property
    def weights(self) -> Array:
        """Each model's `weights_`, stacked."""
        return np.array([model.weights_ for model in self.models])

    @cached_property
    @working("Compiling")
    def circuit_sizes(self) -> tuple[int | None, ...]:
        """Each model's SDD size, summed over its classes if more than two; None past the limit."""
        sizes: list[int | None] = []
        for model in self.models:
            labels = model.classes_ if len(model.classes_) > 2 else [None]
            try:
                sizes.append(sum(circuit_of(model.neuron_, label).size for label in labels))
            except TooLargeError:
                break
        return (*sizes, *[None] * (len(self.models) - len(sizes)))

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        on = self.measured_on.capitalize()
        columns = {
            "Budget": [f"{budget:,}" for budget in self.budgets],
            "Features": [f"{len(model.neuron_.support):,}" for model in self.models],
            f"{on} accuracy": [f"{share:.1%}" for share in self.accuracy],
            f"{on} log-loss": [f"{loss:.3f}" for loss in self.log_loss],
            "Circuit size": ["too large" if n is None else f"{n:,}" for n in self.circuit_sizes],
        }
        return [Grid.of(columns)], []


def _log_likelihood(chances: Array, truth: Array, weights: Array | None) -> float:
    """The mean over the rows. A class number of -1 has no chance."""
    own = chances[np.arange(len(truth)), truth] * (truth >= 0)
    return float(np.average(np.log(own.clip(1e-15)), weights=weights))


@working("Fitting")
def budget_path(
    X: Any,
    y: Any,
    budgets: Sequence[int] = BUDGETS,
    *,
    sample_weight: Any = None,
    test: tuple[Any, Any] | None = None,
    **parameters: Any,
) -> BudgetPath:
    """Fit a `BudgetedNeuron(**parameters)` at each budget. Accuracy is on `test=(X, y)`, if given.

    The logistic search is local, so a model on the path can differ from a fresh fit at its budget.
    """
    rising, template = _rising(budgets), BudgetedNeuron(0, **parameters)
    encoder, training = template._read(X, y, sample_weight, rising[-1])
    codes, truth, weights = training.codes, training.positions, training.weights
    if test is not None:
        codes, classes = training.domain.encode(test[0]), training.counts.classes.tolist()
        truth, weights = class_numbers(known_labels(*test, len(codes), classes), classes), None
    models = tuple(
        BudgetedNeuron(budget, **parameters)._adopt(
            encoder, training.counts, replace(training.settings, budget=budget), solution
        )
        for budget, solution in zip(
            rising, _solutions(training, rising, template.n_jobs), strict=True
        )
    )
    right = [model.neuron_.decide(codes) == truth for model in models]
    chances = (model._card.probabilities(model.neuron_.scores(codes)) for model in models)
    return BudgetPath(
        np.array(rising),
        models,
        np.average(right, axis=1, weights=weights),
        np.array([-_log_likelihood(own, truth, weights) for own in chances]),
        "training" if test is None else "test",
    )


def path_through(model: NeuronEstimator, train: Any) -> tuple[list[Any], int] | None:
    """Models like a fitted one at other budgets, with a copy of it among them, and its position.

    None if that takes training rows and there are none.
    """
    own, settings = model.fitted_budget_, model._settings
    budgets = sorted({*BUDGETS, own})
    shared = {k: v for k, v in model.get_params().items() if k in BudgetedNeuron().get_params()}
    shared = {k: v for k, v in shared.items() if k != "budget"} | {"domain": model.domain_}
    if train is not None:
        models: list[Any] = list(budget_path(train[0], train[1], budgets, **shared).models)
        if models[0].classes_.tolist() != model.classes_.tolist():
            raise ValueError("train has other classes than the model.")
    elif model.is_refined_ or model._counts is None:
        return None
    else:
        fit, counts = NaiveFit(model.domain_, model._counts, settings), model._counts
        models = [
            BudgetedNeuron(b, **shared)._adopt(
                model, counts, replace(settings, budget=b), fit.solve(b)
            )
            for b in budgets
        ]
    models[budgets.index(own)] = copy.deepcopy(model)
    return models, budgets.index(own)
