import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from saved_models import FIXTURES, answers, models, table

import expwidgets as ew

MODELS, (X, y) = models(), table()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_kind_comes_back_exactly(model, path):
    ew.save(model, path)
    first = path.read_text()
    for copy in (ew.load(path), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert answers(copy, X) == answers(model, X)
        ew.save(copy, path)
        assert path.read_text() == first
    assert "secret" not in first


@pytest.mark.parametrize(
    "file", sorted(FIXTURES.glob("*/*.json")), ids=lambda f: f"{f.parent.name}-{f.stem}"
)
def test_files_of_every_version_still_open(file):
    rows = pd.read_csv(file.with_name("rows.csv"), parse_dates=["opened"])
    expected = json.loads(file.with_name("answers.txt").read_text())[file.stem]
    found = answers(ew.load(file), rows)
    assert found.keys() == expected.keys()
    for call, values in expected.items():
        assert np.ravel(found[call]).tolist() == pytest.approx(np.ravel(values).tolist())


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
