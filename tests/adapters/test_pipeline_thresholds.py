"""A tree's thresholds are pulled back through each step to the very float."""

import numpy as np
import pandas as pd
import pytest
from applicants import applicants
from pipeline_steps import FINALS, STEPS
from sklearn.pipeline import make_pipeline

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def flips(predict, X, name, rng):
    """Rows on both sides of each point at which a column changes the prediction, a float apart."""
    rows = X.dropna().sample(60, random_state=rng).reset_index(drop=True)
    dtype = X[name].dtype
    low, high = (rng.permutation(rows[name].to_numpy()) for _ in range(2))
    at_low = predict(rows.assign(**{name: low}))
    bits = f"i{dtype.itemsize}"
    low, high = low.view(bits), high.view(bits)
    while (abs(high - low) > 1).any():
        middle = low + (high - low) // 2
        is_low = predict(rows.assign(**{name: middle.view(dtype)})) == at_low
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    around = [(end + step).view(dtype) for end in (low, high) for step in (-1, 0, 1)]
    return pd.concat([rows.assign(**{name: numbers}) for numbers in around])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("steps", [*list(STEPS)[:11], "sparse", "weights"])
def test_a_tree_agrees_on_both_sides_of_its_thresholds(steps, dtype):
    X, score = applicants(dtype=dtype)
    theirs = make_pipeline(STEPS[steps](), FINALS["tree"]()).fit(X, score > 0)
    wrapped = ew.wrap(theirs, X)
    rng = np.random.default_rng(0)
    rows = pd.concat([flips(wrapped.predict, X, name, rng) for name in ("income", "debt")])
    predictions = theirs.predict(rows)
    assert (predictions[:60] != predictions[300:360]).any()
    assert (wrapped.predict(rows) == predictions).all()
