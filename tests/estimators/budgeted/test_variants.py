import itertools

import numpy as np
import pytest
from loans import loans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore:No input")

X, y = loans()
THREE = y.where(X.opened < "2021", "late")
OPTIONS = {"thresholds": {"age": [30, 40, 60]}, "monotonic_cst": {"age": 1}, "max_features": 3}


@pytest.fixture(scope="module")
def neuron():
    return ew.BudgetedNeuron(12, **OPTIONS).fit(X, y)


def features(model):
    return frozenset(model.neuron_.support.tolist())


def test_edited_points_are_calibrated_as_a_regression_on_the_score_is(neuron, tmp_path):
    before = neuron.predict_proba(X)
    edits = {"age >= 40": 9, "owner = 1": 0, "debt is missing": -2, "port = Cork": 1}
    edited = neuron.with_points(edits, X, y)
    expected = dict(zip(neuron.domain_.variables, neuron.weights_, strict=True))
    expected |= {condition.removesuffix(" = 1"): points for condition, points in edits.items()}
    assert edited.weights_.tolist() == list(expected.values())
    scores = edited.neuron_.scores(edited.domain_.encode(X))[:, None]
    reference = LogisticRegression(C=1e9).fit(scores, y).predict_proba(scores)
    assert np.abs(edited.predict_proba(X) - reference).max() < 0.02
    assert (edited.predict(X) == edited.classes_[edited.predict_proba(X).argmax(axis=1)]).all()
    assert edited.budget == edited.fitted_budget_ == np.abs(edited.weights_).sum() > 12
    assert np.array_equal(neuron.predict_proba(X), before)
    assert neuron.budget == 12
    ew.save(edited, tmp_path / "edited.json")
    assert np.array_equal(
        ew.load(tmp_path / "edited.json").predict_proba(X), edited.predict_proba(X)
    )


def test_no_edit_changes_nothing_and_the_cutoff_stays(neuron):
    strict = neuron.with_cutoff(0.8)
    same = strict.with_points({}, X, y)
    assert np.allclose(same.predict_proba(X), strict.predict_proba(X), atol=0.005)
    assert np.array_equal(same.predict(X), strict.predict(X))


def test_each_of_several_classes_has_its_points():
    neuron = ew.BudgetedNeuronCV([8], cv=2).fit(X, THREE)
    edited = neuron.with_points({"owner": {"late": 3}, "port = Quay": [1, 0, -1]}, X, THREE)
    variables = neuron.domain_.variables
    assert edited.weights_[2, variables.index("owner")] == 3
    assert edited.weights_[:, variables.index("port = Quay")].tolist() == [1, 0, -1]
    assert np.allclose(
        edited.predict_proba(X).mean(0), np.bincount(THREE.factorize(True)[0]) / len(X), atol=0.08
    )
    with pytest.raises(ValueError, match="needs a dict by class"):
        neuron.with_points({"owner": 1}, X, THREE)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({"age >= 41": 1}, "nearest are 'age >= 40'"),
        ({"age >= 40": 1.5}, "whole number"),
        ({"age >= 40": float("nan")}, "whole number"),
        ({"age >= 40": -1}, "against monotonic_cst"),
        ({"age >= 40": 10**30}, "at most"),
    ],
)
def test_bad_points_are_refused(neuron, points, message):
    with pytest.raises(ValueError, match=message):
        neuron.with_points(points, X, y)


def test_rows_of_one_class_cannot_calibrate(neuron):
    with pytest.raises(ValueError, match="'good' has no weight"):
        neuron.with_points({}, X[y == "bad"], y[y == "bad"])


@pytest.mark.parametrize("method", ["logistic", "naive_bayes"])
def test_alternatives_differ_and_keep_the_constraints(method):
    neuron = ew.BudgetedNeuron(12, method, cutoff=0.4, **OPTIONS).fit(X, y)
    others = neuron.alternatives(X, y, n=6)
    assert len({features(other) for other in others}) == len(others) == 6
    for other, loss in zip(others, others.log_loss, strict=True):
        assert features(neuron) - features(other)
        assert len(features(other)) <= 3
        assert np.abs(other.weights_).sum() <= 12
        assert (other.weights_[:3] >= 0).all()
        assert loss == pytest.approx(log_loss(y, other.predict_proba(X)))
        assert np.array_equal(other.predict(X) == "good", other.predict_proba(X)[:, 1] >= 0.4)
    assert (np.diff(others.log_loss) >= -1e-7).all()
    assert repr(others).startswith("Alternative")


def test_the_best_alternative_is_near_the_best_fit_on_any_other_features(neuron):
    losses = []
    for columns in itertools.combinations(X, 3):
        if {X.columns.get_loc(name) for name in columns} != features(neuron):
            part = X[list(columns)]
            thresholds = OPTIONS["thresholds"] if "age" in columns else {}
            fit = ew.BudgetedNeuron(12, thresholds=thresholds).fit(part, y)
            losses.append(log_loss(y, fit.predict_proba(part)))
    assert neuron.alternatives(X, y).log_loss[0] < min(losses) + 0.005


def test_alternatives_of_several_classes_and_of_an_empty_card():
    neuron = ew.BudgetedNeuron(6, max_features=3).fit(X, THREE)
    others = neuron.alternatives(X, THREE, n=3)
    assert len({features(model) for model in [neuron, *others]}) == 4
    assert all(len(features(other)) <= 3 for other in others)
    assert ew.BudgetedNeuron(0).fit(X, y).alternatives(X, y) == []
    with pytest.raises(ValueError, match="n must be"):
        neuron.alternatives(X, THREE, n=0)


def test_points_that_go_against_the_outcome_are_refused():
    rows = np.repeat([[0], [1]], 50, axis=0)
    labels = np.repeat([0, 1, 0, 1], [40, 10, 10, 40])
    neuron = ew.BudgetedNeuron(3).fit(rows, labels)
    with pytest.raises(ValueError, match="cannot be calibrated"):
        neuron.with_points({neuron.domain_.variables[0]: -1}, rows, labels)


def test_points_that_go_against_every_class_are_refused():
    rows = np.tile(np.eye(3, dtype=int), (30, 1))[:85]
    labels = np.array([0, 1, 2] * 25 + [1, 2, 0] * 5)[:85]
    neuron = ew.BudgetedNeuron(2).fit(rows, labels)
    opposite = dict(zip(neuron.domain_.variables, (-neuron.weights_.T).tolist(), strict=True))
    with pytest.raises(ValueError, match="cannot be calibrated"):
        neuron.with_points(opposite, rows, labels)
