"""A million rows of 100 mixed columns: the time of a fit, and its memory beside the frame's.

python benchmarks/large_table.py
"""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from timing import table, timed

import expwidgets as ew

ROWS = 1_000_000


def mixed_frame():
    rng, words = np.random.default_rng(0), np.array([f"kind {c}" for c in "abcdefghijkl"])
    makers = {
        "amount": lambda: rng.lognormal(8, 1, ROWS),
        "gappy": lambda: np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(size=ROWS)).astype(
            "f4"
        ),
        "count": lambda: rng.poisson(6, ROWS).astype("i2"),
        "flag": lambda: rng.random(ROWS) < 0.3,
        "category": lambda: pd.Categorical.from_codes(rng.integers(0, 12, ROWS), words),
    }
    columns = {f"{name} {i}": make() for name, make in makers.items() for i in range(18)}
    for i in range(5):
        columns[f"text {i}"] = pd.Series(words).take(rng.integers(0, 12, ROWS)).array
        columns[f"date {i}"] = np.datetime64("2015-01-01", "s") + 86_400 * rng.integers(
            0, 3000, ROWS
        )
    X = pd.DataFrame(columns)
    signal = sum(0.5 * (X[f"amount {i}"] > 3000) - 0.7 * X[f"flag {i}"] for i in range(8))
    return X, signal + (X["text 0"] == "kind c") + rng.logistic(size=ROWS) > 0


def row(X, y, method):
    fit = partial(ew.BudgetedNeuron(method=method).fit, X, y)
    model, time = timed(fit)
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1] / X.memory_usage(deep=True).sum()
    tracemalloc.stop()
    accuracy, predicting = timed(partial(model.score, X, y))
    return f"`{method}`", f"{time:.1f} s", f"{peak:.2f}", f"{predicting:.1f} s", f"{accuracy:.1%}"


if __name__ == "__main__":
    X, y = mixed_frame()
    print(f"The frame takes {X.memory_usage(deep=True).sum() / 1e6:.0f} MB")
    header = ["Method", "Fit", "Peak extra memory ÷ the frame's", "Predict", "Training accuracy"]
    table(header, (row(X, y, method) for method in ("logistic", "naive_bayes")))
