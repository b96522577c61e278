import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore:No input")

POSTER = [
    [-277.26, -264.27, -270.64, -287.80, -309.75, -333.62],
    [-277.26, -264.27, -260.28, -266.65, -282.02, -299.18],
    [-277.26, -249.27, -236.28, -227.65, -223.66, -225.83],
    [-277.26, -249.27, -236.28, -227.65, -223.66, -225.83],
]
METHODS = st.sampled_from(["symmetric", "naive_bayes"])


def test_the_posters_table(poster):
    assert poster.table_.values.shape == (4, 6)
    assert np.abs(poster.table_.values - POSTER).max() < 0.01
    assert poster.table_.trace(4).tolist() == [1, 1, 2, 0]
    assert poster.weights_.tolist() == [1, 2, 0]


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    y = np.append([0, 1], rng.random(draw(st.integers(0, 40))) < rng.random()).astype(int)
    rates = rng.choice([0, 0.1, 0.3, 0.5, 0.8, 1], (2, draw(st.integers(1, 3))))
    return (rng.random((len(y), rates.shape[1])) < rates[y]).astype(int), y


def offset_fit(x, y, size):
    """The best smoothed log-likelihood of one column and its offset, found numerically."""
    x, y = np.append(x, [0, 1, 0, 1]), np.append(y, [0, 0, 1, 1])
    best = minimize_scalar(lambda a: -log_expit((2 * x - 1) * (a + y * size)).sum(), tol=1e-12)
    return -best.fun, best.x


def term(method, X, y, parameter, size):
    if method == "symmetric":
        agrees = y == (X[:, parameter - 1] if parameter else 1)
        return log_expit(np.where(agrees, size, -size)).sum()
    if parameter:
        return offset_fit(X[:, parameter - 1], y, size)[0]
    return np.log(np.bincount(y)[y] / len(y)).sum()


@settings(max_examples=80)
@given(problems(), METHODS, st.integers(0, 5), st.sampled_from([0.5, 1, 3]))
def test_table_and_fit_equal_exhaustive_search(problem, method, budget, grade):
    X, y = problem
    neuron, signed = ew.BudgetedNeuron(budget, method, grade).fit(X, y), range(-budget, budget + 1)
    terms = [{w: term(method, X, y, p, w / grade) for w in signed} for p in range(X.shape[1] + 1)]

    def likelihood(parameters):
        return sum(own[w] for own, w in zip(terms, parameters, strict=True))

    table = np.full((len(terms), budget + 1), -np.inf)
    for parameters in itertools.product(signed, repeat=len(terms)):
        if (spent := sum(map(abs, parameters))) <= budget:
            last = max((i for i, w in enumerate(parameters) if w), default=0)
            table[last:, spent] = np.maximum(table[last:, spent], likelihood(parameters))
    assert np.allclose(neuron.table_.values, table, rtol=0, atol=1e-6)
    for column in range(budget + 1):
        traced = neuron.table_.trace(column) * neuron.table_.signs
        assert np.abs(traced).sum() == column
        assert likelihood(traced) == pytest.approx(table[-1, column], abs=1e-6)

    bias, *weights = neuron.table_.parameters(budget)
    assert neuron.weights_.tolist() == weights
    assert likelihood([bias, *weights]) == pytest.approx(table.max(), abs=1e-6)
    if method == "symmetric":
        log_odds = (bias + (2 * X - 1) @ weights) / grade
    else:
        log_odds = np.full(len(y), np.log(y.mean() / (1 - y.mean())))
        for x, weight in zip(X.T, weights, strict=True):
            offset, sign = offset_fit(x, y, weight / grade)[1], 2 * x - 1
            log_odds += log_expit(sign * (offset + weight / grade)) - log_expit(sign * offset)
    assert np.allclose(neuron.predict_proba(X)[:, 1], expit(log_odds), atol=1e-5)


@given(problems(), METHODS, st.sampled_from([0, 1, 7, 3000]), st.sampled_from([0.01, 1, 50]))
def test_every_output_tells_the_same_story(problem, method, budget, grade):
    X, y = problem
    neuron = ew.BudgetedNeuron(budget, method, grade).fit(X, y)
    fires, chance = X @ neuron.weights_ >= neuron.threshold_, neuron.predict_proba(X)[:, 1]
    assert np.abs(neuron.weights_).sum() <= budget
    assert np.array_equal(neuron.predict(X), fires)
    assert np.array_equal(neuron.decision_function(X) > 0, fires)
    assert np.where(fires, chance > 0.5, chance < 0.5).all()
    assert np.isfinite(neuron.table_.values).all()
    assert np.array_equal(neuron.table_.parameters(budget)[1:], neuron.weights_)


