"""Every question about one decision, against brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from brute_force import SearchOnly, bits, every_input, models, subsets_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from loans import loans

import expwidgets as ew
from expwidgets.data.features import Binary, Binned
from expwidgets.logic import subsets
from expwidgets.logic.neurons import covers, knapsack


class Truth:
    """One input of a model, and what trying every other input says of it."""

    def __init__(self, model, data, knowledge=None):
        self.why = ew.Explainer(model, knowledge)
        self.model, self.X = model, every_input(self.why.domain)
        if knowledge is not None:
            self.X = self.X[knowledge.predict(self.X)]
            assume(len(self.X))
        row, predictions = data.draw(st.integers(0, len(self.X) - 1)), model.predict(self.X)
        self.x, self.same = self.X[row], self.X[row] == self.X
        self.prediction, self.agrees = predictions[row], predictions == predictions[row]
        self.all = set(range(self.X.shape[1]))
        self.sufficient = self._minimal(self.forces)
        self.contrastive = self._minimal(lambda changed: not self.forces(self.all - changed))

    def forces(self, kept):
        return self.agrees[self.same[:, list(kept)].all(axis=1)].all()

    def _minimal(self, holds):
        found = [own for own in subsets_of(self.all) if holds(own)]
        return sorted(tuple(sorted(own)) for own in found if not any(o < own for o in found))

    def chance(self, kept, background):
        """The exact chance of the prediction, given these features."""
        total = Fraction(0)
        for row, same, agrees in zip(self.X, self.same, self.agrees, strict=True):
            if agrees and same[list(kept)].all():
                shares = (
                    Fraction(int((background[:, f] == row[f]).sum()), len(background))
                    for f in self.all - set(kept)
                )
                total += math.prod(shares)
        return total


@pytest.fixture(params=["tables", "searches"])
def engine(request):
    """Small models would always be tabulated. Make them take the large models' ways too."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "searches":
            patch.setattr(subsets, "MAX_TABLE_CELLS", 0)
            patch.setattr(knapsack, "_MOST_TABULATED", -1)
            patch.setattr(covers, "_FEW", 0)
        yield


def has_unsettled_ties(model):
    """The solver cannot settle a tie in the last bit of float weights, and then claims nothing."""
    return covers._FEW == 0 and not getattr(model, "is_whole", True)


def check_every_reason(truth):
    why, x = truth.why, truth.x
    reasons, contrasts = list(why.sufficient_reasons(x)), list(why.contrastive_reasons(x))
    assert sorted(reason.features for reason in reasons) == truth.sufficient
    assert sorted(contrast.features for contrast in contrasts) == truth.contrastive
    assert reasons[0] == why.sufficient(x)
    for found in (reasons, contrasts):
        claimed, smallest = (
            [r.proven_smallest for r in found],
            [len(r) == min(map(len, found)) for r in found],
        )
        assert claimed == smallest or (has_unsettled_ties(truth.model) and not any(claimed))
    for reason in reasons:
        assert truth.agrees[reason.covers(truth.X)].all()
        assert why.check(x, reason)
    for contrast in contrasts:
        other = contrast.counterfactual
        assert truth.model.predict([other])[0] == contrast.alternative != truth.prediction
        assert (
            tuple(np.flatnonzero(why.domain.encode_row(other) != why.domain.encode_row(x)))
            == contrast.features
        )
    counts = [sum(f in own for own in truth.sufficient) for f in sorted(truth.all)]
    assert why.count_sufficient(x) == len(truth.sufficient)
    assert why.count_sufficient(x, per_feature=True).tolist() == counts
    assert why.relevant(x) == tuple(f for f, count in enumerate(counts) if count)
    assert why.necessary(x) == tuple(f for f, count in enumerate(counts) if count == len(reasons))
    assert why.robustness([x]) == min(map(len, truth.contrastive), default=np.inf)


@settings(max_examples=250)
@given(models(), st.data())
def test_every_reason(engine, model, data):
    check_every_reason(Truth(model, data))


@given(models().map(SearchOnly), st.data())
def test_every_reason_by_search_alone(model, data):
    check_every_reason(Truth(model, data))


