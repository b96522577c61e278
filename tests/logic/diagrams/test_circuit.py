import gc
import itertools
import math
import operator
import pickle

import numpy as np
import pytest
from brute_force import (
    domains,
    every_input,
    fires,
    neurons,
    neurons_of_several_classes,
    sdd_holds,
    variables_of,
)
from hypothesis import given
from hypothesis import strategies as st

import expwidgets as ew
from expwidgets.data.features import Binary, Binned, Categorical


def assert_computes(circuit, X, expected):
    assert np.array_equal(circuit.predict(X), expected)
    assert circuit.count() == expected.sum()
    assert [sdd_holds(circuit.sdd, variables_of(circuit.domain, x)) for x in X] == list(expected)
    # pysdd needs a variable, so a domain with none gets an idle one.
    idle = 1 if circuit.domain.variables else 2
    assert circuit.sdd.global_model_count() == expected.sum() * idle
    assert circuit.size == circuit.sdd.size()


@given(neurons(), st.sampled_from([0, 1]))
def test_neuron_circuit_and_sdd_agree_on_every_input(neuron, label):
    X = every_input(neuron.domain)
    assert np.array_equal(neuron.predict(X), fires(neuron, X))
    assert_computes(ew.compile(neuron, label=label), X, fires(neuron, X) == label)


@given(neurons_of_several_classes())
def test_each_of_several_classes_compiles(neuron):
    X = every_input(neuron.domain)
    assert np.array_equal(neuron.predict(X), fires(neuron, X))
    for label in neuron.classes:
        assert_computes(ew.compile(neuron, label=label), X, fires(neuron, X) == label)


@given(domains(), st.sampled_from([operator.and_, operator.or_, operator.xor]), st.data())
def test_circuits_combine(domain, operation, data):
    a, b, X = data.draw(neurons(domain)), data.draw(neurons(domain)), every_input(domain)
    combined = operation(ew.compile(a), ~ew.compile(b))
    assert_computes(combined, X, operation(fires(a, X), ~fires(b, X)))


@given(st.data())
def test_circuits_combine_over_the_common_refinement(data):
    one = ew.Domain([Binned("age", (18, 40)), Categorical("port", ("C", "Q", "S")), Binary("x")])
    other = ew.Domain([Binned("age", (30, 40)), Categorical("port", ("S", "Z", "C")), Binary("x")])
    a, b = data.draw(neurons(one)), data.draw(neurons(other))
    X = np.array(list(itertools.product([5, 20, 35, 50], "CS", [0, 1])), dtype=object)
    assert_computes(ew.compile(a) ^ ew.compile(b), X, fires(a, X) ^ fires(b, X))


@pytest.mark.parametrize("n", [65, 784, 1500])
def test_counts_are_exact_at_any_number_of_variables(n):
    count = ew.compile(ew.Neuron(np.ones(n), 20)).count()
    assert type(count) is int
    assert count == sum(math.comb(n, k) for k in range(20, n + 1))


@pytest.mark.parametrize(("weights", "threshold", "count"), [([0, 0], 0, 4), ([1, -1], 5, 0)])
def test_constant_neurons(weights, threshold, count):
    circuit = ew.compile(ew.Neuron(weights, threshold))
    assert (circuit.count(), circuit.size, bool(circuit.sdd.is_true())) == (count, 0, count > 0)
    assert len(ew.Explainer(circuit).sufficient([1, 0])) == 0


def test_a_budget_of_3000_compiles_and_agrees_on_the_test_set(digits):
    neuron = ew.BudgetedNeuron(3000, "naive_bayes", 5).fit(digits.X_train, digits.y_train)
    assert np.abs(neuron.weights_).sum() == 3000
    circuit, eights = ew.compile(neuron), neuron.predict(digits.X_test) == 8
    assert np.array_equal(circuit.predict(digits.X_test), eights)
    assert circuit.sdd.size() == circuit.size
    assert [sdd_holds(circuit.sdd, x.ravel()) for x in digits.X_test[:100]] == list(eights[:100])


def test_a_circuit_pickles_and_its_node_outlives_it():
    circuit = ew.compile(ew.Neuron([3, -2, 1, 1], 2))
    node, copy = circuit.sdd, pickle.loads(pickle.dumps(circuit))
    del circuit
    gc.collect()
    assert node.global_model_count() == copy.count() == copy.sdd.global_model_count() == 8


def test_work_past_the_limits_is_refused():
    weights = np.random.default_rng(0).integers(1, 10**9, 100)
    with pytest.raises(ew.TooLargeError, match="limit is 5,000,000"):
        ew.compile(ew.Neuron(weights, weights.sum() // 2))
    wide = ew.compile(ew.Neuron(np.eye(1, 20_000)[0], 1))
    assert wide.count() == 2**19_999
    assert "e+6020" in repr(wide)
    with pytest.raises(ew.TooLargeError, match="20,000 variables"):
        _ = wide.sdd


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ew.Neuron(["a", 1], 1), "finite numbers"),
        (lambda: ew.Neuron([], 1), "one per variable"),
        (lambda: ew.compile(ew.Neuron([2**62, 2**62], 1)), "round_weights"),
        (lambda: ew.Neuron([1], float("nan")), "threshold"),
        (lambda: ew.compile(ew.Neuron([1], 1), label="yes"), "no class 'yes'"),
        (lambda: ew.compile(ew.BudgetedNeuron()), "not fitted"),
        (lambda: ew.compile("model"), "str has no exact decision"),
        (lambda: ew.compile(ew.Neuron([1], 1)) & ew.compile(ew.Neuron([1, 1], 1)), "same columns"),
        (lambda: ew.compile(ew.Neuron([1], 1)) & ew.Neuron([1], 1), "ew.compile"),
        (lambda: not ew.compile(ew.Neuron([1], 1)), "no single truth value"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_iris_compiles_exactly_with_bins():
    X, y = ew.datasets.expdnn_case("3", as_frame=True)
    net = ew.ExpDNNClassifier(bins=5, epochs=200, random_state=0).fit(X, y)
    circuit = ew.compile(net, label="virginica")
    every = circuit.domain.decode(np.indices(circuit.domain.sizes).reshape(4, -1).T)
    assert net.score(X, y) > 0.9
    assert np.array_equal(circuit.predict(every), net.predict(every) == "virginica")
