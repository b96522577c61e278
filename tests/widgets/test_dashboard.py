import numpy as np
import pytest
from acting import act
from loans import loans
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import expwidgets as ew

X, y = loans(400)


@pytest.mark.parametrize(("method", "train"), [("logistic", (X, y)), ("naive_bayes", None)])
def test_the_slider_moves_every_view_and_leaves_the_model_alone(method, train):
    model = ew.BudgetedNeuron(6, method).fit(X, y)
    before, dashboard = str(model), ew.explain(model, X, y, train=train)
    assert np.array_equal(dashboard.model.weights_, model.weights_)
    dashboard.reasons.row, dashboard.show_circuit = 5, True
    for wanted, budget in [(2, 2), (19, 20), (6, 6)]:
        dashboard.budget = wanted
        shown = dashboard.model
        assert dashboard.budget == dashboard.table.budget == shown.budget == budget
        assert np.array_equal(dashboard.bars.data.weights.values, shown.weights_)
        assert dashboard.bars.top == ew.WeightBars(shown).top
        assert dashboard.reasons.reason == ew.Explainer(shown).sufficient(X.iloc[5])
        assert repr(dashboard.circuit) == repr(ew.CircuitView(shown, X, row=5))
        assert f"{shown.score(X, y):.1%} accurate on the 400 rows shown" in repr(dashboard)
        assert f"{ew.compile(shown).size} circuit size" in repr(dashboard)
    assert str(model) == before


@pytest.mark.parametrize(
    ("make", "note"),
    [
        (lambda: ew.BudgetedNeuron().fit(X, y), "pass train="),
        (lambda: ew.BudgetedNeuron(4).fit(X, y.where(X.age < 70, "old")), "label="),
        (lambda: ew.compile(ew.BudgetedNeuron().fit(X, y)), "circuit size"),
    ],
)
def test_what_a_model_cannot_give_is_named(make, note):
    assert note in ew.explain(make(), X, y)._repr_mimebundle_()[0]["text/plain"]


def test_other_budgets_are_fitted_later_and_change_no_text():
    model = ew.BudgetedNeuron(6).fit(X, y)
    dashboard = ew.explain(model, X, y, train=(X, y))
    before = repr(dashboard)
    assert len(dashboard._slider.fitted) == 1
    for _ in range(3):
        act(dashboard, kind="measure")
    fresh = [ew.BudgetedNeuron(budget).fit(X, y) for budget in (2, 3, 5)]
    assert [point["accuracy"] for point in dashboard._points] == [m.score(X, y) for m in fresh]
    assert repr(dashboard) == before
    act(dashboard, kind="budget", budget=5)
    assert np.array_equal(dashboard.model.weights_, fresh[2].weights_)
    assert dashboard.table._refinement == ew.BudgetHeatmap(fresh[2])._refinement


def test_a_model_with_no_weights_shows_how_often_each_feature_is_in_a_reason():
    circuit = ew.compile(ew.BudgetedNeuron(6).fit(X, y))
    rows = X[:40]
    reasons = ew.Explainer(circuit).sufficient_per_row(rows)
    expected = [np.mean([column in r.features for r in reasons]) for column in range(X.shape[1])]
    assert ew.explain(circuit, rows).bars.data.weights.values.tolist() == expected


def test_a_pipeline_is_wrapped_over_the_rows():
    rows, labels = ew.datasets.expdnn_case("3", as_frame=True)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(rows, labels)
    dashboard = ew.explain(pipeline, rows, labels)
    assert f"{pipeline.score(rows, labels):.1%} accurate" in repr(dashboard)
    assert dashboard.reasons.reason == ew.Explainer(ew.wrap(pipeline, rows)).sufficient(
        rows.iloc[0]
    )
    assert dashboard.bars.data.weights.names == tuple(rows.columns)


def test_a_network_has_its_importances_and_its_reasons():
    rows, labels = ew.datasets.expdnn_case("3")
    net = ew.ExpDNNClassifier(epochs=60, random_state=0).fit(rows, labels)
    dashboard = ew.explain(net, rows, labels)
    assert f"{net.score(rows, labels):.1%} accurate" in repr(dashboard)
    assert dashboard.reasons.reason == ew.Explainer(net).sufficient(rows[0])
    assert repr(dashboard.bars) == repr(ew.WeightBars(net))


def test_the_listed_reasons_cover_what_they_say():
    model = ew.BudgetedNeuron(6).fit(X, y)
    listed = ew.explain(model, X, y)._summary["rules"]["listed"]
    assert len(listed) > 1
    for rule in listed:
        prediction, coverage, accuracy = rule["cells"]
        reason = ew.Explainer(model).sufficient(X.iloc[rule["row"]])
        covered = reason.covers(X)
        assert (prediction, rule["text"]) == (reason.prediction, str(reason))
        assert (coverage, accuracy) == (
            f"{covered.mean():.1%}",
            f"{(y[covered] == prediction).mean():.1%}",
        )


def test_rows_are_browsed_in_each_order_and_edits_undone():
    model = ew.BudgetedNeuron(10).fit(X, y)
    view, why, predictions = ew.ReasonView(model, X, y), ew.Explainer(model), model.predict(X)
    lengths = [len(reason) for reason in why.sufficient_per_row(X)]
    for view.browse, expected in [
        ("mistakes", np.flatnonzero(predictions != y)),
        ("predicted bad", np.flatnonzero(predictions == "bad")),
        ("shortest reason", np.argsort(lengths, kind="stable")),
        ("most fragile", np.argsort(why.robustness(X), kind="stable")),
    ]:
        assert view.row == expected[0]
        view._receive(view, {"revision": 0, "actions": [{"kind": "step", "by": 1}] * 2}, [])
        assert view.row == expected[2]
    view.draw({0: 9})
    drawn = view.selection.edits
    view.scramble()
    view.undo()
    assert view.selection.edits == drawn
    view.kind = "contrastive"
    assert view.reason == why.contrastive(view.x)


