"""Reasons and changes of default tree ensembles, beside PyXAI 2.0.1.

    python benchmarks/trees.py DATA [--peer PYTHON] [--rows 20] [--tables wine german]

PYTHON is that of an environment with pyxai==2.0.1 and the same scikit-learn and XGBoost. Times are
mean milliseconds of CPU for one public call. Text columns are given to the models as codes.
"""

import argparse
import json
import pickle
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from tables import held_out, read_tables
from timing import table
from xgboost import XGBClassifier

import expwidgets as ew

# Each model, and PyXAI's method for its reasons. PyXAI reads no LightGBM classifier.
MODELS = {
    "XGBoost": (lambda: XGBClassifier(n_jobs=1), "tree_specific_reason"),
    "LightGBM": (lambda: LGBMClassifier(n_jobs=1, verbose=-1), None),
    "forest": (lambda: RandomForestClassifier(random_state=0), "sufficient_reason"),
}
CHANGE = "minimal_contrastive_reason"


def numeric_tables(folder):
    cancer = ("breast cancer", *load_breast_cancer(return_X_y=True, as_frame=True))
    for name, X, y in [*read_tables(folder), cancer]:
        if name == "penguins":
            X = X.filter(regex=r"Island|Sex|\((mm|g)\)").dropna()
        codes = [c if c.dtype.kind in "if" else pd.factorize(c, sort=True)[0] for _, c in X.items()]
        yield name, np.column_stack(codes).astype(float), np.asarray(y[X.index], int)


def ours(question, rows):
    """Each row's answer, and its seconds."""
    question(rows[0])
    answers = []
    seconds = []
    for row in rows:
        start = time.process_time()
        answers.append(question(row))
        seconds.append(time.process_time() - start)
    return answers, np.array(seconds)


def theirs(options, model, method, rows):
    """By method, PyXAI's seconds and features for the rows that it answered before the cap."""
    calls = [(method, row) for row in rows[: options.peer_rows]]
    calls += [(CHANGE, row) for row in rows[: options.peer_changes]]
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job")
        job.write_bytes(pickle.dumps((model, calls, options.cap)))
        command = [options.peer, Path(__file__).resolve().with_name("trees_peer.py"), job]
        lines = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    answers = [json.loads(line[7:]) for line in lines.splitlines() if line.startswith("answer ")]
    return {name: np.array([a[1:] for a in answers if a[0] == name]) for name in (method, CHANGE)}


def beside(peer, seconds, lengths):
    """PyXAI's time, its ratio to ours, and both lengths, over the rows that it answered."""
    if not len(peer):
        return ["no answer", "", ""]
    count = len(peer)
    ratio = peer[:, 0].sum() / seconds[:count].sum()
    sizes = f"{np.mean(lengths[:count]):.1f} / {peer[:, 1].mean():.1f}"
    return [
        f"{1000 * peer[:, 0].mean():.0f} ({count} rows)",
        f"{ratio:.{0 if ratio >= 10 else 1}f}x",
        sizes,
    ]


def measure(options, name, X, y, kind):
    make, method = MODELS[kind]
    is_held_out = held_out(len(X), 0)
    model = make().fit(X[~is_held_out], y[~is_held_out])
    rows = np.random.default_rng(0).permutation(X[is_held_out])[: options.rows]
    why = ew.Explainer(ew.wrap(model, X[~is_held_out]))
    reasons, reason_seconds = ours(why.sufficient, rows)
    changes, change_seconds = ours(why.contrastive, rows)
    lengths = [len(reason) for reason in reasons]
    line = [name, kind, f"{1000 * reason_seconds.mean():.2f}"]
    line += [f"{np.mean(lengths):.1f} of {X.shape[1]}"]
    line += [f"{np.mean([reason.proven_minimal for reason in reasons]):.0%}"]
    line += [f"{1000 * change_seconds.mean():.2f}"]
    line += [f"{np.mean([change.proven_smallest for change in changes]):.0%}"]
    if not (options.peer and method):
        return line
    peer = theirs(options, model, method, rows)
    line += beside(peer[method], reason_seconds, lengths)
    return line + beside(peer[CHANGE], change_seconds, [len(c.changed) for c in changes])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--peer")
    parser.add_argument("--tables", nargs="*")
    parser.add_argument("--models", nargs="*", default=list(MODELS))
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--peer-rows", type=int, default=10)
    parser.add_argument("--peer-changes", type=int, default=3)
    parser.add_argument("--cap", type=int, default=10, help="seconds for one call of PyXAI")
    options = parser.parse_args()
    header = ["Table", "Model", "Reason", "Features", "Minimal", "Change", "Smallest"]
    if options.peer:
        header += ["PyXAI reason", "Ratio", "Features, ours / its"]
        header += ["PyXAI change", "Ratio", "Features, ours / its"]
    lines = (
        measure(options, name, X, y, kind)
        for name, X, y in numeric_tables(options.data)
        if not options.tables or name in options.tables
        for kind in options.models
    )
    table(header, lines)
