import numpy as np
import pandas as pd
import polars as pl
import pytest
from loans import loans
from scipy.stats.contingency import association
from sklearn.ensemble import HistGradientBoostingClassifier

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
    assert np.diff(sum(own.points for own in found.proxies)) == pytest.approx(np.diff(scores))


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
    other = HistGradientBoostingClassifier(max_iter=5).fit(numbers, y)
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
