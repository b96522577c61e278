"""Proofs about whole models, against brute force."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from brute_force import SearchOnly, every_input, models, neurons
from hypothesis import given, settings
from hypothesis import strategies as st
from loans import loans

import expwidgets as ew
from expwidgets.data.features import Binned, Categorical
from expwidgets.logic import pair_search
from expwidgets.logic.diagrams import mean_robustness


def predict(model, rows):
    return model.predict([list(x.values()) if isinstance(x, dict) else x for x in rows])


@pytest.mark.parametrize("probes", [0, 64])
def test_dependence_and_monotonicity(probes, monkeypatch):
    monkeypatch.setattr(pair_search, "_PROBES", probes)

    @given(models() | models().map(SearchOnly))
    def check(model):
        domain, why = model.domain, ew.Explainer(model)
        grid = model.predict(every_input(domain)).reshape(domain.sizes)
        for f, feature in enumerate(domain.features):
            lines, verdict = np.moveaxis(grid, f, 0), why.depends_on(f)
            assert bool(verdict) == (lines != lines[0]).any()
            verdicts = [(verdict, bool(verdict))]
            for rising in (True, False) if not isinstance(feature, Categorical) else ():
                inside = (
                    lines[: domain.is_real[f].sum()][:: 1 if rising else -1] == model.classes[1]
                )
                verdict = why.monotone(f, rising, label=model.classes[1])
                assert bool(verdict) == (inside[:-1] <= inside[1:]).all()
                verdicts.append((verdict, not verdict))
            for verdict, has_witness in verdicts:
                assert len(verdict.witness) == 2 * has_witness
                if has_witness:
                    assert len(set(predict(model, verdict.witness))) == 2
                    assert np.flatnonzero(
                        np.not_equal(*map(domain.encode_row, verdict.witness))
                    ).tolist() == [f]

    check()


def test_an_unused_feature_may_still_have_a_proxy():
    X, y = loans()
    X = X.assign(young=np.where(X.age < 40, "young", "old"))
    neuron = ew.BudgetedNeuron(6, thresholds={"age": 0}).fit(X, y)
    verdict = ew.Explainer(neuron).depends_on("age", X=X, groups=X.age < 40)
    assert not verdict
    assert "proxies" in repr(verdict)
    assert verdict.rates[True]["bad"] == (neuron.predict(X[X.age < 40]) == "bad").mean()
    assert verdict.rates[True]["bad"] > verdict.rates[False]["bad"] + 0.3


@given(models(), st.data())
def test_compare_counts_every_difference(a, data):
    b, X = data.draw(models(a.domain)), every_input(a.domain)
    if {len(a.classes), len(b.classes)} != {2} and ew.Circuit in (type(a), type(b)):
        with pytest.raises(ValueError, match="one class of each"):
            ew.compare(a, b)
        return
    differ, found = a.predict(X) != b.predict(X), ew.compare(a, b)
    assert (found.disagreements, found.total) == (differ.sum(), len(X))
    assert (found.example is not None) == differ.any()
    if differ.any():
        assert predict(a, [found.example]) != predict(b, [found.example])
    assert ew.compare(a, b, X[::2]).row_share == differ[::2].mean()


@given(st.data())
def test_compare_refines_and_lists_what_only_one_accepts(data):
    one = ew.Domain([Binned("age", (18, 40), missing=True), Categorical("port", ("C", "Q", "S"))])
    other = ew.Domain([Binned("age", (30,)), Categorical("port", ("S", "Z", "C"))])
    a, b = data.draw(neurons(one)), data.draw(neurons(other))
    X = pd.DataFrame(itertools.product([5, 20, 35, 50], "CS"), columns=["age", "port"])
    found, differ = ew.compare(a, b, X), a.predict(X) != b.predict(X)
    assert (found.disagreements, found.total) == (differ.sum(), 8)
    assert (found.only_first, found.only_second) == (
        {"age": ["(missing)"], "port": ["Q"]},
        {"port": ["Z"]},
    )
    assert not differ.any() or found.example.equals(X[differ].iloc[0])


@given(models(floats=False), st.data())
def test_circuits_condition_imply_and_measure(model, data):
    circuit, X = ew.compile(model, label=model.classes[1]), every_input(model.domain)
    truth, other = (
        circuit.predict(X),
        ew.compile(data.draw(models(model.domain, floats=False)), label=1),
    )
    assert circuit.probability() == truth.mean()
    f, row = data.draw(st.integers(0, X.shape[1] - 1)), data.draw(st.sampled_from(list(X)))
    fixed = X.copy()
    fixed[:, f] = row[f]
    conditioned = circuit.condition({f: row[f]})
    assert np.array_equal(conditioned.predict(X), circuit.predict(fixed))
    assert conditioned.size == conditioned.sdd.size()
    verdict = circuit.implies(other)
    assert bool(verdict) == other.predict(X)[truth].all()
    assert verdict or (predict(circuit, verdict.witness) > predict(other, verdict.witness))

    distances = (X[:, None] != X).sum(axis=2)
    nearest = np.where(truth[:, None] != truth, distances, np.inf).min(axis=1)
    assert np.array_equal(ew.Explainer(circuit).robustness(X), nearest)
    assert circuit.mean_robustness() == pytest.approx(nearest.mean())
    if circuit.neuron and circuit.diagram.levels:
        assert mean_robustness.of_neuron(circuit.neuron) == pytest.approx(nearest.mean())


@settings(max_examples=25)
@given(models(floats=False), st.booleans())
def test_samples_follow_the_distribution_given_that_the_circuit_is_true(model, uniform):
    circuit, X = ew.compile(model, label=model.classes[1]), every_input(model.domain)
    rows = X if uniform else np.vstack([X, X[: len(X) // 3].repeat(4, axis=0)])
    chances = np.array([(rows == x).mean(axis=0).prod() for x in X]) * circuit.predict(X)
    assert circuit.probability(rows) == pytest.approx(chances.sum())
    if not chances.any():
        with pytest.raises(ValueError, match="nothing to sample"):
            circuit.sample(1)
        return
    drawn = circuit.sample(4000, random_state=0, background=None if uniform else rows)
    assert circuit.predict(drawn).all()
    counts = Counter(map(tuple, circuit.domain.encode(drawn)))
    shares = [counts[tuple(codes)] / 4000 for codes in circuit.domain.encode(X)]
    assert np.allclose(shares, chances / chances.sum(), atol=0.03)


def test_a_rule_is_stated_in_the_users_terms_and_proved():
    X, y = loans()
    neuron = ew.BudgetedNeuron(6).fit(X, y)
    conditions = {
        "age": ">= 21 and < 33",
        "port": ["Sand", "cork"],
        "debt": [None, ">= 0.55"],
        "opened": "< 2020-02-02",
    }
    expected = (
        X.age.between(21, 32) & (X.port != "Quay") & ~(X.debt < 0.55) & (X.opened < "2020-02-02")
    )
    assert np.array_equal(ew.rule(neuron, conditions).predict(X), expected)
    good = ew.compile(neuron, label="good")
    assert ew.rule(neuron, {"age": ">= 45", "port": "Cork", "owner": 1}).implies(good)
    verdict = ew.rule(neuron, {"age": ">= 39", "port": "Cork"}).implies(good)
    assert 39 <= verdict.counterexample["age"] < 40
    assert neuron.predict(pd.DataFrame([verdict.counterexample])) == "bad"
    for conditions, message in [
        ({"age": "> 3"}, "reads like"),
        ({"port": "Oslo"}, "no value"),
        ({"age": None}, "no value"),
    ]:
        with pytest.raises(ValueError, match=message):
            ew.rule(neuron, conditions)
