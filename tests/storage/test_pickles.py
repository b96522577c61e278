import copy
import enum
import pickle
import pickletools
import threading
from dataclasses import dataclass
from decimal import Decimal

import joblib
import numpy as np
import pytest
import sklearn
from saved_cases import NETWORK, answers, cases, mixed, model_of
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold

import expwidgets as ew
from expwidgets.data.features import Binary

pytestmark = pytest.mark.filterwarnings("ignore")

CASES = cases()
X, POINTS = mixed()
y = POINTS >= 2


def again(model):
    return pickle.loads(pickle.dumps(model))


def named_in(model):
    """The classes and functions that the model's pickle names."""
    operations = pickletools.genops(pickle.dumps(model, protocol=3))
    return {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}


@pytest.mark.parametrize("name", CASES)
def test_a_pickle_names_one_entry_point_and_holds_what_a_file_does(name, tmp_path):
    model = model_of(name)
    expected = answers(model, CASES[name][1])
    assert {each for each in named_in(model) if "expwidgets" in each} == {"expwidgets unpickle"}
    assert not any("torch" in each or "pandas" in each for each in named_in(model))
    assert answers(again(model), CASES[name][1]) == expected
    ew.save(model, tmp_path / "first.json")
    ew.save(again(model), tmp_path / "second.json")
    assert (tmp_path / "first.json").read_bytes() == (tmp_path / "second.json").read_bytes()


@pytest.mark.parametrize("name", ["card", "network", "card-circuit"])
def test_joblib_can_map_a_model_into_memory(name, tmp_path):
    joblib.dump(model_of(name), tmp_path / "model.joblib")
    loaded = joblib.load(tmp_path / "model.joblib", mmap_mode="r")
    assert answers(loaded, CASES[name][1]) == answers(model_of(name), CASES[name][1])


def test_an_unfitted_estimator_keeps_its_parameters_as_they_were():
    model = again(ew.BudgetedNeuronCV(range(1, 4), KFold(3), categorical={"port"}, grade="wrong"))
    assert (model.budgets, model.categorical, model.grade) == (range(1, 4), {"port"}, "wrong")
    assert model.cv.n_splits == 3
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_generator_goes_on_from_where_it_was():
    model = ew.ExpDNNClassifier(**NETWORK | {"random_state": np.random.RandomState(3)}).fit(X, y)
    assert again(model).random_state.rand() == model.random_state.rand()


def test_output_settings_requests_and_attributes_survive():
    encoder = ew.Encoder().set_output(transform="pandas").fit(X)
    encoder.owner_ = {"team": "risk", "model": encoder}
    loaded = again(encoder)
    assert loaded.transform(X).equals(encoder.transform(X))
    assert loaded.owner_ == {"team": "risk", "model": loaded}
    with sklearn.config_context(enable_metadata_routing=True):
        card = ew.BudgetedNeuron().set_fit_request(sample_weight="exposure").fit(X, y)
        assert again(card).get_metadata_routing().fit.requests == {"sample_weight": "exposure"}


class LockedCard(ew.BudgetedNeuron):
    def __init__(self, team, budget=5):
        self.budget = budget
        self.team = team
        self.lock = threading.Lock()

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}


class Team(enum.StrEnum):
    RISK = "risk"
    SALES = "sales"


@dataclass(frozen=True)
class Switch(Binary):
    room: str = ""


def test_a_subclass_comes_back_with_its_state():
    model = LockedCard("risk")
    vars(model).update(vars(model_of("card")))
    loaded = again(model)
    assert (type(loaded), loaded.team, hasattr(loaded, "lock")) == (LockedCard, "risk", False)
    assert answers(loaded, X) == answers(model, X)


def test_labels_and_features_that_json_lacks_are_kept():
    classes = np.array([Team.RISK, Decimal("0.1")], object)
    neuron = ew.Neuron([1], 1, ew.Domain((Switch("light", room="hall"),)), classes)
    loaded = again(neuron)
    assert loaded.classes[0] is Team.RISK
    assert loaded.classes[1] == Decimal("0.1")
    assert loaded.domain == neuron.domain
    assert not loaded.weights.flags.writeable


def test_a_pickle_of_a_newer_release_is_refused():
    _, (version, record, subclass), _ = ew.Neuron([1], 1).__reduce__()
    with pytest.raises(ValueError, match="newer"):
        ew.unpickle(version + 1, record, subclass)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_the_counts_that_a_pickle_leaves_out(duplicate):
    model = model_of("lone-row")
    assert np.array_equal(duplicate(model).table_.values, model.table_.values)
    with pytest.raises(ValueError, match="give those rows away"):
        _ = again(model).table_


def test_a_deep_copy_shares_no_weights():
    network = model_of("network")
    before = answers(network, X)
    copy.deepcopy(network).module_.explainable.weight.data.zero_()
    assert answers(network, X) == before
