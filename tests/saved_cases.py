"""Small models that between them use every part of a file, each with rows to try it on.

It runs on every release. Run it to write that release's files into a new folder of tests/saved.
"""

import json
import sys
import warnings
from datetime import date
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import expwidgets as ew

NETWORK = {"hidden_layer_sizes": (3, 2), "epochs": 4, "restarts": 1, "random_state": 0}
ROWS = 120


def mixed():
    random = np.random.RandomState(0)
    hours = pd.to_timedelta(random.randint(0, 9000, ROWS), "h")
    left = random.randint(0, 2, ROWS)
    X = pd.DataFrame(
        {
            "share": (random.randint(0, 10, ROWS) / 10).astype("float32"),
            "debt": np.where(random.rand(ROWS) < 0.2, np.nan, random.rand(ROWS).round(2)),
            "seen": pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + hours,
            "port": ["CORK", "Rare", *random.choice(["Cork", "Quay", "Sligo é"], ROWS - 2)],
            "left": left,
            "right": 1 - left,
        }
    )
    points = 1 * (X.share >= 0.7) + X.debt.isna() + (hours.days > 200) + (X.port == "Cork") + left
    return X, points.to_numpy()


def images(white, dtype, paper=0.0):
    random = np.random.RandomState(1)
    shares = random.rand(ROWS, 2, 3) ** 2
    shares[:, 1, 2] = 1
    shares[:, 1, 1] = 0
    y = shares[:, 0, 0] + shares[:, 0, 1] > 0.6
    if dtype is bool:
        return shares > 0.5, y
    return ((paper + (1 - paper) * shares) * white).astype(dtype), y


def bits(count):
    return np.random.RandomState(2).randint(0, 2, (ROWS, count))


@cache
def cases():
    """By name, a function that makes the model, and the rows."""
    X, points = mixed()
    y = np.where(points >= 2, "yes", "no")
    groups = {"hand": ["left", "right"]}
    new = X.assign(port=X.port.mask(X.index == 4, "New"), left=X.left.mask(X.index == 5, X.right))
    numbered = X.set_axis([0, 1, ("a", 1), 2.5, date(2020, 1, 1), 2**60], axis=1)
    days = np.array(["2020-01-01", "2021-06-30"], "M8[D]")[1 * (points >= 2)]
    targets = np.column_stack([points * 100.0, X.share])
    outlier = X.assign(debt=X.debt.mask(X.index == 7, 5000.0))
    codes = pd.DataFrame({"code": ["250.00", *["250.0"] * 59, *["V45"] * 60]})
    widened = pd.DataFrame({"share": X.share.astype(float)})
    three_classes = ew.Neuron([[0.1, 0.7, 0], [0.8, 0, 0.25], [0, 0, 1]], [0, 0.1, 0.3])

    def card(**parameters):
        return ew.BudgetedNeuron(12, **parameters)

    def encoded_card():
        return card(domain=ew.Encoder(2).fit(X).domain_).fit(X, y)

    def classifier(**parameters):
        return ew.ExpDNNClassifier(**NETWORK | parameters)

    found = {
        "card": (lambda: card(class_weight={"yes": 1.5, "no": 1}).fit(X, y), X),
        "fallback": (lambda: card(groups=groups, unknown="most_common").fit(X, y), new),
        "lookalikes": (lambda: card(categorical=["port"]).fit(X, y), X),
        "codes": (lambda: card(categorical=["code"]).fit(codes, codes.code == "250.0"), codes),
        "widened": (
            lambda: card(thresholds={"share": [0.7, 0.9]}).fit(widened, widened.share > 0.65),
            widened,
        ),
        "given-domain": (encoded_card, X),
        "given-thresholds": (lambda: card(thresholds={"debt": np.array([0.25, 0.5])}).fit(X, y), X),
        "names": (lambda: card().fit(numbered, days), numbered),
        "three-classes": (lambda: card(method="symmetric").fit(X, points.clip(1, 3)), X),
        "lone-row": (lambda: card(class_weight="balanced").fit(X, X.index == 5), X),
        "searched": (lambda: ew.BudgetedNeuronCV(np.array([3, 9]), cv=2).fit(X, y), X),
        "floats": (lambda: ew.Neuron([0.1, 0.7, -1e-20], 0.8, classes=[0.5, 1.5]), bits(3)),
        "fractions": (lambda: ew.Neuron([Fraction(1, 3)] * 3, Fraction(2, 3)), bits(3)),
        "huge": (lambda: ew.Neuron([2**53 + 1, -(2**53), 2**58], 1), bits(3)),
        "beyond-int64": (lambda: ew.Neuron([10**30 + 1, -(10**30), 1], 2), bits(3)),
        "float-classes": (lambda: three_classes, bits(3)),
        "combined-circuit": (
            lambda: ew.compile(ew.Neuron([1, 1, 1], 2)) ^ ew.compile(ew.Neuron([1, 0, 0], 1)),
            bits(3),
        ),
        "constant-circuit": (lambda: ew.compile(ew.Neuron([1, 1, 1], 9)), bits(3)),
        "card-circuit": (lambda: ew.compile(encoded_card()), X),
        "uncut-encoder": (lambda: ew.Encoder(None).fit(X), X),
        "network": (lambda: classifier(activations="sigmoid").fit(outlier, y), outlier),
        "network-fallback": (
            lambda: classifier(groups=groups, unknown="most_common").fit(X, points.clip(1, 3)),
            new,
        ),
        "network-bins": (lambda: classifier(bins=3, activations="tanh").fit(X, y), X),
        "two-targets": (lambda: ew.ExpDNNRegressor(**NETWORK).fit(X, targets), X),
    }
    scales = {
        "bool": images(1, bool),
        "unit": images(1, np.float32),
        "16": images(16, np.float64),
        "bytes": images(255, np.uint8),
        "faint": images(255, np.uint8, paper=0.7),
        "12-bit": images(4095, np.uint16),
    }
    for name, pair in scales.items():
        found[f"pixels-{name}"] = (lambda pair=pair: card().fit(*pair), pair[0])
    for name in ("unit", "bytes"):
        pair = scales[name]
        found[f"network-pixels-{name}"] = (lambda pair=pair: classifier().fit(*pair), pair[0])
    return found


def answers(model, rows):
    """What the model says of the first rows, as flat lists. Labels are text."""
    found = {}
    with warnings.catch_warnings(action="ignore"):
        for call in ("predict", "predict_proba", "transform"):
            if hasattr(model, call):
                cells = np.ravel(getattr(model, call)(rows[:16]))
                found[call] = (cells if cells.dtype.kind in "bf" else cells.astype(str)).tolist()
    return found


def assert_same_answers(found, expected):
    """Labels are equal, and floats differ only in their last bits."""
    if np.asarray(expected).dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
    else:
        assert found == expected


@cache
def model_of(name):
    with warnings.catch_warnings(action="ignore"):
        return cases()[name][0]()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    expected = {}
    for name, (_, rows) in cases().items():
        model = model_of(name)
        ew.save(model, folder / f"{name}.json")
        expected[name] = answers(model, rows)
    (folder / "answers.txt").write_text(json.dumps(expected) + "\n")
