"""Against optbinning's Scorecard, both at their defaults, over five ways to hold out a fifth.

python -m venv PEER && PEER/bin/pip install optbinning==1.0.0
OMP_NUM_THREADS=1 python benchmarks/bin_scorecards.py DATA_FOLDER PEER/bin/python [--budget 30]

optbinning accepts unknown labels, so ours has unknown="most_common". Times are CPU times.
"""

import argparse
import json
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from tables import held_out, read_tables
from timing import table

import expwidgets as ew


def measure(X, y, test, budget):
    start = time.process_time()
    neuron = ew.BudgetedNeuron(budget, unknown="most_common").fit(X[~test], y[~test])
    seconds = time.process_time() - start
    auc = roc_auc_score(y[test], neuron.predict_proba(X[test])[:, 1])
    bins = len(neuron.card_.by_bin().conditions) - 1
    return auc, bins, len(neuron.card_.to_frame()), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("python")
    parser.add_argument("--budget", type=int, default=30)
    options = parser.parse_args()
    command = [options.python, Path(__file__).with_name("optbinning_peer.py"), options.folder]
    peer = json.loads(subprocess.check_output(command).splitlines()[-1])
    warnings.simplefilter("ignore")

    def rows():
        for name, X, y in read_tables(options.folder):
            runs = [measure(X, y, held_out(len(X), fold), options.budget) for fold in range(5)]
            auc, bins, lines, seconds = np.mean(runs, axis=0)
            their_auc, their_bins, their_seconds = np.mean(peer[name], axis=0)
            aucs = f"{their_auc:.4f}", f"{auc:.4f}", f"{auc - their_auc:+.4f}"
            sizes = f"{their_bins:.0f}", f"{bins:.0f}", f"{lines:.0f}"
            yield name, *aucs, *sizes, f"{their_seconds / seconds:.1f}×"

    sizes = ["Their bins", "Our bins", "Our card's lines"]
    table(["Table", "Their AUC", "Ours", "Difference", *sizes, "Faster"], rows())


if __name__ == "__main__":
    main()
