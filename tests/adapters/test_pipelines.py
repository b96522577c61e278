"""A wrapped pipeline predicts as the pipeline does, and speaks of its raw columns."""

import numpy as np
import pandas as pd
import pytest
from applicants import LABELS, NUMBERS, applicants, by_kind, inputs_in, rows_of
from pipeline_steps import FINALS, STEPS, bins, imputed, one_hot
from sklearn import preprocessing as prep
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def assert_reasons_hold(theirs, X, rows=3):
    wrapped = ew.wrap(theirs, X)
    why = ew.Explainer(wrapped)
    rng = np.random.default_rng(0)
    for row in range(rows):
        x = X.iloc[[row]]
        reason = why.sufficient(x)
        assert reason.proven_minimal
        assert reason.covers(x)[0]
        inside = rows_of(wrapped, X, inputs_in(reason.box, 200, rng))
        assert set(theirs.predict(inside[reason.covers(inside)])) == {theirs.predict(x)[0]}
        assert theirs.predict(why.contrastive(x).counterfactual)[0] != reason.prediction


@pytest.mark.parametrize(
    ("steps", "final"),
    [(steps, "linear") for steps in STEPS]
    + [(steps, "tree") for steps in ("usual", "log", "one-hot bins", "infrequent", "indicators")],
)
def test_reasons_and_changes_hold_for_the_pipelines_own_predict(steps, final):
    X, score = applicants()
    assert_reasons_hold(make_pipeline(STEPS[steps](), FINALS[final]()).fit(X, score > 0), X, 1)


def fitted(steps, final="linear", X=None):
    table, score = applicants()
    X = table if X is None else X
    return make_pipeline(steps, FINALS[final]()).fit(X, score > 0), X


def test_conditions_name_raw_columns():
    theirs, X = fitted(by_kind())
    wrapped = ew.wrap(theirs, X)
    assert wrapped.domain_.columns == tuple(X.columns)
    text = " ".join(map(str, ew.Explainer(wrapped).sufficient_per_row(X.head(20))))
    assert "age >= " in text
    assert "job = clerk" in text
    assert "__" not in text


@pytest.mark.parametrize("steps", ["usual", "closed labels", "filled labels", "ordinal", "target"])
@pytest.mark.parametrize("gaps", [True, False])
def test_gaps_and_new_labels_are_accepted_where_the_pipeline_accepts_them(steps, gaps):
    theirs, X = fitted(STEPS[steps](), X=applicants(gaps=gaps)[0])
    wrapped = ew.wrap(theirs, X)
    cells = [("job", "vet"), ("job", np.nan), ("grade", 9), ("grade", np.nan), ("age", np.nan)]
    for name, cell in cells:
        rows = X.assign(
            **{name: pd.Series([cell] * len(X), dtype=object if name == "job" else None)}
        )
        try:
            expected = theirs.predict(rows)
        except ValueError:
            with pytest.raises(ValueError, match=name):
                wrapped.predict(rows)
        else:
            assert (wrapped.predict(rows) == expected).all()


def test_spellings_stay_apart_as_the_encoder_keeps_them():
    spellings = ["nurse", "Nurse", "nurse ", "", "7", "07", "(other)", None, np.nan]
    X = pd.DataFrame({"job": pd.Series(spellings * 5, dtype=object)})
    theirs = make_pipeline(one_hot(), LogisticRegression(C=100)).fit(X, [*range(9)] * 5)
    wrapped = ew.wrap(theirs, X)
    rows = pd.DataFrame({"job": pd.Series([*spellings, "NURSE", " nurse", "7.0"], dtype=object)})
    assert (wrapped.predict(rows) == theirs.predict(rows)).all()
    why = ew.Explainer(wrapped)
    assert str(why.sufficient({"job": "nurse "})) == "job = 'nurse '"
    for label in range(9):
        changed = why.contrastive(
            rows.iloc[[label - 1 if label else 1]], label=label
        ).counterfactual
        assert theirs.predict(changed)[0] == label


def test_none_is_a_new_label_where_the_imputer_leaves_it():
    theirs, X = fitted(STEPS["filled labels"]())
    wrapped = ew.wrap(theirs, X)
    for cell in (None, np.nan):
        rows = X.assign(job=pd.Series([cell] * len(X), dtype=object))
        assert (wrapped.predict(rows) == theirs.predict(rows)).all()


def test_a_marker_for_gaps_is_a_label():
    X = applicants()[0].fillna({"job": "?"})
    filler = SimpleImputer(missing_values="?", strategy="most_frequent")
    steps = make_column_transformer(
        (make_pipeline(filler, one_hot()), ["job"]), ("passthrough", ["age"])
    )
    theirs, _ = fitted(steps, X=X)
    assert "?" in ew.wrap(theirs, X).domain_.features[1].labels
    assert_reasons_hold(theirs, X, 1)


