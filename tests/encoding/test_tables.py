"""Input as it really arrives: the clean result, or an error that names the column and the cause."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from loans import loans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("error")

X, y = loans()
CLEAN = ew.BudgetedNeuron(12).fit(X, y)
CHANCES = CLEAN.predict_proba(X)


def gaps_as(value):
    return X.assign(debt=X.debt.astype(object).where(X.debt.notna(), value))


SAME_TABLE = {
    "polars": pl.from_pandas(X),
    "polars categories": pl.from_pandas(X).cast({"port": pl.Categorical, "opened": pl.Date}),
    "nullable": X.convert_dtypes(),
    "arrow": X.convert_dtypes(dtype_backend="pyarrow"),
    "objects": X.astype(object),
    "categorical": X.astype({"port": pd.CategoricalDtype(["Sand", "unused", "Cork", "Quay"])}),
    "float32": X.astype({"debt": "float32"}),
    "None": gaps_as(None),
    "NA": gaps_as(pd.NA),
    "blank": gaps_as(" "),
    "spaces": X.assign(
        port=[f" {port}" if i % 3 else f"{port}  " for i, port in enumerate(X.port)]
    ),
    "ISO dates": X.astype({"opened": str}),
    "constant, empty and id": X.assign(
        same=7, word="x", empty=np.nan, code=[f"c{i}" for i in range(len(X))]
    ),
}


@pytest.mark.parametrize("table", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_in_another_form_gives_the_same_model(table):
    neuron = ew.BudgetedNeuron(12).fit(table, y)
    assert neuron.domain_.variables == CLEAN.domain_.variables
    assert np.array_equal(neuron.weights_, CLEAN.weights_)
    assert np.allclose(neuron.predict_proba(table), CHANCES)
    assert np.array_equal(CLEAN.predict_proba(table), CHANCES)


@pytest.mark.parametrize(
    "table",
    [X[X.columns[::-1]], X.assign(extra=1), X.to_numpy(), X.assign(port=X.port.str.upper())],
    ids=["reordered", "extra", "array", "letter case"],
)
def test_harmless_differences_at_prediction(table):
    assert np.array_equal(CLEAN.predict_proba(table), CHANCES)


@pytest.mark.parametrize("names", [[5, 3, 1, 0, 2, 4], ["âge", "收入", "порт", "o", "p", "q"]])
def test_integer_and_non_ascii_names(names):
    table = X.set_axis(names, axis=1)
    neuron = ew.BudgetedNeuron(12).fit(table, y)
    assert np.allclose(neuron.predict_proba(table[sorted(names)]), CHANCES)


def test_one_row_is_whatever_indexing_gives():
    why = ew.Explainer(CLEAN)
    for row, reason in enumerate(why.sufficient_per_row(X[:30])):
        for x in (X.iloc[row], X.iloc[[row]], X.iloc[row].to_dict(), X.to_numpy()[row]):
            assert why.sufficient(x) == reason
        assert why.sufficient(SAME_TABLE["polars"][row]) == reason


def with_cell(column, value):
    return X.assign(**{column: X[column].astype(object).where(X.index != 3, value)})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            X.assign(income=X.income.map("{:.2f}".format).str.replace(".", ",")),
            "'income'.*decimal=",
        ),
        (X.assign(income=X.income.map("{:,.0f}".format)), "'income' holds numbers written as text"),
        (X.astype({"age": str}), "'age' holds numbers written as text"),
        (with_cell("age", "?"), r"'age'.*na_values=\['\?'\]"),
        (X.assign(kids=["1", "2", "?"] * 500), "'kids' holds numbers written as text"),
        (X.assign(opened=X.opened.dt.strftime("%d/%m/%Y")), "'opened' holds dates written as text"),
        (X.assign(opened=X.opened.dt.strftime("%b %d, %Y")), "'opened' holds dates"),
        (with_cell("income", np.inf), "'income' holds infinity in row 3"),
        (X.assign(port=X.port.map(list)), "'port' holds a list"),
        (X.assign(wait=X.opened - X.opened.min()), "'wait' holds durations"),
        (X.where(pd.Series(X.index != 3), axis=0), "1 all-empty row"),
        (pd.concat([X, X.age], axis=1), "more than one column named 'age'"),
    ],
)
def test_a_table_that_would_give_another_model_is_refused(table, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ew.BudgetedNeuron().fit(table, y)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (X.drop(columns="age"), "lacks the column 'age'"),
        (with_cell("port", "Oslo"), "'port' holds 'Oslo' in row 3.*unknown='most_common'"),
        (with_cell("age", None), "'age' has a gap.*unknown='most_common'"),
        (with_cell("age", "?"), r"'age' holds text \('\?' in row 3"),
        (with_cell("opened", "1/2/2020"), "'opened' holds text.*row 3.*takes dates"),
        (X.assign(age=X.opened), "'age' holds a date"),
    ],
)
def test_rows_outside_the_domain_are_refused_at_prediction(table, message):
    with pytest.raises(ValueError, match=message):
        CLEAN.domain_.encode(table)


def test_one_keyword_reads_unknown_cells_as_the_most_common():
    neuron = ew.BudgetedNeuron(12, unknown="most_common").fit(X, y)
    with pytest.warns(UserWarning, match="'port' holds 'Oslo'"):
        chances = neuron.predict_proba(with_cell("port", "Oslo"))
    assert np.array_equal(chances, neuron.predict_proba(with_cell("port", X.port.mode()[0])))
    with pytest.warns(UserWarning, match="most common"):
        assert cross_val_score(neuron, with_cell("owner", None), y, cv=3).min() > 0.7


def test_unseen_categories_join_the_pool_only_when_asked():
    rare, unseen = with_cell("port", "Oslo"), with_cell("port", "Riga")
    encoder = ew.Encoder(unknown="other").fit(rare)
    assert "pooled 1 of its 4" in encoder.notes_["port"]
    assert np.array_equal(encoder.transform(rare), encoder.transform(unseen))
    with pytest.raises(ValueError, match="'port' holds '1'"):
        ew.Encoder().fit(rare).transform(X.assign(port=1))


def test_labels_that_differ_in_case_stay_apart():
    with pytest.warns(UserWarning, match="'AA', 'Aa', 'aa'"):
        domain = ew.Encoder().fit(pd.DataFrame({"gene": ["Aa", "aa"] * 100 + ["AA"]})).domain_
    assert domain.encode([["Aa"], ["aa"], ["AA"], ["aA"]]).ravel().tolist() == [0, 1, 2, 2]


def test_dropped_columns_are_listed():
    neuron = ew.BudgetedNeuron(12).fit(SAME_TABLE["constant, empty and id"], y)
    assert list(neuron.notes_) == ["same", "word", "empty", "code"]
    assert "code: dropped, because it looks like an id" in str(neuron)


def test_thresholds_are_round_and_can_be_given():
    assert {"age >= 40", "income >= 30000"} <= set(CLEAN.domain_.variables)
    twice = ew.Encoder().fit(pd.concat([X.opened, X.opened]).to_frame())
    assert "opened >= 2019-01-01" in twice.domain_.variables
    given = {"age": [65, 21], "opened": ["2020-03-01"], "income": 1, "debt": 0}
    assert ew.Encoder(given, categorical="owner").fit(X[[*given, "owner"]]).domain_.variables == (
        *("age >= 21", "age >= 65", "opened >= 2020-03-01", "income >= 30000", "debt is missing"),
        *("owner = 0", "owner = 1"),
    )


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32), min_size=2, max_size=40),
    st.sampled_from(["float32", "float64"]),
)
def test_variables_mean_what_they_say(numbers, dtype):
    table = pd.DataFrame({"x": np.array(numbers, dtype)})
    encoder = ew.Encoder({"x": 9}).fit(table)
    for name, passes in zip(encoder.domain_.variables, encoder.transform(table).T, strict=True):
        if name != "x":
            assert np.array_equal(table.x.to_numpy() >= float(name.split(">=")[1]), passes)
            assert 0 < passes.sum() < len(passes)


def test_an_amount_that_is_mostly_zero_still_gets_thresholds():
    amounts = np.append(np.zeros(9500), np.random.default_rng(0).lognormal(8, 1, 500))
    assert len(ew.Encoder().fit(amounts[:, None]).domain_.variables) == 9


def test_one_hot_columns_are_pointed_out_and_can_be_one_feature():
    table = pd.get_dummies(X, columns=["port"], prefix="", prefix_sep="")
    assert "one-hot with 'Quay', 'Sand'" in ew.Encoder().fit(table).notes_["Cork"]
    table = table[["Sand", "age", "Cork", "owner", "Quay"]]
    neuron = ew.BudgetedNeuron(12, groups={"port": ["Cork", "Quay", "Sand"]}).fit(table, y)
    reasons = ew.Explainer(neuron).sufficient_per_row(table)
    reason = next(r for r in reasons if "port in {Cork, Quay}" in str(r))
    assert {0, 2, 4} <= set(reason.features)
    assert len(reason) == len(reason.features) - 2
    assert ew.compile(neuron).sdd.global_model_count() == ew.compile(neuron).count()
    with pytest.raises(ValueError, match="'port' holds '1, 1, 1'"):
        neuron.predict(table.assign(Cork=1, Quay=1, Sand=1))


@pytest.mark.parametrize("form", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_sparse_input(form):
    dense = X[["age", "owner"]].to_numpy(float)
    expected = ew.BudgetedNeuron().fit(dense, y).predict_proba(dense)
    assert np.array_equal(
        ew.BudgetedNeuron().fit(form(dense), y).predict_proba(form(dense)), expected
    )


def test_the_encoder_is_a_transformer():
    pipeline = make_pipeline(ew.Encoder().set_output(transform="pandas"), LogisticRegression())
    assert pipeline.fit(X, y).score(X, y) > 0.72
    assert tuple(pipeline[-1].feature_names_in_) == CLEAN.domain_.variables


def test_expdnn_takes_the_same_tables():
    net = ew.ExpDNNClassifier(epochs=30, random_state=0, progress=False).fit(X.assign(same=1.5), y)
    assert net.score(X.assign(same=0), y) > 0.7
    assert len(net.feature_importances_) == 7
    assert net.feature_importances_[-1] == 0
    assert "debt is missing" in ew.WeightBars(net, measure="weight").data.weights.names
    finite = X[["port", "owner"]]
    net.fit(finite, y)
    assert np.array_equal(ew.compile(net).predict(finite), net.predict(finite) == "good")


def test_many_even_categories_are_no_id():
    months = pd.DataFrame({"month": [f"month {c}" for c in "abcdefghijkl"] * 50})
    summer = months.month > "month h"
    assert ew.BudgetedNeuron().fit(months, summer).score(months, summer) == 1


def test_codes_that_lost_their_zeros_keep_their_category():
    codes = pd.DataFrame({"zip": ["007", "130"] * 100 + ["055"]})
    encoder = ew.Encoder(categorical=["zip"]).fit(codes)
    assert np.array_equal(encoder.transform(codes.astype(int)), encoder.transform(codes))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CLEAN.score(X, y.sort_values()), "different pandas indexes"),
        (lambda: ew.budget_path(X, y, [2], test=(X, y.sort_values())), "different pandas indexes"),
        (lambda: ew.BudgetedNeuron(thresholds=None).fit(X, y), "needs thresholds"),
        (
            lambda: ew.BudgetedNeuron(domain=CLEAN.domain_, unknown="most_common").fit(X, y),
            "Encoder",
        ),
        (
            lambda: ew.BudgetedNeuron(5, "naive_bayes").partial_fit(X, y.where(y.index != 3)),
            "row 3",
        ),
        (
            lambda: ew.BudgetedNeuron(5, "naive_bayes").partial_fit(X, y, None, [1e-3] * 1500),
            "tiny",
        ),
        (lambda: ew.Encoder().fit(pl.DataFrame({"s": [{"a": 1, "b": 2}]})), "'s' holds a list or"),
    ],
)
def test_mistakes_around_the_table_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
