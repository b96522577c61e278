"""Reasons for default ExpDNNs: on tables beside HiGHS, on pixels, and for a large network.

python benchmarks/networks.py DATA_FOLDER [tables] [pixels] [large]

Every reason is attacked by gradient descent. Times are of the processor, on one thread.
"""

import sys
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import torch
from sklearn import datasets
from tables import read_tables
from timing import table
from torch import nn

import expwidgets as ew
from expwidgets.adapters.models import engine_of
from expwidgets.logic.row_search import RowSearch

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from network_oracles import Program, attack_succeeds

ROWS = 40
PEER_ROWS = 2
PEER_SECONDS = 5


def on_processor(call, *arguments, **options):
    start = time.process_time()
    result = call(*arguments, **options)
    return result, time.process_time() - start


def milliseconds(times):
    return f"{1000 * np.median(times):,.1f} ms"


def broken(engine, reasons):
    classes = [engine.labels.index(reason.prediction) for reason in reasons]
    return sum(attack_succeeds(engine, r.box, c) for r, c in zip(reasons, classes, strict=True))


def deletion(engine, row):
    query = engine.query(row)
    search = query.engine.reason_search(query)
    return search.minimal_reason(np.ones(len(search.features), bool), None)


def deletion_by_highs(engine, row):
    """Free each feature that a program proves spare. It is stopped after `PEER_SECONDS`."""
    query = engine.query(row)
    search = RowSearch(query, frozenset([query.class_index]), engine.support)
    free = np.zeros(len(engine.support), bool)
    end = time.process_time() + PEER_SECONDS
    for place in range(len(free)):
        if time.process_time() > end:
            return False
        free[place] = True
        program = Program(engine, search.box(free))
        free[place] = program.can_lose(query.class_index, seconds=PEER_SECONDS) is False
    return time.process_time() < end


def table_row(name, X, y):
    net = ew.ExpDNNClassifier(random_state=0, progress=False).fit(X, y)
    engine = engine_of(net)
    rows = np.random.default_rng(0).permutation(engine.domain.encode(X))[:ROWS]
    engine.query(rows[0]).sufficient()
    reasons, whole = zip(*(on_processor(engine.query(row).sufficient) for row in rows), strict=True)
    ours = [on_processor(deletion, engine, row)[1] for row in rows]
    runs = [on_processor(deletion_by_highs, engine, row) for row in rows[:PEER_ROWS]]
    theirs = sum(seconds for _, seconds in runs)
    over = "" if all(has_finished for has_finished, _ in runs) else "over "
    return (
        name,
        len(engine.support),
        f"{np.mean([len(reason) for reason in reasons]):.1f}",
        f"{np.mean([reason.proven_minimal for reason in reasons]):.0%}",
        broken(engine, reasons),
        milliseconds(ours),
        milliseconds(whole),
        f"{over}{theirs / sum(ours[:PEER_ROWS]):,.0f}x",
        f"{over}{theirs / sum(whole[:PEER_ROWS]):,.0f}x",
    )


def tables(folder):
    names = ["iris", "wine", "breast_cancer"]
    bundled = [(name, *getattr(datasets, f"load_{name}")(return_X_y=True)) for name in names]
    shared = [(f"{name} (file)", X, y) for name, X, y in read_tables(folder) if X.shape[1] <= 30]
    header = ["Table", "Features read", "In a reason", "Minimal", "Broken", "Deletion"]
    header += ["`sufficient`", "HiGHS / deletion", "HiGHS / `sufficient`"]
    table(header, (table_row(*entry) for entry in bundled + shared))


def pixel_row(digits, pixels):
    data = ew.datasets.mnist(*digits)
    net = ew.ExpDNNClassifier(max_features=pixels, random_state=0, progress=False)
    net.fit(data.X_train, data.y_train)
    why = ew.Explainer(net)
    runs = [on_processor(why.sufficient, image) for image in data.X_test[:ROWS]]
    reasons, times = zip(*runs, strict=True)
    runs = [on_processor(why.probable, x, 0.95, background=data.X_train) for x in data.X_test[:15]]
    likely, likely_times = zip(*runs, strict=True)
    return (
        f"{len(net.classes_)} digits, {pixels} pixels",
        f"{net.score(data.X_test, data.y_test):.1%}",
        np.median([len(reason) for reason in reasons]),
        milliseconds(times),
        broken(engine_of(net), reasons),
        np.median([len(reason) for reason in likely]),
        milliseconds(likely_times),
    )


def pixels(_):
    header = ["Network", "Accuracy", "Certain reason", "Time", "Broken", "95% reason", "Time"]
    table(header, (pixel_row(*entry) for entry in [((3, 8), 60), ((), 150)]))


def large_rows():
    torch.manual_seed(0)
    layers = [part for n in (1000, 256, 256) for part in (nn.Linear(n, 256), nn.ReLU())]
    X = np.random.default_rng(0).normal(size=(200, 1000)).astype(np.float32)
    module = nn.Sequential(*layers, nn.Linear(256, 10))
    module[-1].bias.data -= module(torch.from_numpy(X)).mean(dim=0).detach()
    why = ew.Explainer(ew.wrap(module, X))
    surest = X[module(torch.from_numpy(X)).softmax(dim=1).amax(dim=1).argmax()]
    questions = {
        "sufficient": lambda: why.sufficient(surest),
        "sufficient, radius=0.01": lambda: why.sufficient(surest, radius=0.01),
        "contrastive": lambda: why.contrastive(surest),
    }
    for name, ask in questions.items():
        tracemalloc.start()
        answer, seconds = on_processor(ask)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield name, len(answer), f"{seconds:.1f} s", f"{peak / 1e6:.0f} MB"


def large(_):
    table(["1,000 inputs, 3 layers of 256", "Features", "Time", "Extra memory"], large_rows())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    parts = {"tables": tables, "pixels": pixels, "large": large}
    for part in sys.argv[2:] or parts:
        parts[part](sys.argv[1])
