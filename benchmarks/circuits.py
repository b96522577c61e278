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
    return f"{budget:,}", f"{size:,}", f"{ours * 1e3:.0f} ms", f"{theirs / ours:.1f}×"


def query_rows(d):
    """Each question on a budget of 100 and of 3,000. An Explainer is made once, as users do."""
    neurons = [ew.BudgetedNeuron(b).fit(d.X_train, d.y_train) for b in (100, 3000)]
    x, many = d.X_test[5], d.X_train[:10_000]
    questions = {
        "`sufficient`": lambda why: why.sufficient(x),
        "`sufficient_per_row`, 10,000 rows": lambda why: why.sufficient_per_row(many),
        "`contrastive`": lambda why: why.contrastive(x),
        "`robustness`, 10,000 rows": lambda why: why.robustness(many),
        "`count_sufficient`": lambda why: why.count_sufficient(x),
        "`probable`": lambda why: why.probable(x, 0.95),
        "`shapley`": lambda why: why.shapley(x),
    }
    for name, ask in questions.items():
        times = [
            timed(partial(ask, ew.Explainer(n)), r)[1]
            for n, r in zip(neurons, (20, 2), strict=True)
        ]
        yield (
            name,
            *(
                f"{time * 1e3:,.2f} ms" if time < 0.01 else f"{time * 1e3:,.0f} ms"
                for time in times
            ),
        )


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
        ["Budget", "SDD size", "Compile", "Faster than textbook"],
        (neuron_row(digits, budget) for budget in (100, 1000, 3000)),
    )
    table(
        ["ExpDNN inputs", "SDD size", "Compile", "One reason"],
        (network_row(digits, inputs) for inputs in (12, 20, 24)),
    )
    table(["Question", "Budget 100", "Budget 3,000"], query_rows(digits))
