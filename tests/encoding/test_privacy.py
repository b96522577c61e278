"""From 20 rows up, a model holds no label and no exact number that only one row had."""

import pickle

import numpy as np
import pandas as pd
import pytest

import expwidgets as ew
from expwidgets.data.table import read_table

pytestmark = pytest.mark.filterwarnings("ignore:.*letter case")

LABELS = {
    "ids with a gap": [None, *(f"secret{i}@example.org" for i in range(199))],
    "closed": ["clerk"] * 150 + ["nurse"] * 149 + ["secret"],
    "open": ["clerk"] * 50 + [f"secret {c}" for c in "abcdefgh"],
    "lookalike": ["SeCret"] * 30 + ["clerk"] * 30 + ["secret"],
    "two spellings, once each": ["clerk"] * 30 + ["nurse"] * 30 + ["secret", "SECRET"],
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("last_weight", [1, 40])
def test_no_label_of_one_row_is_kept(labels, last_weight, tmp_path):
    X = pd.DataFrame({"name": labels, "bit": np.arange(len(labels)) % 2})
    weights = [1] * (len(X) - 1) + [last_weight]
    model = ew.BudgetedNeuron(4, unknown="most_common").fit(X, X.bit, weights)
    ew.save(model, tmp_path / "model.json")
    for held in (str(model).encode(), pickle.dumps(model), (tmp_path / "model.json").read_bytes()):
        assert b"secret" not in held
        assert b"SECRET" not in held
    assert ew.load(tmp_path / "model.json").domain_ == model.domain_
    assert model.score(X, X.bit) == 1


@pytest.mark.parametrize("seed", range(40))
def test_no_number_of_one_row_is_kept(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(20, 80)
    choices = rng.normal(50, 10, rng.choice([2, 8, 100])).round(rng.integers(0, 3))
    column = pd.Series(rng.choice(choices, rows)).mask(rng.random(rows) < rng.choice([0, 0.9]))
    column[0] = 48213.77
    column = column.astype(rng.choice(["f4", "f8"]))
    once = column.drop_duplicates(keep=False).dropna().to_numpy()
    (feature,) = ew.Encoder().fit(column.to_frame()).domain_.features
    fill = ew.Encoder(None, unknown="most_common").fit(column.to_frame())._whole[0]
    held = np.array([*feature.thresholds, *feature.common_values, fill], column.dtype)
    assert not np.isin(held, once).any()


def test_one_rows_date_is_no_threshold():
    days = pd.DataFrame({"born": pd.to_datetime(["1980-05-16"] * 30 + ["1980-05-17"])})
    assert ew.Encoder().fit(days).domain_.variables == ("born >= 1980-05-16 12:00",)


def test_digests_are_repeatable_and_an_open_column_has_none():
    closed = pd.DataFrame({"job": LABELS["closed"]})
    assert ew.Encoder().fit(closed).domain_ == ew.Encoder().fit(closed[::-1]).domain_
    assert len(ew.Encoder().fit(closed).domain_.features[0].pooled) == 1
    assert not ew.Encoder().fit({"job": LABELS["open"]}).domain_.features[0].pooled


@pytest.mark.parametrize("step", ["D", "7h", "MS", "min"])
@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_no_date_of_one_row_is_a_threshold(step, zone):
    dates = pd.date_range("2001-01-01", periods=900, freq=step, tz=zone)
    (feature,) = ew.Encoder().fit({"at": dates}).domain_.features
    assert len(feature.thresholds) == 9
    assert not {date.timestamp() for date in dates} & set(feature.thresholds)


@pytest.mark.parametrize("parts", [1, 4])
@pytest.mark.parametrize("divisor", [1, 100])
def test_no_number_of_one_row_is_kept_among_many(parts, divisor):
    numbers = np.random.default_rng(0).permutation(100_000)[:, None] / divisor
    held = []
    for encoder in (ew.Encoder(), ew.Encoder(None)):
        first, *others = (encoder.profile(read_table(p), None) for p in np.split(numbers, parts))
        encoder.fit_profile(sum(others, first))
        (feature,) = encoder.domain_.features
        if encoder.thresholds is None:
            assert feature.low <= numbers.min() < numbers.max() < feature.high
            held += [feature.high, *encoder._whole.values()]
        else:
            held += feature.thresholds
    assert len(held) == 11
    assert not np.isin(held, numbers).any()


def test_a_group_does_not_show_which_pattern_one_row_had():
    common = np.eye(6, dtype=int)[np.arange(60) % 6]
    domains = set()
    for lone in ([1, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 1]):
        X = np.vstack([common, lone])
        encoder = ew.Encoder(groups={"conditions": range(6)}).fit(X)
        assert np.array_equal(encoder.transform(X), X)
        domains.add(encoder.domain_)
    assert [domain.sizes for domain in domains] == [(6 + 15,)]


def test_a_group_that_cannot_hide_its_rows_is_read_as_columns():
    X = np.random.default_rng(0).integers(0, 2, (40, 20))
    with pytest.warns(UserWarning, match="read as separate 0/1 columns"):
        encoder = ew.Encoder(groups={"conditions": range(20)}).fit(X)
    assert encoder.domain_.is_binary
    assert np.array_equal(encoder.transform(X), X)


PEOPLE = pd.DataFrame({"who": ["secret", *"ab" * 22], "pay": [48213.77] + [100.0, 200.0] * 22})
IS_A = np.arange(45) % 2


@pytest.mark.filterwarnings("ignore:No input")
@pytest.mark.parametrize("size", [1, 8, 19])
def test_small_parts_leave_no_value_of_one_row(size, tmp_path):
    model = ew.BudgetedNeuron(8, method="naive_bayes")
    for start in range(0, len(PEOPLE), size):
        part = slice(start, start + size)
        model.partial_fit(PEOPLE[part], IS_A[part], classes=[0, 1])
    ew.save(model, tmp_path / "model.json")
    for held in (pickle.dumps(model), (tmp_path / "model.json").read_bytes()):
        assert b"secret" not in held
        assert b"48213" not in held
    at_once = ew.BudgetedNeuron(8, method="naive_bayes", domain=model.domain_).fit(PEOPLE, IS_A)
    assert np.array_equal(model._counts.on, at_once._counts.on)
    assert model.score(PEOPLE, IS_A) == 1


def test_an_encoding_of_a_few_rows_is_not_carried_past_20():
    model = ew.BudgetedNeuron(8, method="naive_bayes").fit(PEOPLE[:8], IS_A[:8])
    for start in (model, pickle.loads(pickle.dumps(model))):
        with pytest.raises(ValueError, match="'who' was encoded from under 20 rows"):
            start.partial_fit(PEOPLE[8:], IS_A[8:])
