"""A made-up table with every kind of column, and a known risk."""

import numpy as np
import pandas as pd
from scipy.special import expit


def loans(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "income": rng.lognormal(10.3, 0.5, rows).round(2),
            "port": rng.choice(["Cork", "Quay", "Sand"], rows),
            "owner": rng.random(rows) < 0.4,
            "opened": pd.Timestamp("2015-01-01")
            + pd.to_timedelta(rng.integers(0, 3000, rows), "D"),
            "debt": np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows).round(2)),
        }
    )
    risk = expit(2.0 * (X.age < 40) + 1.5 * (X.port == "Sand") - 1.5 * X.owner + X.debt.isna() - 1)
    return X, pd.Series(np.where(rng.random(rows) < risk, "bad", "good"))
