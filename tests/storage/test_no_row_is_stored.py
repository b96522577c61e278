"""From 20 rows up, no file or pickle holds a label or an exact number that only one row had."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from saved_cases import NETWORK

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore")


def table(rows):
    """Rows, targets and weights in which each number with decimals belongs to one row."""
    random = np.random.RandomState(rows)
    is_first = np.arange(rows) == 0
    X = pd.DataFrame(
        {
            "email": [None, *(f"secret{i}@example.org" for i in range(1, rows))],
            "job": np.where(is_first, "secret agent", random.choice(["clerk", "nurse"], rows)),
            "town": np.where(is_first, "secret town", None),
            "pay": random.uniform(1000, 9000, rows),
            "bonus": np.where(is_first, 48213.77, 0),
            "fine": np.where(is_first, 917.31, np.nan),
            "bit": np.arange(rows) % 2,
        }
    )
    return X, np.where(is_first, 7351.19, 0), random.uniform(1, 2, rows)


def card(X, **parameters):
    return ew.BudgetedNeuron(6, unknown="most_common", **parameters).fit(X, X.bit)


def with_domain(X, targets, weights):
    return ew.BudgetedNeuron(domain=ew.Encoder().fit(X).domain_).fit(X, X.bit)


def streamed(X, targets, weights):
    return ew.BudgetedNeuron(method="naive_bayes").partial_fit(X, X.bit)


MODELS = {
    "card": lambda X, *_: card(X, categorical=X.columns[:2]),
    "weighted": lambda X, _, weights: ew.BudgetedNeuron().fit(X, X.index == 0, weights),
    "searched": lambda X, _, weights: ew.BudgetedNeuronCV([2, 4], cv=2).fit(X, X.bit, weights),
    "domain as a parameter": with_domain,
    "streamed": streamed,
    "circuit": lambda X, *_: ew.compile(card(X)),
    "encoder": lambda X, *_: ew.Encoder(None, unknown="most_common").fit(X),
    "classifier": lambda X, *_: ew.ExpDNNClassifier(**NETWORK).fit(X, X.bit),
    "regressor": lambda X, targets, _: ew.ExpDNNRegressor(**NETWORK).fit(X, targets),
}


def numbers_in(content):
    """Every decimal in the bytes, and the float64 that starts at each of them."""
    decimals = [float(text) for text in re.findall(rb"\d+\.\d+(?:e[-+]\d+)?", content)]
    packed = [
        np.frombuffer(content, dtype, (len(content) - start) // 8, start)
        for dtype in ("<f8", ">f8")
        for start in range(8)
    ]
    return np.abs(np.concatenate([decimals, *packed]))


def test_the_search_for_numbers_finds_them_in_every_form():
    for holder in ("48213.77", 48213.77, np.array([1, 48213.77])):
        assert 48213.77 in numbers_in(pickle.dumps(holder))


@pytest.mark.parametrize("rows", [20, 150])
@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_no_label_or_number_of_one_row_is_stored(make, rows, tmp_path):
    X, targets, weights = table(rows)
    model = make(X, targets, weights)
    repr(model)
    getattr(model, "predict", getattr(model, "transform", None))(X)
    ew.save(model, tmp_path / "model.json")
    private = np.array([*X.pay, *weights, 48213.77, 917.31, 7351.19])
    for content in ((tmp_path / "model.json").read_bytes(), pickle.dumps(model)):
        assert b"secret" not in content
        numbers = numbers_in(content)
        numbers = numbers[(numbers > 1) & (numbers < 1e6)]
        assert not np.isclose(numbers[:, None], private, rtol=1e-12, atol=0).any()
