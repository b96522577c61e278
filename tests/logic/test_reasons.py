from dataclasses import replace

import numpy as np
from brute_force import (
    domains,
    every_input,
    fires,
    forces,
    neurons,
    neurons_of_several_classes,
    smallest_reasons,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import expwidgets as ew
from expwidgets.data.features import Binned, Categorical
from expwidgets.logic import subsets
from expwidgets.logic.diagrams import walk


def assert_as_wide_as_it_can_be(reason, X, predictions, row):
    covered = reason.covers(X)
    assert covered[row]
    assert (predictions[covered] == predictions[row]).all()
    for i, (feature, values) in enumerate(zip(reason.kept, reason.allowed, strict=True)):
        for value in set(range(reason.domain.sizes[feature])) - set(values):
            allowed = (*reason.allowed[:i], (*values, value), *reason.allowed[i + 1 :])
            assert (
                predictions[replace(reason, allowed=allowed).covers(X)] != predictions[row]
            ).any()


@settings(max_examples=80)
@given(neurons() | neurons_of_several_classes())
def test_a_neurons_reason_is_a_smallest_one_for_every_input(neuron):
    X = every_input(neuron.domain)
    predictions, why = fires(neuron, X), ew.Explainer(neuron)
    for row, reason in enumerate(why.sufficient_per_row(X)):
        assert reason.features in smallest_reasons(X, predictions, row)
        assert (reason.prediction, reason.proven_smallest) == (predictions[row], True)
        assert reason == why.sufficient(X[row])
        if row % 7 == 0:
            assert_as_wide_as_it_can_be(reason, X, predictions, row)


def test_conditions_share_one_slack():
    domain = ew.Domain([Binned("a", (1, 2)), Binned("b", (1, 2))])
    assert (
        str(ew.Explainer(ew.Neuron([1, 1, 1, 1], 3, domain)).sufficient([2, 2]))
        == "a >= 1 and b >= 2"
    )


def test_a_reason_speaks_in_the_users_terms():
    domain = ew.Domain([Binned("age", (18, 40, 60)), Categorical("port", ("C", "Q", "S"))])
    reason = ew.Explainer(ew.Neuron([0, 2, 0, 2, 2, 0], 4, domain)).sufficient(
        {"age": 71, "port": "Q"}
    )
    assert str(reason) == "age >= 40 and port in {C, Q}"


def test_rows_are_explained_alike_in_parallel():
    rng = np.random.default_rng(0)
    why, X = (
        ew.Explainer(ew.Neuron(rng.integers(-3, 4, (3, 12)), [0, 1, 0])),
        rng.random((40, 12)) < 0.5,
    )
    assert why.sufficient_per_row(X, n_jobs=2) == [why.sufficient(x) for x in X]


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
        if row % 7 == 0:
            assert_as_wide_as_it_can_be(reason, X, predictions, row)


def test_past_the_search_limit_a_reason_has_nothing_spare_and_claims_no_more(monkeypatch):
    monkeypatch.setattr(subsets, "MAX_TABLE_CELLS", 0)
    monkeypatch.setattr(walk, "MAX_SEARCH_STATES", 0)

    @given(tangles())
    def check(circuit):
        X = every_input(circuit.domain)
        predictions = circuit.predict(X)
        for row, reason in enumerate(ew.Explainer(circuit).sufficient_per_row(X)):
            kept = set(reason.features)
            assert forces(X, predictions, row, kept)
            assert not any(forces(X, predictions, row, kept - {f}) for f in kept)
            only_one = not any(
                forces(X, predictions, row, set(range(X.shape[1])) - {f}) for f in kept
            )
            assert reason.proven_smallest == only_one != ("not proven smallest" in repr(reason))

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
