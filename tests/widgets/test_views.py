import base64
import gc
import weakref
from xml.etree import ElementTree

import ipywidgets
import numpy as np
import pandas as pd
import pytest
import traitlets
from brute_force import every_input, models
from hypothesis import given
from hypothesis import strategies as st

import expwidgets as ew
from expwidgets.data.features import Binned, Categorical
from expwidgets.widgets.export import VIEW_TYPE

VIEWS = {
    "bars": lambda model, X, y: ew.WeightBars(model),
    "heatmap": lambda model, X, y: ew.BudgetHeatmap(model),
    "reason": ew.ReasonView,
    "contrastive": lambda *given: ew.ReasonView(*given, kind="contrastive", heat=True),
    "probable": lambda *given: ew.ReasonView(*given, kind="probable"),
    "dashboard": ew.explain,
    "circuit": lambda model, X, y: ew.CircuitView(model, X),
}
each_view = pytest.mark.parametrize("make", VIEWS.values(), ids=VIEWS)


@pytest.fixture
def view(digits):
    neuron = ew.BudgetedNeuron(30).fit(digits.X_train, digits.y_train)
    return ew.ReasonView(neuron, digits.X_test, digits.y_test)


@each_view
@pytest.mark.parametrize("budget", [0, 30])
@pytest.mark.parametrize("shape", [(20, 28), (560,)])
@pytest.mark.filterwarnings("error", "ignore:No input reaches")
def test_the_output_holds_a_widget_a_picture_and_repeatable_text(make, budget, shape, digits):
    X, y = digits.X_test[:, 4:24].reshape(-1, *shape), digits.y_test
    neuron = ew.BudgetedNeuron(budget).fit(X, y)
    data, _ = make(neuron, X, y)._repr_mimebundle_()
    assert set(data) == {
        "text/plain",
        "image/png",
        "application/vnd.jupyter.widget-view+json",
        VIEW_TYPE,
    }
    assert base64.b64decode(data["image/png"]).startswith(b"\x89PNG")
    assert data["text/plain"] == repr(make(neuron, X, y))
    assert data["text/plain"] != repr(make(ew.BudgetedNeuron(100).fit(X, y), X, y))


@each_view
def test_names_stay_text_in_pictures(make, tmp_path):
    X = pd.DataFrame({"$a_$ <b>": [0, 1] * 5})
    y = ["$\\no$", "$\\yes$"] * 5
    make(ew.BudgetedNeuron(3).fit(X, y), X, y).save(tmp_path / "view.svg")
    assert "$a_$ <b>" in "".join(ElementTree.parse(tmp_path / "view.svg").getroot().itertext())


@each_view
def test_a_closed_view_is_freed(make, poster):
    before = len(ipywidgets.widgets.widget._instances)
    view = make(poster, *ew.datasets.poster_example())
    view.close()
    reference = weakref.ref(view)
    del view
    gc.collect()
    assert reference() is None
    assert len(ipywidgets.widgets.widget._instances) == before


def test_bars_show_the_largest_weights_in_the_chosen_order():
    bars = ew.WeightBars(ew.Neuron([1, -5, 0, 2, 3], 0), top=3)
    for bars.sort, expected in [("size", [1, 4, 3]), ("value", [4, 3, 1]), ("input", [1, 3, 4])]:
        assert bars.data.shown.tolist() == expected


def test_a_scramble_changes_only_what_the_reason_leaves_free(view, digits):
    reason, kept = view.reason, list(view.reason.features)
    for _ in range(20):
        view.scramble()
        assert (view.prediction, view.reason.features) == (reason.prediction, reason.features)
        assert not view.reason.proven_smallest
        assert np.array_equal(view.x.ravel()[kept], digits.X_test[0].ravel()[kept])
        assert 0.4 < (view.x != digits.X_test[0]).mean() < 0.6
    view.reset()
    assert np.array_equal(view.x, digits.X_test[0])


