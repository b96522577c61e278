"""Ten alternatives against the ten best cards of FasterRisk's pool, on the same variables.

python -m venv PEER && PEER/bin/pip install fasterrisk==0.1.10
OMP_NUM_THREADS=1 python benchmarks/alternatives.py DATA_FOLDER PEER/bin/python [--fold 0]

Our budget is the largest sum of |w| among those ten. Our time includes the first fit, and our ten
leave that card out. Times are CPU times.
"""

import argparse
import time

import numpy as np
from scipy.special import expit
from scorecards import fasterrisk_pool
from sklearn.metrics import log_loss
from tables import held_out, read_tables
from timing import table

import expwidgets as ew


def our_pool(X, y, budget, most):
    times = []
    for _ in range(3):
        start = time.process_time()
        cards = ew.BudgetedNeuron(budget, max_features=most).fit(X, y).alternatives(X, y, n=10)
        times.append(time.process_time() - start)
    return cards, min(times)


def compare(python, X, y, test, most):
    peer_time, *pool = fasterrisk_pool(python, X[~test], y[~test], most)
    multipliers, intercepts, weights = (part[:10] for part in pool)
    budget = int(np.abs(weights).sum(axis=1).max())
    cards, our_time = our_pool(X[~test], y[~test], budget, most)
    theirs = expit((X @ weights.T + intercepts) / multipliers).T
    ours = [card.predict_proba(X)[:, 1] for card in cards]
    losses = [
        np.mean([log_loss(y[rows], chances[rows]) for chances in side])
        for rows in (~test, test)
        for side in (theirs, ours)
    ]
    their_sets = len(np.unique(weights != 0, axis=0))
    our_sets = len({tuple(card.neuron_.support) for card in cards})
    return *losses, their_sets, our_sets, peer_time / our_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("python")
    parser.add_argument("--fold", type=int, default=0)
    options = parser.parse_args()

    def rows():
        for name, frame, y in read_tables(options.folder):
            X = ew.Encoder().fit_transform(frame)
            test = held_out(len(X), options.fold)
            for most in (5, 10):
                *losses, theirs, ours, speed = compare(options.python, X, y.to_numpy(), test, most)
                train = f"{losses[0]:.4f}", f"{losses[1] - losses[0]:+.4f}"
                tested = f"{losses[2]:.4f}", f"{losses[3] - losses[2]:+.4f}"
                yield name, most, *train, *tested, theirs, ours, f"{speed:,.0f}×"

    losses = ["Their training log-loss", "Ours less theirs", "Their test log-loss"]
    header = ["Table", "Variables", *losses, "Ours less theirs", "Their sets", "Our sets", "Faster"]
    table(header, rows())


if __name__ == "__main__":
    main()
