"""A changed row keeps its container and dtypes, and has the codes that were asked for."""

import itertools
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import expwidgets as ew
from expwidgets.data.edits import change_text, edited
from expwidgets.data.features import Binary, Binned, Categorical, Number

DAYS = pd.date_range("2020-01-01", periods=120)
COLUMNS = {
    "int8": pd.Series(np.arange(120), dtype="int8"),
    "nullable": pd.Series([*range(100), *[None] * 20], dtype="Int64"),
    "float32": pd.Series(np.arange(120) / 7, dtype="float32"),
    "bool": pd.Series([False, True] * 60),
    "boolean": pd.Series([False, True, None] * 40, dtype="boolean"),
    "text": pd.Series(["a", "b", None] * 40),
    "category": pd.Series(pd.Categorical(["low", "mid", "high"] * 40, ordered=True)),
    "coded": pd.Series(pd.Categorical([3, 5, 8] * 40)),
    "naive": pd.Series(DAYS).astype("M8[s]"),
    "zoned": pd.Series(DAYS.tz_localize("Asia/Tokyo")),
    "days": pd.Series(DAYS.date),
    "seconds": pd.Series(pd.date_range("2020-01-01", periods=120, freq="s").as_unit("s")),
    "iso": pd.Series(DAYS.astype(str)),
}


def each_change(domain, x):
    before = domain.encode_row(x)
    for value in range(domain.sizes[0]):
        after = before.copy()
        after[0] = value
        row = edited(domain, x, before, after)
        assert domain.encode_row(row).tolist() == after.tolist()
        yield row


@pytest.mark.parametrize("name", COLUMNS)
def test_every_value_keeps_the_dtype_in_every_container(name):
    X = pd.DataFrame({"v": COLUMNS[name], "other": ["p", "q"] * 60})
    domain = ew.Encoder().fit(X).domain_
    for position in (0, 61):
        frame = X.iloc[[position]]
        for row in each_change(domain, frame):
            assert row.dtypes.equals(X.dtypes)
            assert row.drop(columns="v").equals(frame.drop(columns="v"))
        polars = pl.from_pandas(frame)
        assert all(row.schema == polars.schema for row in each_change(domain, polars))
        arrow = pa.Table.from_pandas(frame, preserve_index=False)
        assert all(row.schema == arrow.schema for row in each_change(domain, arrow))
        cells = frame.iloc[0]
        for x in (cells, cells.to_dict()):
            for row in each_change(domain, x):
                assert type(row) is type(x)
                assert pd.isna(row["v"]) or type(row["v"]) is type(x["v"])


def test_a_dtype_is_widened_only_where_no_value_of_it_will_do():
    domain = ew.Domain([Binned("v", (0.25, 0.75, 2.5, 300), missing=True)])
    frame = pd.DataFrame({"v": np.array([0], "u1")})
    for x in (frame, frame.to_numpy()[0], frame.iloc[0]):
        kinds = [np.asarray(row).dtype.kind for row in each_change(domain, x)]
        assert kinds[:4] == ["u", "f", "u", "u"]
        assert "u" not in kinds[4:]
    dtypes = [row.dtypes[0] for row in each_change(domain, pl.from_pandas(frame))]
    assert [dtype == pl.UInt8 for dtype in dtypes] == [True, False, True, True, False, True]


def test_a_threshold_that_the_dtype_rounds_down_is_still_reached():
    domain = ew.Domain([Binned("v", (0.123456789012,))])
    for dtype in ("f4", "f2"):
        assert all(row.dtype == dtype for row in each_change(domain, np.zeros(1, dtype)))
    noon = ew.Domain([Binned("v", (datetime(2020, 1, 1, 12).timestamp() + 0.5,), is_date=True)])
    assert all(type(row["v"]) is date for row in each_change(noon, {"v": date(2019, 1, 1)}))


