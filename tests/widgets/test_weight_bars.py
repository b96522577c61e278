import numpy as np
import pytest
from loans import loans
from sklearn.metrics import log_loss

import expwidgets as ew

X, y = loans(300)


def send(view, **action):
    view._receive(view, {"revision": 1, "actions": [action]}, [])


@pytest.mark.parametrize("labels", [y, X.age // 30], ids=["two classes", "three"])
def test_a_dragged_bar_gives_the_card_of_with_points(labels):
    neuron = ew.BudgetedNeuron(8).fit(X, labels)
    before = neuron.predict(X)
    bars = ew.WeightBars(neuron, X, labels)
    variable = neuron.domain_.variables.index("port = Cork")
    send(bars, kind="points", variable=variable, points=6)
    points = 6 if bars.label is None else {bars.label: 6}
    expected = neuron.with_points({"port = Cork": points}, X, labels)
    assert np.array_equal(bars.model.predict_proba(X), expected.predict_proba(X))
    assert bars.turned.tolist() == np.flatnonzero(expected.predict(X) != before).tolist() != []
    loss, accuracy, turned = (value for value, _ in bars._payload["editing"]["figures"][:3])
    assert loss == f"{log_loss(labels, expected.predict_proba(X)):.3f}"
    assert (accuracy, turned) == (f"{expected.score(X, labels):.1%}", str(len(bars.turned)))
    assert np.array_equal(neuron.predict(X), before)
    send(bars, kind="undo")
    assert repr(bars) == repr(ew.WeightBars(neuron))


def test_editing_names_what_it_lacks():
    neuron = ew.BudgetedNeuron(8).fit(X, y)
    with pytest.raises(ValueError, match="both X and y"):
        ew.WeightBars(neuron, X)
    with pytest.raises(ValueError, match="needs rows"):
        ew.WeightBars(neuron).undo()
    with pytest.raises(TypeError, match="none to edit"):
        ew.WeightBars(neuron.neuron_, X, y)


@pytest.mark.filterwarnings("ignore:the network has learned nothing")
def test_a_network_that_has_not_learned_selects_nothing():
    noise = np.random.default_rng(0).random((100, 4))
    net = ew.ExpDNNClassifier(epochs=5, random_state=0).fit(noise[:, 1:], noise[:, 0] < 0.5)
    bars = ew.WeightBars(net, measure="weight")
    assert net.weights_.any()
    assert bars.selected == []
    assert not bars.data.kept.any()
