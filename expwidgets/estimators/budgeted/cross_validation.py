"""A neuron whose budget is chosen by cross-validation."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
from joblib import delayed
from sklearn.metrics import get_scorer_names
from sklearn.model_selection import BaseCrossValidator, StratifiedGroupKFold, check_cv

from ...analysis.score_card import ScoreCard
from ...data.arrays import ColumnLike, Indices, TableLike
from ...data.domain import Domain
from ...encoding.encoder import DEFAULT_THRESHOLDS
from ...encoding.options import Thresholds
from ...encoding.special_choice import SpecialCodes
from ...encoding.targets import check_target, read_labels
from ...progress import in_parallel, working
from .budget_choice import choose_budget
from .fitted_neuron import NeuronEstimator
from .fold_scores import fold_scores
from .logistic.local_search import one_thread
from .parameters import BUDGETS, ClassWeight, ColumnGroups, Directions, rising_budgets


class BudgetedNeuronCV(NeuronEstimator):
    """A `BudgetedNeuron` whose budget is chosen by cross-validation.

    The choice starts at the budget nearest to `BudgetedNeuron`'s default of 30. It goes up where
    the folds show a better score and no worse an AUC. Otherwise it goes down for as long as they
    show that the AUC falls by 0.002 at most, and the score by that or within one standard error.
    Errors are those of the differences within each fold, and "show" is at 95% confidence.

    Parameters
    ----------
    budgets : list of int
        The budgets to choose from.
    cv : int, splitter or list of splits
        As in scikit-learn. The encoder, which never sees y, is fitted once on all the rows.
    scoring : str
        The name of a scikit-learn scorer for classifiers, such as "accuracy" or "roc_auc".
    n_jobs : int or None
        joblib workers for the folds. The result is the same.
    method, grade, max_features, monotonic_cst, class_weight, cutoff
        As in `BudgetedNeuron`.
    thresholds, categorical, groups, special, unknown, domain
        As in `BudgetedNeuron`. These `groups` are of columns; those of rows go to `fit`.

    Attributes
    ----------
    budget_ : int
        The budget chosen. The model is the one that `BudgetedNeuron(budget_)` fits, and has all of
        its attributes.
    budgets_ : int array (budgets,)
        The budgets tried, rising.
    cv_scores_ : array (folds, budgets)

    Examples
    --------
    >>> import numpy as np
    >>> import expwidgets as ew
    >>> X = np.random.RandomState(0).randint(0, 2, (200, 5))
    >>> y = X[:, 0] & X[:, 1]
    >>> model = ew.BudgetedNeuronCV(budgets=[1, 2, 30]).fit(X, y)
    >>> model.budget_, model.weights_.tolist()
    (2, [1, 1, 0, 0, 0])
    """

    def __init__(
        self,
        budgets: Sequence[int] = BUDGETS,
        cv: int | BaseCrossValidator | Iterable[tuple[Indices, Indices]] = 5,
        scoring: str = "neg_log_loss",
        *,
        method: str = "logistic",
        grade: float = 1,
        max_features: int | None = None,
        monotonic_cst: Directions = None,
        class_weight: ClassWeight = None,
        cutoff: float | None = None,
        thresholds: Thresholds = DEFAULT_THRESHOLDS,
        categorical: Sequence[Hashable] = (),
        groups: ColumnGroups = None,
        special: SpecialCodes = None,
        unknown: str = "error",
        domain: Domain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @property
    def card_(self) -> ScoreCard:
        """The model as a score card, with a note on how its budget was chosen."""
        card = super().card_
        score = self.cv_scores_.mean(axis=0)[self.budgets_.searchsorted(self.budget_)]
        note = (
            f"Cross-validation chose the budget {self.budget_:,}, with {self.scoring} {score:.3f}."
        )
        if self.budget_ == self.budgets_[-1] and len(self.budgets_) > 1:
            note += " It is the largest tried, and a larger one may do better."
        return replace(card, notes=[note, *card.notes])

    def _splitter(self, groups: ColumnLike | None) -> BaseCrossValidator:
        if groups is None:
            return self.cv
        if isinstance(self.cv, Integral | None):
            return StratifiedGroupKFold(5 if self.cv is None else self.cv)
        if not hasattr(self.cv, "split"):
            raise ValueError("groups has no effect when cv lists the splits. Leave one out.")
        return self.cv

    def _folds(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None,
        groups: ColumnLike | None,
    ) -> list[tuple[Indices, Indices]]:
        """The splits, as positions among the rows that have weight: the ones that are encoded."""
        rows = len(np.asarray(y))
        class_indices = read_labels(X, y, rows)[1]
        if groups is not None:
            check_target(X, groups, rows, "groups")
            groups = np.asarray(groups)
        splitter = check_cv(self._splitter(groups), class_indices, classifier=True)
        counted = np.ones(rows, bool) if sample_weight is None else np.asarray(sample_weight) > 0
        place = counted.cumsum() - 1
        folds = []
        for train, test in splitter.split(class_indices, class_indices, groups):
            if groups is not None and not set(groups[train]).isdisjoint(groups[test]):
                raise ValueError(
                    f"cv={self.cv!r} puts rows of one group on both sides of a split. With groups, "
                    "give cv a number, or a splitter such as GroupKFold."
                )
            folds.append((place[train][counted[train]], place[test][counted[test]]))
        return folds

    @working("Fitting")
    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None = None,
        groups: ColumnLike | None = None,
    ) -> Self:
        """Choose the budget, and fit on all the rows with it.

        Parameters
        ----------
        X : table
        y : column of labels
        sample_weight : column of numbers or None
            A weight counts as that many rows.
        groups : column or None
            Each row's group, such as its patient. No group is on both sides of a split. If `cv` is
            a number, the folds are those of `StratifiedGroupKFold`.

        Returns
        -------
        self

        Examples
        --------
        >>> import numpy as np
        >>> import expwidgets as ew
        >>> X = np.random.RandomState(0).randint(0, 2, (200, 5))
        >>> patients = np.arange(200) // 4
        >>> model = ew.BudgetedNeuronCV(budgets=[1, 2], cv=3).fit(X, X[:, 0], groups=patients)
        >>> model.cv_scores_.shape
        (3, 2)
        """
        budgets = rising_budgets(self.budgets)
        if self.scoring not in get_scorer_names():
            raise ValueError(
                "scoring must be the name of a scikit-learn scorer, such as 'neg_log_loss', "
                f"'accuracy' or 'roc_auc', not {self.scoring!r}."
            )
        encoder, training = self._read(X, y, sample_weight, budgets[-1])
        folds = self._folds(X, y, sample_weight, groups)
        tasks = (
            delayed(fold_scores)(training, fold, budgets, self.scoring, self.cutoff)
            for fold in folds
        )
        with one_thread():
            results = in_parallel(tasks, len(folds), self.n_jobs, "Cross-validating", "fold")
        scores, aucs = np.array(results).transpose(1, 0, 2)
        if not np.isfinite(scores).all():
            raise ValueError(f"{self.scoring} is undefined on a fold that lacks a class. Lower cv.")
        budget = choose_budget(budgets, scores, aucs)
        solution = training.solve(budget, self.n_jobs)
        settings = replace(training.settings, budget=budget)
        self._adopt(training.domain, encoder.notes_, training.counts, settings, solution)
        self.budget_ = budget
        self.budgets_ = np.array(budgets)
        self.cv_scores_ = scores
        return self
