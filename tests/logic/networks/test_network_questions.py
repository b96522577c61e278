"""Reasons, changes and turns of small random networks, against brute force and the diagrams."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from network_oracles import Program
from random_networks import feeds_of, grid, random_engine, random_layers, random_rows

from expwidgets.logic.answers import NoReasonError
from expwidgets.logic.box import Box
from expwidgets.logic.networks.engine import NetworkEngine, SmallNetworkEngine, classifier_engine
from expwidgets.logic.networks.network import Layer, Network
from expwidgets.logic.networks.regression import NetworkRegression
from expwidgets.logic.outcomes import UNKNOWN, Witness
from expwidgets.logic.pairs import Turn
from expwidgets.logic.regression import RegressionEngine


def queries(model, seed, count, radius=None):
    rows = random_rows(np.random.default_rng(seed), model.domain, count)
    return [model.query(row, radius) for row in rows]


def freeing(query, features):
    is_free = np.isin(np.arange(len(query.row)), list(features))
    return Box.at(query.engine.domain, query.row).taking(is_free, query.scope)


def changed_row(query, contrast):
    row = query.row.copy()
    row[list(contrast.changed)] = contrast.values
    return row


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("kinds", ["nnnn", "nfgcb", "ggn"])
def test_a_widened_reason_holds_all_over_its_box(kinds, activation):
    for seed in range(4):
        model = random_engine(seed, kinds, classes=2 + seed % 2, activation=activation)
        for query in queries(model, seed, 3, [None, 0.2][seed // 2]):
            reason = query.sufficient()
            assert reason.proven_minimal
            assert reason.box.contains(query.row)
            assert (model.decide(grid(reason.box)) == query.class_index).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_program_confirms_a_reason_and_finds_no_feature_spare(seed):
    model = random_engine(seed, "nnnnnc", classes=2 + seed % 2)
    for query in queries(model, seed, 2):
        reason = query.sufficient()
        assert not Program(model, reason.box).can_lose(query.class_index, by=1e-5)
        free = set(range(6)) - set(reason.kept)
        for feature in reason.kept:
            assert Program(model, freeing(query, free | {feature})).can_lose(query.class_index)


@pytest.mark.parametrize("seed", range(9))
def test_the_bounds_and_the_diagram_agree_on_a_small_network(seed):
    activation = ["relu", "tanh", "sigmoid"][seed % 3]
    bounded = random_engine(seed, "bbcbb", classes=2 + seed % 2, activation=activation)
    compiled = classifier_engine(bounded.fed.network, bounded.fed.feeds, bounded.classes)
    assert isinstance(compiled, SmallNetworkEngine)
    for ours in queries(bounded, seed, 3):
        theirs = compiled.query(ours.row)
        for listing, key in [("sufficient_reasons", "kept"), ("contrastive_reasons", "changed")]:
            found = [[getattr(each, key) for each in getattr(q, listing)()] for q in (ours, theirs)]
            assert sorted(found[0]) == sorted(found[1])
            assert len(found[0][0]) == len(found[1][0])
        costs = np.array([3.0, 1.0, 2.0, 1.0, 5.0])
        cheapest = [q.sufficient(costs=costs) for q in (ours, theirs)]
        assert cheapest[0].proven_smallest
        assert costs[list(cheapest[0].kept)].sum() == costs[list(cheapest[1].kept)].sum()
        assert ours.necessary() == theirs.necessary()
        assert ours.contrastive().proven_smallest


@pytest.mark.parametrize("seed", range(6))
def test_a_change_works_and_no_smaller_one_does(seed):
    model = random_engine(seed, "nngcb", classes=3, activation=["relu", "tanh"][seed % 2])
    for query, shift in itertools.product(queries(model, seed, 3), [None, 1]):
        wanted = shift and (query.class_index + shift) % 3
        others = [wanted] if shift else list({0, 1, 2} - {query.class_index})
        try:
            contrast = query.contrastive(fixed=[4], class_index=wanted)
        except NoReasonError:
            assert not np.isin(model.decide(grid(freeing(query, range(4)))), others).any()
            continue
        assert model.decide(changed_row(query, contrast)[None])[0] in others
        assert contrast.proven_smallest
        assert 4 not in contrast.changed
        for fewer in itertools.combinations(range(4), len(contrast.changed) - 1):
            assert not np.isin(model.decide(grid(freeing(query, fewer))), others).any()


@pytest.mark.parametrize(("kind", "radius"), [("b", None), ("n", None), ("n", 0.1)])
def test_a_program_confirms_the_reasons_for_many_inputs(kind, radius):
    model = random_engine(1, kind * 144, classes=3)
    for query in queries(model, 0, 2, radius):
        reason = query.sufficient()
        assert len(reason) < 144
        assert not Program(model, reason.box).can_lose(query.class_index, by=1e-5)
        contrast = query.contrastive()
        assert model.decide(changed_row(query, contrast)[None])[0] != query.class_index


def test_a_reason_keeps_to_excluded_features_and_costs():
    feeds = feeds_of("nnn")
    model = NetworkEngine(Network((Layer([[1.0], [1.0], [1.0]], [1.5]),)), feeds, np.arange(2))
    query = model.query(np.full(3, 30.0))
    assert query.sufficient(exclude=[0, 1]).kept == (2,)
    assert query.sufficient(costs=np.array([3.0, 1.0, 2.0])).kept == (1,)


@pytest.mark.parametrize("seed", range(4))
def test_a_regressors_reasons_and_changes_keep_their_promise(seed):
    fed = random_engine(seed, "nngc", activation=["relu", "tanh"][seed % 2]).fed
    regression = NetworkRegression(fed.network, fed.feeds)
    for query in queries(RegressionEngine(regression).deciding(0.3, None), seed, 3):
        reason = query.sufficient()
        assert np.abs(regression.values(grid(reason.box)) - reason.prediction).max() <= 0.3
        moved = regression.values(changed_row(query, query.contrastive())[None])[0]
        assert abs(moved - reason.prediction) > 0.3
    for query in queries(RegressionEngine(regression).deciding(None, 0.1), seed, 3):
        reason = query.sufficient()
        assert ((regression.values(grid(reason.box)) >= 0.1) == reason.prediction).all()


@pytest.fixture
def few_nodes(monkeypatch):
    monkeypatch.setattr("expwidgets.logic.networks.engine.MAX_NODES", 300)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_turn_is_ruled_out_only_where_brute_force_finds_none(activation, few_nodes):
    proofs = 0
    for seed, feature, direction in itertools.product(range(5), range(3), ["up", "down"]):
        model = random_engine(seed, "nbc", classes=2 + seed % 2, activation=activation)
        turn = Turn(feature, direction, 1)
        classes = model.decide(grid(Box.whole(model.domain), 200)).reshape(200, 2, 3)
        classes = np.moveaxis(classes, feature, 0)[:: 1 if direction == "up" else -1]
        is_made = turn.is_made(classes[:-1], classes[1:]).any()
        if model._unsettled_inputs(turn) is None:
            proofs += 1
            assert not is_made
        assert not is_made or isinstance(model.search_turn(turn), Witness)
    assert proofs > 3


def test_a_network_with_positive_weights_is_proven_monotone():
    layers = random_layers(np.random.default_rng(0), [12, 16, 8, 1])
    rising = Network(tuple(replace(layer, weights=np.abs(layer.weights)) for layer in layers))
    feeds = feeds_of("n" * 12)
    middle = rising.outputs(np.zeros((1, 12)), np.asarray)[0, 0]
    model = NetworkEngine(rising, feeds, np.arange(2), least_logit=middle)
    assert model.search_turn(Turn(3, "up", 1)) is None
    assert model.search_turn(Turn(3, "down", 1)) not in (None, UNKNOWN)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_regressors_turn_is_ruled_out_only_where_brute_force_finds_none(activation, few_nodes):
    proofs = 0
    for seed, feature, within in itertools.product(range(3), range(3), [0, 2, 6]):
        fed = random_engine(seed, "nbc", activation=activation).fed
        regression = NetworkRegression(fed.network, fed.feeds)
        values = regression.values(grid(Box.whole(fed.domain), 100)).reshape(100, 2, 3)
        falls = np.maximum.accumulate(values, axis=feature) - values
        for direction, most in [("up", falls.max()), ("any", np.ptp(values, axis=feature).max())]:
            if regression.search_turn(Turn(feature, direction, within=within)) is None:
                proofs += 1
                assert most <= within + 1e-12
    assert proofs > 10


@pytest.mark.parametrize("kinds", ["nn", "gc"])
def test_a_network_that_reads_nothing_needs_no_reason(kinds):
    feeds = feeds_of(kinds)
    layers = Layer(np.zeros((len(feeds.features), 2)), [1, 1], "relu"), Layer([[1], [1]], [0])
    model = NetworkEngine(Network(layers), feeds, np.arange(2))
    (query,) = queries(model, 0, 1)
    assert query.sufficient().kept == ()
    with pytest.raises(NoReasonError):
        query.contrastive()


def test_a_wide_network_takes_memory_in_proportion_to_its_weights():
    rng = np.random.default_rng(0)
    scaling = Layer(np.ones(5000), np.zeros(5000))
    network = Network((scaling, *random_layers(rng, [5000, 8, 8, 1])))
    model = NetworkEngine(network, feeds_of("n" * 5000), np.arange(2))
    (query,) = queries(model, 0, 1)
    tracemalloc.start()
    sizes = len(query.sufficient()), len(query.contrastive())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < min(sizes) <= max(sizes) < 5000
    assert peak < 50e6
