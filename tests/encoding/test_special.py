import numpy as np
import pandas as pd
import pytest
from exports import check_exports
from sklearn.linear_model import LogisticRegression

import expwidgets as ew
from expwidgets.data.features import Binned

rng = np.random.default_rng(0)
DAYS = np.where(rng.random(1500) < 0.6, 999, rng.integers(0, 30, 1500)).astype(float)
DAYS[:100] = -1
DAYS[100:200] = np.nan
X = pd.DataFrame({"pdays": DAYS, "owner": rng.random(1500) < 0.5})
y = rng.random(1500) < np.where(DAYS == 999, 0.05, 0.2 + np.nan_to_num(DAYS) / 40)
SPECIAL = {"pdays": [999, -1]}


@pytest.fixture(scope="module")
def neuron():
    return ew.BudgetedNeuron(15, special=SPECIAL, monotonic_cst={"pdays": 1}).fit(X, y)


def test_thresholds_are_chosen_without_the_codes():
    feature = ew.Encoder(special=SPECIAL).fit(X).domain_.features[0]
    without = ew.Encoder().fit(X[~X.pdays.isin([999, -1])]).domain_.features[0]
    assert feature.thresholds == without.thresholds
    assert feature.variables[-3:] == ("pdays = -1", "pdays = 999", "pdays is missing")


def test_a_code_lies_outside_the_monotone_order(neuron):
    chances = neuron.predict_proba(pd.DataFrame({"pdays": [*range(31), 998, 999], "owner": 0}))[
        :, 1
    ]
    assert (np.diff(chances[:-1]) >= 0).all()
    assert chances[-1] < chances[0] < chances[-2]
    assert ew.Explainer(neuron).monotone("pdays")


def test_exports_and_files_keep_the_codes(neuron, tmp_path):
    rows = pd.DataFrame({"pdays": [-2, -1, 0, 29, 998, 999, 1000, None], "owner": True})
    check_exports(neuron, rows)
    ew.save(neuron, tmp_path / "card.json")
    loaded = ew.load(tmp_path / "card.json")
    assert np.array_equal(loaded.predict_proba(rows), neuron.predict_proba(rows))
    assert loaded.special == SPECIAL


def test_a_change_never_leads_to_a_code(neuron):
    why = ew.Explainer(neuron)
    changes = why.report(X[:400], fixed="owner").change.dropna()
    assert changes.str.startswith("pdays 999 → ").any()
    assert not changes.str.endswith(("→ 999", "→ -1")).any()


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize("thresholds", [(), (0.0,), (0.0, 0.7, 10.0)])
def test_each_example_has_its_value_though_codes_lie_at_the_thresholds(thresholds, is_whole):
    codes = (-1.0, 0.0, 0.7, 9.0, 10.0)
    feature = Binned("x", thresholds, missing=True, is_whole=is_whole, special=codes)
    values = feature.values_of(np.array(feature.examples, float))
    assert values.tolist() == list(range(len(feature.labels)))
    assert feature.values_of(np.float32(codes)).tolist() == values[-6:-1].tolist()
    assert len(np.unique(feature.truth, axis=0)) == len(values)


def test_a_condition_names_the_codes_that_it_would_seem_to_hold():
    feature = Binned("x", (7.0,), missing=True, special=(999.0,))
    assert feature.describe([1]) == "x >= 7 but not 999"
    assert feature.describe([1, 2]) == "x >= 7"
    assert feature.describe([0, 2, 3]) == "(x < 7 or x = 999 or x is missing)"


def test_a_comparison_sees_a_code_that_only_one_card_has():
    plain = ew.Neuron([1], 1, ew.Domain((Binned("x", (7.0,)),)))
    coded = ew.Neuron([1, 0], 1, ew.Domain((Binned("x", (7.0,), special=(999.0,)),)))
    for first, second in [(plain, coded), (coded, plain)]:
        assert ew.compare(first, second).example == {"x": 999}
    rows = pd.DataFrame({"x": [1.0, 5.0, 9.0, 999.0]})
    theirs = ew.wrap(LogisticRegression().fit(rows, [0, 0, 1, 1]), rows)
    with pytest.raises(ValueError, match="same kind of feature"):
        ew.compare(coded, theirs)


def test_a_rule_can_name_a_code(neuron):
    rows = pd.DataFrame({"pdays": [-1, 3, 25, 999, None], "owner": True})
    rule = ew.rule(neuron, {"pdays": [">= 20", -1]})
    assert rule.predict(rows).astype(bool).tolist() == [True, False, True, False, False]


def test_a_fit_in_parts_takes_codes():
    whole = ew.BudgetedNeuron(9, "naive_bayes", special=SPECIAL, thresholds={"pdays": [10, 20]})
    parts = ew.BudgetedNeuron(**whole.get_params())
    for start in (0, 1):
        parts.partial_fit(X[start::2], y[start::2])
    assert np.array_equal(parts.weights_, whole.fit(X, y).weights_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"special": [999]}, "must be a dict"),
        ({"special": {"days": [999]}}, "names the column 'days'"),
        ({"special": {"pdays": ["999"]}}, "numbers"),
        ({"special": {"pdays": [np.nan]}}, "A gap has a value"),
        ({"special": SPECIAL, "categorical": ["pdays"]}, "read as labels"),
        ({"special": SPECIAL, "thresholds": None}, "needs thresholds"),
    ],
)
def test_bad_codes_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ew.Encoder(**options).fit(X)
