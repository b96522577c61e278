"""An ExpDNN as trained, explained with no bins, and checked through its own `predict`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import expwidgets as ew
from expwidgets.data.features import Number
from expwidgets.encoding.ranges import range_of

pytestmark = pytest.mark.filterwarnings("ignore:the network has learned nothing")


def mixed_table(rows=300):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "pay": rng.lognormal(10, 0.4, rows).round(2),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "port": rng.choice(["C", "Q", "S"], rows),
            "owner": rng.integers(2, size=rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
        }
    )
    table.loc[0, "pay"] = 9_876_543.21
    risk = table.age.fillna(20) / 20 + (table.port == "Q") + table.owner + (table.pay > 22_000)
    return table, risk


def shuffled(table, count):
    rng = np.random.default_rng(1)
    return pd.DataFrame({name: rng.choice(column, count) for name, column in table.items()})


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_reasons_hold_on_numbers_categories_gaps_and_dates(activation):
    table, risk = mixed_table()
    net = ew.ExpDNNClassifier(activations=activation, epochs=40, sparsity=0, random_state=0)
    net.fit(table, risk > 3.5)
    others = shuffled(table, 20_000)
    predictions = net.predict(others)
    engine = net._decision()
    assert np.array_equal(
        engine.probabilities(engine.domain.encode(others)), net.predict_proba(others)
    )
    for reason in ew.Explainer(net).sufficient_per_row(table[:6]):
        assert reason.proven_minimal
        assert set(predictions[reason.covers(others)]) == {reason.prediction}


def test_a_regressor_stays_within_its_reason_and_beyond_its_cutoff():
    table, risk = mixed_table()
    net = ew.ExpDNNRegressor(epochs=40, random_state=0).fit(table, risk)
    others = shuffled(table, 20_000)
    predictions = net.predict(others)
    engine = net._decision()
    assert np.array_equal(engine.predictions(engine.domain.encode(others)), predictions)
    near = ew.Explainer(net).sufficient(table.iloc[3], within=0.8)
    assert np.abs(predictions[near.covers(others)] - net.predict(table[3:4])).max() <= 0.8
    side = ew.Explainer(net).sufficient(table.iloc[3], cutoff=3.5)
    assert set(predictions[side.covers(others)] >= 3.5) == {side.prediction}


@pytest.mark.parametrize("bins", [None, 3])
def test_a_reason_for_a_grey_image_survives_scrambling(bins):
    digits = load_digits(n_class=2)
    images = digits.images.astype(np.uint8) * 15
    net = ew.ExpDNNClassifier(epochs=10, sparsity=0, bins=bins, random_state=0)
    net.fit(images, digits.target)
    engine = net._decision()
    assert np.array_equal(
        engine.probabilities(engine.domain.encode(images)), net.predict_proba(images)
    )
    reason = ew.Explainer(net).sufficient(images[0])
    scrambled = np.random.default_rng(0).choice(np.array([0, 255], np.uint8), (2000, 64))
    scrambled[:, reason.features] = images[0].ravel()[list(reason.features)]
    assert len(reason) < 60
    assert (net.predict(scrambled.reshape(-1, 8, 8)) == reason.prediction).all()


def test_a_file_keeps_the_ranges_and_a_network_without_them_asks_for_wrap(tmp_path):
    X, y = ew.datasets.expdnn_case("3")
    net = ew.ExpDNNClassifier(epochs=30, random_state=0).fit(X, y)
    reason = ew.Explainer(net).sufficient(X[0])
    ew.save(net, tmp_path / "net.json")
    assert ew.Explainer(ew.load(tmp_path / "net.json")).sufficient(X[0]).ranges == reason.ranges
    domain = net.encoder_.domain_
    endless = [Number(name) for name in domain.columns]
    net.encoder_.domain_ = ew.Domain(endless, by_name=domain.by_name)
    with pytest.raises(ValueError, match=r"ew\.wrap\(model, X\)"):
        ew.Explainer(net).sufficient(X[0])
    assert ew.Explainer(ew.wrap(net, X)).sufficient(X[0]).ranges == reason.ranges


@pytest.mark.parametrize("scale", [1, 7, 1e-3, 1e12])
def test_a_range_holds_its_numbers_and_ends_on_none_that_one_row_has(scale):
    rng = np.random.default_rng(0)
    for decimals in range(4):
        numbers = rng.normal(500, 40, 50).round(decimals) * scale
        low, high, _ = range_of(numbers)
        assert 0 < numbers.min() - low <= np.ptp(numbers) / 10
        assert 0 < high - numbers.max() <= np.ptp(numbers) / 10
    assert range_of(np.repeat([0.1, 2.5], 10)) == (0.1, 2.5, 1)


def test_an_untrained_regressor_holds_no_exact_mean():
    def stored(nudge):
        lone = np.eye(30)[:, 3] * (48_213.77 + nudge)
        net = ew.ExpDNNRegressor(epochs=0, random_state=0).fit(lone[:, None], lone)
        net = pickle.loads(pickle.dumps(net))
        return [tensor.tolist() for tensor in net.module_.tensors], net.encoder_.domain_

    assert stored(0) == stored(1)


def test_wrap_moves_a_classifiers_cutoff():
    table, risk = mixed_table()
    net = ew.ExpDNNClassifier(epochs=10, random_state=0).fit(table, risk > 3.5)
    expected = net.predict_proba(table)[:, 1] >= 0.8
    assert (expected != net.predict(table)).any()
    assert np.array_equal(ew.wrap(net, table, cutoff=0.8).predict(table), expected)


def test_a_new_gap_is_read_as_predict_reads_it():
    table, risk = mixed_table()
    net = ew.ExpDNNRegressor(epochs=5, unknown="most_common", random_state=0).fit(table, risk)
    row = table[1:2].assign(pay=np.nan)
    with pytest.warns(UserWarning, match="most common"):
        assert ew.Explainer(net).sufficient(row, within=9).prediction == net.predict(row)[0]
