import numpy as np
import pandas as pd
import polars as pl
import pytest
from loans import loans
from scipy.stats.contingency import association
from sklearn.neighbors import KNeighborsClassifier

import expwidgets as ew

X, y = loans()
MODEL = ew.BudgetedNeuron(10).fit(X, y)
GRANTED = pd.Series(MODEL.predict(X) == "good")


def test_the_table_is_what_pandas_finds():
    found = ew.audit(MODEL, X, y, by="port", favourable="good")
    frame, rates = found.to_frame(), GRANTED.groupby(X.port).mean()
    assert list(frame.index) == ["port = Cork", "port = Quay", "port = Sand"]
    assert np.allclose(frame["rate"], rates)
    assert np.allclose(frame["wrongly denied"], 1 - GRANTED[y == "good"].groupby(X.port).mean())
    assert np.allclose(frame["wrongly granted"], GRANTED[y == "bad"].groupby(X.port).mean())
    assert ((frame["low"] < frame["rate"]) & (frame["rate"] < frame["high"])).all()
    assert found.impact_ratio == pytest.approx(rates.min() / rates.max())
    assert "port = Sand get good" in repr(found)
    assert "fails the four-fifths rule" in repr(found)
    others = [MODEL.predict(X.assign(port=port)) for port in rates.index]
    assert np.array_equal(found.flips, (np.array(others) != MODEL.predict(X)).any(axis=0))
    assert repr(ew.audit(MODEL, pl.from_pandas(X), y, by="port", favourable="good")) == repr(found)


@pytest.mark.parametrize(("favourable", "sign"), [("good", 1), ("bad", -1)])
def test_a_proxy_is_found_and_the_points_add_up_to_the_gap(favourable, sign):
    young = (X.age < 40) ^ (np.arange(len(X)) % 10 == 0)
    found = ew.audit(MODEL, X.assign(young=young), by="young", favourable=favourable)
    assert found.uses is None
    assert found.proxies[0].name == "age"
    ranges = MODEL.domain_.encode(X)[:, 0]
    assert found.proxies[0].association == pytest.approx(association(pd.crosstab(young, ranges)))
    scores = pd.Series(sign * MODEL.decision_function(X)).groupby(young).mean()
    assert np.diff(sum(proxy.points for proxy in found.proxies)) == pytest.approx(np.diff(scores))


def test_numbers_are_cut_gaps_are_a_group_and_spellings_are_one():
    def groups(by, **options):
        return ew.audit(MODEL, X, by=by, favourable="good", **options).groups

    assert groups("age", thresholds=[25]) == ["age < 25", "age >= 25"]
    assert groups("opened", thresholds="2020-01-01")[0] == "opened < 2020-01-01"
    assert groups("debt")[4:] == ["debt is missing"]
    assert groups(["Male", "male ", "Female"] * 500) == ["group = Female", "group = Male"]


def test_an_unused_column_is_proven_so_and_any_classifier_gets_rates():
    assert ew.audit(ew.BudgetedNeuron(1).fit(X, y), X, by="port", favourable="good").uses is False
    numbers = X[["age", "income"]]
    other = KNeighborsClassifier().fit(numbers, y)
    found = ew.audit(other, numbers, by=X.owner, favourable="good")
    assert found.rates[1] == (other.predict(numbers)[X.owner] == "good").mean()
    assert "no exact reasons" in repr(found)


