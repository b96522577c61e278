"""One neuron per budget, for much less than a fit each, and a cross-validated choice among them."""

import copy
from collections.abc import Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from joblib import delayed
from sklearn import metrics
from sklearn.model_selection import check_cv

from ..data.columns import Array, listing, plain
from ..data.domain import Domain
from ..limits import TooLargeError
from ..logic.circuit import circuit_of
from ..logic.neuron import Neuron
from ..progress import in_parallel, progress, working
from .budgeted import BudgetedNeuron, NeuronEstimator
from .encoder import DEFAULT_THRESHOLDS
from .logistic.search import one_thread
from .naive_bayes import NaiveFit
from .parameters import check_budget
from .score_card import ScoreCard
from .sheets import Grid, Sheet
from .solution import Solution
from .targets import class_numbers, known_labels, read_labels
from .training import Training

BUDGETS = (2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
MAX_BUDGETS = 1000
SCORINGS = ("neg_log_loss", "accuracy", "roc_auc")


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
    chances = (model._solution.probabilities(model.neuron_.scores(codes)) for model in models)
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


def _fold_scores(
    training: Training, train: Array, test: Array, budgets: list[int], scoring: str
) -> list[float]:
    inside, scores = training.on(train), []
    if not inside.counts.rows.all():
        label = plain(inside.counts.classes[inside.counts.rows.argmin()])
        raise ValueError(f"a fold leaves no row of class {label!r} to train on. It has too few.")
    truth, weights = training.positions[test], training.row_weights[test]
    for solution in _solutions(inside, budgets, None):
        neuron = Neuron(solution.weights, solution.threshold, training.domain)
        chances = solution.probabilities(neuron.scores(training.codes[test]))
        if scoring == "roc_auc":
            given = chances if chances.shape[1] > 2 else chances[:, 1]
            scores.append(
                metrics.roc_auc_score(truth, given, sample_weight=weights, multi_class="ovr")
            )
        elif scoring == "accuracy":
            scores.append(np.average(chances.argmax(axis=1) == truth, weights=weights))
        else:
            scores.append(_log_likelihood(chances, truth, weights))
    return scores


class BudgetedNeuronCV(NeuronEstimator):
    """A BudgetedNeuron with the smallest of `budgets` that cross-validates as well as any.

    "As well" is within one standard error of the fold-by-fold difference from the best. `scoring`
    is "neg_log_loss", "accuracy" or "roc_auc", `cv` is as in scikit-learn, and `n_jobs` runs the
    folds in parallel. The encoder, which never sees y, is fitted once on all the rows. The other
    parameters and attributes are BudgetedNeuron's.

    Attributes
    ----------
    budget_ : int
    budgets_ : int array (budgets,), rising
    cv_scores_ : array (folds, budgets)
    """

    _saved = (*NeuronEstimator._saved, "budget_", "budgets_", "cv_scores_")

    def __init__(
        self,
        budgets: Sequence[int] = BUDGETS,
        cv: Any = 5,
        scoring: str = "neg_log_loss",
        *,
        method: str = "logistic",
        grade: float = 1,
        max_features: int | None = None,
        monotonic_cst: Any = None,
        class_weight: Any = None,
        cutoff: float | None = None,
        thresholds: Any = DEFAULT_THRESHOLDS,
        categorical: Any = (),
        groups: Mapping[Hashable, Any] | None = None,
        unknown: str = "error",
        domain: Domain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @property
    def card_(self) -> ScoreCard:
        card = super().card_
        score = self.cv_scores_.mean(axis=0)[self.budgets_.searchsorted(self.budget_)]
        note = (
            f"Cross-validation chose the budget {self.budget_:,}, with {self.scoring} {score:.3f}."
        )
        if self.budget_ == self.budgets_[-1] and len(self.budgets_) > 1:
            note += " It is the largest tried, and a larger one may do better."
        return replace(card, notes=[note, *card.notes])

    @working("Fitting")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        budgets = _rising(self.budgets)
        if self.scoring not in SCORINGS:
            raise ValueError(f"scoring must be one of {listing(SCORINGS)}, not {self.scoring!r}.")
        encoder, training = self._read(X, y, sample_weight, budgets[-1])
        # Splits count the rows of X, of which those with no weight are not in `training`.
        rows = np.asarray(y).shape[0]
        labels = read_labels(X, y, rows)[1]
        counted = np.ones(rows, bool) if sample_weight is None else np.asarray(sample_weight) > 0
        place = counted.cumsum() - 1
        folds = [
            [place[side][counted[side]] for side in split]
            for split in check_cv(self.cv, labels, classifier=True).split(labels, labels)
        ]
        tasks = (delayed(_fold_scores)(training, *fold, budgets, self.scoring) for fold in folds)
        with one_thread():
            scores = np.array(
                in_parallel(tasks, len(folds), self.n_jobs, "Cross-validating", "fold")
            )
        if not np.isfinite(scores).all():
            raise ValueError(f"{self.scoring} is undefined on a fold that lacks a class. Lower cv.")
        behind = scores[:, [scores.mean(axis=0).argmax()]] - scores
        error = behind.std(axis=0) / np.sqrt(max(1, len(scores) - 1))
        budget = budgets[int(np.argmax(behind.mean(axis=0) <= error))]
        solution = training.solve(budget, n_jobs=self.n_jobs)
        self.budget_, self.budgets_, self.cv_scores_ = budget, np.array(budgets), scores
        settings = replace(training.settings, budget=budget)
        return self._adopt(encoder, training.counts, settings, solution)
