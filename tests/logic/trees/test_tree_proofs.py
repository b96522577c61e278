"""Proofs over two inputs or two ensembles, and circuits, against every input."""

import itertools

import numpy as np
import pytest
from random_ensembles import DOMAIN, EVERY_INPUT, KINDS, VALUES, random_engine, random_regression

from expwidgets.limits import TooLargeError
from expwidgets.logic.outcomes import Witness
from expwidgets.logic.pair_search import ClassClash, Pair
from expwidgets.logic.pairs import Turn
from expwidgets.logic.sides import Side
from expwidgets.logic.trees import circuits
from expwidgets.logic.trees.engine import SumInRange
from expwidgets.logic.trees.turns import turn_of_class

SHAPE = [len(values) for values in VALUES]


def can_turn(turn, outputs):
    by_value = np.moveaxis(outputs.reshape(SHAPE), turn.feature, 0)
    values = VALUES[turn.feature]
    for i, j in itertools.permutations(range(len(values)), 2):
        is_step = {"any": True, "up": values[i] < values[j], "down": values[i] > values[j]}
        if is_step[turn.direction] and turn.is_made(by_value[i], by_value[j]).any():
            return True
    return False


def check_verdict(outcome, turn, outputs_of):
    if not can_turn(turn, outputs_of(EVERY_INPUT)):
        assert outcome is None
        return False
    assert isinstance(outcome, Witness)
    before, after = outcome.codes
    np.testing.assert_array_equal(np.delete(before, turn.feature), np.delete(after, turn.feature))
    assert turn.is_made(*outputs_of(outcome.codes))
    if turn.direction != "any":
        assert (before[turn.feature] < after[turn.feature]) == (turn.direction == "up")
    return True


@pytest.mark.parametrize("kind", KINDS)
def test_a_class_turns_exactly_where_some_pair_of_inputs_does(kind):
    verdicts = set()
    for seed, feature in itertools.product(range(4), range(5)):
        engine = random_engine(kind, seed, tree_count=2)
        for turn in [Turn(feature), Turn(feature, "up", 1), Turn(feature, "down", 0)]:
            verdicts.add(check_verdict(turn_of_class(engine, turn), turn, engine.decide))
    assert verdicts == {False, True}


@pytest.mark.parametrize("within", [0.0, 0.85, 1.55])
def test_a_prediction_moves_exactly_where_some_pair_of_inputs_does(within):
    verdicts = set()
    for seed, feature in itertools.product(range(3), range(5)):
        regression = random_regression(seed, tree_count=2)
        for direction in ["any", "up", "down"]:
            turn = Turn(feature, direction, within=within)
            verdicts.add(check_verdict(regression.search_turn(turn), turn, regression.values))
    assert verdicts == {False, True}


def pair_of(first, second, clashes):
    sides = (Side(engine, DOMAIN, np.arange(5)) for engine in (first, second))
    return Pair(*sides, ClassClash(clashes))


@pytest.mark.parametrize(
    "kinds", [("boosted", "votes"), ("shares", "float32"), ("boosted classes", "votes")]
)
def test_two_ensembles_clash_exactly_where_some_input_does(kinds):
    verdicts = set()
    for seed in range(10):
        first = random_engine(kinds[0], seed, tree_count=1 + seed % 2)
        second = random_engine(kinds[1], seed + 10, tree_count=1)
        for classes in itertools.product(first.classes, second.classes):
            clashes = np.zeros((len(first.classes), len(second.classes)), bool)
            clashes[classes] = True
            pair = pair_of(first, second, clashes)
            outcome = first.search_difference(pair)
            verdicts.add(outcome is None)
            if pair.clashes(EVERY_INPUT).any():
                assert pair.clashes(outcome.codes[None])[0]
            else:
                assert outcome is None
    assert verdicts == {False, True}


def test_a_cutoff_between_two_sums_changes_no_decision():
    first = random_engine("boosted", 0, tree_count=10)
    same, other = (SumInRange(first.ensemble, first.classes, low, np.inf) for low in (0.03, 0.13))
    first = SumInRange(first.ensemble, first.classes, 0.07, np.inf)
    assert first.search_difference(pair_of(first, same, ~np.eye(2, dtype=bool))) is None
    assert isinstance(first.search_difference(pair_of(first, other, np.eye(2) == 0)), Witness)


@pytest.mark.parametrize("kind", KINDS)
def test_a_circuit_is_true_exactly_where_the_ensemble_predicts_its_class(kind):
    rows = DOMAIN.decode(EVERY_INPUT)
    for seed in range(4):
        engine = random_engine(kind, seed)
        circuit = engine.circuit(1)
        is_true = circuit.decide(circuit.domain.encode(rows))
        np.testing.assert_array_equal(is_true, engine.decide(EVERY_INPUT) == 1)


def test_an_ensemble_too_large_for_a_circuit_is_refused(monkeypatch):
    monkeypatch.setattr(circuits, "MAX_WORK", 1000)
    with pytest.raises(TooLargeError, match="too large for a circuit"):
        random_engine("votes", 0).circuit(1)
