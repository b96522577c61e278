import itertools

import numpy as np
import pytest
from brute_force import every_input
from hypothesis import given, settings
from hypothesis import strategies as st
from loans import loans
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

import expwidgets as ew
from expwidgets.estimators.budgeted.logistic import rows
from expwidgets.estimators.budgeted.other_budgets import refitter

pytestmark = pytest.mark.filterwarnings("ignore:No input")

X, y = loans()
METHODS = ["logistic", "naive_bayes", "symmetric"]


def test_the_search_beats_its_start(digits):
    refined, naive = (
        ew.BudgetedNeuron(25, m).fit(digits.X_train, digits.y_train) for m in METHODS[:2]
    )
    assert (
        refined.score(digits.X_test, digits.y_test)
        > naive.score(digits.X_test, digits.y_test) + 0.04
    )
    assert np.array_equal(refined.table_.values, naive.table_.values)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_comes_close_to_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    bits = (rng.random((3000, 3)) + 0.5 * rng.random((3000, 1))) < 0.7
    labels = bits @ rng.normal(0, 1.5, 3) + rng.logistic(size=3000) > 0

    def loss_of(weights):
        scores = (bits @ weights)[:, None]
        return log_loss(labels, LogisticRegression(C=1e6).fit(scores, labels).predict_proba(scores))

    grid = itertools.product(range(5), range(-4, 5), range(-4, 5))
    best = min(loss_of(w) for w in grid if sum(map(abs, w)) <= 4)
    assert (
        log_loss(labels, ew.BudgetedNeuron(4).fit(bits, labels).predict_proba(bits)) < best + 1e-3
    )


def test_probabilities_are_calibrated():
    neuron, (fresh, truth) = ew.BudgetedNeuron(12).fit(*loans(20_000)), loans(20_000, seed=1)
    chances = neuron.predict_proba(fresh)[:, 1]
    for low in (0, 0.25, 0.5, 0.75):
        band = (low <= chances) & (chances < low + 0.25)
        assert (truth[band] == "good").mean() == pytest.approx(chances[band].mean(), abs=0.03)


