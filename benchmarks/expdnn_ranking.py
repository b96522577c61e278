"""Finding the true features among noise, beside LassoNet, a random forest and the paper's recipe.

pip install lassonet
python benchmarks/expdnn_ranking.py [--seeds 10] [--jobs 2] [--methods ours forest ...]
"""

import argparse
import warnings
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from sklearn import datasets, ensemble
from timing import table, timed

import expwidgets as ew

ROWS = 1000
TASKS = ["XOR:512", "Ring:16", "Friedman:200"]
# The paper's 60,000 epochs would take about an hour a fit at 512 inputs.
PUBLISHED_MULTIPLICATIONS = 6e10


def problem(name, inputs, seed):
    """X, y and how many leading columns are the true features."""
    if name == "Friedman":
        return *datasets.make_friedman1(ROWS, inputs, noise=1, random_state=seed), 5
    X = np.random.default_rng(seed).random((ROWS, inputs))
    a, b, c = X[:, :3].T - 0.5
    targets = {
        "XOR": (a * -b >= 0, 2),
        "Ring": (np.abs(np.hypot(a, b) - 0.35) <= 0.1151, 2),
        "XOR3": (a * b * c >= 0, 3),
    }
    return X, targets[name][0].astype(int), targets[name][1]


def ranking(method, X, y, seed):
    regression = y.dtype.kind == "f"
    network = ew.ExpDNNRegressor if regression else ew.ExpDNNClassifier
    if method == "ours":
        return network(random_state=seed, progress=False).fit(X, y).feature_importances_
    if method == "published":
        epochs = min(5000, int(PUBLISHED_MULTIPLICATIONS / (3 * ROWS * X.shape[1] ** 2)))
        net = network.as_published(random_state=seed, epochs=epochs, progress=False)
        return np.abs(net.fit(X, y).weights_)
    if method == "forest":
        forest = ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier
        return forest(random_state=seed).fit(X, y).feature_importances_
    import lassonet

    peer = lassonet.LassoNetRegressor if regression else lassonet.LassoNetClassifier
    model = peer(verbose=0, random_state=seed, torch_seed=seed)
    model.path((X - X.mean(axis=0)) / X.std(axis=0), (y - y.mean()) / y.std() if regression else y)
    return model.feature_importances_.numpy()


def trial(method, name, inputs, seed):
    warnings.simplefilter("ignore")
    X, y, true = problem(name, inputs, seed)
    scores, time = timed(partial(ranking, method, X, y, seed))
    return scores[:true].min() > scores[true:].max(), time


def row(task, options):
    name, inputs = task.split(":")
    cells = []
    for method in options.methods:
        seeds = range(100, 100 + options.seeds)
        found, times = np.transpose(
            Parallel(options.jobs)(delayed(trial)(method, name, int(inputs), s) for s in seeds)
        )
        cells.append(f"{found.sum():.0f}/{options.seeds} in {np.median(times):.1f} s")
    return f"{name}, {int(inputs):,} inputs", *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--methods", nargs="+", default=["ours", "lassonet", "forest", "published"])
    options = parser.parse_args()
    table(["Task", *options.methods], (row(task, options) for task in options.tasks))