@given(models(floats=False), st.data())
def test_reasons_respect_background_knowledge(engine, model, data):
    knowledge = ew.compile(data.draw(models(model.domain, floats=False)), label=1)
    check_every_reason(Truth(model, data, knowledge))


@settings(max_examples=200)
@given(models() | models(floats=False).map(SearchOnly), st.data())
def test_costs_and_features_ruled_out(engine, model, data):
    truth = Truth(model, data)
    why, x, count = truth.why, truth.x, len(truth.all)
    costs = np.array(
        data.draw(st.lists(st.sampled_from([0.5, 1, 1.25, 7]), min_size=count, max_size=count))
    )
    out = data.draw(st.sets(st.sampled_from(sorted(truth.all)), max_size=2))
    for every, cheapest, listed in [
        (
            truth.sufficient,
            lambda: why.sufficient(x, costs=costs, exclude=out),
            why.sufficient_reasons(x, exclude=out),
        ),
        (
            truth.contrastive,
            lambda: why.contrastive(x, costs=costs, fixed=out),
            why.contrastive_reasons(x, fixed=out),
        ),
    ]:
        allowed = [own for own in every if not out & set(own)]
        assert sorted(reason.features for reason in listed) == allowed
        if allowed:
            found = cheapest()
            assert found.features in allowed
            assert found.proven_smallest or has_unsettled_ties(model)
            if found.proven_smallest:
                least = min(costs[list(features)].sum() for features in allowed)
                assert costs[list(found.features)].sum() == least
        else:
            with pytest.raises(ew.NoReasonError):
                cheapest()
    assert why.count_sufficient(x, exclude=out) == sum(
        not out & set(own) for own in truth.sufficient
    )


@given(models() | models().map(SearchOnly), st.data())
def test_a_proposed_reason_is_proved_or_refuted(model, data):
    truth = Truth(model, data)
    for kept in subsets_of(truth.all):
        verdict = truth.why.check(truth.x, kept)
        assert bool(verdict) == truth.forces(kept)
        if kept != truth.all:
            assert bool(truth.why.depends_on(truth.all - kept, truth.x)) != bool(verdict)
        if not verdict:
            assert model.predict([verdict.counterexample])[0] != truth.prediction
            assert (verdict.counterexample == truth.x)[list(kept)].all()


def backgrounds(truth, data):
    rows = data.draw(st.lists(st.integers(0, len(truth.X) - 1), min_size=1, max_size=6))
    return data.draw(st.sampled_from([(None, truth.X), (truth.X[rows], truth.X[rows])]))


@given(models(floats=False), st.sampled_from([0, 0.5, 0.75, 0.95, 1]), st.data())
def test_a_probable_reason_has_the_chance_it_states(model, least, data):
    truth = Truth(model, data)
    background, rows = backgrounds(truth, data)
    reason = truth.why.probable(truth.x, least, background)
    assert reason.probability == float(truth.chance(reason.features, rows)) >= least
    assert all(truth.chance(set(reason.features) - {f}, rows) < least for f in reason.features)
    assert len(reason) <= min(map(len, truth.sufficient))
    assert ("uniform" if background is None else "background") in repr(reason)


@given(models(floats=False), st.data())
def test_shapley_values_follow_their_definition(model, data):
    truth = Truth(model, data)
    (background, rows), n = backgrounds(truth, data), len(truth.all)
    worth = {kept: truth.chance(kept, rows) for kept in subsets_of(truth.all)}
    expected = [
        sum(
            (worth[own | {f}] - worth[own]) / (n * math.comb(n - 1, len(own)))
            for own in subsets_of(truth.all - {f})
        )
        for f in range(n)
    ]
    found = truth.why.shapley(truth.x, background)
    assert np.allclose(found, np.array(expected, float), rtol=0, atol=1e-12)
    assert found.base + found.values.sum() == pytest.approx(1)


def test_counts_and_shapley_values_at_scale():
    why, x = ew.Explainer(ew.Neuron(np.ones(300), 100)), np.arange(300) < 200
    assert why.count_sufficient(x) == math.comb(200, 100)
    assert why.count_sufficient(x, per_feature=True)[0] == math.comb(199, 99)
    assert len({r.features for r in itertools.islice(why.sufficient_reasons(x), 50)}) == 50
    assert why.probable(x, 1).features == why.sufficient(x).features
    assert why.shapley(np.ones(300)).values == pytest.approx(
        (1 - why.shapley(x).base) / 300, abs=1e-14
    )


