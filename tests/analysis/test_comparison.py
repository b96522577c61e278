"""Models that read cells differently are never called the same."""

import itertools
import warnings
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from loans import loans

import expwidgets as ew
from expwidgets import testing
from expwidgets.data.exact_features import ExactBinned, ExactCategorical
from expwidgets.data.features import Binary, Binned, Categorical, Group

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def labels_feature(*rare, **options):
    X = pd.DataFrame({"v": ["a"] * 150 + ["b"] * 150 + [*rare] * 2})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ew.Encoder(**options).fit(X).domain_.features[0]


DAY = datetime(2020, 1, 1)
ZONED = DAY.replace(tzinfo=ZoneInfo("Asia/Tokyo"))
CUT = DAY.replace(tzinfo=UTC).timestamp()
KINDS = {
    "numbers": (
        [
            Binary("v"),
            Binned("v", (0.7,)),
            Binned("v", (0.7,), is_single=True),
            Binned("v", (0.7,), missing=True),
            Binned("v", (0.69999999, 0.7)),
            Binned("v", (0.7,), follows_dtype=True),
            ExactBinned("v", (0.7,)),
            ExactBinned("v", (0.7,), floor=0),
        ],
        [-1, 0, 1, 2, None, np.float32(0.7), 0.7, float(np.float32(0.7)), 0.699999995, 0.69999997],
    ),
    "labels": (
        [
            labels_feature(),
            labels_feature("x"),
            labels_feature("y"),
            labels_feature("x", unknown="other"),
            Categorical("v", ("a", "b"), missing=True),
            ExactCategorical.of("v", ("a", "b"), other=True, missing=False, none_is_gap=True),
            Categorical("v", ("a", "b", "x"), other=True),
            Categorical("v", ("a", "b"), other=True, lookalikes=("A",)),
        ],
        ["a", "b", "x", "y", "A", "a.", "new", None],
    ),
    "codes": (
        [
            Categorical("v", ("1", "2"), other=True),
            Categorical("v", ("1", "2"), other=True, is_literal=True),
            ExactCategorical.of("v", (1, 2), other=True, missing=False, none_is_gap=True),
            ExactCategorical.of("v", (1, 2, 3), other=True, missing=True, none_is_gap=False),
        ],
        [1, 2, 3, "1", "01", "1.0", None],
    ),
    "dates": (
        [
            Binned("v", (CUT,), is_date=True),
            Binned("v", (CUT,), is_date=True, is_naive=True),
            Binned("v", (CUT,), is_date=True, time_zone="Asia/Tokyo"),
            Binned("v", (CUT, CUT + 9), is_date=True, time_zone="Asia/Tokyo"),
        ],
        [DAY, ZONED, DAY.replace(tzinfo=UTC), None],
    ),
}


def prediction_or_refusal(model, x):
    """`predict` skips a column with no points, so the domain says which cells are accepted."""
    try:
        model.domain.encode(x)
        return model.predict(x).tolist()
    except ValueError:
        return None


def cards(features, rng):
    """Cards that decide alike on the plain cells, with every fallback, and one random card."""
    for feature in features:
        size = len(feature.variables)
        plain = np.eye(size, dtype=int)[size - 1 if "0.69999999" in feature.variables[0] else 0]
        for fallback in (None, (rng.integers(2),)):
            domain = ew.Domain([feature], fallback=fallback)
            yield ew.Neuron(plain, 1, domain)
        yield ew.Neuron(rng.integers(-1, 2, size), 1, ew.Domain([feature]))


@pytest.mark.parametrize("kind", KINDS)
def test_two_models_that_differ_on_a_given_row_are_never_called_the_same(kind):
    features, cells = KINDS[kind]
    models = list(cards(features, np.random.default_rng(0)))
    answers = [
        [prediction_or_refusal(model, {"v": np.array([cell])}) for cell in cells]
        for model in models
    ]
    pairs = itertools.combinations_with_replacement(zip(models, answers, strict=True), 2)
    proven = 0
    for (a, firsts), (b, seconds) in pairs:
        same = ew.compare(a, b).same
        proven += bool(same)
        assert not same or firsts == seconds, (a.domain.features, b.domain.features)
        apart = [cell for cell, i, j in zip(cells, firsts, seconds, strict=True) if i != j]
        if apart and len(a.support) and len(b.support):
            with pytest.raises(AssertionError):
                testing.assert_same_decisions(a, b, X={"v": np.array(apart[-1:])}, max_row_share=0)
    assert proven >= len(models)


