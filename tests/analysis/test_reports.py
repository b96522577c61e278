from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from brute_force import SearchOnly, every_input, models, neurons, neurons_of_several_classes
from hypothesis import given
from hypothesis import strategies as st
from loans import loans
from sklearn.metrics import roc_auc_score

import expwidgets as ew
from expwidgets import testing
from expwidgets.adapters.models import engine_of
from expwidgets.data.features import Binary

X, y = loans(300)
X.index = y.index = [f"loan {i}" for i in range(300)]
MODEL = ew.BudgetedNeuron(10).fit(X, y)


@given(
    neurons_of_several_classes() | models() | neurons_of_several_classes().map(SearchOnly),
    st.data(),
)
def test_a_change_to_a_chosen_class_is_the_cheapest(model, data):
    every, count = every_input(model.domain), len(model.domain.features)
    x, label = (data.draw(st.sampled_from(list(own))) for own in (every, model.classes.tolist()))
    costs = np.array(data.draw(st.lists(st.integers(1, 3), min_size=count, max_size=count)))
    fixed = data.draw(st.sets(st.integers(0, count - 1), max_size=1))
    known = data.draw(st.none() | neurons(model.domain))
    possible, knowledge = np.ones(len(every), bool), None
    if known and known.predict([x])[0] and getattr(model, "is_whole", True):
        possible, knowledge = known.predict(every) == 1, ew.compile(known)
    changed = every != x
    reached = (model.predict(every) == label) & ~changed[:, list(fixed)].any(axis=1) & possible
    why = ew.Explainer(model, knowledge)
    if not reached.any() or model.predict([x])[0] == label:
        with pytest.raises(ew.NoReasonError):
            why.contrastive(x, costs=costs, fixed=fixed, label=label)
        return
    found = why.contrastive(x, costs=costs, fixed=fixed, label=label)
    assert found.alternative == label == model.predict([found.counterfactual])[0]
    assert found.proven_smallest
    assert costs[list(found.changed)].sum() == (changed[reached] @ costs).min()


@given(neurons(), st.data())
def test_rows_changed_together_are_changed_as_they_are_alone(neuron, data):
    every, why = every_input(neuron.domain)[:40], ew.Explainer(neuron)
    fixed = data.draw(st.lists(st.integers(0, len(neuron.domain.features) - 1), max_size=2))
    codes = neuron.domain.encode(every)
    for x, before, after in zip(
        every, codes, engine_of(neuron).changes(codes, fixed).codes, strict=True
    ):
        expected = before
        with suppress(ew.NoReasonError):
            expected = neuron.domain.encode_row(why.contrastive(x, fixed=fixed).counterfactual)
        assert after.tolist() == expected.tolist()
    assert why.report(every, fixed=fixed).reason.tolist() == [str(why.sufficient(x)) for x in every]
    assert why.report(every[:0]).empty


def test_a_report_holds_each_rows_own_answers():
    why = ew.Explainer(MODEL)
    report = why.report(X, y, fixed="age", exclude="port")
    assert report.index.equals(X.index)
    assert np.array_equal(report.prediction, MODEL.predict(X))
    assert np.allclose(report["chance of good"], MODEL.predict_proba(X)[:, 1])
    assert report.reason.isna().any()
    for name, row in report[:60].iterrows():
        x = X.loc[name]
        if isinstance(row.reason, str):
            assert row.reason == str(why.sufficient(x, exclude="port"))
        if isinstance(row.change, str):
            after = why.contrastive(x, fixed="age").counterfactual
            assert row["change size"] == row.change.count("→")
            assert (f"port {x.port} → {after.port}" in row.change) == (x.port != after.port)
        assert len(why.sufficient(x)) == 0 or row.factors.split(" = ")[0] in str(why.sufficient(x))
    other = why.report(pl.from_pandas(X), y.to_numpy(), fixed="age", exclude="port")
    assert other["factors"].to_list() == report.factors.tolist()


def test_a_mistakes_change_leads_to_its_label():
    d = ew.datasets.mnist(3, 5, 8)
    model = ew.BudgetedNeuron(15, "naive_bayes").fit(d.X_train, d.y_train)
    report = ew.Explainer(model).report(d.X_test[:60], d.y_test[:60])
    mistakes = report[report.prediction != report.label]
    assert len(mistakes) > 5
    assert mistakes.alternative.tolist() == mistakes.label.tolist()
    assert "off → on" in " ".join(mistakes.change)


