"""Tables in less usual dtypes are wrapped, and the snapshot predicts as the model does."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import expwidgets as ew

RNG = np.random.default_rng(0)
AGE = RNG.integers(18, 80, 300)
DEBT = RNG.normal(size=300)
JOB = RNG.choice(["clerk", "driver", "nurse"], 300)
IS_GAP = RNG.random(300) < 0.2
Y = (AGE / 20 + DEBT + 2 * (JOB == "nurse") + 2 * IS_GAP > 3.5).astype(int)


def boosting():
    return XGBClassifier(n_estimators=10, max_depth=3, enable_categorical=True, n_jobs=1)


def check(theirs, X):
    model = ew.wrap(theirs.fit(X, Y), X)
    assert (model.predict(X) == theirs.predict(X)).all()
    change = ew.Explainer(model).contrastive(X[:1])
    assert theirs.predict(change.counterfactual) != theirs.predict(X[:1])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_small_integers_beside_float32_stay_in_float32(frame):
    debt = np.where(IS_GAP, np.nan, DEBT).astype(np.float32)
    X = frame({"age": AGE.astype(np.int16), "debt": debt})
    check(make_pipeline(SimpleImputer(), StandardScaler(), boosting()), X)


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["nurse", "clerk", "driver"])])
def test_a_booster_reads_polars_categories(dtype):
    check(boosting(), pl.DataFrame({"age": AGE, "job": pl.Series(JOB.tolist(), dtype=dtype)}))


def test_polars_booleans_may_have_gaps():
    member = np.where(IS_GAP, None, JOB == "nurse").tolist()
    check(boosting(), pl.DataFrame({"age": AGE, "member": member}))


@pytest.mark.parametrize("step", ["drop", OneHotEncoder()])
@pytest.mark.parametrize(
    ("frame", "unit"), [(pl.DataFrame, "D"), (pl.DataFrame, "us"), (pd.DataFrame, "ns")]
)
def test_dates(step, frame, unit):
    days = (np.datetime64("2024-01-01") + IS_GAP.astype(int)).astype(f"datetime64[{unit}]")
    columns = make_column_transformer((StandardScaler(), ["age"]), (step, ["day"]))
    check(make_pipeline(columns, LogisticRegression()), frame({"age": AGE, "day": days}))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_new_date_is_an_input_where_the_encoder_takes_one(frame):
    days = (np.datetime64("2024-01-01") + IS_GAP.astype(int)).astype("datetime64[us]")
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["day"]))
    theirs = make_pipeline(columns, LogisticRegression())
    X = frame({"day": days})
    theirs.fit(X, IS_GAP)
    later = frame({"day": days + np.timedelta64(100, "D")})
    assert (ew.wrap(theirs, X).predict(later) == theirs.predict(later)).all()
