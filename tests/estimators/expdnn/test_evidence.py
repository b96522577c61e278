import numpy as np
import pytest
from brute_force import bits

import expwidgets as ew
from expwidgets.estimators.expdnn.chance import beats_chance

pytestmark = pytest.mark.filterwarnings("ignore:the network has learned nothing")

RECIPES = {
    "default": lambda estimator: estimator(epochs=200, random_state=0),
    "fixed": lambda estimator: estimator(epochs=150, early_stopping=False, random_state=0),
    "published": lambda estimator: estimator.as_published(
        epochs=300, learning_rate=0.01, random_state=0
    ),
}


@pytest.mark.parametrize("estimator", [ew.ExpDNNClassifier, ew.ExpDNNRegressor])
@pytest.mark.parametrize(
    ("recipe", "rows"),
    [("default", 24), ("default", 70), ("fixed", 120), ("published", 40), ("published", 120)],
)
def test_memorised_noise_is_not_learned_and_signal_is(estimator, recipe, rows):
    rng = np.random.default_rng(rows)
    X, noise = rng.normal(size=(rows, 6)), rng.normal(size=rows)
    target = np.sign if estimator is ew.ExpDNNClassifier else np.array
    net = RECIPES[recipe](estimator)
    with pytest.warns(UserWarning, match="no better than chance"):
        net.fit(X, target(noise))
    assert (net.learned_, net.ranking_) == (False, [])
    assert net.fit(X, target(X[:, 2])).learned_ is True
    assert net.ranking_[0] == "x2"


def test_xor_on_32_rows_is_learned():
    X = bits(5)
    assert ew.ExpDNNClassifier(epochs=300, random_state=0).fit(X, X[:, 1] != X[:, 3]).learned_


def test_a_heavy_tail_does_not_pass_for_learning_on_held_out_rows():
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(80, 10)), rng.lognormal(0, 1.5, 80)
    assert ew.ExpDNNRegressor(random_state=2).fit(X, y).learned_ is False


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.permutation(30) % 3,
        lambda rng: (rng.permutation(30) < 2) * 1,
        lambda rng: rng.standard_cauchy((30, 1)),
    ],
)
def test_picking_the_best_of_many_noise_columns_rarely_beats_chance(draw):
    rng, passed = np.random.default_rng(0), 0
    for _ in range(60):
        X, y = rng.standard_t(2, (30, 200)), draw(rng)
        ranking = np.argsort(-np.abs(np.corrcoef(X.T, y.ravel())[-1, :-1]))
        passed += beats_chance(X, y, ranking)
    assert passed <= 1


def test_a_rare_class_in_a_long_table_beats_chance():
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    assert beats_chance(X, (X[:, 0] > 3) * 1, np.arange(5))


def test_below_20_rows_the_network_cannot_tell_but_ranks():
    X, y = ew.datasets.expdnn_case("2(2)", as_frame=True)
    with pytest.warns(UserWarning, match="cannot tell"):
        net = ew.ExpDNNClassifier(epochs=300, random_state=0).fit(X, y)
    assert net.learned_ is None
    assert set(net.ranking_) == {"q1", "q2"}
    assert "cannot tell" in str(net.evidence_)
    bars = ew.WeightBars(net)
    assert "cannot tell" in repr(bars)
    assert set(bars.selected) == {"q1", "q2"}
