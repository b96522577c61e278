import numpy as np
from brute_force import domains, every_input, fires, forces, neurons, smallest_reasons
from hypothesis import given, settings
from hypothesis import strategies as st

import expwidgets as ew
from expwidgets.logic import sufficient


@settings(max_examples=60)
@given(neurons())
def test_a_neurons_reason_is_a_smallest_one_for_every_input(neuron):
    X = every_input(neuron.domain)
    predictions, why = fires(neuron, X), ew.Explainer(neuron)
    for row, reason in enumerate(why.sufficient_per_row(X)):
        assert reason.features in smallest_reasons(X, predictions, row)
        assert (reason.prediction, reason.proven_smallest) == (predictions[row], True)
        assert reason == why.sufficient(X[row])
    kept = list(reason.features)
    assert np.array_equal(reason.covers(X), (X[:, kept] == X[row, kept]).all(axis=1))


@given(neurons())
def test_a_neuron_and_its_circuits_give_the_same_reason(neuron):
    X, circuit = every_input(neuron.domain), ew.compile(neuron)
    expected = [reason.features for reason in ew.Explainer(neuron).sufficient_per_row(X)]
    for model in (circuit, ~circuit):
        reasons = ew.Explainer(model).sufficient_per_row(X)
        assert [reason.features for reason in reasons] == expected
        assert [reason.prediction for reason in reasons] == list(model.predict(X))


def test_ties_go_to_the_strongest_features_and_then_the_earliest():
    assert ew.Explainer(ew.Neuron([2, 2, 3, 2], 4)).sufficient([1, 1, 1, 1]).features == (0, 2)


@st.composite
def tangles(draw):
    domain = draw(domains())
    a, b, c = (ew.compile(draw(neurons(domain))) for _ in range(3))
    return a ^ (b | c)


@settings(max_examples=60)
@given(tangles())
def test_a_circuits_reason_is_the_earliest_smallest_one(circuit):
    X = every_input(circuit.domain)
    predictions = circuit.predict(X)
    for row, reason in enumerate(ew.Explainer(circuit).sufficient_per_row(X)):
        assert reason.features == smallest_reasons(X, predictions, row)[0]
        assert (reason.prediction, reason.proven_smallest) == (predictions[row], True)


def test_past_the_search_limit_a_reason_has_nothing_spare_and_claims_no_more(monkeypatch):
    monkeypatch.setattr(sufficient, "MAX_ENUMERATED", 0)

    @given(tangles())
    def check(circuit):
        X = every_input(circuit.domain)
        predictions = circuit.predict(X)
        for row, reason in enumerate(ew.Explainer(circuit).sufficient_per_row(X)):
            kept = set(reason.features)
            assert forces(X, predictions, row, kept)
            assert not any(forces(X, predictions, row, kept - {f}) for f in kept)
            assert reason.proven_smallest == (len(kept) <= 1)
            assert ("not proven smallest" in repr(reason)) == (len(kept) > 1)

    check()


def test_three_pixels_make_a_zero():
    d = ew.datasets.mnist(0, 1)
    neuron = ew.BudgetedNeuron.as_published(budget=5).fit(d.X_train, d.y_train)
    zero = d.X_test[d.y_test == 0][0]
    reason = ew.Explainer(neuron).sufficient(zero)
    assert neuron.score(d.X_test, d.y_test) > 0.98
    assert (len(reason), reason.prediction) == (3, 0)
    noise = np.random.default_rng(0).random((500, 784)) < 0.5
    noise[:, list(reason.features)] = zero.ravel()[list(reason.features)]
    assert (neuron.predict(noise) == 0).all()
