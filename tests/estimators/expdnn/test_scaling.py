import pickle

import numpy as np
import pytest

import expwidgets as ew
from expwidgets.estimators.expdnn.scaling import Scaling

pytestmark = pytest.mark.filterwarnings("ignore:the network has learned nothing")


@pytest.mark.parametrize("rows", [20, 300])
def test_the_scalings_do_not_follow_a_single_rows_number(rows):
    def stored(nudge):
        lone = np.zeros(rows)
        lone[3] = 48213.77 + nudge
        wild = np.random.default_rng(0).normal(size=rows) * (1 + nudge / 1000)
        wild[:2] = -9999, 9999
        net = ew.ExpDNNRegressor(epochs=2, random_state=0).fit(np.column_stack([lone, wild]), lone)
        net = pickle.loads(pickle.dumps(net))
        assert np.isfinite(net.scaling_.fences[:, 1]).all()
        scalings = net.scaling_, net.target_scaling_
        return [array.tolist() for scaling in scalings for array in vars(scaling).values()]

    assert stored(0) == stored(1)


def test_rounding_the_scalings_keeps_the_predictions(monkeypatch):
    X = np.random.default_rng(0).random((100, 3)) * [1e-3, 7, 1e5] + [5, -100, 1.7e9]
    Y = np.column_stack([X[:, 1] * 33 + 4000, X[:, 0]])
    rounded = ew.ExpDNNRegressor(epochs=30, random_state=0).fit(X, Y)
    monkeypatch.setattr(Scaling, "rounded", lambda exact: exact)
    exact = ew.ExpDNNRegressor(epochs=30, random_state=0).fit(X, Y)
    assert not np.isin(rounded.scaling_.center, exact.scaling_.center).any()
    assert (np.abs(rounded.predict(X) - exact.predict(X)) < 1e-5 * Y.std(axis=0)).all()
