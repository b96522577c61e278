"""How often SHAP's and LIME's top features, as many as our reason has, do not force the class.

pip install shap lime
python benchmarks/sampling_explainers.py DATA_FOLDER [--rows 50]
"""

import argparse
from functools import partial

import numpy as np
import shap
from lime.lime_tabular import LimeTabularExplainer
from tables import read_tables
from timing import table, timed

import expwidgets as ew


def problems(folder):
    for name, X, y in read_tables(folder):
        if name in ("adult", "mushroom"):
            yield name, X.to_numpy(), y.to_numpy()
    d = ew.datasets.mnist(3, 8)
    yield "MNIST 3 and 8", d.X_train.reshape(-1, 784).astype(int), d.y_train == 8


def row(name, X, y, count):
    model, rng = ew.BudgetedNeuron(20).fit(X, y), np.random.default_rng(0)
    # Both peers get only the columns that the model uses, which can only help them.
    used = np.flatnonzero(model.weights_)
    X = X[:, used]
    neuron = ew.Neuron(model.weights_[used], model.threshold_)

    def chances(rows):
        risk = 1 / (1 + np.exp(-(model.scale_ * rows @ neuron.weights + model.intercept_)))
        return np.column_stack([1 - risk, risk])

    why, background = ew.Explainer(neuron), X[rng.choice(len(X), 50)]
    kernel = shap.KernelExplainer(chances, background)
    lime = LimeTabularExplainer(X, categorical_features=range(len(used)), random_state=0)

    def by_shap(x, label):
        return kernel.shap_values(x, silent=True, l1_reg=False)[:, label]

    def by_lime(x, label):
        pairs = lime.explain_instance(x, chances, labels=[label], num_features=len(x)).local_exp[
            label
        ]
        return np.array([weight for _, weight in sorted(pairs)])

    failures, times = np.zeros(2, int), np.zeros(3)
    for x in X[rng.choice(len(X), count, replace=False)]:
        reason, time = timed(partial(why.sufficient, x))
        times[2] += time
        for i, explain in enumerate([by_shap, by_lime]):
            scores, time = timed(partial(explain, x, reason.prediction))
            failures[i] += not why.check(x, np.argsort(-scores)[: len(reason)])
            times[i] += time
    slower = [f"{time / times[2]:,.0f}×" for time in times[:2]]
    return name, *(f"{failed} of {count}" for failed in failures), *slower


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--rows", type=int, default=50)
    options = parser.parse_args()
    header = ["Table", "SHAP fails", "LIME fails", "SHAP's time ÷ ours", "LIME's time ÷ ours"]
    table(header, (row(*problem, options.rows) for problem in problems(options.folder)))
