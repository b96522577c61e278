"""A call past each limit of docs/limits.md. As a script, it tries them under caps, and prints how.

python tests/past_the_limits.py
"""

import resource
import tempfile
import time
from functools import partial, reduce
from operator import or_
from pathlib import Path

import numpy as np
import pandas as pd
from pysdd.sdd import SddManager, Vtree
from scipy import sparse

import expwidgets as ew

HEADROOM_BYTES, SECONDS_EACH = 10**9, 20


def look_up_table():
    """32 bits, then an address that picks one. A diagram must remember all the bits, and an SDD
    with both on the left of its root need not."""
    lines = []

    def chain(first, *others):
        lines.append(f"L {2 * first - 2} {first}")
        if others:
            lines.append(f"I {2 * first - 1} {2 * first - 2} {chain(*others)}")
        return 2 * first - 2 + bool(others)

    lines.append(f"I 73 {chain(*range(1, 38))} {chain(*range(38, 102))}")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "vtree")).write_text("\n".join([f"vtree {len(lines)}", *lines, ""]))
        manager = SddManager.from_vtree(Vtree.from_file(bytes(path)))
    node, literal = manager.false(), manager.literal
    for i in range(32):
        picked = literal(i + 1) & literal(38 + 2 * i) | literal(-i - 1) & literal(39 + 2 * i)
        for bit in range(5):
            picked &= literal((33 + bit) * (1 if i >> bit & 1 else -1))
        node |= picked
    return node


def calls():
    """By limit: the call, and words that its refusal must hold."""
    rng = np.random.default_rng(0)
    X = rng.random((1000, 40)) < 0.5
    y = X[:, :20].sum(axis=1) > 10
    numbers, neuron = pd.DataFrame({"a": rng.normal(size=1000)}), ew.BudgetedNeuron()
    network = partial(ew.ExpDNNClassifier, progress=False)
    small = ew.BudgetedNeuron(5).fit(X, y)
    a, b = (ew.compile(ew.Neuron(rng.integers(-8, 9, 784), 0)) for _ in range(2))
    wide = ew.compile(ew.Neuron(rng.integers(-20, 21, 784), 0))
    ones = np.ones(784, int)
    floats, huge = ew.Neuron(rng.random(200), 50.0), ew.Neuron(rng.integers(10**6, size=784), 10**8)
    untrained = network(epochs=0, early_stopping=False, sparsity=0).fit(X, y)
    images = np.broadcast_to(np.eye(100, dtype=np.uint8) * 255, (60_000, 100, 100))
    table = ew.BudgetedNeuron(10**6, "naive_bayes", 10**4).fit(X, y)
    view = ew.ReasonView(small, np.vstack([X] * 6))
    # Comparing two halves bit by bit is small as an SDD, and huge as a diagram in that order.
    order = [v for i in range(1, 25) for v in (i, i + 24)]
    manager = SddManager.from_vtree(Vtree(48, order, "balanced"))
    halves = manager.true()
    for i in range(1, 25):
        halves &= manager.literal(i).equiv(manager.literal(i + 24))
    apart = ew.Circuit.from_sdd(halves)
    look_up, thirty = look_up_table(), ew.Neuron(ones[:30], 1)
    pairs = reduce(or_, (ew.rule(thirty, {i: 1, i + 1: 1}) for i in range(0, 30, 2)))
    return {
        "Features": (lambda: neuron.fit(np.zeros((2, 600, 600), bool), [0, 1]), "300,000"),
        "Classes": (lambda: neuron.fit(X, np.arange(1000) % 201), "limit is 200"),
        "Thresholds": (
            lambda: ew.Encoder({"a": list(range(251))}).fit(numbers),
            "250 thresholds",
        ),
        "Patterns": (lambda: ew.Encoder(groups={"g": range(20)}).fit(X), "256 patterns"),
        "Sparse": (lambda: neuron.fit(sparse.eye(10**5), np.arange(10**5) % 2), "2 GB"),
        "Budgets": (lambda: ew.budget_path(X, y, range(10**9)), "limit is 1,000"),
        "Budget table": (lambda: table.table_, "20,000,000"),
        "Network cells": (lambda: network().fit(images, np.arange(60_000) % 2), "500,000,000"),
        "Network weights": (lambda: network((5000, 5000)).fit(X, y), "50,000,000"),
        "Network step": (
            lambda: network((4, 10**5), batch_size=None).fit(X, y),
            "200,000,000",
        ),
        "Network's circuit": (lambda: ew.compile(untrained), "2**24"),
        "Neuron's circuit": (lambda: ew.compile(huge), "5,000,000"),
        "Combined circuits": (lambda: a ^ b, "5,000,000"),
        "Circuits in other orders": (
            lambda: apart & ew.compile(ew.Neuron(np.ones(48, int), 24)),
            "too far apart",
        ),
        "pysdd node": (lambda: ew.compile(ew.Neuron(np.eye(1, 10_001)[0], 1)).sdd, "10,000"),
        "Counting reasons": (lambda: ew.Explainer(floats).count_sufficient(ones[:200]), "too many"),
        "Mean robustness": (wide.mean_robustness, "past its limit"),
        "Mean robustness of a circuit": (apart.mean_robustness, "2**24"),
        "Listing reasons": (
            lambda: list(ew.Explainer(pairs).sufficient_reasons(ones[:30])),
            "5,000 steps",
        ),
        "Reading an SDD": (lambda: ew.Circuit.from_sdd(look_up), "right-linear"),
        "Sample": (lambda: a.sample(10**6), "100,000,000"),
        "Audit groups": (
            lambda: ew.audit(
                small, X, by=np.arange(1000).astype(str).astype(object) + "x", favourable=True
            ),
            "limit is 100",
        ),
        "Saved rows": (
            lambda: view.save(Path(tempfile.gettempdir()) / "never.html", range(5001)),
            "5,000 rows",
        ),
    }


def cap(limit, most):
    resource.setrlimit(limit, (int(most), resource.getrlimit(limit)[1]))


if __name__ == "__main__":
    for name, (call, words) in calls().items():
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        cap(resource.RLIMIT_AS, pages * resource.getpagesize() + HEADROOM_BYTES)
        cap(resource.RLIMIT_CPU, time.process_time() + SECONDS_EACH)
        start, outcome = time.perf_counter(), "was not refused"
        try:
            call()
        except ew.TooLargeError as error:
            outcome = "refused" if words in str(error) else str(error)
        print(f"{name}\t{time.perf_counter() - start:.2f} s\t{outcome}", flush=True)
