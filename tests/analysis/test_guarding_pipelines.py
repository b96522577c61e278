"""Audits, comparisons and assertions on other libraries' models, checked by their own predict."""

import numpy as np
import pandas as pd
import pytest
from loans import loans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import expwidgets as ew
from expwidgets import testing

X, y = loans(600)
X = X[["age", "income", "port", "owner"]]


def pipeline(model, rows=X, target=y):
    ports = (OneHotEncoder(handle_unknown="ignore"), ["port"])
    columns = make_column_transformer(ports, remainder="passthrough")
    return make_pipeline(columns, model).fit(rows, target)


def forest(seed, **options):
    return pipeline(RandomForestClassifier(5, max_depth=3, random_state=seed), **options)


def test_a_refit_is_proven_the_same_and_another_seed_is_not():
    testing.assert_same_decisions(forest(0), forest(0), X=X)
    a, b = forest(0), forest(1)
    agreed = X[a.predict(X) == b.predict(X)]
    found = ew.compare(a, b, agreed)
    example = pd.DataFrame([found.example]).astype({"owner": bool})
    assert found.same is False
    assert a.predict(example) != b.predict(example)
    assert (agreed != example.iloc[0]).sum(axis=1).min() == 1


def test_an_ensemble_is_compared_with_a_card():
    a, card = forest(0), ew.BudgetedNeuron(4).fit(X, y)
    assert np.array_equal(ew.compare(a, card, X).rows, a.predict(X) != card.predict(X))
    example = pd.DataFrame([ew.compare(ew.wrap(a, X), card).example])
    assert a.predict(example) != card.predict(example)
    assert X.age.min() <= example.age[0] <= X.age.max()


def test_an_audit_wraps_the_model_and_keeps_its_spellings_apart():
    rows = X.assign(port=X.port.replace("Quay", "Cork "))
    model = forest(0, rows=rows, target=rows.port != "Cork ")
    found = ew.audit(model, rows, by="port", favourable=True)
    assert sorted(found.rates) == sorted(pd.Series(model.predict(rows)).groupby(rows.port).mean())
    others = [model.predict(rows.assign(port=port)) for port in rows.port.unique()]
    assert np.array_equal(found.flips, (np.array(others) != model.predict(rows)).any(axis=0))


def test_a_regressor_is_guarded_with_and_without_a_cutoff():
    stumps = GradientBoostingRegressor(n_estimators=5, max_depth=1, learning_rate=0.8)
    model = pipeline(stumps, target=X.age / 10)
    testing.assert_monotone(model, "age", X=X)
    testing.assert_monotone(model, "age", X=X, cutoff=5)
    testing.assert_ignores(model, ["port", "income"], X=X)
    testing.assert_reason_holds(model, {"age": "> 65"}, True, X=X, cutoff=5)
    with pytest.raises(AssertionError, match="not monotone"):
        testing.assert_monotone(model, "age", False, X=X)
    with pytest.raises(AssertionError, match="uses 'age'"):
        testing.assert_ignores(model, "age", X=X, within=1)


def test_a_saved_network_is_proven_the_same(tmp_path):
    network = ew.ExpDNNClassifier(epochs=3, random_state=0).fit(X, y)
    ew.save(network, tmp_path / "approved.json")
    testing.assert_same_decisions(network, tmp_path / "approved.json")
    other = ew.ExpDNNClassifier(epochs=3, random_state=0).fit(X, np.where(X.owner, "good", "bad"))
    with pytest.raises(AssertionError, match="The models differ"):
        testing.assert_same_decisions(other, tmp_path / "approved.json", X=X)


PEOPLE = pd.DataFrame({"age": np.repeat(np.arange(18, 80), 2), "sex": [0, 1] * 62})
LINEAR = LogisticRegression().fit(PEOPLE, PEOPLE.age + 20 * PEOPLE.sex > 55)
OLD = PEOPLE[PEOPLE.age > 65]


def test_rows_beyond_the_ranges_count_against_a_claim():
    model = ew.wrap(LINEAR, OLD)
    for claim in [
        lambda **rows: testing.assert_reason_holds(model, {"sex": 0}, True, **rows),
        lambda **rows: testing.assert_ignores(model, "sex", **rows),
        lambda **rows: testing.assert_ignores(model, "age", **rows),
    ]:
        claim()
        with pytest.raises(AssertionError):
            claim(X=PEOPLE[PEOPLE.age == 45])


def test_a_proof_says_all_that_it_ranges_over():
    verdict = ew.Explainer(ew.wrap(LINEAR, OLD)).depends_on("sex")
    found = ew.audit(LINEAR, OLD, by="sex", favourable=True)
    for text in (repr(verdict), repr(found)):
        assert "within their ranges, for columns that hold only 0 and 1" in text
    assert "gives sex away" not in repr(found)


def test_claims_that_would_say_nothing_are_refused():
    for claim in (testing.assert_ignores, testing.assert_monotone):
        with pytest.raises(ValueError, match="ranges="):
            claim(LINEAR, "age", X=PEOPLE[PEOPLE.age == 40])
    with pytest.raises(ValueError, match="empty"):
        testing.assert_ignores(LINEAR, [], X=PEOPLE)
    with pytest.raises(TypeError, match="True or False"):
        testing.assert_monotone(LINEAR, "age", -1, X=PEOPLE)
