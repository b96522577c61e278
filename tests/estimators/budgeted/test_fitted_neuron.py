import copy
import pickle
import struct

import numpy as np
import pytest
from loans import loans
from sklearn.base import clone

import expwidgets as ew

X, y = loans(500)
MODEL = ew.BudgetedNeuron(8).fit(X, y)


@pytest.mark.parametrize("model", [MODEL, copy.deepcopy(MODEL), pickle.loads(pickle.dumps(MODEL))])
def test_no_part_of_the_card_can_be_changed_alone(model):
    for name in ("weights_", "threshold_", "scale_", "intercept_", "neuron_"):
        with pytest.raises(AttributeError):
            setattr(model, name, 1)
    with pytest.raises(ValueError, match="read-only"):
        model.weights_[0] += 1


@pytest.mark.filterwarnings("ignore:No input")
@pytest.mark.parametrize("method", ["logistic", "naive_bayes"])
@pytest.mark.parametrize("class_index", [0, 1])
def test_a_cutoff_includes_its_own_chance_and_survives_a_refit(method, class_index):
    model = ew.BudgetedNeuron(8, method).fit(X, y)
    label, chances = model.classes_[class_index], model.predict_proba(X)[:, class_index]
    for exact in np.unique(chances):
        for chance in (exact, np.nextafter(exact, 1)):
            moved = model.with_cutoff(chance, label)
            assert np.array_equal(moved.predict(X) == label, chances >= chance)
        assert clone(moved).fit(X, y).threshold_ == moved.threshold_


@pytest.mark.parametrize(("risk", "label"), [(0.999999, "bad"), (0.000001, "good")])
def test_a_card_that_always_predicts_one_class_says_so(risk, label):
    with pytest.warns(UserWarning, match=f"always predicts {label}"):
        moved = MODEL.with_cutoff(risk)
    with pytest.warns(UserWarning, match=f"always predicts {label}"):
        fitted = ew.BudgetedNeuron(8, cutoff=risk).fit(X, y)
    for model in (moved, fitted):
        assert set(model.predict(X)) == {label}
        assert f"always predicts {label}" in str(model)
    assert "always" not in str(MODEL)


def test_labels_that_the_model_does_not_know_are_refused():
    other = y.where(y.index > 3, "unsure")
    for call in (MODEL.score, MODEL.cutoffs, lambda *test: ew.budget_path(X, y, [2], test=test)):
        with pytest.raises(ValueError, match="unsure"):
            call(X, other)
    for call in (MODEL.table_of, lambda label: MODEL.cutoffs(X, y, favourable=label)):
        with pytest.raises(ValueError, match="no class 'unsure'"):
            call("unsure")


@pytest.mark.filterwarnings("ignore:No input")
@pytest.mark.parametrize("weight", [1, 50])
def test_the_counts_of_a_class_with_one_row_are_never_stored(weight, tmp_path):
    model = ew.BudgetedNeuron(4, "naive_bayes").fit(X, X.index == 5, np.full(len(X), weight))
    ew.save(model, tmp_path / "model.json")
    for stored in (ew.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(stored.predict_proba(X), model.predict_proba(X))
        with pytest.raises(ValueError, match="give those rows away"):
            _ = stored.table_
    assert np.array_equal(model.with_cutoff(0.3).table_.values, model.table_.values)


@pytest.mark.parametrize("columns", [["owner"], ["owner", "age"]])
def test_one_rows_sample_weight_is_never_stored(columns, tmp_path):
    table = X[columns].assign(rare=X.index == 5)
    amounts = np.where(X.index == 5, 48213.77, 1000.0)
    model = ew.BudgetedNeuron(4).fit(table, y, amounts)
    ew.save(model, tmp_path / "model.json")
    assert "48213.77" not in (tmp_path / "model.json").read_text()
    assert struct.pack("d", 48213.77) not in pickle.dumps(model)
    shared = ew.BudgetedNeuron(4).fit(table, y, 1 + X.index % 3)
    assert np.array_equal(pickle.loads(pickle.dumps(shared)).table_.values, shared.table_.values)


@pytest.mark.parametrize(
    "option",
    [
        {"thresholds": 3},
        {"thresholds": {"age": [40]}},
        {"categorical": ["age"]},
        {"groups": {"g": ["owner"]}},
    ],
)
def test_an_option_that_the_domain_overrides_is_refused(option):
    with pytest.raises(ValueError, match=f"give {next(iter(option))}= to the Encoder"):
        ew.BudgetedNeuron(domain=MODEL.domain_, **option).fit(X, y)