def test_a_finer_encoding_of_one_function_is_the_same():
    one = ew.Domain([Binned("age", (40,)), Categorical("job", ("a",), other=True)])
    other = ew.Domain([Categorical("job", ("b", "a"), other=True), Binned("age", (30, 40))])
    a, b = ew.Neuron([1, 1, 0], 2, one), ew.Neuron([0, 1, 0, 0, 1], 2, other)
    assert ew.compare(a, b).same


def test_a_fallback_for_unseen_patterns_counts():
    group = Group("port", ("C", "Q"), ((1, 0), (0, 1)))
    a, b = (ew.Neuron([1, 0], 1, ew.Domain([group], fallback=(value,))) for value in (0, 1))
    assert a.predict({"C": 0, "Q": 0}) != b.predict({"C": 0, "Q": 0})
    with pytest.raises(AssertionError, match="read port differently"):
        testing.assert_same_decisions(a, b)


@pytest.mark.parametrize(
    "scale", [{"on_from": 0.25}, {"white": 256}, {"white": 16}, {"pixel_type": "float"}]
)
def test_pixels_that_are_read_differently_are_not_the_same(scale):
    domain = ew.Encoder().fit(np.eye(3, dtype=bool)[None]).domain_
    a, b = (ew.Neuron([1] * 9, 2, side) for side in (domain, replace(domain, **scale)))
    for options in ({}, {"max_domain_share": 0.5}):
        with pytest.raises((AssertionError, ValueError), match="grey"):
            testing.assert_same_decisions(a, b, **options)


def test_one_level_per_pixel_is_compared_with_several():
    images = np.random.default_rng(0).integers(0, 256, (200, 2, 2)).astype("u1")
    y = images[:, 0, 0] > 128
    a, b = (ew.BudgetedNeuron(2, thresholds=levels).fit(images, y) for levels in (1, [64, 140]))
    found = ew.compare(a, b)
    assert a.predict(found.example[None]) != b.predict(found.example[None])
    assert found.total == 4**4


class Rule:
    def __init__(self, predict):
        self.predict = predict


def test_any_model_with_predict_is_compared_on_rows():
    X, y = loans()
    card = ew.BudgetedNeuron(6).fit(X, y)
    rule = Rule(lambda X: np.where(X.age < 40, "bad", "good"))
    found = ew.compare(card, rule, X)
    assert np.array_equal(found.rows, card.predict(X) != rule.predict(X))
    assert found.example.equals(X[found.rows].iloc[0])
    testing.assert_same_decisions(rule, rule, X=X, max_row_share=0)
    with pytest.raises(AssertionError, match="not proven"):
        testing.assert_same_decisions(rule, rule, X=X)
    with pytest.raises(AssertionError, match=r"reference '\w+', for row \d+ of X"):
        testing.assert_same_decisions(card, rule, X=X)
    with pytest.raises(TypeError):
        ew.compare(card, rule)


def test_regressors_are_compared_on_rows():
    X, _ = loans()
    a, b = Rule(lambda X: X.age * 1.0), Rule(lambda X: X.age * 1.1)
    assert np.array_equal(ew.compare(a, b, X, within=4.05).rows, X.age > 40)
    assert np.array_equal(ew.compare(a, b, X, cutoff=50).rows, X.age.between(46, 49))
    with pytest.raises(ValueError, match="no finite number"):
        ew.compare(a, Rule(lambda X: X.debt), X, within=1)


def test_rows_that_both_refuse_are_bad_input():
    X, y = loans()
    card = ew.BudgetedNeuron(6).fit(X, y)
    with pytest.raises(ValueError, match="Oslo"):
        testing.assert_same_decisions(card, card, X=X.assign(port="Oslo"))


def test_an_earlier_reason_must_hold_for_values_that_are_new():
    earlier = ew.Domain([Binary("owner"), Categorical("port", ("C",))])
    later = ew.Domain([Binary("owner"), Categorical("port", ("C", "Z"))])
    reason = ew.Explainer(ew.Neuron([1, 0], 1, earlier)).sufficient({"owner": 1, "port": "C"})
    with pytest.raises(AssertionError, match="port = Z"):
        testing.assert_reason_holds(ew.Neuron([1, 0, -1], 1, later), reason)
