"""A neuron whose budget is chosen by cross-validation."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import delayed
from sklearn import metrics
from sklearn.model_selection import check_cv

from ...analysis.score_card import ScoreCard
from ...data.arrays import Array
from ...data.domain import Domain
from ...data.wording import listing, plain
from ...encoding.encoder import DEFAULT_THRESHOLDS
from ...encoding.targets import read_labels
from ...progress import in_parallel, working
from .classifier import NeuronEstimator
from .encoded_rows import Training
from .logistic.local_search import one_thread
from .path import BUDGETS, _log_likelihood, _rising, _solutions

SCORINGS = ("neg_log_loss", "accuracy", "roc_auc")


def _fold_scores(
    training: Training, train: Array, test: Array, budgets: list[int], scoring: str
) -> list[float]:
    inside, scores = training.on(train), []
    if not inside.counts.rows.all():
        label = plain(inside.counts.classes[inside.counts.rows.argmin()])
        raise ValueError(f"a fold leaves no row of class {label!r} to train on. It has too few.")
    truth, weights = training.positions[test], training.row_weights[test]
    for solution in _solutions(inside, budgets, None):
        card = solution.card(training.domain, training.counts.classes)
        chances = card.probabilities(card.neuron.scores(training.codes[test]))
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
