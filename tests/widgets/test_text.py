"""A notebook is a regression test only if a view's text changes with its model."""

from dataclasses import replace

import numpy as np
import pytest
from brute_force import domains, every_input, models
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from loans import loans

import expwidgets as ew
from expwidgets.data.features import Binary, Binned, Categorical


def texts(model, X):
    """The text of every view that the model has."""
    views = {
        "reason": ew.ReasonView(model, X),
        "contrastive": ew.ReasonView(model, X, kind="contrastive"),
        "dashboard": ew.explain(model, X),
    }
    if views["dashboard"].bars.data.weights.measure == "points":
        views["bars"] = ew.WeightBars(model)
    engine = views["reason"].selection.model
    if engine.compiles_quickly:
        views["circuit"] = ew.CircuitView(model, X, label=engine.labels[1])
    found = {name: repr(view) for name, view in views.items()}
    for view in views.values():
        view.close()
    return found


def assert_every_text_differs(first, second, X):
    before, after = texts(first, X), texts(second, X)
    assert before == texts(first, X)
    assert [name for name in before if before[name] == after.get(name)] == []


@settings(max_examples=25)
@given(domains(), st.data())
def test_each_views_text_differs_for_two_models_that_differ(domain, data):
    first, second = data.draw(models(domain)), data.draw(models(domain))
    X = every_input(domain)
    agree = first.predict(X) == second.predict(X)
    assume(agree.any() and not agree.all())
    assert_every_text_differs(first, second, X[agree][:1])


@pytest.mark.parametrize("inputs", [3, 40])
@pytest.mark.parametrize("seed", range(3))
def test_the_smallest_change_to_a_neuron_shows(inputs, seed):
    rng = np.random.default_rng(seed)
    X = np.zeros((1, inputs), int)
    weights = np.sort(rng.uniform(1, 2, inputs))
    # The two differ on the input that has only its last feature on.
    edge = weights[-1]
    above = ew.Neuron(weights, np.nextafter(edge, 3))
    assert_every_text_differs(ew.Neuron(weights, edge), above, X)

    points = rng.integers(0, 2, (3, inputs))
    moved = points.copy()
    moved[2, -1] += 9
    assert_every_text_differs(ew.Neuron(points, [0, 1, 5]), ew.Neuron(moved, [0, 1, 5]), X)


@pytest.mark.parametrize(
    ("first", "second", "cell"),
    [
        (Binned("a", (10,)), Binned("a", (10.000001,)), 0),
        (Binned("a", (0.7,)), Binned("a", (0.7,), is_single=True), 0),
        (Categorical("a", ("p", "q")), Categorical("a", ("p", "r")), "p"),
    ],
)
def test_reading_a_cell_another_way_shows(first, second, cell):
    weights = [0] * (len(first.variables) - 1) + [1, 1]
    neurons = [ew.Neuron(weights, 2, ew.Domain([f, Binary("b")])) for f in (first, second)]
    assert_every_text_differs(*neurons, np.array([[cell, 0]], object))


def test_another_level_for_a_pixel_shows():
    neuron = ew.Neuron([[1, 1], [0, 1]], 2)
    other = ew.Neuron(neuron.weights, 2, replace(neuron.domain, on_from=0.25))
    assert_every_text_differs(neuron, other, np.zeros((1, 2, 2)))


def test_a_cutoff_shows_in_the_budget_table():
    model = ew.BudgetedNeuron(8, "naive_bayes").fit(*loans(300))
    moved = model.with_cutoff(0.9)
    assert moved.neuron_.threshold != model.neuron_.threshold
    assert repr(ew.BudgetHeatmap(model)) != repr(ew.BudgetHeatmap(moved))