def test_names_stay_text():
    found = ew.audit(MODEL, X, by=np.where(X.owner, "<b>", "$x$"), favourable="good")
    assert "<b>" not in found._repr_html_()
    assert "&lt;b&gt;" in found._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "sex"}, "names the column 'sex'"),
        ({"by": ["port", "owner"]}, "by must be one column"),
        ({"by": X.port[::-1]}, "different pandas indexes"),
        ({"by": X.income.astype(str)}, "groups, and the limit is 100"),
        ({"by": np.zeros(len(X))}, "no groups to compare"),
        ({"by": "port", "thresholds": [1]}, "thresholds"),
        ({"favourable": "yes"}, "no class 'yes'"),
        ({"y": y == "good"}, "but the model predicts 'bad', 'good'"),
        ({"y": y.replace("good", "Good")}, "y holds 'Good'"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ew.audit(MODEL, X, **{"by": "port", "favourable": "good"} | arguments)


def test_a_cutoff_can_be_on_either_class():
    chances = MODEL.predict_proba(X)
    for column, label in enumerate(MODEL.classes_):
        assert np.array_equal(
            MODEL.with_cutoff(0.2, label).predict(X) == label, chances[:, column] >= 0.2
        )


def test_the_card_as_a_frame_holds_the_weights():
    points = MODEL.card_.to_frame()["Points"]
    assert points.tolist() == MODEL.weights_[MODEL.weights_ != 0].tolist()
    assert "age >= 40" in points.index


class Rule:
    """A model that can only predict."""

    classes_ = np.array([False, True])

    def __init__(self, predict):
        self.predict = predict


def random_groups(rng, rows):
    kinds = [
        np.arange(1, 19),
        np.array([250.0, 401.9, 3.0, np.nan]),
        np.array([True, False]),
        np.array(["Aa", "aa", "AA", "b", None], object),
        np.array([10, 9, 200, -1]),
        pd.date_range("2020-01-01", periods=4, tz="Asia/Tokyo"),
    ]
    for values in kinds:
        cells = pd.Series(values[rng.integers(len(values), size=rows)], name="g")
        yield cells
        order = cells.dropna().drop_duplicates().sample(frac=1, random_state=0)
        yield cells.astype(pd.CategoricalDtype(order, ordered=True))
    yield pd.Series(pd.Categorical(rng.integers(40, size=rows)), name="g")


@pytest.mark.parametrize("seed", range(2))
def test_the_groups_equal_a_plain_groupby(seed):
    for cells in random_groups(np.random.default_rng(seed), len(X)):
        expected = GRANTED.groupby(cells, dropna=False, observed=True)
        for rows, by in [(X, cells), (X.assign(g=cells), "g"), (X, cells.array)]:
            found = ew.audit(MODEL, rows, by=by, favourable="good")
            assert found.rows.tolist() == expected.size().tolist()
            assert np.allclose(found.rates, expected.mean())


def test_an_enum_keeps_its_order():
    sizes = pl.Series(
        "size", ["small", "medium", "large"] * 500, pl.Enum(["small", "medium", "large"])
    )
    found = ew.audit(MODEL, pl.from_pandas(X).with_columns(sizes), by="size", favourable="good")
    assert found.groups == ["size = small", "size = medium", "size = large"]


@pytest.mark.parametrize("count", [8, 40, 150])
def test_a_code_that_is_always_refused_fails_however_it_is_stored(count):
    codes = np.repeat(np.arange(count), 40)
    rule = Rule(lambda X: np.asarray(X["code"]) != 3)
    rows = pd.DataFrame({"code": codes})
    found = ew.audit(rule, rows, by="code", favourable=True)
    assert found.impact_ratio == 0
    assert "fails the four-fifths rule" in repr(found)


def test_a_column_that_the_model_reads_as_categories_is_not_cut():
    rows = pd.DataFrame({"code": np.arange(1500) % 30})
    model = ew.BudgetedNeuron(2, categorical=["code"]).fit(rows, rows.code != 3)
    assert len(ew.audit(model, rows, by="code", favourable=True).groups) == 30


def test_a_fair_models_quarters_stay_whole():
    rng = np.random.default_rng(0)
    ages = rng.integers(18, 80, 6000)
    coin = Rule(lambda X: rng.random(len(X)) < 0.5)
    assert len(ew.audit(coin, ages[:, None], by=0, favourable=True).groups) == 4


@pytest.mark.filterwarnings("ignore:column 'sex' has labels")
def test_spellings_that_a_model_tells_apart_stay_apart():
    rows = pd.DataFrame({"sex": pd.Categorical(["Male", "male", "Female"] * 100)})
    card = ew.BudgetedNeuron(2).fit(rows, rows.sex != "male")
    text = rows.astype(str)
    padded = text.replace("male", "Male ")
    for model, given in [
        (card, text),
        (Rule(lambda X: X.sex != "male"), text),
        (Rule(lambda X: X.sex != "Male "), padded),
    ]:
        assert ew.audit(model, given, by="sex", favourable=True).impact_ratio == 0


def test_the_column_is_found_with_or_without_names():
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 2)), columns=["owner", "sex"])
    array = rows.to_numpy()
    for fitted_on in (rows, array):
        model = ew.BudgetedNeuron(2).fit(fitted_on, rows.sex)
        for given, by in [(rows, "sex"), (rows, rows.sex), (array, 1), (array, array[:, 1])]:
            assert ew.audit(model, given, by=by, favourable=1).flips.all()


def test_bad_rows_are_refused_and_a_missing_engine_is_explained():
    with pytest.raises(ValueError, match="Oslo"):
        ew.audit(MODEL, X.assign(port="Oslo"), by="owner", favourable="good")
    rule = Rule(lambda X: X.age > 40)
    assert "Rule" in repr(ew.audit(rule, X, by="owner", favourable=True))
    with pytest.raises(ValueError, match="y holds 'bad', 'good'"):
        ew.audit(rule, X, y, by="owner", favourable=True)


def test_a_regressor_is_audited_at_a_cutoff():
    rule = Rule(lambda X: X.age / 10)
    rule.classes_ = []
    with pytest.raises(ValueError, match="Pass cutoff="):
        ew.audit(rule, X, by="owner", favourable=True)
    found = ew.audit(rule, X, X.age / 10, by="owner", favourable=True, cutoff=4)
    assert np.allclose(found.rates, (X.age >= 40).groupby(X.owner).mean())
    assert not found.to_frame()["wrongly denied"].any()


def test_thresholds_are_read_as_the_encoder_reads_them():
    rows = X.assign(opened=X.opened.dt.tz_localize("Asia/Tokyo"), text=X.opened.astype(str))
    for name in ("opened", "text"):
        found = ew.audit(MODEL, rows, by=name, thresholds="2020-01-01", favourable="good")
        assert found.rows.tolist() == X.groupby(X.opened >= "2020-01-01").size().tolist()
    for ages in (X.age, X.age.astype("category")):
        assert ew.audit(MODEL, X, by=ages, thresholds=25, favourable="good").groups[0] == "age < 25"
    with pytest.raises(ValueError, match="must be numbers"):
        ew.audit(MODEL, X, by="age", thresholds=["old"], favourable="good")


@pytest.mark.parametrize(("low", "high"), [(77, 80), (18, 20), (41, 44)])
def test_quarters_never_hide_a_range_that_is_always_refused(low, high):
    rows = pd.DataFrame({"age": np.tile(np.arange(18, 80), 16)})
    rule = Rule(lambda X: (X.age < low) | (X.age >= high))
    card = ew.BudgetedNeuron(4, thresholds={"age": [low, high]}).fit(rows, rule.predict(rows))
    assert np.array_equal(card.predict(rows), rule.predict(rows))
    assert ew.audit(card, rows, by="age", favourable=True).impact_ratio == 0
    assert ew.audit(rule, rows, by="age", favourable=True).impact_ratio < 0.8
