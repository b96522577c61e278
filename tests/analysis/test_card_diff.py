import itertools

import numpy as np
import pytest
from loans import loans
from matplotlib.figure import Figure

import expwidgets as ew
from expwidgets.analysis import card_diff

INPUTS = np.array(list(itertools.product([0, 1], repeat=6)))


def random_card(rng, classes):
    if classes == 2:
        return ew.Neuron(rng.integers(-3, 4, 6), rng.integers(-2, 3))
    return ew.Neuron(rng.integers(-3, 4, (classes, 6)), rng.integers(-2, 3, classes))


def meets(segment, rows):
    inside = np.ones(len(rows), bool)
    for condition in segment.conditions:
        name, value = condition.split(" = ")
        inside &= rows[:, int(name[1:])] == int(value)
    return inside


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("has_rows", [False, True])
def test_segments_are_exact_and_part_what_turned(classes, has_rows):
    rng = np.random.default_rng(classes)
    for _ in range(25):
        first, second = random_card(rng, classes), random_card(rng, classes)
        rows = INPUTS[rng.integers(64, size=50)] if has_rows else INPUTS
        segments = ew.compare(first, second, rows if has_rows else None).diff.segments
        times_covered = np.zeros(len(rows), int)
        for segment in segments:
            inside = INPUTS[meets(segment, INPUTS)]
            assert set(first.predict(inside)) == {segment.before}
            assert set(second.predict(inside)) == {segment.after}
            assert segment.share == meets(segment, rows).mean()
            times_covered += meets(segment, rows)
        assert (times_covered == (first.predict(rows) != second.predict(rows))).all()


@pytest.fixture(scope="module")
def cards():
    X, y = loans()
    X = X[["age", "income", "owner"]].astype(float)
    first = ew.BudgetedNeuron(12).fit(X[:500], y[:500])
    second = ew.BudgetedNeuron(7).fit(X[500:].drop(columns="income"), y[500:])
    return first, second.with_cutoff(0.7), X


def rows_where(X, condition):
    return X.eval(condition.replace(" = ", " == ")).to_numpy()


def test_the_diff_of_cards_with_other_bins_and_columns_adds_up(cards):
    first, second, X = cards
    found = ew.compare(first, second, X)
    before, after = (card.decision_function(X) + card.threshold_ - 0.5 for card in (first, second))
    change = np.zeros(len(X))
    for move in found.diff.moves:
        if move.feature:
            change += (move.after - move.before) * rows_where(X, move.condition)
    assert (change == after - before).all()
    assert found.diff.cutoffs == (first.threshold_, second.threshold_)

    assert sum(segment.size for segment in found.diff.segments) == found.rows.sum() > 0
    for segment in found.diff.segments:
        inside = X[np.all([rows_where(X, part) for part in segment.conditions], axis=0)]
        assert len(inside) == segment.size
        assert set(first.predict(inside)) == {segment.before}
        assert set(second.predict(inside)) == {segment.after}

    (drift,) = found.diff.drift
    assert drift.mean_score == pytest.approx((before.mean(), after.mean()))
    assert (drift.rose, drift.fell) == ((after > before).mean(), (after < before).mean())
    chances = [card.predict_proba(X)[:, 1].mean() for card in (first, second)]
    assert drift.mean_chance == pytest.approx(chances)
    assert "Decisions that turned" in repr(found)
    assert "<svg" in found._repr_html_()
    assert len(found.plot(Figure().subplots()).get_yticklabels()) == len(found.diff.moves)


def test_the_diff_is_of_the_rows_as_they_were_and_waits_to_be_read(monkeypatch):
    rows = INPUTS.astype(np.uint8)
    with monkeypatch.context() as patch:
        patch.setattr(card_diff, "on_common_values", None)
        patch.setattr(card_diff, "segments_of", None)
        found = ew.compare(ew.Neuron([1] * 6, 6), ew.Neuron([1] * 6, 7), rows)
    rows[:] = 0
    assert [segment.size for segment in found.diff.segments] == [1]


def test_only_cards_that_differ_print_a_diff():
    card = ew.Neuron([2, 1], 2)
    assert ew.compare(card, card)._repr_html_() is None
    fractional = ew.compare(card, ew.Neuron([0.5, 1], 1))
    assert fractional.diff is None
    with pytest.raises(ValueError, match="two score cards"):
        fractional.plot()


def test_users_text_stays_text_in_a_diff():
    X = {"<b>$x^$": [0, 1]}
    domain = ew.Encoder().fit(X).domain_
    first, second = (ew.Neuron([weight], 1, domain, ["<i>", "<u>"]) for weight in (1, -1))
    found = ew.compare(first, second, X)
    assert not any(tag in found._repr_html_() for tag in ("<b>", "<i>", "<u>"))
    found.plot(Figure().subplots()).figure.draw_without_rendering()
