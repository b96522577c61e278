"""Tree models as users bring them: on data frames, with native categories, and in assertions."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

import expwidgets as ew
from expwidgets import testing

JOBS = [f"job {number}" for number in range(70)]
NATIVE = [
    HistGradientBoostingClassifier(max_iter=15),
    XGBClassifier(n_estimators=15, enable_categorical=True, n_jobs=1),
    LGBMClassifier(n_estimators=15, min_data_per_group=5, n_jobs=1, verbose=-1),
]


def people(count=1500, seed=0):
    """The jobs fill more than one word of bits."""
    rng = np.random.default_rng(seed)
    job = rng.integers(len(JOBS), size=count)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, count),
            "job": pd.Categorical.from_codes(np.where(rng.random(count) < 0.05, -1, job), JOBS),
            "income": np.where(rng.random(count) < 0.1, np.nan, rng.normal(50, 15, count).round(1)),
        }
    )
    score = X.age / 20 + 2 * (job % 3 == 0) + X.income.fillna(20) / 15 + rng.normal(size=count) / 2
    return X, (score > 6.3).astype(int)


def numbers():
    X, y = people()
    return X.assign(job=X.job.cat.codes), y


@pytest.mark.parametrize("model", NATIVE, ids=lambda model: type(model).__name__)
def test_reasons_and_changes_hold_for_the_librarys_own_predict(model):
    X, y = people()
    model = clone(model).fit(X, y)
    why = ew.Explainer(ew.wrap(model, X))
    others, _ = people(20_000, seed=1)
    predicted = model.predict(others)
    for place in range(10):
        row = X.iloc[[place]]
        reason = why.sufficient(row)
        assert reason.proven_minimal
        assert reason.covers(row).all()
        assert (predicted[reason.covers(others)] == model.predict(row)).all()
        change = why.contrastive(row)
        assert model.predict(change.counterfactual) != model.predict(row)


@pytest.mark.parametrize("model", NATIVE, ids=lambda model: type(model).__name__)
def test_categories_are_matched_by_label_whatever_their_codes(model):
    X, y = people()
    model = clone(model).fit(X, y)
    reordered = X.assign(job=X.job.cat.reorder_categories(JOBS[::-1]))
    np.testing.assert_array_equal(ew.wrap(model, reordered).predict(X), model.predict(X))


@pytest.mark.parametrize("model", [NATIVE[0], NATIVE[2]], ids=lambda model: type(model).__name__)
def test_an_unseen_category_goes_where_the_library_sends_it(model):
    X, y = people()
    model = clone(model).fit(X, y)
    renamed = X.assign(job=X.job.cat.rename_categories({job: f"new {job}" for job in JOBS[:30]}))
    np.testing.assert_array_equal(ew.wrap(model, X).predict(renamed), model.predict(renamed))


def test_a_condition_has_the_columns_own_digits():
    X = pd.DataFrame({"age": [20, 37, 38, 60], "rate": [0.25, 0.5, 0.25, 0.5]})
    model = ew.wrap(DecisionTreeClassifier().fit(X, [0, 0, 1, 1]), X)
    why = ew.Explainer(model)
    assert str(why.sufficient(X.iloc[3])) == "age >= 38"
    assert str(why.sufficient({"age": 37.75, "rate": 0.5})) == "age >= 37.6"
    assert str(why.contrastive(X.iloc[3])) == "age = 37"


def test_a_tree_compiles_to_a_circuit_over_its_thresholds():
    X, y = numbers()
    model = DecisionTreeClassifier(max_depth=5).fit(X, y)
    circuit = ew.compile(ew.wrap(model, X))
    np.testing.assert_array_equal(circuit.predict(X), model.predict(X) == 1)


@pytest.mark.parametrize("kind", [XGBClassifier, XGBRegressor])
def test_a_monotone_constraint_is_proven_and_its_absence_is_shown(kind):
    X, y = numbers()
    constrained = kind(monotone_constraints={"income": 1}, n_jobs=1).fit(X, y)
    testing.assert_monotone(ew.wrap(constrained, X), "income")
    with pytest.raises(AssertionError, match="income"):
        testing.assert_monotone(ew.wrap(kind(n_jobs=1).fit(X, y), X), "income")


def test_a_refit_is_proven_the_same_and_another_seed_is_not():
    X, y = numbers()
    first, refit, other = (
        ew.wrap(RandomForestClassifier(20, random_state=seed).fit(X, y), X) for seed in (0, 0, 1)
    )
    testing.assert_same_decisions(first, refit)
    with pytest.raises(AssertionError):
        testing.assert_same_decisions(first, other)


def test_without_numba_the_error_names_the_extra():
    program = (
        "import sys; sys.modules['numba'] = None\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "import expwidgets as ew\n"
        "ew.wrap(DecisionTreeClassifier().fit([[0], [1]], [0, 1]), [[0], [1]])"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install ".[trees]"' in result.stderr.splitlines()[-1]
