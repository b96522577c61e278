import copy
import itertools
import pickle

import numpy as np
import pytest
import torch
from brute_force import bits, sdd_holds, smallest_reasons
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import cross_val_score, train_test_split

import expwidgets as ew
from expwidgets.estimators.expdnn.restart_stack import Stack

pytestmark = pytest.mark.filterwarnings("ignore:the network (has learned nothing|fits its rows)")


def published(case, **overrides):
    estimator = ew.ExpDNNRegressor if case.startswith("1") else ew.ExpDNNClassifier
    X, y = ew.datasets.expdnn_case(case)
    return estimator.as_published(random_state=0, **overrides).fit(X, y), X, y


def test_the_papers_layers_and_initial_values():
    net, _, _ = published("3", epochs=0)
    first, *later = net.module_.layers
    assert [tuple(layer.weight.shape) for layer in net.module_.layers] == [(4, 4)] * 3 + [(3, 4)]
    assert (net.weights_ == 1).all()
    assert (first.weight == 1).all()
    assert (first.bias == 1).all()
    assert all(layer.weight.std() > 0 for layer in later)
    assert ew.ExpDNNRegressor.as_published().epochs == 60_000


@pytest.mark.parametrize("case", ["1(2)", "2(2)", "3"])
def test_outputs_follow_equations_1_to_4(case):
    net, X, _ = published(case, epochs=30)
    a = X * net.weights_
    for layer, phi in zip(net.module_.layers, [np.array, np.tanh, np.tanh, np.array], strict=True):
        a = phi(a @ layer.weight.detach().numpy().T + layer.bias.detach().numpy())
    if case == "1(2)":
        assert np.allclose(net.predict(X), a[:, 0])
    elif case == "2(2)":
        assert np.allclose(net.predict_proba(X)[:, 1], expit(a[:, 0]))
    else:
        assert np.allclose(net.predict_proba(X), softmax(a, axis=1))


@pytest.mark.parametrize(
    ("case", "loss"),
    [
        ("1(3)", lambda out, y: ((out[:, 0] - y) ** 2).mean()),
        ("2(2)", lambda out, y: torch.nn.BCELoss()(out[:, 0].sigmoid(), y.float())),
        ("3", torch.nn.CrossEntropyLoss()),
    ],
)
def test_training_follows_a_plain_nadam_loop(case, loss):
    start, X, y = published(case, epochs=0)
    y = torch.tensor(np.unique(y, return_inverse=True)[1] if case == "3" else y)
    module = copy.deepcopy(start.module_)
    optimiser = torch.optim.NAdam(module.parameters(), lr=0.002, eps=1e-7)
    for _ in range(100):
        optimiser.zero_grad()
        loss(module(torch.tensor(X).float()), y).backward()
        optimiser.step()
    trained = published(case, epochs=100)[0].module_
    for ours, plain in zip(trained.parameters(), module.parameters(), strict=True):
        assert torch.allclose(ours, plain, atol=1e-4)