def test_a_saved_page_holds_only_the_rows_chosen(tmp_path):
    dashboard = ew.explain(ew.BudgetedNeuron(6).fit(X, y), X, y)
    before = repr(dashboard)
    for rows, held in [(None, [0]), ([3, 9], [3, 9])]:
        dashboard.save(tmp_path / "page.html", rows=rows)
        page = (tmp_path / "page.html").read_text()
        assert [row for row, income in enumerate(X.income) if f'"{income}"' in page] == held
        assert f"holds {len(held)} row" in page
    assert repr(dashboard) == before


def test_a_snapshot_lists_reasons_only_if_they_hold_no_rows_numbers():
    dashboard = ew.explain(ew.BudgetedNeuron(6).fit(X, y), X, y, train=(X, y))
    saved = dashboard._snapshot(None).state["_summary"]
    live = dashboard._summary
    assert saved["rules"]["listed"] == [{**line, "row": None} for line in live["rules"]["listed"]]
    assert {**saved, "rules": None} == {**live, "rules": None}
    assert len(dashboard._slider.fitted) == 1

    rows, labels = ew.datasets.expdnn_case("3")
    rows, labels = rows[::15].repeat(3, axis=0), labels[::15].repeat(3)
    dashboard = ew.explain(LogisticRegression().fit(rows, labels), rows, labels)
    assert dashboard._summary["rules"] is not None
    assert dashboard._snapshot(None).state["_summary"]["rules"] is None


@pytest.mark.parametrize(
    "options", [{}, {"method": "naive_bayes"}, {"class_weight": "balanced", "max_features": 3}]
)
def test_a_slider_a_path_and_a_fit_give_one_neuron(options):
    dashboard = ew.explain(ew.BudgetedNeuron(2, **options).fit(X, y), X, y, train=(X, y))
    for model in ew.budget_path(X, y, [5, 20], **options).models:
        dashboard.budget = model.budget
        fresh = ew.BudgetedNeuron(model.budget, **options).fit(X, y)
        assert str(dashboard.model.card_) == str(model.card_) == str(fresh.card_)
        assert np.array_equal(dashboard.table.weights, ew.BudgetHeatmap(fresh).weights)


def test_a_logistic_table_shows_the_moves_only_beside_their_column():
    table = ew.BudgetHeatmap(ew.BudgetedNeuron(20).fit(X, y))
    assert "dropped" in repr(table)
    table.budget = 2
    assert "dropped" not in repr(table)
    assert "started from the column at budget 20" in repr(table)


def test_the_alternatives_of_a_card_are_stepped_through():
    model = ew.BudgetedNeuron(6).fit(X, y)
    rows = X.copy()
    dashboard = ew.explain(model, X, y, train=(rows, y))
    rows["age"] = 20
    others = model.alternatives(X, y)
    for number, other in enumerate(others[:3], 1):
        assert act(dashboard, kind="alternative", number=number)["error"] is None
        assert str(dashboard.model) == str(other)
        assert f"alternative {number}; {other.score(X, y):.1%} accurate" in repr(dashboard)
        assert dashboard.reasons.reason == ew.Explainer(other).sufficient(X.iloc[0])
        for dropped in set(model.neuron_.support) - set(other.neuron_.support):
            assert X.columns[dropped] in dashboard._summary["alternatives"]["text"]
    assert f"found {len(others)} " in act(dashboard, kind="alternative", number=11)["error"]
    assert dashboard.alternative == 3
    dashboard.budget = 10
    assert dashboard.alternative == 0
    assert str(dashboard.model.card_) == str(ew.BudgetedNeuron(10).fit(X, y).card_)
    with pytest.raises(ValueError, match="train="):
        ew.explain(model, X, y).alternative = 1


def test_a_circuit_names_its_classes_and_labels_its_edges():
    model = ew.BudgetedNeuron(6).fit(X, y)
    view = ew.CircuitView(model, X)
    assert f"The circuit gives {model.predict(X)[0]} on row 0" in repr(view)
    assert view._frame["leaves"] == ["bad", "good"]
    assert all(edge.tag or edge.label == "any value" for edge in view.data.edges if edge.lit)
    wide = ew.Neuron([1, 1] + [0] * 798, threshold=2)
    assert "gives 1 on 25.0% of all possible inputs" in repr(ew.CircuitView(wide))
    assert "gives 1 on under 0.1% of all" in repr(ew.CircuitView(ew.Neuron([1] * 20, 20)))


def test_long_class_names_are_cut_where_they_are_alike():
    labels = "The applicant turned out to be " + y
    dashboard = ew.explain(ew.BudgetedNeuron(6).fit(X, labels), X, labels)
    assert dashboard._summary["mistakes"]["short"] == ["…bad", "…good"]
    assert dashboard.circuit._frame["leaves"] == ["…bad", "…good"]


def test_static_mode_shows_no_widget(poster):
    ew.set_static()
    try:
        assert set(ew.WeightBars(poster)._repr_mimebundle_()[0]) == {"text/plain", "image/png"}
    finally:
        ew.set_static(False)
