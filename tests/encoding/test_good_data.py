"""No guess drops or refuses good data, and no option passes unused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from loans import loans

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.arange(300)
FIRST_HALF = ROWS < 150


@pytest.mark.parametrize(
    "columns",
    [
        {"customer_id": ROWS},
        {"note": ["late" if first else f"call {row}" for row, first in enumerate(FIRST_HALF)]},
        {"order": [f"{'' if i % 4 else 'WEB/'}{9000 + 7 * i}" for i in ROWS], "paid": FIRST_HALF},
        {
            "Smoker": np.where(FIRST_HALF, "Smoker", "Non-smoker"),
            "Married": np.where(FIRST_HALF, "Married", "Single"),
        },
        {"at": pd.date_range("2021-01-01", periods=300, freq="7h").astype(str)},
    ],
)
def test_a_column_that_predicts_is_used(columns):
    X = pd.DataFrame(columns).assign(noise=ROWS % 7)
    assert ew.BudgetedNeuron(4).fit(X, FIRST_HALF).score(X, FIRST_HALF) > 0.95


@pytest.mark.parametrize("options", [{}, {"categorical": ["branch"]}])
@pytest.mark.parametrize("repeats", [6, 40])
def test_many_labels_that_repeat_are_kept_up_to_the_limit(options, repeats):
    X = pd.DataFrame({"branch": [f"b{i}" for i in range(120)] * repeats})
    with pytest.warns(UserWarning, match="more than 64 common labels.* other 56, in 47%"):
        (feature,) = ew.Encoder(**options).fit(X).domain_.features
    assert len(feature.categories) == 64


@pytest.mark.parametrize(
    "labels",
    [
        ["1.2.3", "1.2.4", "2.0.1"],
        ["1.2", "1.2.1", "1.10.12"],
        ["10.0.0.1", "192.168.1.20"],
        ["192.168.100.101", "192.168.100.102"],
    ],
)
def test_versions_and_addresses_are_labels(labels):
    (feature,) = ew.Encoder().fit({"v": labels * 20}).domain_.features
    assert set(feature.categories) == set(labels)


@pytest.mark.parametrize("text", ["1.234.567", "1.234,50", "12,34,567", "1'234.5", "1 234", ",5"])
def test_grouped_digits_are_still_numbers(text):
    with pytest.raises(ValueError, match="numbers written as text"):
        ew.Encoder().fit({"v": [text, "7"] * 20})


def test_unknown_other_is_named_where_no_column_has_a_pool():
    with pytest.warns(UserWarning, match="unknown='other' has no effect"):
        ew.Encoder(unknown="other").fit({"s": ["a", "b"] * 50})
    pooling = ew.Encoder(unknown="other").fit({"s": ["a", "b"] * 50 + ["c"]})
    assert pooling.transform({"s": "d"}).tolist() == [[False, False, True]]


def test_a_row_number_is_pointed_out():
    assert "looks like a row number" in ew.Encoder().fit({"n": ROWS}).notes_["n"]


@pytest.mark.parametrize("mark", ["n.a.", "not measured"])
def test_numbers_among_many_gap_marks_are_named(mark):
    with pytest.raises(ValueError, match=rf"na_values=\['{mark}'\]"):
        ew.Encoder().fit({"v": np.where(ROWS % 3, mark, (ROWS / 10).astype(str))})


def test_a_stray_cell_among_iso_dates_is_named():
    days = [*pd.date_range("2021-01-01", periods=50).astype(str), "2021-02-30"]
    with pytest.raises(ValueError, match=r"cells that are not \('2021-02-30'\)"):
        ew.Encoder().fit({"day": days})


@pytest.mark.parametrize("options", [{"thresholds": 3}, {"unknown": "most_common"}])
@pytest.mark.parametrize("white", [1, 255])
def test_an_option_that_images_do_not_use_is_named(options, white):
    with pytest.warns(UserWarning, match=f"{next(iter(options))}=.* has no effect"):
        ew.Encoder(**options).fit(np.eye(5, dtype=int)[None] * white)


def test_an_option_on_a_grouped_column_is_refused():
    with pytest.raises(ValueError, match="would have no effect"):
        ew.Encoder(categorical=[0], groups={"g": [0, 1]}).fit(np.eye(2))


def test_a_label_that_the_model_lacks_is_refused():
    model = ew.BudgetedNeuron(2).fit(FIRST_HALF[:, None], np.where(FIRST_HALF, "yes", "no"))
    for judge in (model.score, model.cutoffs):
        with pytest.raises(ValueError, match="y holds 'maybe', but the model predicts"):
            judge([[0], [1]], ["no", "maybe"])


def test_an_empty_frame_works_in_polars_as_in_pandas():
    X, y = loans(200)
    model = ew.BudgetedNeuron(12).fit(X, y)
    for empty in (X[:0], pl.from_pandas(X)[:0], pl.DataFrame({name: [] for name in X})):
        assert model.domain_.encode(empty).shape == (0, 6)
        assert model.predict_proba(empty).shape == (0, 2)
