"""The logistic search on MNIST, beside logistic regression that is trained and then rounded.

python benchmarks/logistic_mnist.py [--plot docs/images/accuracy-and-size.png]
"""

import argparse
import itertools
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from timing import table, timed
from tqdm import tqdm

import expwidgets as ew

BUDGETS = [10, 25, 50, 100, 200]
ROUNDED_BUDGETS = [*BUDGETS, 500, 1000]


def rounded(regression, X, y, budget):
    """The finest rounding that fits the budget, with its best threshold on the training rows."""
    real, low, high = regression.coef_[0], 0.0, 1e3
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.abs(np.rint(middle * real)).sum() <= budget else (low, middle)
        )
    weights = np.rint(low * real)
    scores = X @ weights
    cuts = np.unique(scores)
    return ew.Neuron(weights, cuts[((scores >= cuts[:, None]) == y).mean(axis=1).argmax()])


def measure(pair):
    d = ew.datasets.mnist(*pair)
    X, test = d.X_train.reshape(-1, 784), d.X_test.reshape(-1, 784)
    y, truth = d.y_train == pair[1], d.y_test == pair[1]

    def point(model):
        return 100 * (model.predict(test) == truth).mean(), ew.compile(model).size

    regression, peer_time = timed(partial(LogisticRegression().fit, X, y))
    fits = [timed(partial(ew.BudgetedNeuron(budget).fit, X, y)) for budget in BUDGETS]
    ours = [(*point(model), time) for model, time in fits]
    theirs = [point(rounded(regression, X, y, budget)) for budget in ROUNDED_BUDGETS]
    return ours, theirs, (100 * regression.score(test, truth), peer_time)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", default="accuracy-and-size.png")
    options = parser.parse_args()
    runs = [measure(pair) for pair in tqdm([*itertools.combinations(range(10), 2)], disable=None)]
    every_fit, every_rounding, every_peer = map(np.array, zip(*runs, strict=True))
    ours, theirs = every_fit.mean(axis=0), every_rounding.mean(axis=0)
    unrestricted, peer_time = every_peer.mean(axis=0)
    print(f"LogisticRegression: {unrestricted:.2f}% in {peer_time:.2f} s")
    ratios = every_fit[:, :, 2] / every_peer[:, 1:]
    table(
        [
            "Budget",
            "Accuracy",
            "SDD size",
            "Fit time ÷ its: mean, worst pair",
            "Rounded",
            "SDD size",
        ],
        (
            [b, f"{a:.2f}", f"{s:,.0f}", f"{t / peer_time:.2f}, {w:.2f}", f"{ra:.2f}", f"{rs:,.0f}"]
            for b, (a, s, t), w, (ra, rs) in zip(BUDGETS, ours, ratios.max(0), theirs, strict=False)
        ),
    )
    figure = Figure((6.4, 3.6), layout="constrained")
    ax = figure.add_subplot(xlabel="SDD size", ylabel="mean test accuracy (%)", xscale="log")
    ax.plot(ours[:, 1], ours[:, 0], "o-", label="BudgetedNeuron")
    ax.plot(theirs[:, 1], theirs[:, 0], "s-", label="logistic regression, rounded")
    ax.axhline(unrestricted, color="grey", linestyle=":", label="logistic regression")
    ax.legend(frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(options.plot, dpi=110)

    d = ew.datasets.mnist(3, 8)
    path, together = timed(lambda: ew.budget_path(d.X_train, d.y_train))
    _, apart = timed(lambda: [ew.BudgetedNeuron(b).fit(d.X_train, d.y_train) for b in path.budgets])
    print(f"\nA path of {len(path.budgets)} budgets: {apart / together:.1f}× faster than refitting")
    d = ew.datasets.mnist()
    model, time = timed(lambda: ew.BudgetedNeuron(100).fit(d.X_train, d.y_train))
    print(f"Ten digits at 100 per class: {model.score(d.X_test, d.y_test):.2%} in {time:.1f} s")
    _, time = timed(lambda: ew.Explainer(model).sufficient_per_row(d.X_test[:100]))
    print(f"One of its reasons: {10 * time:.0f} ms")


if __name__ == "__main__":
    main()