def test_declared_categories_give_the_cell_or_gain_it():
    domain = ew.Domain([Categorical("v", ("a", "b"), other=True)])
    frame = pd.DataFrame({"v": pd.Categorical(["a"], ["a", "z"])})
    rows = list(each_change(domain, frame))
    assert [row.v[0] for row in rows] == ["a", "b", "z"]
    assert [row.v.dtype == frame.v.dtype for row in rows] == [True, False, True]


def test_one_hot_columns_stay_bool():
    X = pd.get_dummies(pd.DataFrame({"port": list("abc") * 20}))
    domain = ew.Encoder(groups={"port": list(X)}).fit(X).domain_
    assert all(row.dtypes.equals(X.dtypes) for row in each_change(domain, X[:1]))


def test_a_number_is_rounded_to_its_dtype_only_if_the_prediction_survives():
    domain = ew.Domain([Number("v", missing=True)])
    x = pd.DataFrame({"v": [3]})
    before = domain.encode_row(x)

    def cell(number, keeps):
        return edited(domain, x, before, np.array([number]), keeps).v.to_numpy()[0]

    assert repr(cell(4.5, lambda codes: codes[0] >= 4.5)) == repr(np.int64(5))
    assert cell(4.5, lambda codes: 4.5 <= codes[0] < 4.6) == 4.5
    assert np.isnan(cell(np.nan, lambda codes: True))
    assert change_text(domain.features[0], "3", 3.0, 4.5) == "v 3 → 4.5"
    assert change_text(domain.features[0], "3", 3.0, np.nan) == "v 3 → (missing)"


@pytest.mark.parametrize(("dtype", "scale"), [("u1", 255), ("f4", 1), ("f8", 255), ("u2", 65535)])
def test_an_image_keeps_its_other_grey_levels(dtype, scale):
    images = (np.random.default_rng(0).random((30, 5, 5)) * scale).astype(dtype)
    bits = ew.Encoder(1).fit(images).domain_
    pixels = [Number(name, 0, bits.white, is_pixel=True) for name in bits.columns]
    greys = ew.Domain(pixels, (5, 5), False, white=bits.white, pixel_type=bits.pixel_type)
    for domain, image in itertools.product((bits, greys), images[:3]):
        before = domain.encode_row(image)
        after = before.copy()
        after[[3, 7]] = 1 - before[[3, 7]] if domain.is_binary else bits.white / 4
        changed = edited(domain, image, before, after)
        assert changed.dtype == image.dtype
        assert np.flatnonzero(changed != image).tolist() == [3, 7]
        assert np.array_equal(domain.encode_row(changed), after)


@pytest.mark.parametrize("form", ["%Y-%m", "%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%SZ"])
def test_dates_as_text_keep_their_form(form):
    X = pd.DataFrame({"v": pd.date_range("2020-01-01", periods=120, freq="37D").strftime(form)})
    domain = ew.Encoder().fit(X).domain_
    for position in (0, 119):
        for row in each_change(domain, X[position : position + 1]):
            assert pd.to_datetime(row.v, format=form).dt.strftime(form).equals(row.v)


def test_periods_and_times_of_day_keep_their_dtype():
    months = pd.DataFrame({"v": pd.period_range("2000-01", periods=120, freq="M")})
    times = pl.DataFrame({"v": [time(9), time(17, 30)] * 30})
    for X in (months, times):
        domain = ew.Encoder().fit(X).domain_
        for x in (X[:1], X[-1:]):
            assert all(list(row.dtypes) == list(X.dtypes) for row in each_change(domain, x))


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array])
def test_a_sparse_row_stays_sparse_and_stores_a_changed_zero(container):
    for first in (Binary("v"), Binned("v", (1, 2.5))):
        domain = ew.Domain([first, Binary("w")])
        x = container(np.array([[1, 0]], "f4"))
        for row in each_change(domain, x):
            assert (type(row), row.dtype, row.shape, row.nnz) == (container, x.dtype, (1, 2), 1)
