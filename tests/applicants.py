"""A small table with numbers, labels and gaps, and pipelines over it."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS = ["age", "income", "debt"]
LABELS = ["job", "grade"]


def applicants(rows=300, seed=0, gaps=True, dtype="float64"):
    """The table, and a number for each row that its columns predict."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows).astype(dtype),
            "job": rng.choice(
                ["clerk", "nurse", "driver", "pilot"], rows, p=[0.4, 0.3, 0.27, 0.03]
            ),
            "income": rng.lognormal(3, 0.5, rows).round(1).astype(dtype),
            "grade": rng.choice([1, 2, 5], rows),
            "debt": rng.uniform(0.1, 9, rows).astype(dtype),
            "owner": rng.random(rows) < 0.5,
        }
    )
    score = (X.age - 45) / 15 + (X.income - 22) / 10 - (X.debt - 4) / 3 + 2 * (X.job == "nurse")
    score += X.owner - X.grade / 3 + rng.normal(0, 0.5, rows)
    if gaps:
        X.loc[rng.random(rows) < 0.1, "income"] = np.nan
        X.loc[rng.random(rows) < 0.1, "job"] = np.nan
    return X, score.to_numpy(float)


def by_kind(numbers=None, labels=None, **options):
    """The usual ColumnTransformer, with other steps for the numbers or the labels if given."""
    numbers = numbers or [SimpleImputer(), StandardScaler()]
    labels = labels or [OneHotEncoder(handle_unknown="ignore")]
    branches = [("num", make_pipeline(*numbers), NUMBERS), ("cat", make_pipeline(*labels), LABELS)]
    return ColumnTransformer(branches, **{"remainder": "passthrough"} | options)


def rows_of(wrapped, X, codes):
    """A frame like X that has these codes."""
    frame = pd.DataFrame(wrapped.domain_.decode(codes), columns=X.columns)
    for name, feature in zip(X.columns, wrapped.domain_.features, strict=True):
        if feature.examples == (None,):
            frame[name] = [X[name].iloc[0]] * len(frame)
        elif X[name].dtype.kind in "biuf":
            frame[name] = frame[name].astype(X[name].dtype if X[name].dtype.kind in "bf" else float)
    return frame


def inputs_in(box, count, rng, span=(0.05, 200)):
    """Random codes of a box, with many numbers at the ends of their intervals."""
    codes = np.empty((count, len(box.allowed)))
    for feature, allowed in enumerate(box.allowed):
        values = rng.choice(np.flatnonzero(allowed), count)
        codes[:, feature] = values
        if box.domain.is_number[feature]:
            low, high = box.low[feature], box.high[feature]
            low = low if low > -1e9 and low != 5e-324 else min(span[0], high)
            high = high if high < 1e9 else max(span[1], low)
            numbers = low + (high - low) * rng.uniform(-0.5, 1.5, count)
            codes[:, feature] = np.where(values, np.nan, numbers.clip(low, high))
    return codes.astype(box.domain.code_dtype)