@given(neurons(), st.data())
def test_models_of_different_columns_are_compared_over_all_of_them(a, data):
    features = data.draw(st.permutations(a.domain.features))
    features = [*features[data.draw(st.integers(0, len(features))) :], Binary("x0")]
    b = data.draw(neurons(ew.Domain(features)))
    every = every_input(ew.Domain([*a.domain.features, features[-1]]))
    names = [*a.domain.columns, "x0"]
    differs = a.predict(every[:, :-1]) != b.predict(
        every[:, [names.index(f.name) for f in features]]
    )
    found = ew.compare(a, b)
    assert (found.disagreements, found.total) == (differs.sum(), len(every))
    assert found.unread[0] == ["x0"]
    if differs.any():
        assert len({ew.Explainer(own).sufficient(found.example).prediction for own in (a, b)}) == 2


def test_models_too_large_to_count_on_are_compared_on_rows():
    rng = np.random.default_rng(0)
    a, b = (ew.Neuron(rng.integers(-9, 9, (10, 200)), np.zeros(10)) for _ in range(2))
    rows = rng.random((50, 200)) < 0.5
    found = ew.compare(a, b, rows)
    assert found.disagreements is None
    assert found.row_share == (a.predict(rows) != b.predict(rows)).mean()
    assert ew.compare(a, ew.Neuron(a.weights, a.threshold)).disagreements == 0
    testing.assert_same_decisions(a, b, X=rows, max_row_share=1)
    with pytest.raises(AssertionError, match="differ on 44 of the 50 rows"):
        testing.assert_same_decisions(a, b, X=rows)


def test_a_card_needs_only_the_columns_with_points():
    model = ew.BudgetedNeuron(6, max_features=2).fit(X, y)
    used = [model.domain_.features[f].name for f in model.neuron_.support]
    why, spoilt = ew.Explainer(model), X.assign(**dict.fromkeys(X.columns.difference(used), "?"))
    for rows in (X[used[::-1]], spoilt, pl.from_pandas(X[used]), X[used].to_dict("records")):
        assert np.array_equal(model.predict_proba(rows), model.predict_proba(X))
        assert list(why.report(rows)["change"]) == list(why.report(X)["change"])
    for row in (X.iloc[7], X[used].iloc[7].to_dict()):
        assert model.predict(row).tolist() == [model.predict(X)[7]]
        assert why.sufficient(row) == why.sufficient_per_row(X)[7]
    assert ew.audit(model, X[used], by=X.owner, favourable="good").proxies
    with pytest.raises(ValueError, match=f"lacks the column '{used[0]}', which"):
        model.predict(X[used[1:]])


def test_factors_that_tie_with_the_last_all_stay():
    report = ew.Explainer(ew.Neuron([3, 2, 2, 2, 2, 2, 1], 5)).report([[0] * 7, [1] * 6 + [0]])
    assert [text.count("=") for text in report.factors] == [6, 6]


@pytest.mark.parametrize("budget", [10, 500])
def test_each_line_of_the_cutoffs_is_what_that_cutoff_does(budget):
    model = ew.BudgetedNeuron(budget).fit(X, y)
    found, good = model.cutoffs(X, y, favourable="good"), (y == "good").to_numpy()
    assert found.auc == pytest.approx(roc_auc_score(good, model.decision_function(X)))
    assert (found.to_frame().rows.sum(), repr(found).count("(now)")) == (len(X), 1)
    for _, line in found.to_frame().iterrows():
        granted = model.predict_proba(X)[:, 1] >= line.chance
        expected = [granted.mean(), good[granted].mean(), 1 - granted[good].mean()]
        assert np.allclose(line["granted":], [*expected, granted[~good].mean()])


def test_a_report_gives_a_pooled_label_and_says_what_the_points_do():
    X = pd.DataFrame({"job": ["clerk"] * 100 + [f"rare {letter}" for letter in "abcdefgh"]})
    neuron = ew.Neuron([0, 3], 2, ew.Encoder().fit(X).domain_, ["good", "bad"])
    report = ew.Explainer(neuron).report(pd.DataFrame({"job": ["diver", "clerk", "rare a"]}))
    assert report.factors.tolist() == [
        "job = diver (3 points towards bad)",
        "job = clerk (3 points towards good)",
        "job = rare a (3 points towards bad)",
    ]
    assert report.change[0] == "job diver → clerk"
