import itertools

import numpy as np
import pytest

import expwidgets as ew


@pytest.mark.parametrize("weights", [[0.5] * 30, [0.5, -0.5] * 15, [[0.5] * 30, [-0.5] * 30]])
def test_equal_weights_share_a_budget_that_is_too_small_for_all(weights):
    threshold = np.sum(weights, axis=-1) / 2 - 0.1
    rounding = ew.round_weights(ew.Neuron(weights, threshold), budget=20)
    assert (np.abs(rounding.neuron.weights).sum(axis=-1) == 20).all()
    assert rounding.agreement > 0.75


def test_units_are_left_over_where_spending_them_would_change_decisions():
    rounding = ew.round_weights(ew.Neuron([0.5] * 10, 2.4), budget=15)
    assert (rounding.neuron.weights.tolist(), rounding.agreement) == ([1] * 10, 1)


@pytest.mark.parametrize("seed", range(20))
def test_the_budget_holds_and_the_agreement_is_exact(seed):
    rng = np.random.default_rng(seed)
    model = ew.Neuron(rng.choice([-0.7, -0.3, 0.3, 0.7, 1.1], 7), rng.normal())
    budget = int(rng.integers(1, 15))
    rounding = ew.round_weights(model, budget)
    inputs = list(itertools.product([0, 1], repeat=7))
    assert 1 <= np.abs(rounding.neuron.weights).sum() <= budget
    assert rounding.agreement == np.mean(rounding.neuron.predict(inputs) == model.predict(inputs))
