"""Neurons like a fitted one at other budgets, each fitted when it is asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...data.arrays import ColumnLike, TableLike
from .classifier import BudgetedNeuron
from .fitted_neuron import NeuronEstimator
from .naive_bayes import NaiveFit
from .parameters import BUDGETS
from .solution import Solution

# The domain stands for the parameters of the encoder.
_SHARED = ("method", "grade", "max_features", "monotonic_cst", "class_weight", "cutoff", "n_jobs")


def refitter(
    model: NeuronEstimator, train: tuple[TableLike, ColumnLike] | None
) -> Callable[[int], BudgetedNeuron] | None:
    """A function from one of `BUDGETS` to the neuron that `fit` would give at it.

    None if that takes training rows and there are none. The rows are read here, once.
    """
    shared = {name: getattr(model, name) for name in _SHARED}
    shared["domain"] = model.domain_
    notes = model.notes_
    solve: Callable[[int], Solution]
    if train is not None:
        template = BudgetedNeuron(**shared)
        _, training = template._read(train[0], train[1], None, max(BUDGETS))
        if training.counts.classes.tolist() != model.classes_.tolist():
            raise ValueError("train has other classes than the model.")
        counts = training.counts
        settings = training.settings
        solve = partial(training.solve, n_jobs=template.n_jobs)
    elif model.is_refined_ or model._counts is None:
        return None
    else:
        counts = model._counts
        settings = model._settings
        solve = NaiveFit(model.domain_, counts, settings).solve

    def fitted(budget: int) -> BudgetedNeuron:
        at_budget = replace(settings, budget=budget)
        return BudgetedNeuron(budget, **shared)._adopt(
            shared["domain"], notes, counts, at_budget, solve(budget), warn=False
        )

    return fitted
