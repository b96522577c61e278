import numpy as np
import pytest
from loans import loans

import expwidgets as ew
from expwidgets.analysis.bins import bins_of

X, y = loans(800)


def added_up(neuron, card):
    """Each row's points, from the one line of each feature that it meets."""
    lines = card.to_frame().set_index("Condition").drop(columns="Feature")
    codes = neuron.domain_.encode(X)
    total = np.tile(lines.loc["Start with"].to_numpy(float), (len(X), 1))
    for feature in neuron.neuron_.support:
        bins = bins_of(neuron.neuron_, feature)
        meets = np.array([np.isin(codes[:, feature], bin_.values) for bin_ in bins])
        assert (meets.sum(axis=0) == 1).all()
        total += meets.T @ lines.loc[[bin_.condition for bin_ in bins]].to_numpy()
    return total


def test_the_lines_of_several_classes_add_up_to_their_scores():
    neuron = ew.BudgetedNeuron(10).fit(X, y.where(X.opened < "2021", "late"))
    assert np.array_equal(added_up(neuron, neuron.card_.by_bin()), neuron.decision_function(X))
    with pytest.raises(ValueError, match="two classes"):
        neuron.card_.scaled()


@pytest.mark.parametrize("favourable", ["good", "bad"])
@pytest.mark.parametrize("budget", [8, 300])
def test_a_scaled_card_doubles_the_odds_and_decides_as_before(budget, favourable):
    neuron = ew.BudgetedNeuron(budget, cutoff=0.4).fit(X, y)
    card = neuron.card_.scaled(pdo=40, score=500, odds=10, favourable=favourable)
    points = added_up(neuron, card)[:, 0]
    assert np.array_equal(points >= card.cutoff, neuron.predict(X) == favourable)
    chance = neuron.predict_proba(X)[:, neuron.classes_.tolist().index(favourable)]
    exact = 500 + 40 * np.log2(chance / (1 - chance) / 10)
    roundings = len(neuron.neuron_.support) + 1
    assert np.abs(points - exact).max() <= roundings / 2 / 10**card.decimals
    assert (card.decimals == 0) == (budget == 8)
    assert f"{favourable} from" in repr(card)
    with pytest.raises(ValueError, match="pdo must be"):
        neuron.card_.scaled(pdo=0)
