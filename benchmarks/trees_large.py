"""1,000 trees of depth 8 on 100 columns, in a new process with nothing compiled yet.

    python benchmarks/trees_large.py MODEL_FILE

The first run fits the model, which takes a minute or two, and keeps it in MODEL_FILE.
"""

import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def fit(path):
    from sklearn.datasets import make_classification
    from xgboost import XGBClassifier

    X, y = make_classification(12_000, 100, n_informative=40, flip_y=0.1, random_state=0)
    # Slow learning keeps the late trees full.
    options = {"learning_rate": 0.02, "colsample_bytree": 0.3, "min_child_weight": 0.1}
    model = XGBClassifier(n_estimators=1000, max_depth=8, max_bin=64, n_jobs=1, **options)
    path.write_bytes(pickle.dumps((model.fit(X[20:], y[20:]), X[20:], X[:20])))


def seconds(call, *arguments):
    start = time.process_time()
    return call(*arguments), time.process_time() - start


def measure(path):
    import expwidgets as ew

    model, X, rows = pickle.loads(path.read_bytes())
    wrapped, wrapping = seconds(ew.wrap, model, X)
    why = ew.Explainer(wrapped)
    _, first = seconds(why.sufficient, rows[0])
    print(f"wrap: {wrapping:.1f} s; first reason, with compiling: {first:.1f} s")
    reasons, times = zip(*(seconds(why.sufficient, row) for row in rows), strict=True)
    print(
        f"reasons: mean {np.mean(times):.2f} s, longest {max(times):.2f} s, "
        f"{np.mean([len(reason) for reason in reasons]):.0f} features, "
        f"{sum(reason.proven_minimal for reason in reasons)} of {len(rows)} proven minimal"
    )
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    if sys.argv[2:]:
        measure(path)
    else:
        if not path.exists():
            fit(path)
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, __file__, path, "measure"], env=environment, check=True)
