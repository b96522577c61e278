"""Proofs about two inputs or two models over numbers, against brute force."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from stumps import CUTS, DOMAIN, GRID, NUMBERS, Stumps, Undecided

import expwidgets as ew
from expwidgets import testing
from expwidgets.data.features import Binary, Binned, Number
from expwidgets.logic import pair_search

SEEDS = range(8)
ROWS = pd.DataFrame(DOMAIN.decode(GRID), columns=list("abcd")).infer_objects()


@pytest.fixture(params=[0, 64], ids=["proved", "probed"])
def _probes(request, monkeypatch):
    monkeypatch.setattr(pair_search, "_PROBES", request.param)


def values_at(stumps, rows):
    return stumps.values(np.array([DOMAIN.encode_row(row) for row in rows]))


def lines(stumps, feature):
    """The sums over the grid, with the feature's rising values on the first axis."""
    values = stumps.values(GRID).reshape(len(NUMBERS) + 1, len(NUMBERS), 3)
    order = [*np.argsort(NUMBERS), len(NUMBERS)][: values.shape[feature]]
    return np.moveaxis(values, feature, 0)[order if feature < 2 else slice(None)]


@pytest.mark.usefixtures("_probes")
@pytest.mark.parametrize("options", [{"cutoff": 1}, {}, {"within": 1}])
def test_dependence_and_monotonicity_equal_brute_force(options):
    slack = options.get("within", 0)
    answers = set()
    for seed in SEEDS:
        stumps = Stumps.random(np.random.default_rng(seed))
        why = ew.Explainer(stumps.regressor)
        outputs = (lambda v: (v >= 1) * 1) if "cutoff" in options else (lambda v: v)
        for feature in range(3):
            line = outputs(lines(stumps, feature))
            verdict = why.depends_on(feature, **options)
            assert verdict.decided
            assert bool(verdict) == (np.ptp(line, axis=0) > slack).any()
            if verdict:
                assert np.ptp(outputs(values_at(stumps, verdict.witness))) > slack
            for step in (1, -1) if feature < 2 else ():
                moving = line[: len(NUMBERS)][::step]
                verdict = why.monotone(feature, step == 1, **options)
                assert verdict.decided
                assert bool(verdict) == (np.maximum.accumulate(moving) - moving <= slack).all()
                answers.add(bool(verdict))
                if not verdict:
                    before, after = (row["ab"[feature]] for row in verdict.witness)
                    assert step * (after - before) > 0
                    assert -np.diff(outputs(values_at(stumps, verdict.witness))) > slack
    assert answers == {True, False}


def test_features_that_each_stay_within_a_tolerance_may_not_together():
    model = Stumps([(1, [(0, 0.3, True)]), (1, [(1, 0.3, True)])]).regressor
    testing.assert_ignores(model, "a", within=1)
    testing.assert_ignores(model, ["a", "b"], within=2)
    with pytest.raises(AssertionError):
        testing.assert_ignores(model, ["a", "b"], within=1)


@pytest.mark.usefixtures("_probes")
@pytest.mark.parametrize("options", [{"cutoff": 1}, {}, {"within": 1}])
def test_two_models_are_the_same_just_where_brute_force_says(options):
    answers = set()
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        a = Stumps.random(rng)
        b = Stumps(a.terms[::-1] + Stumps.random(rng, 1).terms)

        def differ(first, second):
            if "cutoff" in options:
                return (first >= 1) != (second >= 1)
            return np.abs(first - second) > options.get("within", 0)

        expected = differ(a.values(GRID), b.values(GRID))
        found = ew.compare(a.regressor, b.regressor, **options)
        assert found.same is (not expected.any())
        assert found.same or differ(*(values_at(side, [found.example]) for side in (a, b)))
        assert np.array_equal(ew.compare(a.regressor, b.regressor, ROWS, **options).rows, expected)
        answers.add(found.same)
    assert answers == {True, False}


@pytest.mark.usefixtures("_probes")
def test_an_ensemble_is_compared_with_a_card():
    numbers = ew.Domain([Number("age"), Number("owner")])
    model = Stumps([(1, [(0, 40, True), (1, 0.5, True)])], numbers).classifier

    def card(cut):
        domain = ew.Domain([Binary("owner"), Binned("age", (cut,))])
        return ew.Neuron([1, 1], 2, domain, [False, True])

    found = ew.compare(model, card(40))
    assert (found.disagreements, found.only_first) == (0, {"owner": ["anything but '0', '1'"]})
    found = ew.compare(card(40.001), model)
    assert 40 <= found.example["age"] < 40.001
    assert repr(found).endswith("the second True, for: owner = 1 and age = 40")


