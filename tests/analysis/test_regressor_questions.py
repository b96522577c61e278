"""Questions about a regressor keep their decision, and answers about numbers say their limits."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import expwidgets as ew

X = np.random.default_rng(0).random((60, 3)).round(2)
y = X @ [4, 2, 1]
REGRESSORS = {
    "linear": lambda: ew.wrap(LinearRegression().fit(X, y), X),
    "tree": lambda: ew.wrap(DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, y), X),
    "network": lambda: ew.ExpDNNRegressor(epochs=30, restarts=1, random_state=0).fit(X, y),
}


@pytest.fixture(scope="module", params=REGRESSORS)
def model(request):
    return REGRESSORS[request.param]()


def test_a_reason_brings_its_cutoff(model):
    why = ew.Explainer(model)
    reason = why.sufficient(X[0], cutoff=3.5)
    assert reason.cutoff == 3.5
    assert repr(reason).startswith(f"Reason(prediction {'>=' if reason.prediction else '<'} 3.5 ")
    assert why.check(X[0], reason)
    assert ew.Explainer(model, cutoff=3.5).check(X[0], reason)
    ew.testing.assert_reason_holds(model, reason)


def test_check_uses_the_tolerance_that_it_is_given(model):
    why = ew.Explainer(model)
    reason = why.sufficient(X[0], within=2)
    assert "± 2" in why.check(X[0], reason).text
    verdict = why.check(X[0], reason, within=0.01)
    assert not verdict
    assert abs(model.predict([verdict.counterexample])[0] - reason.prediction) > 0.01
    with pytest.raises(ValueError, match="the reason is for within="):
        why.check(X[0], reason, cutoff=3)


def test_a_second_cutoff_is_refused_by_naming_the_first(model):
    with pytest.raises(ValueError, match=r"already 'prediction >= 3\.5'"):
        ew.Explainer(model, cutoff=3.5).sufficient(X[0], cutoff=2)


def test_robustness_takes_a_decision(model):
    why = ew.Explainer(model)
    for decision in ({"cutoff": 3.5}, {"within": 1}):
        sizes = [len(why.contrastive(x, **decision)) for x in X[:3]]
        assert why.robustness(X[:3], **decision).tolist() == sizes


def test_answers_within_a_radius_say_so():
    why = ew.Explainer(REGRESSORS["linear"](), within=1)
    assert str(why.sufficient(X[0], radius=0.01)) == "always, within the radius"
    with pytest.raises(ew.NoReasonError, match="move by up to 1% of their ranges"):
        why.contrastive(X[0], radius=0.01)


@pytest.mark.parametrize("unit", [1e-12, 1e-5, 1, 1e6])
def test_shapley_values_print_in_any_unit(unit):
    why = ew.Explainer(ew.wrap(LinearRegression().fit(X, y * unit), X))
    for rows in (X[0], X[:2]):
        shares = why.shapley(rows, background=X)
        printed = float(repr(shares).splitlines()[2].split()[0].replace(",", ""))
        largest = np.abs(np.atleast_2d(shares.values)).mean(axis=0).max()
        assert abs(printed) / largest == pytest.approx(1, rel=0.01)


def test_float32_rows_get_short_conditions():
    flowers, kinds = load_iris(return_X_y=True)
    flowers = flowers.astype(np.float32)
    net = ew.ExpDNNClassifier(epochs=60, restarts=1, random_state=0).fit(flowers, kinds)
    why = ew.Explainer(net)
    for flower in flowers[50::5]:
        reason = why.sufficient(flower)
        assert not re.search(r"\d{7}", str(reason))
        assert why.check(flower, reason)


def test_none_names_no_features():
    why = ew.Explainer(ew.Neuron([2, 1], threshold=2))
    assert why.contrastive([1, 0], fixed=None) == why.contrastive([1, 0])
    assert why.sufficient([1, 0], exclude=None) == why.sufficient([1, 0])


def test_a_report_takes_the_true_numbers(model):
    why = ew.Explainer(model)
    assert why.report(X[:4], y[:4], within=1)["label"].tolist() == y[:4].tolist()
    by_numbers = why.report(X[:4], y[:4], cutoff=3.5)
    by_classes = why.report(X[:4], (y[:4] >= 3.5).astype(int), cutoff=3.5)
    assert by_numbers["label"].tolist() == y[:4].tolist()
    assert by_numbers.drop(columns="label").equals(by_classes.drop(columns="label"))
