"""Against FasterRisk, on the same variables and with its own sum of |w| as the budget.

python -m venv PEER && PEER/bin/pip install fasterrisk==0.1.10
OMP_NUM_THREADS=1 python benchmarks/scorecards.py DATA_FOLDER PEER/bin/python [--folds 0 1 2 3 4]
"""

import argparse
import json
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import expit
from sklearn.metrics import log_loss
from tables import held_out, read_tables
from timing import table, timed

import expwidgets as ew


def fasterrisk_pool(python, X, y, most):
    """Its CPU time, and the multipliers, intercepts and weights of its cards, best first."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.npz")
        np.savez(path, X=X, y=y)
        command = [python, Path(__file__).with_name("fasterrisk_peer.py"), path, str(most)]
        seconds, *pool = json.loads(subprocess.check_output(command))
    return seconds, *map(np.array, pool)


def compare(python, X, y, test, most):
    peer_time, *pool = fasterrisk_pool(python, X[~test], y[~test], most)
    multiplier, intercept, weights = (part[0] for part in pool)
    budget = int(np.abs(weights).sum())
    neuron = ew.BudgetedNeuron(budget, max_features=most)
    _, time = timed(partial(neuron.fit, X[~test], y[~test]), 3)
    chances = expit((X @ weights + intercept) / multiplier), neuron.predict_proba(X)[:, 1]
    theirs, ours = (log_loss(y[test], side[test]) for side in chances)
    return budget, theirs, ours, peer_time / time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("python")
    parser.add_argument("--folds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    results = []

    def rows():
        for name, frame, y in read_tables(options.folder):
            X = ew.Encoder().fit_transform(frame)
            for most in (5, 10):
                tests = (held_out(len(X), fold) for fold in options.folds)
                runs = np.array([compare(options.python, X, y.to_numpy(), t, most) for t in tests])
                results.extend(runs)
                budget, theirs, ours, speed = runs[0]
                mean = (runs[:, 2] - runs[:, 1]).mean()
                losses = f"{theirs:.4f}", f"{ours:.4f}", f"{ours - theirs:+.4f}"
                yield name, most, int(budget), *losses, f"{speed:,.0f}×", f"{mean:+.4f}"

    header = ["Table", "Variables", "Budget", "FasterRisk", "Ours", "Difference", "Faster"]
    table([*header, "Mean difference over the folds"], rows())
    _, theirs, ours, speed = np.transpose(results)
    print(f"\nWithin 0.002 or better in {(ours - theirs <= 0.002).sum()} of {len(ours)} runs.")
    print(f"Mean difference {(ours - theirs).mean():+.4f}.")
    typical = np.exp(np.log(speed).mean())
    print(f"Faster by {speed.min():.0f}× at least, {typical:.0f}× in geometric mean.")


if __name__ == "__main__":
    main()