@pytest.mark.parametrize("method", ["symmetric", "naive_bayes"])
def test_a_column_of_the_table_is_the_fit_at_that_budget(digits, method):
    table = ew.BudgetedNeuron(2000, method, 5).fit(digits.X_train, digits.y_train).table_
    for budget in (1, 65, 400, 2000):
        refit = ew.BudgetedNeuron(budget, method, 5).fit(digits.X_train, digits.y_train)
        assert np.array_equal(table.parameters(budget)[1:], refit.weights_)


def test_a_large_budget_approaches_the_unrestricted_classifier(digits):
    X, test = digits.X_train.reshape(-1, 784), digits.X_test.reshape(-1, 784)
    ours = ew.BudgetedNeuron(5000, "naive_bayes", 5).fit(X, digits.y_train).predict(test)
    assert (ours == BernoulliNB().fit(X, digits.y_train).predict(test)).mean() > 0.995


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1, 1], [1, 2], [0.5, 1.5]])
def test_any_labels(poster, labels):
    X, y = ew.datasets.poster_example()
    neuron = clone(poster).fit(X, [labels[i] for i in y])
    assert neuron.predict(X).tolist() == [labels[i] for i in poster.predict(X)]
    assert np.array_equal(ew.compile(neuron, label=labels[0]).predict(X), poster.predict(X) == 0)


def test_it_works_in_scikit_learn(digits):
    grey, y = digits.X_test.reshape(-1, 784) * 200, digits.y_test
    pipeline = make_pipeline(Binarizer(threshold=127), ew.BudgetedNeuron())
    search = GridSearchCV(pipeline, {"budgetedneuron__budget": [0, 100]}, cv=2).fit(grey, y)
    assert search.best_params_ == {"budgetedneuron__budget": 100}
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(grey), search.predict(grey))


BITS = np.eye(4, dtype=int)


@pytest.mark.parametrize(
    ("settings", "X", "y", "message"),
    [
        ({"budget": -1}, BITS, [0, 1, 0, 1], "budget"),
        ({"budget": 2.5}, BITS, [0, 1, 0, 1], "budget"),
        ({"grade": 0}, BITS, [0, 1, 0, 1], "grade"),
        ({"method": "best"}, BITS, [0, 1, 0, 1], "method"),
        ({"max_features": 0}, BITS, [0, 1, 0, 1], "max_features"),
        ({"cutoff": 20}, BITS, [0, 1, 0, 1], "between 0 and 1"),
        ({"class_weight": {7: 2}}, BITS, [0, 1, 0, 1], "names 7"),
        ({"monotonic_cst": [1]}, BITS, [0, 1, 0, 1], "each of the 4 columns"),
        ({"monotonic_cst": {"x9": 1}}, BITS, [0, 1, 0, 1], "names the column 'x9'"),
        ({"monotonic_cst": {0: 1}}, BITS, [0, 1, 2, 1], "needs two classes"),
        ({}, BITS[:0], [], "no rows"),
        ({}, BITS, [0, 1], "4 rows"),
        ({}, BITS, [1, 1, 1, 1], "only one class"),
        ({}, BITS, ["a", "b", np.nan, "a"], "no label .* row 2"),
        ({}, BITS, ["yes", "no", "Yes", "no"], "differ only in spaces, case"),
        ({}, BITS, ["y", "n", "y ", "n"], "differ only in spaces, case"),
        ({}, BITS, ["a", 1, "a", 1], "mixes labels"),
        ({}, pd.DataFrame(BITS), pd.Series([0, 1, 0, 1], [3, 2, 1, 0]), "different pandas indexes"),
    ],
)
def test_a_failed_fit_names_its_cause_and_keeps_the_model(poster, settings, X, y, message):
    before = repr(poster.neuron_)
    with pytest.raises(ValueError, match=message):
        poster.set_params(**settings).fit(X, y)
    assert repr(poster.neuron_) == before
    assert np.abs(poster.table_.values - POSTER).max() < 0.01


def test_a_huge_budget_fits_but_its_table_is_refused():
    neuron = ew.BudgetedNeuron.as_published(budget=10**30).fit(*ew.datasets.poster_example())
    assert neuron.weights_.tolist() == [1, 2, 0]
    with pytest.raises(ew.TooLargeError, match="20,000,000"):
        _ = neuron.table_