def test_a_counterexample_is_near_a_real_row_and_shows_what_matters():
    approved = Stumps([(1, [(0, 0.3, True)]), (0, [(3, 0, True)])])
    model = Stumps([*approved.terms, (-1, [(1, 2.0, True), (2, 2, True)])])
    X = pd.DataFrame({"a": [0.77, -4.2], "b": [1.23, 0.5], "c": ["r", "p"], "d": [8.88, 7.77]})
    found = ew.compare(model.classifier, approved.classifier, X)
    assert found.row_share == 0
    assert found.example | {"b": 1.23} == X.iloc[0].to_dict()
    assert found.example["b"] == round(found.example["b"], 1)
    with pytest.raises(AssertionError, match=r"for: a = 0.77 and b = \S+ and c = r, whatever"):
        testing.assert_same_decisions(model.classifier, approved.classifier, X=X)
    with pytest.raises(AssertionError, match=r"is: a = 0.77 and b = 1.23 and c = r, whatever"):
        testing.assert_monotone(model.classifier, "b", X=X)


@pytest.mark.parametrize("seed", SEEDS)
def test_conditions_and_earlier_reasons_hold_just_where_brute_force_says(seed):
    rng = np.random.default_rng(seed)
    stumps, earlier = Stumps.random(rng), Stumps.random(rng)
    values = stumps.values(GRID)
    low, high = sorted(rng.choice(CUTS, 2, replace=False))
    row = ROWS.iloc[rng.integers(len(ROWS))]
    card = ew.Neuron([1, -2, 2], 1, ew.Domain([Binned("b", CUTS)]), [False, True])
    reasons = [ew.Explainer(model).sufficient(row) for model in (earlier.classifier, card)]
    for reason, meets in [
        ({"a": [f"< {low}", None], "c": "p"}, ~(ROWS.a >= low) & (ROWS.c == "p")),
        (
            {"b": f"> {low} and <= {high}", "a": 2},
            (ROWS.b > low) & (ROWS.b <= high) & (ROWS.a == 2),
        ),
        *((reason, reason.covers(ROWS)) for reason in reasons),
    ]:
        for prediction, options, holds in [
            (True, {"cutoff": 1}, values[meets] >= 1),
            (False, {"cutoff": 1}, values[meets] < 1),
            (0.5, {"within": 0.5}, np.abs(values[meets] - 0.5) <= 0.5),
        ]:
            with nullcontext() if holds.all() else pytest.raises(AssertionError, match="not force"):
                testing.assert_reason_holds(stumps.regressor, reason, prediction, **options)


def test_a_regressors_reason_brings_its_tolerance():
    stumps = Stumps([(2, [(0, 0.3, True)]), (1, [(1, 0.3, True)])])
    reason = ew.Explainer(stumps.regressor).sufficient(ROWS.iloc[-30].fillna(5), within=1)
    testing.assert_reason_holds(stumps.regressor, reason)
    with pytest.raises(AssertionError, match="± 1"):
        testing.assert_reason_holds(Stumps([*stumps.terms, (3, [(2, 1, True)])]).regressor, reason)


def test_no_assertion_passes_on_an_undecided_verdict():
    stumps = Stumps([(1, [(0, 0.3, True)]), (0, [(1, 0.3, True)])])
    model = Undecided(stumps, 1, np.inf)
    assert ew.compare(model, stumps.classifier).same is None
    for claim in [
        lambda model: testing.assert_same_decisions(model, stumps.classifier, X=ROWS),
        lambda model: testing.assert_same_decisions(model, stumps.classifier, max_domain_share=0.9),
        lambda model: testing.assert_ignores(model, "b"),
        lambda model: testing.assert_monotone(model, "a"),
        lambda model: testing.assert_reason_holds(model, {"a": ">= 1"}, True),
    ]:
        claim(stumps.classifier)
        with pytest.raises(AssertionError, match="Undecided"):
            claim(model)
    found = ew.audit(model, ROWS, by="b", favourable=True)
    assert (found.uses, found.decided) == (True, False)
    assert "Undecided" in repr(found)


@pytest.mark.parametrize("seed", range(4))
def test_an_audit_finds_every_row_that_a_number_flips(seed):
    stumps = Stumps.random(np.random.default_rng(seed))
    X = ROWS[ROWS.b.isin([-9, CUTS[1]])]
    found = ew.audit(stumps.regressor, X, by="b", favourable=True, cutoff=1)
    granted = [stumps.values(DOMAIN.encode(X.assign(b=b))) >= 1 for b in NUMBERS]
    assert np.array_equal(found.flips, np.any(granted, axis=0) & ~np.all(granted, axis=0))
    assert found.uses == found.flips.any()
    assert {proxy.name for proxy in found.proxies} == {"abc"[f] for f in stumps.classifier.support}
