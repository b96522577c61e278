import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore:No input")

DAYS = pd.to_datetime(["2020-01-01", "2021-01-01", "2022-01-01"])
# What a column holds in the first two parts, and in the last.
COLUMNS = {
    "number": ([5], [2, 5, 9]),
    "zero": ([0], [0, 40, 70]),
    "one": ([1], [1, 2, 3]),
    "bit": ([0], [0, 1]),
    "text": (["Ayr"], ["Ayr", "Cork", "Sand"]),
    "empty": ([np.nan], [np.nan, 1.5, 2.5]),
    "empty text": ([None], [None, "Ayr", "Cork"]),
    "gaps": ([5, np.nan], [5, 7, 9]),
    "date": (DAYS[:1], DAYS),
}


def parts_of(early, late):
    rng = np.random.default_rng(0)
    parts = []
    for cells in (early, early, late):
        picks = rng.integers(len(cells), size=90)
        X = pd.DataFrame({"a": rng.integers(0, 2, 90), "v": [cells[i] for i in picks]})
        X["z"] = rng.choice(["p", "q"], 90)
        parts.append((X, (picks == len(late) - 1) | (rng.random(90) < 0.15)))
    return parts


def naive(**options):
    return ew.BudgetedNeuron(12, "naive_bayes", **options)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(("early", "late"), COLUMNS.values(), ids=COLUMNS)
def test_a_column_that_varies_only_later_counts_as_if_known_from_the_start(early, late, container):
    parts = parts_of(early, late)
    model = naive()
    for X, y in parts:
        model = pickle.loads(pickle.dumps(model.partial_fit(container(X), y)))
    X = pd.concat([X for X, _ in parts], ignore_index=True).infer_objects()
    y = np.concatenate([y for _, y in parts])
    expected = naive(domain=model.domain_).fit(X, y)
    assert 1 in model.neuron_.support
    assert "v" not in model.notes_
    assert model.domain_.variables == naive().fit(X, y).domain_.variables
    assert np.array_equal(model.table_.values, expected.table_.values)


def test_parts_of_an_array_may_have_weights():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(0, 2, 200), np.r_[[5] * 100, rng.integers(3, 8, 100)]])
    y, weights = (X[:, 1] > 5) | (rng.random(200) < 0.2), rng.integers(0, 4, 200)
    model = naive()
    for part in (slice(100), slice(100, None)):
        model.partial_fit(X[part], y[part], sample_weight=weights[part])
    expected = naive(domain=model.domain_).fit(X, y, weights)
    assert 1 in model.neuron_.support
    assert np.array_equal(model.table_.values, expected.table_.values)


def test_a_model_that_cannot_take_a_column_up_says_so():
    first, _, last = parts_of(*COLUMNS["number"])
    with pytest.warns(UserWarning, match="column 'v' could be used"):
        naive().fit(*first).partial_fit(*last)


def test_a_value_that_one_row_has_stays_out_of_the_pickle():
    X, y = parts_of(*COLUMNS["text"])[0]
    X["v"] = ["McKay"] + [None] * 89
    assert b"McKay" not in pickle.dumps(naive().partial_fit(X, y))


def test_later_classes_must_be_the_first_ones():
    first, second, _ = parts_of(*COLUMNS["number"])
    with pytest.raises(ValueError, match="classes differs"):
        naive().partial_fit(*first).partial_fit(*second, classes=[0, 1, 2])