@settings(max_examples=60)
@given(st.sampled_from(METHODS), st.integers(0, 40), st.integers(1, 4), st.integers(0, 999))
def test_every_limit_holds_exactly(method, budget, most, seed):
    table, labels = loans(200, seed)
    table = table[["age", "debt", "port", "owner"]]
    signs = dict(
        zip(["age", "debt", "owner"], np.random.default_rng(seed).integers(-1, 2, 3), strict=True)
    )
    neuron = ew.BudgetedNeuron(budget, method, 1, most, signs).fit(table, labels)
    domain = neuron.domain_
    assert np.abs(neuron.weights_).sum() <= budget
    assert len(set(domain.owners[neuron.weights_ != 0])) <= most
    if method != "logistic":
        assert np.bincount(domain.owners, neuron.weights_ != 0).max() <= 1
        assert np.array_equal(neuron.table_.parameters(budget)[1:], neuron.weights_)
    inputs = every_input(domain)
    chances = neuron.predict_proba(inputs)[:, 1]
    assert np.where(neuron.predict(inputs) == "good", chances > 0.5, chances < 0.5).all()
    grid = chances.reshape(domain.sizes)[:, :-1]
    for name, sign in signs.items():
        assert (sign * np.diff(grid, axis=list(table).index(name)) >= 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_weights_are_repeated_rows(method):
    # A threshold avoids a date that one row alone has, and a repeated row is not alone.
    neuron = ew.BudgetedNeuron(15, method, thresholds={"opened": ["2017-01-01", "2020-01-01"]})
    repeats = np.random.default_rng(0).integers(0, 4, len(X))
    repeated = X.index.repeat(repeats)
    expected = clone(neuron).fit(X.loc[repeated], y.loc[repeated]).predict_proba(X)
    assert np.allclose(neuron.fit(X, y, repeats).predict_proba(X), expected)
    bits = ew.Encoder().fit_transform(X)
    neuron.set_params(thresholds="auto")
    expected = neuron.fit(bits, y, np.where(y == "bad", 3, 1)).predict_proba(bits)
    neuron.set_params(class_weight={"bad": 3})
    assert np.allclose(neuron.fit(bits, y).predict_proba(bits), expected)


def test_weights_that_sum_to_one_are_as_good_as_none():
    tiny = ew.BudgetedNeuron().fit(X, y, np.full(len(X), 1 / len(X)))
    assert np.allclose(tiny.predict_proba(X), ew.BudgetedNeuron().fit(X, y).predict_proba(X))


def test_one_positive_in_500():
    labels = np.arange(500) == 7
    neuron = ew.BudgetedNeuron().fit(X[:500], labels)
    assert neuron.predict_proba(X[:500])[:, 1].mean() == pytest.approx(1 / 500, rel=0.05)
    assert ew.BudgetedNeuron(class_weight="balanced").fit(X[:500], labels).predict(X[7:8])


@pytest.mark.parametrize("risk", [0.001, 0.2, 0.5, 0.8])
def test_a_cutoff_moves_only_the_threshold(risk):
    neuron = ew.BudgetedNeuron(12).fit(X, y)
    before, strict = neuron.predict(X), neuron.with_cutoff(risk=risk)
    expected = neuron.predict_proba(X)[:, 1] >= risk
    assert np.array_equal(strict.predict_proba(X), neuron.predict_proba(X))
    assert np.array_equal(strict.predict(X) == "good", expected)
    assert np.array_equal(ew.compile(strict).predict(X), expected)
    assert [r.prediction for r in ew.Explainer(strict).sufficient_per_row(X)] == list(
        strict.predict(X)
    )
    assert clone(strict).fit(X, y).threshold_ == strict.threshold_
    assert np.array_equal(neuron.predict(X), before)


def test_threads_and_row_order_change_nothing(digits):
    fits = []
    for threads in (1, 4):
        order = np.random.default_rng(threads).permutation(len(digits.y_train))
        with threadpool_limits(threads):
            fits.append(ew.BudgetedNeuron(60).fit(digits.X_train[order], digits.y_train[order]))
    assert np.array_equal(*(fit.predict_proba(digits.X_test) for fit in fits))


def test_a_sample_of_many_rows_keeps_the_calibration(monkeypatch):
    monkeypatch.setattr(rows, "MAX_CELLS", 300_000)
    table, labels = loans(60_000)
    rare = (labels == "bad") & (table.index % 20 == 0)
    chances = ew.BudgetedNeuron(12).fit(table, rare).predict_proba(table)[:, 1]
    assert chances.mean() == pytest.approx(rare.mean(), rel=0.05)
    assert chances[table.age < 40].mean() == pytest.approx(rare[table.age < 40].mean(), rel=0.1)


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("most", [None, 3])
def test_several_classes(method, most):
    table, labels = load_wine(return_X_y=True)
    neuron = ew.BudgetedNeuron(8, method, max_features=most).fit(table, labels)
    scores = ew.Encoder().fit_transform(table) @ neuron.weights_.T - neuron.threshold_
    assert scores.dtype.kind == "i"
    assert np.abs(neuron.weights_).sum(axis=1).max() <= 8
    used = len(neuron.neuron_.support)
    assert used > 3 if most is None else used <= most
    assert np.array_equal(neuron.predict(table), scores.argmax(axis=1))
    odds = np.exp(neuron.scale_ * scores)
    assert np.allclose(neuron.predict_proba(table), odds / odds.sum(axis=1, keepdims=True))
    assert neuron.score(table, labels) > 0.88
    assert np.array_equal(ew.compile(neuron, label=2).predict(table), scores.argmax(axis=1) == 2)


def test_classes_fit_alike_in_parallel_and_a_huge_circuit_is_refused():
    data = load_digits()
    alone, shared = (ew.BudgetedNeuron(30, n_jobs=n).fit(data.images, data.target) for n in (1, 2))
    assert np.array_equal(alone.predict_proba(data.images), shared.predict_proba(data.images))
    assert alone.score(data.images, data.target) > 0.93
    with pytest.raises(ew.TooLargeError, match="reasons need no circuit"):
        ew.compile(alone, label=3)


@pytest.mark.parametrize("method", METHODS[:2])
def test_the_budget_path(method):
    fresh = loans(seed=1)
    path = ew.budget_path(X, y, [20, 0, 2, 6], test=fresh, method=method)
    assert path.budgets.tolist() == [0, 2, 6, 20]
    assert (np.abs(path.weights).sum(axis=1) <= path.budgets).all()
    assert path.accuracy.tolist() == [model.score(*fresh) for model in path.models]
    losses = [log_loss(fresh[1], model.predict_proba(fresh[0])) for model in path.models]
    assert path.log_loss == pytest.approx(losses)
    assert list(path.circuit_sizes) == [ew.compile(model).sdd.size() for model in path.models]
    assert "Test accuracy" in repr(path)
    for model in path.models:
        refit = clone(model).fit(X, y)
        assert np.array_equal(model.predict_proba(X), refit.predict_proba(X))


def test_cross_validation_picks_a_budget_that_is_enough_and_no_more():
    alone, shared = (ew.BudgetedNeuronCV([1, 2, 10, 200], n_jobs=n).fit(X, y) for n in (1, 2))
    assert alone.budget_ == 10
    assert np.array_equal(alone.cv_scores_, shared.cv_scores_)
    assert np.array_equal(alone.weights_, ew.BudgetedNeuron(10).fit(X, y).weights_)


def test_the_score_card_is_the_model():
    neuron = ew.BudgetedNeuron(8).fit(X.rename(columns={"owner": "<b>"}), y)
    card, table = neuron.card_, X.rename(columns={"owner": "<b>"})
    passes = ew.Encoder().set_output(transform="pandas").fit_transform(table)
    scores = sum(
        int(points) * passes[name.removesuffix(" = 1")] for name, points in card.points[1:]
    )
    risk_of = dict(zip(*card.risks, strict=True))
    assert [risk_of[str(s)] for s in scores] == [
        f"{p:.1%}" for p in neuron.predict_proba(table)[:, 1]
    ]
    assert f"good from {neuron.threshold_} up" in str(neuron)
    assert "&lt;b&gt; = 1" in neuron._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("method", METHODS[:2])
def test_a_slider_a_path_and_a_fit_give_the_same_neuron(method):
    table, labels = load_wine(return_X_y=True)
    options = {"method": method, "thresholds": 3}
    path = ew.budget_path(table, labels, [2, 7, 20], **options)
    slider = refitter(ew.BudgetedNeuron(4, **options).fit(table, labels), (table, labels))
    for on_path in path.models:
        expected = ew.BudgetedNeuron(on_path.budget, **options).fit(table, labels)
        for model in (on_path, slider(on_path.budget)):
            assert np.array_equal(model.weights_, expected.weights_)
            assert np.array_equal(model.predict_proba(table), expected.predict_proba(table))
