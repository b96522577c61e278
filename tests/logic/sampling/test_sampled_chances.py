"""Sampled answers, against the exact ones of models small enough to have both."""

import numpy as np
import pandas as pd
import pytest
from brute_force import SearchOnly

import expwidgets as ew


class Sampled(SearchOnly):
    """A neuron that is denied its circuit."""

    def diagram_if_small(self, class_index):
        return None

    def reason_search(self, query):
        return self._engine.reason_search(query)

    def leads(self, codes, class_index):
        return self._engine.leads(codes, class_index)


def problem(seed, features=30):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-5, 6, features)
    background = rng.random((200, features)) < rng.uniform(0.2, 0.8, features)
    return ew.Neuron(weights, weights.sum() // 2), background


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("least", [0.8, 0.95])
def test_a_sampled_bound_is_below_the_exact_chance_and_the_reason_is_as_short(seed, least):
    neuron, background = problem(seed)
    x = background[0]
    reason = ew.Explainer(Sampled(neuron)).probable(x, least, background)
    circuit = ew.compile(neuron, label=reason.prediction)
    chance = circuit.condition({f: int(x[f]) for f in reason.features}).probability(background)
    assert least <= reason.probability <= chance
    assert not reason.exact
    assert "a bound from samples" in repr(reason)
    assert len(reason) <= len(ew.Explainer(neuron).probable(x, least, background)) + 2


@pytest.mark.parametrize("least", [1, 0.999999])
def test_a_chance_too_high_to_certify_gets_the_certain_reason(least):
    neuron, background = problem(0)
    reason = ew.Explainer(Sampled(neuron)).probable(background[0], least, background)
    assert (reason.probability, reason.exact) == (1, True)
    assert ew.Explainer(neuron).check(background[0], reason.features)


@pytest.mark.parametrize("seed", range(3))
def test_sampled_shapley_values_are_within_their_errors_of_the_exact_ones(seed):
    neuron, background = problem(seed, 12)
    exact = ew.Explainer(neuron).shapley(background[0], background)
    sampled = ew.Explainer(Sampled(neuron)).shapley(background[0], background)
    assert (exact.exact, sampled.exact) == (True, False)
    assert (np.abs(sampled.values - exact.values) <= 4 * sampled.error + 1e-3).all()
    assert sampled.error.max() < 0.02
    assert sampled.base + sampled.values.sum() == pytest.approx(1)
    assert "Estimated from samples" in repr(sampled)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, np.ndarray.tolist])
def test_shapley_takes_many_rows(container):
    neuron, background = problem(0, 6)
    why = ew.Explainer(neuron)
    many = why.shapley(container(background[:3]), background)
    assert np.array_equal(many, [why.shapley(x, background).values for x in background[:3]])
    assert many.label == neuron.predict(background[:3]).tolist()


def test_ten_classes_get_a_probable_reason_that_fresh_images_bear_out():
    digits = ew.datasets.mnist()
    model = ew.BudgetedNeuron(40, "naive_bayes").fit(digits.X_test, digits.y_test)
    x, background = digits.X_train[0], digits.X_test[:2000].reshape(2000, -1)
    reason = ew.Explainer(model).probable(x, 0.95, background)
    rng = np.random.default_rng(1)
    fresh = rng.random((20_000, 784)) < background.mean(axis=0)
    fresh[:, list(reason.features)] = x.ravel()[list(reason.features)]
    assert (model.predict(fresh) == reason.prediction).mean() >= 0.95
    assert len(reason) < len(ew.Explainer(model).sufficient(x)) / 2
