"""The search and its bounds, against brute force, a mixed-integer program and an attack."""

import numpy as np
import pytest
from network_oracles import Program, attack_succeeds
from random_networks import grid, random_engine, random_layers, random_rows

from expwidgets.logic.box import Box
from expwidgets.logic.networks import bounds, engine, unit_splitting
from expwidgets.logic.networks.engine import NetworkEngine
from expwidgets.logic.networks.network import Layer, Network
from expwidgets.logic.outcomes import UNKNOWN, Witness

KINDS = ["bbbbbb", "bcbc", "nnnn", "nfgcb", "ggn"]


def random_boxes(model, seed, count):
    """Boxes around random rows, each with its row's class."""
    rng = np.random.default_rng(seed)
    for row in random_rows(rng, model.domain, count):
        scope = Box.around(model.domain, row, model.support, rng.choice([None, 0.1, 0.3]))
        box = Box.at(model.domain, row).taking(rng.random(len(row)) < 0.6, scope)
        yield box, int(model.decide(row[None])[0])


def broken_proofs(finds_witness, kinds, activation="relu", seeds=8):
    """How many proofs there were, and how many of them the oracle broke."""
    verdicts = []
    for seed in range(seeds):
        model = random_engine(seed, kinds, classes=2 + seed % 2, activation=activation)
        for box, class_index in random_boxes(model, seed, 8):
            outcome = model.search(box, frozenset([class_index]))
            assert outcome is not UNKNOWN
            if outcome is None:
                verdicts.append(finds_witness(model, box, class_index))
            else:
                assert box.contains(outcome.codes)
                assert model.decide(outcome.codes[None])[0] != class_index
    return len(verdicts), sum(verdicts)


def by_brute_force(model, box, class_index):
    return bool((model.decide(grid(box)) != class_index).any())


def by_program(model, box, class_index):
    return Program(model, box).can_lose(class_index, by=1e-5)


def by_attack(model, box, class_index):
    return attack_succeeds(model, box, class_index, steps=6)


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "linear"])
@pytest.mark.parametrize("kinds", KINDS)
def test_no_proof_is_broken_by_brute_force(kinds, activation):
    proofs, broken = broken_proofs(by_brute_force, kinds, activation)
    assert proofs > 5
    assert not broken


@pytest.mark.parametrize("oracle", [by_program, by_attack])
@pytest.mark.parametrize("kinds", ["nnnnnn", "nfgcb"])
def test_no_proof_is_broken_by_a_program_or_an_attack(kinds, oracle):
    proofs, broken = broken_proofs(oracle, kinds)
    assert proofs > 5
    assert not broken


@pytest.mark.parametrize("oracle", [by_brute_force, by_program, by_attack])
def test_each_oracle_catches_a_planted_wrong_bound(oracle, monkeypatch):
    right = bounds.relu_lines

    def too_low(low, high, error):
        lines = right(low, high, error)
        return lines._replace(upper_offset=0 * lines.upper_offset)

    monkeypatch.setattr(bounds, "relu_lines", too_low)
    assert broken_proofs(oracle, "nnnn", seeds=12)[1]


def unit_splitting_errors(seeds):
    """Of the proofs that needed a search of the units: how many, and how many were wrong."""
    verdicts = []
    for seed in range(seeds):
        model = random_engine(seed, "nnnnnnbgc", hidden=(7, 5, 4)[: 1 + seed % 3])
        for box, class_index in random_boxes(model, seed, 12):
            target = frozenset([class_index])
            regions = model.fed.folded.slots.region(box)
            needs_splits = model.search_regions(regions, box, target, 0) is UNKNOWN
            if needs_splits and model.search(box, target) is None:
                verdicts.append(by_program(model, box, class_index))
    return len(verdicts), sum(verdicts)


def test_splitting_units_proves_only_what_a_program_proves(monkeypatch):
    monkeypatch.setattr(engine, "_MOST_INPUTS_SPLIT", 0)
    proofs, broken = unit_splitting_errors(30)
    assert proofs > 10
    assert not broken


def test_the_program_catches_a_lost_case_in_splitting_units(monkeypatch):
    monkeypatch.setattr(engine, "_MOST_INPUTS_SPLIT", 0)
    right = unit_splitting.UnitSplitting._children

    def first_only(*arguments):
        return right(*arguments).take(slice(1))

    monkeypatch.setattr(unit_splitting.UnitSplitting, "_children", first_only)
    monkeypatch.setattr(engine, "search_inputs", lambda *_: UNKNOWN)
    assert unit_splitting_errors(6)[1]


@pytest.mark.parametrize("seed", range(12))
def test_a_search_for_a_chosen_class_agrees_with_brute_force(seed):
    model = random_engine(seed, "bcbcb", classes=4)
    for box, class_index in random_boxes(model, seed, 6):
        wanted = (class_index + 1) % 4
        outcome = model.search(box, frozenset(range(4)) - {wanted})
        assert outcome is not UNKNOWN
        assert isinstance(outcome, Witness) == (wanted in model.decide(grid(box)))


@pytest.mark.parametrize("draw", [bounds.relu_lines, bounds.tanh_lines])
def test_the_lines_hold_on_intervals_of_every_size(draw):
    rng = np.random.default_rng(0)
    low = rng.normal(size=(1, 4000)) * 10.0 ** rng.integers(-3, 4, 4000)
    high = low + rng.choice([0, 1e-15, 1e-8, 1e-2, 1, 5, 1e4], 4000)
    lines = draw(low, high, 1e-14 * (1 + np.abs(low[0]) + np.abs(high[0])))
    z = np.linspace(low[0], high[0], 201)
    after = np.tanh(z) if draw is bounds.tanh_lines else np.maximum(z, 0)
    assert (lines.lower_slope * z + lines.lower_offset <= after).all()
    assert (lines.upper_slope * z + lines.upper_offset >= after).all()


def test_an_exact_tie_goes_to_the_first_class_and_is_proven_on_finite_inputs():
    feeds = random_engine(0, "bbb").fed.feeds
    counter = Network((Layer(np.ones((3, 1)), [-1.0]),))
    model = NetworkEngine(counter, feeds, np.arange(2))
    reason = model.query(np.array([0, 1, 1], np.uint8)).sufficient()
    assert (reason.prediction, reason.kept, reason.proven_minimal) == (0, (0,), True)


def test_a_lead_that_float32_could_lose_is_not_proven():
    feeds = random_engine(0, "nn").fed.feeds
    layers = (Layer([[1e3, 1e3], [0, 0]], [0, 0], "linear"), Layer([[1.0], [-1.0]], [1e-5]))
    outcomes = [
        NetworkEngine(Network(layers, is_float32), feeds, np.arange(2)).search(
            Box.whole(feeds.domain), frozenset([1])
        )
        for is_float32 in (False, True)
    ]
    assert outcomes == [None, UNKNOWN]


def test_outputs_have_the_same_bits_in_every_batch():
    rng = np.random.default_rng(0)
    network = Network(random_layers(rng, [37, 50, 21, 3], "tanh"))
    inputs = rng.normal(size=(3000, 37))
    together = network.outputs(inputs, np.asarray)
    for start, size in [(0, 1), (7, 2), (45, 50), (1301, 1500), (9, 0)]:
        part = network.outputs(inputs[start : start + size], np.asarray)
        assert np.array_equal(part, together[start : start + size])