def test_xor_ranks_as_in_the_paper():
    net, X, y = published("2(2)", epochs=3000)
    q1, q2, q3, q4 = net.weights_
    assert net.score(X, y) == 1
    assert q1 == pytest.approx(q2, abs=1e-3)
    assert q2 > q4 > q3 == 1
    assert net.feature_importances_ == pytest.approx([0.5, 0.5, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("estimator", "load", "least"),
    [(ew.ExpDNNClassifier, load_wine, 0.9), (ew.ExpDNNRegressor, load_diabetes, 0.25)],
)
def test_the_defaults_learn_from_unscaled_tables(estimator, load, least):
    X, test_X, y, test_y = train_test_split(*load(return_X_y=True), random_state=0)
    assert estimator(random_state=0).fit(X, y).score(test_X, test_y) > least


@pytest.mark.parametrize("seed", range(9))
def test_circuit_network_and_reasons_agree_on_every_input(seed):
    rng, X = np.random.default_rng(seed), bits(4 + seed % 3)
    y = rng.choice(["a", "b", "c"][: 2 + seed % 2], len(X))
    activation = ["tanh", "relu", "sigmoid"][seed // 3]
    net = ew.ExpDNNClassifier(
        (8, 8), activation, epochs=400, alpha=0, sparsity=0, random_state=seed
    ).fit(X, y)
    predictions = net.predict(X)
    assert len(set(predictions)) > 1
    for label in net.classes_:
        circuit = ew.compile(net, label=label)
        assert np.array_equal(circuit.predict(X), predictions == label)
        assert [sdd_holds(circuit.sdd, x) for x in X] == list(predictions == label)
        assert circuit.count() == (predictions == label).sum()
    for row, reason in enumerate(ew.Explainer(net).sufficient_per_row(X)):
        assert reason.features == smallest_reasons(X, predictions, row)[0]
        assert (reason.prediction, reason.proven_smallest) == (predictions[row], True)


def test_rounding_never_makes_a_class_depend_on_the_batch():
    X = bits(14)
    net = ew.ExpDNNClassifier.as_published(epochs=0, random_state=0).fit(X, X[:, 0])
    with torch.no_grad():
        # Pairs of equal units cancel in the output, so every logit is rounding error alone.
        last, output = net.module_.layers[-2:]
        last.weight[7:] = last.weight[:7]
        output.weight[0, 7:] = -output.weight[0, :7]
    together = net.predict(X)
    assert 0 < together.mean() < 1
    assert np.array_equal(ew.compile(net).predict(X), together)
    assert [net.predict(X[[row]])[0] for row in range(0, len(X), 97)] == list(together[::97])


@pytest.mark.parametrize(
    ("estimator", "method"),
    [(ew.ExpDNNRegressor, "predict"), (ew.ExpDNNClassifier, "predict_proba")],
)
def test_a_rows_numbers_do_not_depend_on_its_batch(estimator, method):
    X = noise(9, rows=3000)
    net = estimator(activations="tanh", epochs=2, random_state=0).fit(X, (X[:, 0] * 10).round())
    predict = getattr(net, method)
    together = predict(X)
    for start, size in itertools.product([0, 7, 2750], [1, 2, 50, 201]):
        batch = slice(start, start + size)
        assert np.array_equal(predict(X[batch]), together[batch])
    assert np.array_equal(predict(np.asfortranarray(X)), together)


def test_a_seed_fixes_the_fit_and_torchs_own_state_is_left_alone():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    net, X, y = published("3", epochs=5, batch_size=32)
    assert np.array_equal(clone(net).fit(X, y).weights_, net.weights_)
    assert np.array_equal(pickle.loads(pickle.dumps(net)).predict_proba(X), net.predict_proba(X))
    assert torch.equal(state, torch.get_rng_state())
    assert threads == torch.get_num_threads()


def noise(inputs, seed=0, rows=1000):
    return np.random.default_rng(seed).random((rows, inputs))


def test_xor_is_found_among_hundreds_and_the_rest_get_exactly_zero():
    X = noise(256)
    y = (X[:, 7] < 0.5) ^ (X[:, 200] < 0.5)
    net = ew.ExpDNNClassifier(random_state=0, progress=False).fit(X, y)
    assert (
        np.flatnonzero(net.support_).tolist() == np.flatnonzero(net.weights_).tolist() == [7, 200]
    )
    assert net.feature_importances_[[7, 200]] == pytest.approx([0.5, 0.5], abs=0.1)
    assert net.learned_
    assert ew.WeightBars(net).selected == ["x7", "x200"]


def test_units_constants_and_copies_do_not_mislead():
    X = noise(4, rows=300)
    y = 3 * X[:, 0] + X[:, 1] ** 2
    X = np.column_stack([X, np.full(300, 0.7), 0.8 - 5 * X[:, 0]])
    net, rescaled = (
        ew.ExpDNNRegressor(random_state=0, progress=False).fit(X * unit, y)
        for unit in (1, [1, 1000, 1, 1000, 1, 1])
    )
    importances = net.feature_importances_
    assert net.score(X, y) > 0.99
    assert importances[0] == importances[5] > importances[1] > importances[2:4].max()
    assert importances[4] == 0
    assert rescaled.feature_importances_ == pytest.approx(importances, abs=0.03)


@pytest.mark.parametrize("estimator", [ew.ExpDNNClassifier, ew.ExpDNNRegressor])
def test_a_network_that_learned_nothing_says_so(estimator):
    X = noise(21, rows=400)
    with pytest.warns(UserWarning, match="learned nothing.*80 held-out rows"):
        net = estimator(random_state=0, progress=False).fit(X[:, 1:], X[:, 0].round())
    assert not net.learned_
    assert not net.feature_importances_.any()
    for measure in ("importance", "weight"):
        assert "no ranking to trust" in repr(ew.WeightBars(net, measure=measure))


def test_selection_by_cap_by_scikit_learn_and_by_curve():
    X = noise(8, rows=400)
    y = X[:, :3] @ [4, 2, 1]
    net = ew.ExpDNNRegressor(epochs=150, random_state=0, progress=False)
    capped = clone(net).set_params(max_features=2).fit(X, y)
    for selector in (capped, RFE(net, n_features_to_select=2, step=3).fit(X, y)):
        assert np.flatnonzero(selector.support_).tolist() == [0, 1]
    assert SelectFromModel(net, threshold=0.05).fit(X, y).get_support(True).tolist() == [0, 1, 2]
    curve = net.fit(X, y).score_curve(X[:300], y[:300], test=(X[300:], y[300:]), counts=[1, 2, 3])
    assert curve.scores == pytest.approx([16 / 21, 20 / 21, 1], abs=0.08)


def test_a_cap_lets_a_network_on_images_compile(digits):
    net = ew.ExpDNNClassifier(max_features=12, epochs=20, random_state=0, progress=False)
    net.fit(digits.X_test, digits.y_test)
    assert net.support_.sum() <= 12
    assert net.score(digits.X_train, digits.y_train) > 0.9
    assert np.array_equal(ew.compile(net).predict(digits.X_train), net.predict(digits.X_train) == 8)


@pytest.mark.parametrize("after", [0, 200, 640])
def test_an_interrupt_raises_and_leaves_a_usable_model(after, monkeypatch):
    step, calls = Stack.step, itertools.count()

    def interrupted(*arguments):
        if next(calls) == after:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Stack, "step", interrupted)
    X, y = ew.datasets.expdnn_case("3")
    net = ew.ExpDNNClassifier(max_features=3, random_state=0, progress=False)
    with pytest.raises(KeyboardInterrupt):
        net.fit(X, y)
    assert net.stopped_early_
    assert net.support_.sum() <= 3
    assert net.score(X, y) > 0.6 * bool(after) - 1e-9
    assert "interrupted" in repr(ew.WeightBars(net))
    assert not net.set_params(epochs=20).fit(X, y).stopped_early_


def test_an_interrupt_stops_cross_validation_but_only_ends_a_watch(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Stack, "step", interrupted)
    net, (X, y) = ew.ExpDNNClassifier(), ew.datasets.expdnn_case("3")
    with pytest.raises(KeyboardInterrupt):
        cross_val_score(net, X, y)
    assert "interrupted" in repr(ew.watch(net, X, y))
    assert net.stopped_early_


def test_the_layer_works_in_a_users_own_network():
    model = torch.nn.Sequential(ew.ExplainableLayer(["a", "b"]), torch.nn.Linear(2, 1))
    model(torch.tensor([[1.0, 0.0]])).sum().backward()
    model[0].weight.data += 100 * model[0].weight.grad.abs() + torch.tensor([1, 0])
    assert repr(ew.WeightBars(model)) == "WeightBars: by size, a > b"


def test_several_outputs():
    X, y = ew.datasets.expdnn_case("1(1)")
    Y = np.column_stack([y, -1000 * y])
    assert ew.ExpDNNRegressor(epochs=300, random_state=0).fit(X, Y).score(X, Y) > 0.95


def untrained(X, y, **settings):
    return ew.ExpDNNClassifier(epochs=0, random_state=0, **settings).fit(X, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ew.compile(untrained(np.eye(3), [0, 1, 2])), "3 classes.*label="),
        (lambda: ew.compile(untrained(np.eye(2) / 2, [0, 1])), "reads numbers.*bins="),
        (
            lambda: ew.compile(untrained(noise(784, rows=40) < 0.5, [0, 1] * 20)),
            r"limit is 2\*\*24",
        ),
        (lambda: ew.Explainer(ew.ExpDNNRegressor(epochs=0).fit(np.eye(2), np.eye(2))), "2 outputs"),
        (lambda: untrained(np.eye(2), [0, 1], hidden_layer_sizes=4), "hidden_layer_sizes"),
        (lambda: untrained(np.eye(2), [0, 1], hidden_layer_sizes=(10**6,) * 2), "limit"),
        (lambda: untrained(np.eye(2), [0, 1], activations="elu"), "activations"),
        (lambda: untrained(np.eye(2), [0, 1], scale="no"), "scale must be True or False"),
        (lambda: untrained(np.eye(2), [0, 1], batch_size=[8]), "batch_size"),
        (lambda: untrained(np.eye(2), ["no", "yes"]).score(np.eye(2), [0, 1]), "'no', 'yes'"),
        (lambda: untrained(np.eye(2), [0, 1], device="abacus"), "device='abacus'"),
        (lambda: untrained(np.eye(3), [0.1, 0.2, 0.3]), "continuous"),
        (lambda: untrained([[0], [np.inf]], [0, 1]), "'x0' holds infinity in row 1"),
        (lambda: ew.ExpDNNRegressor().fit(np.eye(2), ["a", "b"]), "'y' holds text"),
        (lambda: ew.ExpDNNRegressor.as_published().fit(np.eye(2), [0, 1e30]), "overflowed"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("bins", [2, 4, 10])
def test_bins_that_cut_nothing_are_not_silent(bins):
    with pytest.warns(UserWarning, match="bins.* has no effect"):
        untrained(bits(3), [0, 1] * 4, bins=bins)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("estimator", [ew.ExpDNNClassifier, ew.ExpDNNRegressor])
def test_torchs_default_dtype_changes_nothing(estimator, dtype):
    X = noise(7, rows=100)
    y = (X[:, 0] > 0.4) * 1
    expected = estimator(epochs=30, random_state=0).fit(X, y)
    torch.set_default_dtype(dtype)
    try:
        net = estimator(epochs=30, random_state=0).fit(X, y)
        assert np.array_equal(net.predict(X), expected.predict(X))
    finally:
        torch.set_default_dtype(torch.float32)
    assert np.array_equal(net.weights_, expected.weights_)
    assert np.array_equal(net.feature_importances_, expected.feature_importances_)


def test_one_wild_cell_does_not_hide_its_column():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    y, X[5, 0] = X[:, 0] + 0.3 * X[:, 1] > 0, 99_999
    net = ew.ExpDNNClassifier(random_state=1, progress=False).fit(X, y)
    assert net.feature_importances_[0] > net.feature_importances_[1] > net.feature_importances_[2]
    assert net.score(X, y) > 0.95
