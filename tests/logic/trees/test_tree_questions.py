"""Reasons and changes of small ensembles, against every input."""

import numpy as np
import pytest
from random_ensembles import (
    DOMAIN,
    EVERY_INPUT,
    KINDS,
    differs_from,
    random_engine,
    random_regression,
)

from expwidgets.logic.answers import NoReasonError
from expwidgets.logic.box import Box
from expwidgets.logic.outcomes import UNKNOWN, UndecidedError
from expwidgets.logic.regression import RegressionEngine
from expwidgets.logic.trees import changes, goals, reasons

SUBSETS = np.indices([2] * 5).reshape(5, -1).T.astype(bool)


def cases(kind, tree_count=4):
    """Engines, each input's class, a row, and a source of more randomness."""
    for seed in range(12):
        engine = random_engine(kind, seed, tree_count)
        classes = engine.decide(EVERY_INPUT)
        rng = np.random.default_rng(seed)
        for row in rng.choice(EVERY_INPUT, 4):
            yield engine, classes, row, rng


def forces(is_wrong, row, kept):
    return not (is_wrong & ~differs_from(row)[:, kept].any(axis=1)).any()


def check_reason(reason, is_wrong, row):
    kept = list(reason.kept)
    assert len(reason.rows_covered(row[None])) == 1
    assert not is_wrong[reason.rows_covered(EVERY_INPUT)].any()
    assert reason.proven_minimal
    assert not any(forces(is_wrong, row, [f for f in kept if f != spare]) for spare in kept)


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_finds_a_witness_exactly_where_there_is_one(kind):
    for engine, classes, row, rng in cases(kind):
        box = Box.at(DOMAIN, row).taking(rng.random(5) < 0.5, Box.whole(DOMAIN))
        target = frozenset(rng.integers(len(engine.classes), size=2).tolist())
        outcome = engine.search(box, target)
        is_witness = box.contains(EVERY_INPUT) & ~np.isin(classes, list(target))
        assert (outcome is not None) == is_witness.any()
        if outcome is not None:
            assert box.contains(outcome.codes)
            assert engine.decide(outcome.codes[None])[0] not in target


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tree_count", [3, 32])
def test_a_reason_holds_when_widened_and_has_no_spare_feature(kind, tree_count):
    for engine, classes, row, _ in cases(kind, tree_count):
        query = engine.query(row)
        is_wrong = classes != query.class_index
        reason = query.sufficient()
        check_reason(reason, is_wrong, row)
        assert reason.proven_smallest or tree_count > 3
        if reason.proven_smallest:
            assert len(reason) == min(s.sum() for s in SUBSETS if forces(is_wrong, row, s))


@pytest.mark.parametrize("kind", KINDS)
def test_a_reason_with_costs_is_the_cheapest(kind):
    for engine, classes, row, rng in cases(kind):
        costs = rng.uniform(0.2, 3, 5)
        query = engine.query(row)
        cheapest = min(costs @ s for s in SUBSETS if forces(classes != query.class_index, row, s))
        assert costs[list(query.sufficient(costs=costs).kept)].sum() == pytest.approx(cheapest)


def test_a_reason_holds_where_softmax_rounds_near_sums_to_a_tie():
    for engine, classes, row, _ in cases("softmax", tree_count=3):
        query = engine.query(row)
        assert (classes[query.sufficient().rows_covered(EVERY_INPUT)] == query.class_index).all()


def test_no_interval_of_a_small_ensemble_can_be_wider():
    for engine, _, row, _ in cases("votes"):
        query = engine.query(row)
        reason = query.sufficient()
        if 0 not in reason.kept:
            continue
        covered = EVERY_INPUT[reason.rows_covered(EVERY_INPUT)]
        for beyond in {covered[:, 0].min() - 1, covered[:, 0].max() + 1} & {0, 1, 2, 3}:
            moved = np.column_stack([np.full(len(covered), beyond), covered[:, 1:]])
            assert (engine.decide(moved) != query.class_index).any()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("has_costs", [False, True])
def test_a_change_is_the_cheapest(kind, has_costs):
    for engine, classes, row, rng in cases(kind, tree_count=6):
        query = engine.query(row)
        costs = rng.uniform(0.2, 3, 5) if has_costs else None
        prices = costs if has_costs else np.ones(5)
        fixed = np.flatnonzero(rng.random(5) < 0.25).tolist()
        wanted = rng.choice([None, (query.class_index + 1) % len(engine.classes)])
        is_wanted = classes != query.class_index if wanted is None else classes == wanted
        options = differs_from(row)[is_wanted & ~differs_from(row)[:, fixed].any(axis=1)]
        if not len(options):
            with pytest.raises(NoReasonError):
                query.contrastive(fixed, costs, wanted)
            continue
        change = query.contrastive(fixed, costs, wanted)
        assert change.proven_smallest
        assert prices[list(change.changed)].sum() == pytest.approx((options @ prices).min())
        assert not set(change.changed) & set(fixed)
        assert change.alternative != change.prediction
        assert wanted in (None, change.alternative)


@pytest.mark.parametrize("within", [0, 0.3, 1])
def test_a_regressor_stays_within_its_distance(within):
    for seed in range(20):
        regression = random_regression(seed)
        values = regression.values(EVERY_INPUT)
        place = 41 * seed
        is_wrong = (values < values[place] - within) | (values > values[place] + within)
        reason = RegressionEngine(regression, within).query(EVERY_INPUT[place]).sufficient()
        check_reason(reason, is_wrong, EVERY_INPUT[place])


def test_past_the_work_limits_answers_hold_and_say_what_is_unproven(monkeypatch):
    monkeypatch.setattr(reasons, "FREEING_WORK", (0, 1000))
    monkeypatch.setattr(reasons, "RETRYING_WORK", 0)
    monkeypatch.setattr(changes, "CHANGE_WORK", 0)
    unproven_reasons = unproven_changes = 0
    for engine, classes, row, _ in cases("boosted", tree_count=32):
        query = engine.query(row)
        reason = query.sufficient()
        assert (classes[reason.rows_covered(EVERY_INPUT)] == query.class_index).all()
        unproven_reasons += not reason.proven_minimal
        if len(set(classes)) > 1:
            change = query.contrastive()
            assert change.alternative != change.prediction
            unproven_changes += not change.proven_smallest
    assert unproven_reasons
    assert unproven_changes

    monkeypatch.setattr(goals, "MAX_WORK", 0)
    engine = random_engine("boosted", 0, 16)
    assert engine.search(Box.whole(DOMAIN), frozenset([0])) is UNKNOWN
    with pytest.raises(UndecidedError):
        engine.query(EVERY_INPUT[0]).contrastive()
