"""One neuron per budget, each the one that a fit at that budget gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.circuits import compile
from ...analysis.printing import Grid, Sheet
from ...data.arrays import Codes, ColumnLike, Floats, Indices, Integers, TableLike
from ...encoding.targets import class_numbers, known_labels
from ...limits import TooLargeError
from ...progress import progress, working
from .classifier import BudgetedNeuron
from .encoded_rows import Training
from .parameters import BUDGETS, rising_budgets


@dataclass(frozen=True, eq=False, repr=False)
class BudgetPath(Sheet):
    """What `budget_path` found. It prints as a table with a line per budget.

    Attributes
    ----------
    budgets : int array (budgets,)
        Rising.
    models : tuple of BudgetedNeuron
    accuracy, log_loss : array (budgets,)
    measured_on : "training" or "test"
        The rows that the accuracy and the log-loss were measured on.
    weights : int array
        Each model's `weights_`, stacked.
    circuit_sizes : tuple of int or None
        Each model's SDD size, summed over its classes if more than two. None is past the limit.

    Examples
    --------
    >>> import expwidgets as ew
    >>> path = ew.budget_path(*ew.datasets.poster_example(), [1, 5], method="symmetric")
    >>> path.weights.tolist()
    [[0, 1, 0], [1, 2, 0]]
    """

    budgets: Integers
    models: tuple[BudgetedNeuron, ...]
    accuracy: Floats
    log_loss: Floats
    measured_on: str

    @property
    def weights(self) -> Integers:
        """Each model's `weights_`, stacked."""
        return np.array([model.weights_ for model in self.models])

    @cached_property
    @working("Compiling")
    def circuit_sizes(self) -> tuple[int | None, ...]:
        """Each model's SDD size, compiled on first use."""
        sizes: list[int | None] = [None] * len(self.models)
        for position, model in enumerate(self.models):
            labels = model.classes_ if len(model.classes_) > 2 else [None]
            try:
                sizes[position] = sum(compile(model, label).size for label in labels)
            except TooLargeError:
                break
        return tuple(sizes)

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        rows = self.measured_on.capitalize()
        sizes = ["too large" if size is None else f"{size:,}" for size in self.circuit_sizes]
        columns = {
            "Budget": [f"{budget:,}" for budget in self.budgets],
            "Features": [f"{len(model.neuron_.support):,}" for model in self.models],
            f"{rows} accuracy": [f"{share:.1%}" for share in self.accuracy],
            f"{rows} log-loss": [f"{loss:.3f}" for loss in self.log_loss],
            "Circuit size": sizes,
        }
        return [Grid.of(columns)], []


def _judged_rows(
    training: Training, test: tuple[TableLike, ColumnLike] | None
) -> tuple[Codes, Indices, Floats | None]:
    """The codes, classes and weights of the rows that a path is measured on."""
    if test is None:
        return training.codes, training.class_indices, training.sample_weights
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise ValueError("test must be a pair: test=(X_test, y_test).")
    X, y = test
    codes = training.domain.encode(X)
    if not len(codes):
        raise ValueError("test has no rows. Give some, or leave it out.")
    classes = training.counts.classes.tolist()
    return codes, class_numbers(known_labels(X, y, len(codes), classes), classes), None


@working("Fitting")
def budget_path(
    X: TableLike,
    y: ColumnLike,
    budgets: Sequence[int] = BUDGETS,
    *,
    sample_weight: ColumnLike | None = None,
    test: tuple[TableLike, ColumnLike] | None = None,
    **parameters: Any,
) -> BudgetPath:
    """Fit a `BudgetedNeuron` at each budget. Each is the neuron that its own `fit` gives.

    Parameters
    ----------
    X : table
    y : column of labels
    budgets : list of int
    sample_weight : column of numbers or None
    test : (X, y) or None
        The rows to measure accuracy and log-loss on. None measures on the training rows.
    **parameters
        The other parameters of `BudgetedNeuron`.

    Returns
    -------
    BudgetPath

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.budget_path(*ew.datasets.poster_example(), budgets=[1, 5], method="symmetric")
    Budget  Features  Training accuracy  Training log-loss  Circuit size
    1              1              90.0%              0.413             0
    5              2              88.0%              0.231             2
    """
    if "budget" in parameters:
        raise TypeError("a path takes budgets=[...], not budget=.")
    rising = rising_budgets(budgets)
    template = BudgetedNeuron(**parameters)
    encoder, training = template._read(X, y, sample_weight, rising[-1])
    codes, truth, weights = _judged_rows(training, test)
    models = []
    with progress(rising, "Budgets", "fit") as steps:
        for budget in steps:
            solution = training.solve(budget, template.n_jobs)
            settings = replace(training.settings, budget=budget)
            model = BudgetedNeuron(budget, **parameters)._adopt(
                training.domain, encoder.notes_, training.counts, settings, solution, warn=False
            )
            models.append(model)
    log_loss, accuracy = np.array(
        [model._card.measure(codes, truth, weights) for model in models]
    ).T
    measured_on = "training" if test is None else "test"
    return BudgetPath(np.array(rising), tuple(models), accuracy, log_loss, measured_on)