def test_a_large_circuit_with_no_weights_still_gets_a_smallest_reason(digits):
    neuron = ew.BudgetedNeuron(60).fit(digits.X_train, digits.y_train)
    circuit, X = ew.compile(neuron) & ew.compile(neuron), digits.X_test[:3]
    assert circuit.neuron is None
    found, expected = (ew.Explainer(model).sufficient_per_row(X) for model in (circuit, neuron))
    assert [(len(r), r.proven_smallest) for r in found] == [(len(r), True) for r in expected]
    assert np.array_equal(
        *(ew.Explainer(model).robustness(digits.X_test) for model in (circuit, neuron))
    )
    many = max(digits.X_test[:20], key=ew.Explainer(neuron).count_sufficient)
    with pytest.raises(ew.TooLargeError, match="sufficient_reasons"):
        ew.Explainer(circuit).count_sufficient(many)


def test_a_counterfactual_is_real_and_near():
    domain = ew.Domain(
        [Binned("a", (10,), missing=True), Binned("b", (10, 20, 30.5), missing=True)]
    )
    why = ew.Explainer(ew.Neuron([0, -9, 1, 1, 1, -9], 3, domain))
    assert why.contrastive({"a": 3, "b": 47}).counterfactual == {"a": 3, "b": 30.4}
    assert why.contrastive({"a": 3, "b": 47}, fixed="b").counterfactual == {"a": None, "b": 47}


def test_a_counterfactual_comes_in_the_form_of_its_input(digits):
    X, y = loans()
    neuron = ew.BudgetedNeuron(12).fit(X, y)
    why, before = ew.Explainer(neuron), neuron.predict(X[:1])
    for x, batch in [
        (X.iloc[0], lambda x: pd.DataFrame([x])),
        (X.iloc[0].to_dict(), lambda x: pd.DataFrame([x])),
        (X[:1], lambda x: x),
        (pl.from_pandas(X)[0], lambda x: x),
        (X.to_numpy()[0], lambda x: x[None]),
    ]:
        other = why.contrastive(x).counterfactual
        assert type(other) is type(x)
        assert neuron.predict(batch(other)) != before
    contrast = ew.Explainer(ew.BudgetedNeuron().fit(digits.X_test, digits.y_test)).contrastive(
        digits.X_test[0]
    )
    assert (contrast.counterfactual != digits.X_test[0]).sum() == len(contrast)


def test_a_network_answers_like_its_truth_table():
    X = bits(5)
    net = ew.ExpDNNClassifier(epochs=200, random_state=0).fit(
        X, (X[:, 0] ^ X[:, 1]) + X[:, 2] * X[:, 3]
    )

    @settings(max_examples=15)
    @given(st.data())
    def check(data):
        check_every_reason(Truth(net, data))

    check()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda why: why.sufficient([1, 1], exclude=["z"]), "names the column 'z'"),
        (lambda why: why.sufficient([1, 1], exclude=[True, False]), "not a mask"),
        (lambda why: why.sufficient([1, 1], costs=[1, -1]), "above 0"),
        (lambda why: why.sufficient([1, 1], exclude="a"), "would be 0 if a = 0"),
        (lambda why: why.probable([1, 1], 95), "from 0 to 1"),
        (
            lambda why: ew.Explainer(ew.Neuron([1], 1), ew.compile(ew.Neuron([1], 1))).sufficient(
                [0]
            ),
            "breaks",
        ),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(ew.Explainer(ew.Neuron([1, 1], 2, ew.Domain([Binary("a"), Binary("b")]))))


def test_positions_are_not_mistaken_for_integer_names():
    why = ew.Explainer(ew.Neuron([5, 1], 5, ew.Domain([Binary(1), Binary(0)])))
    assert why.check([1, 1], why.sufficient([1, 1]).features)
    assert not why.check([1, 1], ["0"])
    with pytest.raises(ValueError, match="names or positions"):
        why.check([1, 1], [0])