def test_covered_rows_are_the_other_rows_that_the_reason_covers(view, digits):
    view.row = 7
    expected = set(np.flatnonzero(view.reason.covers(digits.X_test))) - {7}
    assert set(view.data.covered) == expected
    assert len(view.data.examples) == 12


def test_linked_views_share_a_selection(view, digits):
    other = ew.ReasonView(view.selection.model, digits.X_test, digits.y_test)
    traitlets.link((view, "selection"), (other, "selection"))
    view.row = 3
    other.draw({0: 1})
    assert (other.row, view.x[0, 0]) == (3, True)
    assert repr(view) == repr(other)


def test_features_with_three_values_are_shown_too():
    domain = ew.Domain([Binned("age", (18, 40)), Categorical("port", ("C", "Q", "S"))])
    view = ew.ReasonView(ew.Neuron([1, 2, 0, 1, 0], 3, domain), every_input(domain))
    view.draw({0: 2})
    assert (view.prediction, str(view.reason)) == (1, "age >= 40")


def test_a_view_steps_through_every_reason_of_a_kind():
    neuron, x = ew.Neuron([2, 1, 1, -1], 2), [1, 1, 1, 0]
    view, why = ew.ReasonView(neuron, [x], heat=True), ew.Explainer(neuron)
    for kind, every in [
        ("sufficient", why.sufficient_reasons(x)),
        ("contrastive", why.contrastive_reasons(x)),
    ]:
        for number, reason in enumerate(every):
            view.ask(kind, number)
            assert view.reason == reason
        with pytest.raises(ValueError, match="no more"):
            view.ask(kind, number + 1)
    assert view.data.heat.tolist() == list(
        why.count_sufficient(x, per_feature=True) / why.count_sufficient(x)
    )


@given(models(floats=False), st.data())
def test_a_circuits_lit_path_leads_to_its_answer(model, data):
    circuit, X = ew.compile(model, label=model.classes[1]), every_input(model.domain)
    row = data.draw(st.integers(0, len(X) - 1))
    view = ew.CircuitView(circuit, X, row=row)
    shown, node = view.data, 0
    for edge in (edge for edge in shown.edges if edge.lit):
        assert edge.source == node
        node = edge.target
    assert shown.nodes[node].constant == shown.answer == circuit.predict(X)[row]
    assert shown.nodes[0].chance == pytest.approx(circuit.probability())
    view.close()


def test_mistakes_are_named(view, poster, tmp_path):
    X, y = ew.datasets.poster_example()
    for call, message in [
        (lambda: ew.ReasonView(poster, X, y[:5]), "100 rows"),
        (lambda: ew.ReasonView(poster, X, y + 5), "the model predicts 0, 1"),
        (lambda: ew.ReasonView(poster, X, np.where(np.arange(100), y, 7)), "y holds 7"),
        (lambda: ew.explain(poster, X, np.where(np.arange(100), y, 7)), "y holds 7"),
        (lambda: ew.CircuitView(poster, X, label=7), "no class 7"),
        (lambda: ew.ReasonView(poster, X, within=1), "for regressors"),
        (lambda: view.save(tmp_path / "a.html", rows=[9999]), "below 1,984"),
        (lambda: ew.ReasonView(poster, X[:0]), "no rows"),
        (lambda: ew.ReasonView(poster, X, row=100), "0 to 99"),
        (lambda: setattr(view, "row", -1), "0 to 1,983"),
        (lambda: view.draw({0: 2}), "no value 2"),
        (lambda: view.save(tmp_path / "view.gif"), ".png"),
        (lambda: ew.BudgetHeatmap(poster.neuron_), "no budget table"),
        (lambda: ew.BudgetHeatmap(ew.BudgetedNeuron()), "not fitted"),
        (lambda: ew.BudgetHeatmap(poster, budget=6), "0 to 5"),
        (lambda: ew.WeightBars(ew.compile(poster)), "no weights"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            call()
