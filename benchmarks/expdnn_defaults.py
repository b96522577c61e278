"""The default ExpDNN on the paper's cases, on real tables beside an MLP, and on pixels.

python benchmarks/expdnn_defaults.py DATA_FOLDER
"""

import sys
import warnings
from functools import partial

import numpy as np
import torch
from joblib import Parallel, delayed
from sklearn import datasets, neural_network
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import read_tables
from timing import table, timed
from torch import nn

import expwidgets as ew

ON_TOP = {"1(1)": [0], "1(2)": [0], "1(3)": [0, 1], "2(1)": [0, 1], "2(2)": [0, 1], "3": [2, 3]}
SPLITS = 5


def case_row(case):
    X, y = ew.datasets.expdnn_case(case)
    estimator = ew.ExpDNNRegressor if case.startswith("1") else ew.ExpDNNClassifier
    runs = [timed(partial(estimator(random_state=s, progress=False).fit, X, y)) for s in range(10)]
    ranks, top, constant = (
        np.array([n.feature_importances_ for n, _ in runs]),
        ON_TOP[case],
        np.ptp(X, axis=0) == 0,
    )
    right = ranks[:, top].min(axis=1) > np.delete(ranks, top, axis=1).max(axis=1, initial=0)
    return (
        case,
        f"{(right & ~ranks[:, constant].any(axis=1)).sum()}/10",
        f"{max(t for _, t in runs[1:]):.1f} s",
    )


def scores(X, y, seed):
    warnings.simplefilter("ignore")
    train, test, y_train, y_test = train_test_split(X, y, random_state=seed)
    if y.dtype.kind == "f":
        ours, theirs = ew.ExpDNNRegressor, partial(neural_network.MLPRegressor, max_iter=1000)
    else:
        ours, theirs = ew.ExpDNNClassifier, neural_network.MLPClassifier
    peer = make_pipeline(
        ew.Encoder(None, unknown="most_common"), StandardScaler(), theirs(random_state=seed)
    )
    models = ours(random_state=seed, unknown="most_common", progress=False), peer
    return [100 * model.fit(train, y_train).score(test, y_test) for model in models]


def table_rows(folder):
    bundled = ["iris", "wine", "breast_cancer", "digits", "diabetes"]
    tables = [
        (f"scikit-learn's {n}", *getattr(datasets, f"load_{n}")(return_X_y=True)) for n in bundled
    ]
    for name, X, y in [*tables, *read_tables(folder)]:
        ours, theirs = np.mean(Parallel(2)(delayed(scores)(X, y, s) for s in range(SPLITS)), axis=0)
        yield name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours - theirs:+.1f}"


def plain_loop(X, y, epochs):
    layers = [
        nn.Linear(4, 4),
        nn.Linear(4, 4),
        nn.Tanh(),
        nn.Linear(4, 4),
        nn.Tanh(),
        nn.Linear(4, 3),
    ]
    module = nn.Sequential(ew.ExplainableLayer(4), *layers)
    optimiser = torch.optim.NAdam(module.parameters())
    X, y = torch.tensor(X).float(), torch.tensor(np.unique(y, return_inverse=True)[1])
    for _ in range(epochs):
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(X), y).backward()
        optimiser.step()


def main(folder):
    table(["Case", "Ranks as it should", "Slowest fit"], map(case_row, ON_TOP))
    table(["Table", "ExpDNN", "MLP", "Difference"], table_rows(folder))
    d = ew.datasets.mnist(3, 8)
    net = ew.ExpDNNClassifier(max_features=20, random_state=0, progress=False)
    _, fitting = timed(partial(net.fit, d.X_train, d.y_train))
    size, compiling = timed(lambda: ew.compile(net).sdd.size())
    accuracy = net.score(d.X_test, d.y_test)
    print(f"\n3 against 8 on {net.support_.sum()} pixels: {accuracy:.1%} in {fitting:.1f} s")
    print(f"Its SDD has size {size:,}, in {compiling:.1f} s")

    X, y = ew.datasets.expdnn_case("3")
    published = ew.ExpDNNClassifier.as_published(epochs=2000, progress=False)
    ours, plain = (
        timed(call, 3)[1]
        for call in (partial(published.fit, X, y), partial(plain_loop, X, y, 2000))
    )
    print(f"as_published is {plain / ours:.1f}× as fast per epoch as a plain loop")


if __name__ == "__main__":
    main(sys.argv[1])
