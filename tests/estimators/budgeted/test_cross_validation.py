import numpy as np
import pytest
from loans import loans
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, cross_val_score

import expwidgets as ew
from expwidgets.estimators.budgeted.budget_choice import choose_budget

X, y = loans(400)
BUDGETS = [2, 10, 20, 30, 50, 100]
# Folds differ far more than budgets do, which paired differences cancel.
FOLDS = np.array([[0.6], [0.9], [0.7], [0.8], [0.65]])


def noise(size, seed=0):
    drawn = np.random.default_rng(seed).normal(0, size, (5, len(BUDGETS)))
    return drawn - drawn.mean(axis=0)


@pytest.mark.parametrize(
    ("gains", "size", "expected"),
    [
        ([0, 0, 0, 0, 0, 0], 0.03, 30),
        ([-0.05, 0, 0, 0, 0, 0], 0.0001, 10),
        ([0.01, -0.05, 0, 0, 0, 0], 0.0001, 20),
        ([-0.05, -0.03, -0.01, 0, 0.01, 0.01], 0.0001, 50),
        ([-0.05, -0.03, -0.01, 0, 0.01, 0.02], 0.0001, 100),
        ([-0.05, -0.03, -0.01, 0, 0.01, 0.02], 0.05, 30),
    ],
)
def test_the_choice_leaves_the_default_only_on_evidence(gains, size, expected):
    scores = FOLDS + gains + noise(size)
    assert choose_budget(BUDGETS, scores, scores) == expected


def test_a_small_card_that_scores_well_but_ranks_badly_is_not_chosen():
    scores = FOLDS + np.zeros(len(BUDGETS))
    assert choose_budget(BUDGETS, scores, scores - [0.04, 0.02, 0, 0, 0, 0]) == 20


@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc", "accuracy", "balanced_accuracy"])
def test_the_scores_are_scikit_learns(scoring):
    options = {"method": "naive_bayes", "cutoff": 0.7, "domain": ew.Encoder().fit(X).domain_}
    model = ew.BudgetedNeuronCV([3, 8], 3, scoring, **options).fit(X, y)
    for budget, scores in zip(model.budgets_, model.cv_scores_.T, strict=True):
        plain = ew.BudgetedNeuron(budget, **options)
        assert scores == pytest.approx(cross_val_score(plain, X, y, cv=3, scoring=scoring))


@pytest.mark.parametrize(
    ("cv", "splitter"), [(3, StratifiedGroupKFold(3)), (GroupKFold(3), GroupKFold(3))]
)
def test_groups_shape_the_folds(cv, splitter):
    groups = np.arange(len(X)) % 9
    grouped = ew.BudgetedNeuronCV([3, 8], cv).fit(X, y, groups=groups)
    listed = ew.BudgetedNeuronCV([3, 8], list(splitter.split(X, y, groups))).fit(X, y)
    assert np.array_equal(grouped.cv_scores_, listed.cv_scores_)


@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize("cv", [KFold(3), list(KFold(3).split(X))])
def test_groups_that_the_splits_would_ignore_are_refused(cv):
    with pytest.raises(ValueError, match="groups"):
        ew.BudgetedNeuronCV([3], cv).fit(X, y, groups=np.arange(len(X)) % 9)
