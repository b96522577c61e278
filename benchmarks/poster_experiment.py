"""The poster's experiment: all 45 digit pairs, against budget and grade.

python benchmarks/poster_experiment.py [--plot docs/images/poster-experiment.png]
"""

import argparse
import itertools
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from sklearn.naive_bayes import BernoulliNB
from timing import table, timed
from tqdm import tqdm

import expwidgets as ew

METHODS = ["symmetric", "naive_bayes"]
GRADES = [1, 2, 5, 10]
BUDGETS = [5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]


def measure(model, d):
    X, test = d.X_train.reshape(-1, 784), d.X_test.reshape(-1, 784)
    _, seconds = timed(partial(model.fit, X, d.y_train), repeats=2)
    return 100 * model.score(test, d.y_test), seconds


def plot(accuracy, time, unrestricted, path):
    figure = Figure((8.5, 5.6), layout="constrained")
    axes = figure.subplots(2, 2, sharex=True, sharey="row")
    for m, method in enumerate(METHODS):
        for ax, values, level in zip(axes[:, m], (accuracy, time), (unrestricted, 1), strict=True):
            for grade, curve, marker in zip(GRADES, values[m], "os^D", strict=True):
                ax.semilogx(BUDGETS, curve, marker=marker, markersize=4, label=f"grade {grade}")
            ax.axhline(level, color="grey", linestyle=":", label="unrestricted (BernoulliNB)")
            ax.spines[["top", "right"]].set_visible(False)
        axes[0, m].set_title(method)
        axes[1, m].set(xlabel="budget", yscale="log", ylim=(0.02, 1.5))
    axes[0, 0].set_ylabel("mean test accuracy (%)")
    axes[1, 0].set_ylabel("fit time ÷ BernoulliNB's")
    axes[0, 1].legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", default="poster-experiment.png")
    options = parser.parse_args()
    ours, theirs = [], []
    for pair in tqdm(list(itertools.combinations(range(10), 2)), disable=None):
        d = ew.datasets.mnist(*pair)
        settings = itertools.product(METHODS, GRADES, BUDGETS)
        ours.append([measure(ew.BudgetedNeuron(b, m, g), d) for m, g, b in settings])
        theirs.append(measure(BernoulliNB(), d))
    accuracy, seconds = np.mean(ours, axis=0).T.reshape(2, len(METHODS), len(GRADES), -1)
    unrestricted, peer_seconds = np.mean(theirs, axis=0)
    time = seconds / peer_seconds
    print(f"BernoulliNB: {unrestricted:.2f}% in {1000 * peer_seconds:.0f} ms")
    print(f"Fit time as a share of that: {time.min():.2f} to {time.max():.2f}")
    table(
        ["Method", "Grade", *(f"{budget:,}" for budget in BUDGETS)],
        (
            [f"`{method}`", grade, *(f"{value:.2f}" for value in accuracy[m, g])]
            for m, method in enumerate(METHODS)
            for g, grade in enumerate(GRADES)
        ),
    )
    plot(accuracy, time, unrestricted, options.plot)


if __name__ == "__main__":
    main()
