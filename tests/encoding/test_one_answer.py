"""A row's class depends on its values and on the model, and on nothing else."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("error")


def table(rng, rows=120):
    hours = pd.to_timedelta(rng.integers(0, 500, rows), "h")
    return pd.DataFrame(
        {
            "share": rng.integers(1, 10, rows) / 10,
            "count": rng.integers(0, 40, rows),
            "flag": rng.random(rows) < 0.5,
            "zip": rng.choice(["02134", "00501", "10001"], rows),
            "code": rng.choice(["250.00", "401.9", "V45"], rows),
            "answer": rng.choice(["True", "False", "maybe"], rows),
            "account": 2**60 + rng.integers(0, 3, rows),
            "at": pd.Timestamp("2021-03-20", tz="Europe/Paris") + hours,
        }
    )


def forms(batch):
    """The same rows in other containers and dtypes."""
    text = batch.to_csv(index=False).encode()
    yield batch[batch.columns[::-1]]
    yield batch.astype(object)
    yield batch.astype("category")
    yield batch.astype({"share": "f4", "count": "f4", "flag": int})
    yield batch.astype({"share": "f4"}).astype({"share": "f8"})
    yield batch.convert_dtypes()
    yield batch.convert_dtypes(dtype_backend="pyarrow")
    yield batch.assign(at=batch["at"].dt.tz_convert("Asia/Tokyo"))
    yield batch.to_numpy()
    yield batch.to_dict("records")
    yield pl.from_pandas(batch)
    yield pd.read_csv(io.BytesIO(text))
    yield pl.read_csv(text)


@pytest.mark.parametrize("seed", range(3))
def test_a_row_has_one_class_in_every_container_dtype_and_batch(seed):
    rng = np.random.default_rng(seed)
    X = table(rng)
    model = ew.BudgetedNeuron(40, "naive_bayes", categorical=["zip", "account"])
    model.fit(X, rng.random(len(X)) < X.share)
    codes, classes = model.domain_.encode(X), model.predict(X)
    for size in (1, 1, 2, 30):
        rows = rng.choice(len(X), size, replace=False)
        for form in forms(X.iloc[rows]):
            assert np.array_equal(model.domain_.encode(form), codes[rows])
            assert np.array_equal(model.predict(form), classes[rows])
    narrow = X.astype({"share": "f4"})
    for row in range(10):
        cells = narrow.iloc[row]
        for x in (cells, cells[::-1].to_dict(), cells.tolist(), pl.from_pandas(narrow).row(row)):
            assert np.array_equal(model.domain_.encode_row(x), codes[row])


def test_only_the_float32_form_of_a_threshold_counts_as_it():
    encoder = ew.Encoder({0: [0.7]}).fit([[0.6], [0.7]])
    cells = [[float(np.float32(0.7))], [np.nextafter(0.7, 0)], [0.69999999]]
    for copies in (1, 300):
        assert encoder.transform(cells * copies).ravel().tolist() == [True, False, False] * copies


def test_a_model_of_an_array_does_not_trust_the_order_of_keys():
    encoder = ew.Encoder().fit(np.eye(2))
    for row in ({"x1": 0, "x0": 1}, {1: 0, 0: 1}, [{"x1": 0, "x0": 1}]):
        assert encoder.transform(row).tolist() == [[True, False]]
    with pytest.raises(ValueError, match="cannot place the keys 'b', 'a'"):
        encoder.transform({"b": 0, "a": 1})


def test_a_number_that_could_be_two_codes_is_refused():
    for rare in (1, 50):
        encoder = ew.Encoder().fit({"code": ["250", "V45"] * 100 + ["250.00"] * rare})
        assert encoder.domain_.encode({"code": "250"}).item() == 0
        with pytest.raises(ValueError, match=r"could be any of '250', .*dtype=str"):
            encoder.transform({"code": [250.0, "V45"]})


JOBS = ["clerk"] * 200 + ["nurse"] * 200


def test_a_closed_column_knows_its_rare_labels_and_refuses_a_typo():
    domain = ew.Encoder().fit({"job": [*JOBS, "diver"]}).domain_
    cells = ["nurse\u200b", "\ufeffnurse", "nur\u200dse", "NURSE", "Diver", "(other)"]
    assert domain.encode({"job": cells}).ravel().tolist() == [1, 1, 1, 1, 2, 2]
    with pytest.raises(ValueError, match=r"'nurs'.*nearest is 'nurse'.*unknown='other'"):
        domain.encode({"job": "nurs"})


def test_a_column_that_kept_meeting_new_labels_is_open():
    domain = ew.Encoder().fit({"job": JOBS + [f"job {c}" for c in "abcde"]}).domain_
    assert domain.encode({"job": ["pilot", 7]}).ravel().tolist() == [2, 2]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York", "UTC"])
def test_a_condition_on_a_date_is_true_as_printed(zone):
    X = pd.DataFrame({"at": pd.date_range("2021-03-01", periods=300, freq="7h", tz=zone)})
    encoder = ew.Encoder().fit(X)
    for name, passes in zip(encoder.domain_.variables, encoder.transform(X).T, strict=True):
        bound = pd.Timestamp(name.removeprefix("at >= "))
        assert bound.tz_convert(zone).hour == bound.hour == 0
        assert np.array_equal(X["at"] >= bound, passes)


def test_dates_that_lose_or_gain_a_zone_are_refused():
    naive = pd.date_range("2021-03-01", periods=30)
    zoned = naive.tz_localize("Asia/Tokyo")
    for training, rows in [(naive, zoned), (zoned, naive)]:
        with pytest.raises(ValueError, match="'at' has the time zone"):
            ew.Encoder().fit({"at": training}).transform({"at": rows})


@pytest.mark.parametrize(
    "column",
    [
        [36, 60] * 50,
        [0.25, 0.75, 7.5] * 30,
        np.arange(100),
        pd.date_range("2021-03-01", periods=40, tz="Europe/Paris"),
    ],
)
def test_both_ends_of_a_range_are_cells_that_the_column_can_have(column):
    domain = ew.Encoder().fit({"v": column}).domain_
    (feature,) = domain.features
    values = range(len(feature.thresholds))
    cells = [*feature.examples, *map(feature.top_of, values)]
    assert all(cell in list(column) for cell in cells)
    assert domain.encode({"v": cells}).ravel().tolist() == [*values, len(values), *values]


def test_integer_names_and_positions_are_not_confused():
    domain = ew.Encoder().fit(pd.DataFrame(np.eye(3), columns=[1, 2, 3])).domain_
    assert domain.find_all(list(domain.positions([1]))) == [1]
    assert domain.find_all(2) == domain.find_all(["2"]) == [1]
    with pytest.raises(ValueError, match="could be names or positions"):
        domain.find_all([2])


def test_a_condition_is_true_of_float32_numbers_that_were_widened():
    X = pd.DataFrame({"v": (np.arange(2000) % 100 / 100).astype("f4").astype("f8")})
    encoder = ew.Encoder().fit(X)
    for name, passes in zip(encoder.domain_.variables, encoder.transform(X).T, strict=True):
        assert np.array_equal(X.v >= float(name.removeprefix("v >= ")), passes)


def test_thresholds_can_be_dates_in_nanoseconds():
    days = np.array(["2018-01-01", "2019-01-01"], "M8[ns]")
    assert ew.Encoder({"at": days[1:]}).fit({"at": days}).domain_.variables == ("at >= 2019-01-01",)