def test_a_logarithm_bounds_its_column():
    theirs, X = fitted(STEPS["log"](), "tree")
    wrapped = ew.wrap(theirs, X)
    with pytest.raises(ValueError, match=r"'debt' holds -1.*logarithm"):
        wrapped.predict(X.assign(debt=-1.0))
    with pytest.raises(ValueError, match="logarithm"):
        ew.wrap(theirs, X, ranges={"debt": (-1, 9)})


@pytest.mark.parametrize(
    "steps",
    [
        lambda: make_pipeline(by_kind(), PCA(4, whiten=True), prep.StandardScaler()),
        lambda: imputed(PCA(2)),
        lambda: make_pipeline(
            by_kind(sparse_threshold=1), TruncatedSVD(6), PCA(4), SelectKBest(k=3)
        ),
    ],
)
def test_columns_may_be_mixed_before_a_linear_model_only(steps):
    assert_reasons_hold(*fitted(steps()))
    with pytest.raises(TypeError, match="PCA mixes columns"):
        ew.wrap(*fitted(steps(), "tree"))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda: imputed(prep.PolynomialFeatures()), "PolynomialFeatures"),
        (lambda: imputed(prep.Normalizer()), "Normalizer"),
        (lambda: by_kind([KNNImputer()]), "KNNImputer"),
        (lambda: imputed(prep.FunctionTransformer(np.sin)), r"FunctionTransformer\(sin\)"),
        (lambda: imputed(PCA(), prep.Binarizer()), "Binarizer comes after PCA"),
        (lambda: imputed(SimpleImputer(missing_values=30)), "missing_values=30"),
        (lambda: imputed(make_union(bins("onehot"), prep.StandardScaler())), "one-hot ranges"),
        (lambda: imputed(make_union(bins("ordinal"), prep.StandardScaler())), "two different"),
        (lambda: imputed(ew.Encoder()), "first step"),
    ],
)
def test_other_steps_are_refused_by_name(steps, message):
    with pytest.raises(TypeError, match=message):
        ew.wrap(*fitted(steps()))


def test_columns_are_found_by_name_and_unread_ones_are_ignored():
    theirs, X = fitted(by_kind(remainder="drop"))
    shuffled = X[X.columns[::-1]].assign(seen=pd.Timestamp("2020-01-01"))
    wrapped = ew.wrap(theirs, shuffled)
    assert (wrapped.predict(X.assign(seen=0)) == theirs.predict(X)).all()
    ew.testing.assert_ignores(wrapped, "owner")


def test_polars_frames_and_arrays_of_objects():
    polars = pytest.importorskip("polars")
    X, score = applicants(gaps=False)
    frame = polars.DataFrame({name: X[name].tolist() for name in X})
    by_position = make_column_transformer((one_hot(), [1, 3]), remainder=prep.StandardScaler())
    for rows, steps in [(frame, by_kind()), (X.to_numpy(), by_position)]:
        theirs = make_pipeline(steps, LogisticRegression()).fit(rows, score > 0)
        wrapped = ew.wrap(theirs, rows)
        assert (wrapped.predict(rows) == theirs.predict(rows)).all()
        changed = ew.Explainer(wrapped).contrastive(rows[:1]).counterfactual
        assert theirs.predict(changed)[0] != theirs.predict(rows[:1])[0]


def test_nullable_and_category_dtypes():
    X = applicants()[0].astype({"age": "Int64", "income": "Float64", "job": "category"})
    theirs, _ = fitted(by_kind(), X=X)
    wrapped = ew.wrap(theirs, X)
    assert (wrapped.predict(X) == theirs.predict(X)).all()
    assert wrapped.domain_.features[1].labels[-2:] == ("(other)", "(missing)")


def test_a_step_that_writes_in_place_leaves_the_rows_alone():
    X = applicants(gaps=False)[0][NUMBERS].to_numpy().copy()
    theirs = make_pipeline(prep.StandardScaler(copy=False), LogisticRegression())
    theirs.fit(X.copy(), X[:, 0] > 40)
    before = X.copy()
    assert (ew.wrap(theirs, X).predict(X) == theirs.predict(before.copy())).all()
    assert (before == X).all()


def test_a_pipeline_over_labels_alone_is_a_neuron():
    theirs, X = fitted(one_hot(), X=applicants()[0][LABELS])
    rounding = ew.round_weights(ew.wrap(theirs, X), 300, X)
    assert rounding.agreement == (rounding.neuron.predict(X) == theirs.predict(X)).mean() > 0.95
