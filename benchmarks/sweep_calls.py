"""Every public function and view, as a call on one input. `sweep.py` times them."""

import itertools
import shutil
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import expwidgets as ew
from expwidgets import cli, testing


def made_table(rows, features, classes):
    """Numbers, gaps, flags and text in turn. The first 30 columns decide the class, with noise."""
    rng, words = np.random.default_rng(0), np.array([f"kind {c}" for c in "abcdef"])
    hidden = rng.normal(size=(rows, features))
    kinds = {
        "amount": lambda z: np.exp(8 + z).round(2),
        "gappy": lambda z: np.where(rng.random(rows) < 0.1, np.nan, z),
        "flag": lambda z: z > 0.5,
        "text": lambda z: words[np.digitize(z, [-1, -0.4, 0, 0.4, 1])],
    }
    columns = zip(itertools.cycle(kinds.items()), enumerate(hidden.T), strict=False)
    X = pd.DataFrame({f"{name} {i}": make(z) for (name, make), (i, z) in columns})
    used = min(features, 30)
    pull = rng.normal(size=(used, classes)) * 0.9 ** np.arange(used)[:, None]
    return X, (hidden[:, :used] @ pull + rng.gumbel(size=(rows, classes))).argmax(axis=1)


def made_images(rows, features, classes):
    """Noisy grey copies of a blotchy picture per class, half as wide again as they are high."""
    rng, height = np.random.default_rng(0), round((features / 1.5) ** 0.5)
    y, shape = np.arange(rows) % classes, (height, features // height)
    blotches = np.kron(rng.random((classes, height, shape[1])), np.ones((3, 3)))
    ink = (0.25 + 0.2 * blotches[:, :height, : shape[1]]) * 255
    noise = rng.integers(0, 256, (rows, *shape), np.uint8)
    return (noise < ink.astype(np.uint8)[y]) * np.uint8(230), y


@dataclass
class Job:
    """An input, and the models that calls need. Those are fitted before a call is timed."""

    X: object
    y: np.ndarray
    budget: int
    folder: Path

    @cached_property
    def x(self):
        return self.X.iloc[0] if hasattr(self.X, "iloc") else self.X[0]

    @cached_property
    def neuron(self):
        return ew.BudgetedNeuron(self.budget).fit(self.X, self.y)

    @cached_property
    def other(self):
        return ew.BudgetedNeuron(self.budget // 2).fit(self.X, self.y)

    @cached_property
    def two_classes(self):
        return ew.BudgetedNeuron(self.budget).fit(self.X, self.y % 2)

    @cached_property
    def net(self):
        return ew.ExpDNNClassifier(random_state=0, progress=False).fit(self.X, self.y)

    @cached_property
    def circuit(self):
        return ew.compile(self.neuron, label=1)

    @cached_property
    def small_circuit(self):
        return ew.compile(self.other, label=1)

    @cached_property
    def feature(self):
        """The first feature with an order that the neuron uses."""
        features = [self.neuron.domain_.features[f] for f in self.neuron.neuron_.support]
        return next(own.name for own in features if not str(own.name).startswith("text"))

    @cached_property
    def saved(self):
        ew.save(self.neuron, self.folder / "saved.json")
        return self.folder / "saved.json"

    @cached_property
    def sdd_files(self):
        self.circuit.write(self.folder / "a.sdd", self.folder / "a.vtree")
        return self.folder / "a.sdd", self.folder / "a.vtree"

    @cached_property
    def view(self):
        return ew.ReasonView(self.neuron, self.X, self.y)

    @cached_property
    def dashboard(self):
        return ew.explain(self.neuron, self.X, self.y, train=(self.X, self.y))

    @property
    def why(self):
        return ew.Explainer(self.neuron)


def shown(view):
    """All that the kernel does when a cell ends in a view, its stored picture included."""
    view._repr_mimebundle_()
    view.close()


def verdict(assertion, *arguments):
    """A failure is an answer too."""
    try:
        assertion(*arguments)
    except AssertionError as failure:
        return failure


def demo(folder):
    with redirect_stdout(None):
        cli.main(["demo", str(folder / "demo"), "--copy-only"])
    shutil.rmtree(folder / "demo")


def first(count, reasons):
    return list(itertools.islice(reasons, count))


def watch(X, y):
    with redirect_stdout(None):
        shown(ew.watch(ew.ExpDNNClassifier(random_state=0), X, y))


# Each call takes the attributes of a Job that its parameters name.
CALLS = {
    "datasets.mnist": lambda: ew.datasets.mnist(),
    "expwidgets demo": demo,
    "Encoder.fit_transform": lambda X: ew.Encoder().fit_transform(X),
    "Domain.encode": lambda neuron, X: neuron.domain_.encode(X),
    "BudgetedNeuron.fit": lambda budget, X, y: ew.BudgetedNeuron(budget).fit(X, y),
    "BudgetedNeuron.fit, naive_bayes": (
        lambda budget, X, y: ew.BudgetedNeuron(budget, "naive_bayes").fit(X, y)
    ),
    "BudgetedNeuron.partial_fit": (
        lambda budget, X, y: ew.BudgetedNeuron(budget, "naive_bayes").partial_fit(X, y)
    ),
    "BudgetedNeuron.predict_proba": lambda neuron, X: neuron.predict_proba(X),
    "BudgetedNeuron.card_": lambda neuron: neuron.card_._repr_html_(),
    "BudgetedNeuron.cutoffs": lambda two_classes, X, y: repr(two_classes.cutoffs(X, y % 2)),
    "BudgetedNeuron.table_of": lambda other: other.table_of(1).values,
    "budget_path": (
        lambda budget, X, y: repr(ew.budget_path(X, y, [budget // 4, budget // 2, budget]))
    ),
    "BudgetedNeuronCV.fit": (
        lambda budget, X, y: ew.BudgetedNeuronCV([budget // 4, budget // 2, budget]).fit(X, y)
    ),
    "Neuron.predict": lambda neuron, X: neuron.neuron_.predict(X),
    "ExpDNNClassifier.fit": (
        lambda X, y: ew.ExpDNNClassifier(random_state=0, progress=False).fit(X, y)
    ),
    "ExpDNNClassifier.predict": lambda net, X: net.predict(X),
    "ExpDNNClassifier.score_curve": lambda net, X, y: net.score_curve(X, y, (X, y), [1, 2, 4]),
    "ExpDNNRegressor.fit": (
        lambda X, y: ew.ExpDNNRegressor(random_state=0, progress=False).fit(X, y)
    ),
    "ExplainableLayer": lambda neuron: ew.ExplainableLayer(neuron.n_features_in_)(
        torch.ones(256, neuron.n_features_in_)
    ),
    "compile": lambda neuron: ew.compile(neuron, label=1).sdd,
    "Circuit.count": lambda circuit: circuit.count(),
    "Circuit.predict": lambda circuit, X: circuit.predict(X),
    "Circuit.probability": lambda circuit, X: circuit.probability(X),
    "Circuit.sample": lambda circuit: circuit.sample(100, 0),
    "Circuit.mean_robustness": lambda circuit: circuit.mean_robustness(),
    "Circuit.implies": lambda circuit, small_circuit: circuit.implies(small_circuit),
    "Circuit.read": lambda sdd_files: ew.Circuit.read(*sdd_files),
    "rule": lambda neuron: ew.rule(neuron, {2: 1}),
    "round_weights": lambda neuron, X: ew.round_weights(neuron, 10, X),
    "compare": lambda neuron, other, X: ew.compare(neuron, other, X),
    "audit": lambda neuron, X, y, feature: repr(ew.audit(neuron, X, y, by=feature, favourable=1)),
    "Explainer.report, a tenth of the rows": lambda why, X, y: why.report(X[::10], y[::10]),
    "Explainer.sufficient": lambda why, x: why.sufficient(x),
    "Explainer.sufficient_per_row, a tenth": lambda why, X: why.sufficient_per_row(X[::10]),
    "Explainer.sufficient_reasons, 100": lambda why, x: first(100, why.sufficient_reasons(x)),
    "Explainer.count_sufficient": lambda why, x: why.count_sufficient(x),
    "Explainer.necessary": lambda why, x: why.necessary(x),
    "Explainer.relevant": lambda why, x: why.relevant(x),
    "Explainer.contrastive": lambda why, x: why.contrastive(x),
    "Explainer.contrastive, label=": (
        lambda why, x, neuron, X: why.contrastive(x, label=int(neuron.predict(X[:1])[0] == 0))
    ),
    "Explainer.contrastive_reasons, 100": lambda why, x: first(100, why.contrastive_reasons(x)),
    "Explainer.robustness": lambda why, X: why.robustness(X),
    "Explainer.probable": lambda why, x, X: why.probable(x, background=X),
    "Explainer.shapley": lambda why, x, X: why.shapley(x, X),
    "Explainer.check": lambda why, x: why.check(x, [0, 1, 2]),
    "Explainer.depends_on": lambda why, feature, X: why.depends_on(feature, X=X),
    "Explainer.monotone": lambda why, feature: why.monotone(feature, label=1),
    "Reason.covers": lambda why, x, X: why.sufficient(x).covers(X),
    "testing.assert_same_decisions": (
        lambda neuron, saved: verdict(testing.assert_same_decisions, neuron, saved)
    ),
    "testing.assert_ignores": lambda neuron, feature: verdict(
        testing.assert_ignores, neuron, feature
    ),
    "testing.assert_reason_holds": (
        lambda neuron, why, x: testing.assert_reason_holds(neuron, why.sufficient(x))
    ),
    "testing.assert_ranking": lambda net: verdict(
        testing.assert_ranking, net, net.schema_.names[:1]
    ),
    "save": lambda neuron, folder: ew.save(neuron, folder / "model.json"),
    "load": lambda saved: ew.load(saved),
    "review": lambda two_classes, X, y: ew.review(two_classes, X, y % 2)._repr_html_(),
    "WeightBars": lambda neuron: shown(ew.WeightBars(neuron)),
    "BudgetHeatmap": lambda neuron: shown(ew.BudgetHeatmap(neuron)),
    "CircuitView": lambda circuit, X: shown(ew.CircuitView(circuit, X)),
    "ReasonView": lambda neuron, X, y: shown(ew.ReasonView(neuron, X, y)),
    "ReasonView.draw": lambda view: view.draw({2: 1 - int(view.selection.codes[2])}),
    "ReasonView.save, HTML": lambda view, folder: view.save(folder / "view.html", range(100)),
    "explain": lambda neuron, X, y: shown(ew.explain(neuron, X, y)),
    "explain, train=": lambda neuron, X, y: shown(ew.explain(neuron, X, y, train=(X, y))),
    "Dashboard.budget": lambda dashboard: setattr(dashboard, "budget", dashboard.budget // 2),
    "watch": watch,
}
