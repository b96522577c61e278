import numpy as np
import pytest
from xgboost import XGBClassifier

import expwidgets as ew
from expwidgets.data.features import Number
from expwidgets.logic.trees.round_ends import rounded_towards


@pytest.mark.parametrize("direction", [-1, 1])
def test_an_end_is_inside_its_interval_in_float32_too(direction):
    for thousandths in range(12_600, 12_800):
        end = float(np.nextafter(thousandths / 1000, -direction * np.inf))
        rounded = rounded_towards(Number("x", decimals=3), end, end + direction)
        assert rounded in (thousandths / 1000, (thousandths + direction) / 1000)
        assert (float(np.float32(rounded)) - end) * direction >= 0


def test_an_end_never_passes_the_rows_own_number():
    assert rounded_towards(Number("x", decimals=3), 12.70499999, 12.705) == 12.705


def test_every_float16_that_meets_a_reason_has_its_class():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1)).astype(np.float16)
    model = XGBClassifier(n_estimators=8, n_jobs=1).fit(X, rng.integers(2, size=200))
    why = ew.Explainer(ew.wrap(model, X))
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    every = every[np.isfinite(every), None]
    classes = model.predict(every)
    for row in X[:10]:
        reason = why.sufficient(row)
        assert set(classes[reason.covers(every)]) == {reason.prediction}
