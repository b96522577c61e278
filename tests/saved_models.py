"""One model of each kind, and what it answers. Run it to write a new version's fixtures."""

import json
from pathlib import Path

import numpy as np
from loans import loans

import expwidgets as ew
from expwidgets.storage.records import VERSION

FIXTURES = Path(__file__).parent / "saved"


def table():
    X, y = loans(300)
    port = X.port.where(X.index != 3, "a secret")
    return X.assign(port=port, left=X.age % 2, right=1 - X.age % 2, same="x"), y


def models():
    X, y = table()
    groups = {"hand": ["left", "right"]}
    neuron = ew.BudgetedNeuron(9, groups=groups, monotonic_cst={"age": 1}, unknown="most_common")
    neuron = neuron.fit(X, y).with_cutoff(0.3)
    network = {"hidden_layer_sizes": (3, 3), "epochs": 5, "random_state": 0}
    return {
        "budgeted": neuron,
        "several-classes": ew.BudgetedNeuron(5, "naive_bayes").fit(X, X.age // 30),
        "cross-validated": ew.BudgetedNeuronCV([2, 5], cv=2).fit(X, y == "bad"),
        "neuron": neuron.neuron_,
        "circuit": ew.compile(neuron),
        "encoder": ew.Encoder(3).fit(X),
        "classifier": ew.ExpDNNClassifier(**network).fit(X, y),
        "regressor": ew.ExpDNNRegressor(**network).fit(X, X.age),
    }


def answers(model, X):
    calls = [name for name in ("predict", "predict_proba", "transform") if hasattr(model, name)]
    return {name: np.asarray(getattr(model, name)(X)).tolist() for name in calls}


if __name__ == "__main__":
    folder, rows = FIXTURES / f"version-{VERSION}", table()[0][:8]
    folder.mkdir(parents=True)
    rows.to_csv(folder / "rows.csv", index=False)
    expected = {}
    for name, model in models().items():
        ew.save(model, folder / f"{name}.json")
        expected[name] = answers(model, rows)
    (folder / "answers.txt").write_text(json.dumps(expected) + "\n")
