"""Compiling and explaining, beside the textbook construction: all partial sums, then `apply`.

python benchmarks/circuits.py
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from pysdd.sdd import SddManager, Vtree
from timing import table, timed

import expwidgets as ew


def textbook(weights, threshold):
    manager = SddManager.from_vtree(Vtree(len(weights), vtree_type="right"))
    used = [(variable, weight) for variable, weight in enumerate(weights, 1) if weight]
    sums = [{0}]
    for _, weight in used:
        sums.append(sums[-1] | {total + weight for total in sums[-1]})
    nodes = {
        total: manager.true() if total >= threshold else manager.false() for total in sums.pop()
    }
    for variable, weight in reversed(used):
        on, off = manager.literal(variable), manager.literal(-variable)
        nodes = {total: (on & nodes[total + weight]) | (off & nodes[total]) for total in sums.pop()}
    return nodes[0].size()


def neuron_row(d, budget):
    neuron = ew.BudgetedNeuron(budget, "naive_bayes", 5).fit(d.X_train, d.y_train)
    size, ours = timed(lambda: ew.compile(neuron).sdd.size(), 3)
    # `apply` needs a deep stack.
    with ThreadPoolExecutor(1) as thread:
        baseline = partial(textbook, neuron.weights_.tolist(), neuron.threshold_)
        their_size, theirs = thread.submit(timed, baseline, 2).result()
    assert size == their_size
    why = ew.Explainer(neuron)
    _, one = timed(lambda: why.sufficient(d.X_test[0]), 50)
    _, many = timed(lambda: why.sufficient_per_row(d.X_train[:10_000]), 2)
    times = f"{ours:.3f} s", f"{theirs / ours:.1f}×", f"{one * 1e3:.2f} ms", f"{many:.2f} s"
    return f"{budget:,}", f"{size:,}", *times


def network_row(d, inputs):
    X = d.X_train.reshape(-1, 784)
    weights = ew.BudgetedNeuron(200, "naive_bayes", 5).fit(X, d.y_train).weights_
    X = X[:, np.argsort(-np.abs(weights), kind="stable")[:inputs]]
    net = ew.ExpDNNClassifier(random_state=0, progress=False).fit(X, d.y_train)
    size, compiling = timed(lambda: ew.compile(net).sdd.size())
    why = ew.Explainer(net)
    _, one = timed(lambda: why.sufficient(X[0]), 3)
    return inputs, f"{size:,}", f"{compiling:.2f} s", f"{one * 1e3:.1f} ms"


if __name__ == "__main__":
    threading.stack_size(128 * 2**20)
    digits = ew.datasets.mnist(3, 8)
    table(
        ["Budget", "SDD size", "Compile", "Faster than textbook", "One reason", "10,000 reasons"],
        (neuron_row(digits, budget) for budget in (100, 1000, 3000)),
    )
    table(
        ["ExpDNN inputs", "SDD size", "Compile", "One reason"],
        (network_row(digits, inputs) for inputs in (12, 20, 24)),
    )
