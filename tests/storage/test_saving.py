import hashlib
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from saved_cases import model_of
from saved_models import answers, models, table
from saved_reader import canonical
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

import expwidgets as ew

MODELS, (X, y) = models(), table()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_kind_comes_back_exactly(model, path):
    ew.save(model, path)
    first = path.read_bytes()
    for copy in (ew.load(path), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert answers(copy, X) == answers(model, X)
        ew.save(copy, path)
        assert path.read_bytes() == first
    assert b"secret" not in first


def test_a_loaded_neuron_has_its_table_and_goes_on_learning(path):
    ew.save(MODELS["several-classes"], path)
    loaded = ew.load(path)
    assert repr(ew.BudgetHeatmap(loaded)) == repr(ew.BudgetHeatmap(MODELS["several-classes"]))
    twice = ew.BudgetedNeuron(5, "naive_bayes", domain=loaded.domain_).fit(
        X, X.age // 30, [2] * 300
    )
    assert answers(loaded.partial_fit(X, X.age // 30), X) == answers(twice, X)


@pytest.mark.parametrize(
    "labels", [[False, True], [-1, 1], [0.5, 1.5], ["1", "é"], np.array(["2020", "2021"], "M8[D]")]
)
def test_labels_and_names_keep_their_type(labels, path):
    frame = X.set_axis([*range(8), ("a", 1)], axis=1)
    neuron = ew.BudgetedNeuron(3).fit(frame, np.take(labels, (y == "bad").astype(int)))
    ew.save(neuron, path)
    loaded = ew.load(path)
    assert loaded.classes_.dtype == neuron.classes_.dtype
    assert np.array_equal(loaded.predict(frame.iloc[:, ::-1]), neuron.predict(frame))


def test_the_counts_of_a_lone_row_are_not_stored(path):
    ew.save(ew.BudgetedNeuron().fit(X, X.index == 5), path)
    assert json.loads(path.read_text())["model"]["fitted"]["counts"] is None
    with pytest.raises(ValueError, match="give those rows away"):
        _ = ew.load(path).table_


def test_damage_is_never_read_as_another_model(path):
    ew.save(MODELS["budgeted"], path)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(len(whole) - 2, size=150):
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], changed):
            path.write_bytes(damaged)
            try:
                loaded = ew.load(path)
            except ValueError as error:
                loaded = str(error)
            assert (
                "damaged" in loaded
                if isinstance(loaded, str)
                else answers(loaded, X) == answers(MODELS["budgeted"], X)
            )
    path.write_bytes(whole.replace(b'"version":2', b'"version":99'))
    with pytest.raises(ValueError, match="newer"):
        ew.load(path)


def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch):
    path.write_text("earlier")
    with pytest.raises(ValueError, match="not fitted"):
        ew.save(ew.BudgetedNeuron(), path)
    with pytest.raises(TypeError, match="cannot save a dict"):
        ew.save({}, path)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        ew.save(MODELS["neuron"], path)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_what_cannot_be_saved_is_refused_with_a_way_out(path):
    class MyNeuron(ew.Neuron):
        pass

    bits = [[0, 1], [1, 0]]
    with pytest.raises(TypeError, match="save the original with that library"):
        ew.save(ew.wrap(LogisticRegression().fit(bits, [0, 1]), bits), path)
    with pytest.raises(TypeError, match="Pickle it instead"):
        ew.save(MyNeuron([1], 1), path)
    with pytest.raises(TypeError, match="complex has no JSON form"):
        ew.save(ew.Neuron([1], 1, classes=[1j, 2j]), path)
    assert not path.exists()


@pytest.mark.parametrize("label", ["é😀", "half \udce9 a pair", 'a\\"\x00\x7f'])
def test_a_file_loads_after_a_formatter_has_rewritten_it(label, path):
    ew.save(ew.Neuron([0.1, 1], 1, classes=np.array([label, "b"], object)), path)
    document = json.loads(path.read_bytes())
    document["model"] = dict(reversed(document["model"].items()))
    path.write_text(json.dumps(document, indent=2), newline="\r\n")
    assert ew.load(path).classes.tolist() == [label, "b"]


def test_parameters_come_back_as_plain_values_that_mean_the_same(path):
    thresholds = {"opened": np.array(["2018-01-01"], "M8[D]"), "age": np.int64(2)}
    signs = pd.Series({"age": 1})
    model = ew.BudgetedNeuronCV(range(3, 5), KFold(2), thresholds=thresholds, monotonic_cst=signs)
    ew.save(model.fit(X, y), path)
    loaded = ew.load(path)
    assert (loaded.budgets, loaded.cv, loaded.monotonic_cst) == ((3, 4), None, {"age": 1})
    assert loaded.fit(X, y).domain_ == model.domain_


def test_a_column_that_has_not_varied_yet_goes_on_learning_from_a_file(path):
    parts = [{"bank": ["A"] * 20}, {"bank": ["A", "B"] * 10}]
    parts = [pd.DataFrame(part).assign(bit=[0, 0, 1, 1] * 5) for part in parts]
    model = ew.BudgetedNeuron(method="naive_bayes").partial_fit(parts[0], parts[0].bit)
    ew.save(model, path)
    loaded = ew.load(path).partial_fit(parts[1], [0, 1] * 10)
    assert "bank = B" in loaded.domain_.variables
    assert str(loaded) == str(model.partial_fit(parts[1], [0, 1] * 10))


@pytest.mark.parametrize(
    ("name", "place", "entry"),
    [
        ("floats", ["kind"], "os.system"),
        ("floats", ["weights", 0, 0], "1/0"),
        ("floats", ["domain", "features", 0, "kind"], "os.system"),
        ("card", ["fitted", "weights"], [[1]]),
        ("card", ["fitted", "weights", 0, 0], "1/2"),
        ("card", ["parameters", "unheard_of"], 1),
        ("card-circuit", ["levels", 0, "children", 0], -1),
        ("card-circuit", ["levels", 0, "children", 0], 10**6),
        ("network", ["fitted", "network", "layers", 1, "biases"], ["0.0"]),
        ("network", ["fitted", "network", "layers", 0, "activation"], "eval"),
        ("network", ["fitted", "network", "precision"], "int8"),
        ("network", ["fitted", "encoder", "fitted", "uncut", 0], 99),
    ],
)
def test_parts_that_do_not_fit_are_refused_under_a_right_checksum(name, place, entry, path):
    ew.save(model_of(name), path)
    document = json.loads(path.read_bytes())
    holder = document["model"]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = entry
    document["sha256"] = hashlib.sha256(canonical(document["model"]).encode()).hexdigest()
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=r"is damaged: \w+Error"):
        ew.load(path)
