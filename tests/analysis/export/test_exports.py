import json
import subprocess
import sys
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from exports import check_exports, check_python, check_sql, in_duckdb, in_sqlite, module_of
from hypothesis import given, settings
from hypothesis import strategies as st
from loans import loans

import expwidgets as ew
from expwidgets.data.features import Binned, Categorical
from expwidgets.estimators.budgeted.solution import Solution

pytestmark = pytest.mark.filterwarnings("ignore:.*letter case")


def card_on(domain, classes=("no", "yes")):
    """A fitted neuron in which each value of a feature has points of its own."""
    shape = len(classes) if len(classes) > 2 else 1, len(domain.variables)
    weights = 1 + np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape)
    if len(classes) > 2:
        solution = Solution(weights, weights.sum(axis=1) // 2, 0.1)
    else:
        solution = Solution.of_two_classes(weights[0], 0.1, weights.sum() / 3)
    neuron = ew.BudgetedNeuron()
    return neuron._adopt(domain, {}, _Classes(classes), None, solution, warn=False)


class _Classes:
    def __init__(self, classes):
        self.classes = np.array(classes)


def card_for(cells, **options):
    return card_on(ew.Encoder(**options).fit(pd.DataFrame({"x": cells})).domain_)


def column(cells, dtype=None):
    return pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})


@pytest.mark.parametrize("classes", [2, 3])
def test_a_fitted_card_answers_alike_everywhere(classes):
    X, y = loans(600)
    y = y if classes == 2 else y.where(X.opened < "2021", "late")
    neuron = ew.BudgetedNeuron(30).fit(X, y)
    answers = check_exports(neuron, X[:60])
    assert len({answer[0] for answer in answers}) == classes
    if classes == 3:
        chances = in_sqlite(ew.to_sql(neuron), X).filter(like="probability_")
        assert np.allclose(chances, neuron.predict_proba(X), rtol=0, atol=1e-12)


def test_the_reason_codes_and_the_score_are_the_reports():
    X, y = loans(600)
    neuron = ew.BudgetedNeuron(30).fit(X, y).with_cutoff(0.3)
    report = ew.Explainer(neuron).report(X)
    result = in_sqlite(ew.to_sql(neuron), X)
    assert result.score.tolist() == report.score.tolist()
    assert result.prediction.tolist() == report.prediction.tolist()
    for codes, factors in zip(result.filter(like="reason").to_numpy(), report.factors, strict=True):
        named = sorted((name for name in X if f"{name} = " in factors), key=factors.index)
        assert [code for code in codes if not pd.isna(code)] == named[:4]


@pytest.mark.parametrize("is_single", [False, True])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_numbers_at_and_beside_each_threshold(dtype, is_single):
    cuts = (-2.5, 0.0, 1e-7, 0.1, 0.7, 40.0, 123456789.0)
    neuron = card_on(ew.Domain((Binned("x", cuts, missing=True, is_single=is_single),)))
    exact = np.array(cuts, dtype)
    cells = [*exact, *np.nextafter(exact, -np.inf), *np.nextafter(exact, np.inf), *np.float32(cuts)]
    answers = check_exports(neuron, column([-9, *cells, np.nan, np.inf, -np.inf], dtype))
    assert len({answer[1] for answer in answers[:-2]}) > len(cuts)
    assert answers[-2:] == [None, None]


def test_text_among_numbers_is_refused_and_nan_is_a_gap():
    neuron = card_for([1, 50, None] * 10, thresholds={"x": [40]})
    check_exports(neuron, column(["9", "abc", "nan", "", None], object), databases=[in_sqlite])
    check_python(neuron, [{"x": Decimal("40")}, {"x": np.int8(3)}, {"x": pd.NA}, {"y": 1}])
    query = ew.to_sql(neuron).replace('"rows"', "(SELECT CAST('NaN' AS DOUBLE) AS x)")
    check_sql(in_duckdb(query, column([0])), check_python(neuron, [{"x": np.nan}]))


@pytest.mark.parametrize("trained_in", [None, "UTC", "Asia/Kolkata"])
def test_dates_in_any_zone(trained_in):
    days = pd.Series(pd.date_range("1999-12-01", periods=120, tz=trained_in))
    neuron = card_for(days, thresholds={"x": ["2000-01-01", "2000-02-29 12:30:00.25"]})
    cuts = pd.to_datetime(list(neuron.domain_.features[0].thresholds), unit="s", utc=True)
    moments = pd.Series([*cuts, *(cuts - timedelta(microseconds=1)), None])
    check_exports(neuron, column(moments))
    check_exports(neuron, column(moments.dt.tz_localize(None)))
    check_exports(neuron, column(moments.dt.tz_convert("America/St_Johns")), databases=[in_sqlite])
    texts = ["2000-01-01", "1999-12-31T23:59Z", "2000-01-01 05:29:59+05:30", "1900-03-01 00:00+00"]
    texts += ["2000-02-30", "1900-02-29", "2000-13-01", "2000-01-01 24:00", "soon", "", "20000101"]
    check_exports(neuron, column([*texts, "2000-01", " 2000-01-01"]), may_be_null=[12])
    check_python(neuron, [{"x": x} for x in (date(2000, 1, 1), np.datetime64(0, "ns"), pd.NaT, 5)])


COMMON = ["Cork", "New  York", "Évry", "Straße", "istanbul", "O'Neil", "..."] * 60
POOLS = {
    "none": [],
    "closed": ["a secret", "Hidden's"] * 2,
    "open": [f"a secret {letter}" for letter in "abcdefgh"],
}


@pytest.mark.parametrize("unknown", ["error", "most_common"])
@pytest.mark.parametrize("pool", POOLS)
def test_spellings_and_pools(pool, unknown):
    neuron = card_for(COMMON + POOLS[pool], unknown=unknown)
    known = [*COMMON[:7], " CORK. ", "\ufeffCo\u200brk\t", "new\u00a0york", "évry", "STRASSE"]
    known += [*POOLS[pool][:2], "A  SECRET.", "Paris", "(other)", "", " ", None]
    hard = [
        "E\u0301vry",
        "ÉVRY",
        "\uff23ork",
        "İSTANBUL",
        "straße",
        "São Paulo",
        "東京",
        ".",
        "x" * 50,
    ]
    answers = check_exports(neuron, column(hard + known), may_be_null=range(len(hard)))
    refuses_paris = answers[len(hard) + known.index("Paris")] is None
    assert refuses_paris == (unknown == "error" and pool != "open")
    for export in (ew.to_sql(neuron), ew.to_python(neuron)):
        assert "secret" not in export.lower()
        assert "hidden" not in export.lower()


def test_the_databases_own_sha256_gives_the_same_answers():
    rare = ["a", "b" * 15, "c" * 16, "d" * 39, "~ {odd} \\ ", "e" * 40, "são tomé"]
    neuron = card_for(["Cork", "Quay"] * 150 + rare * 2)
    X = column([*rare, "new"])
    answers = check_exports(neuron, X, may_be_null=[5, 6])
    assert [answer is None for answer in answers] == [False] * len(rare) + [True]
    check_sql(in_duckdb(ew.to_sql(neuron, dialect="duckdb"), X), answers)


def test_labels_that_an_old_file_lists_as_text_stay_out():
    feature = Categorical("x", ("Cork", "Quay"), other=True, lookalikes=("CoRK",))
    neuron = card_on(ew.Domain((feature,)))
    check_exports(neuron, column(["Cork", "quay", "Sand", "CoRK", "cork"]), may_be_null=[3, 4])
    assert "CoRK" not in ew.to_python(neuron) + ew.to_sql(neuron)


@pytest.mark.parametrize("unknown", ["error", "other"])
def test_numerals_as_labels(unknown):
    labels = ["02134", "250.00", "0.7", "-3", "7", "007", "True", "2021-03-01"] * 60 + ["0099"] * 2
    neuron = card_for(labels, categorical=["x"], unknown=unknown)
    check_exports(neuron, column([2134, 250, -3, 7, 1, 99, 5]))
    check_exports(neuron, column([2134.0, 0.7, float(np.float32(0.7)), 0.25]), may_be_null=[2, 3])
    check_exports(neuron, column([True, False]))
    check_exports(neuron, column(pd.to_datetime(["2021-03-01"])))
    texts = ["7", "07", "+2134", "2.5e2", ".70", "2021-03", "007", "2134", "250", "TRUE", "99.0"]
    check_exports(neuron, column(texts), may_be_null=range(6))


@pytest.mark.parametrize("unknown", ["error", "most_common"])
def test_flags_and_groups(unknown):
    X = pd.DataFrame({"a": [0, 1, 1], "b": [1, 0, 0], "c": [True, False, True]})
    neuron = card_on(ew.Encoder(groups={"g": ["a", "b"]}, unknown=unknown).fit(X).domain_)
    check_exports(neuron, X)
    odd = pd.DataFrame({"a": [1, 1, None, 2, 0], "b": [1, 0, 1, 0, 1], "c": [1, 3, 0, 0, None]})
    assert (check_exports(neuron, odd) == [None] * 5) == (unknown == "error")


@pytest.mark.parametrize("dtype", [object, "boolean"])
def test_booleans_with_gaps(dtype):
    neuron = card_for(pd.Series([True, False, None] * 10, dtype=dtype))
    answers = check_exports(neuron, column([True, False, None], dtype))
    assert len({answer[1] for answer in answers}) == 3
    check_exports(neuron, column([1, 0, np.nan, 0.5, -1, 2, np.inf]))
    check_exports(neuron, column(["x", ".", "-", "2020-01-01"]))


@pytest.mark.parametrize("unknown", ["error", "most_common"])
@pytest.mark.parametrize("words", [["Yes", "No"], ["t", "f"], ["Y", "N"]])
def test_words_that_the_database_loaded_as_booleans(words, unknown):
    neuron = card_for([*words, "maybe", "maybe", None] * 10, unknown=unknown)
    answers = check_exports(neuron, column([*words, None, "true", "false"]))
    query = ew.to_sql(neuron)
    check_sql(in_duckdb(query, column([True, False, None], "boolean")), answers[:3])
    check_sql(in_duckdb(query, column([None], float)), answers[2:3])


@pytest.mark.parametrize(
    ("labels", "loaded"),
    [
        (["09:00", "10:30"], time(10, 30)),
        (["01/02/2020", "12/25/2020"], date(2020, 12, 25)),
        (["yes", "T"], True),
    ],
)
def test_a_label_that_the_database_rewrote_is_not_taken_for_a_new_one(labels, loaded):
    neuron = card_for(labels * 10, categorical=["x"], unknown="most_common")
    assert None not in check_exports(neuron, column([*labels, "new"]))
    check_sql(in_duckdb(ew.to_sql(neuron), column([loaded])), [None])


AWKWARD = st.lists(
    st.sampled_from([*"'\"\\;%?{}[]`#\n é名", "--", "/*", '"""', "$1", ":a", "DROP", "r.", "bin"]),
    min_size=1,
    max_size=5,
).map("".join)


@settings(max_examples=12)
@given(st.lists(AWKWARD, min_size=10, max_size=10, unique=True), st.sampled_from([2, 3]))
def test_awkward_names_stay_data(texts, classes):
    labels = [f"{text}{i}x" for i, text in enumerate(texts[:3])]
    X = pd.DataFrame({texts[3]: labels * 2, texts[4]: [1.5, 2.5, None] * 2, texts[5]: [0, 1] * 3})
    neuron = card_on(ew.Encoder().fit(X).domain_, texts[6 : 6 + classes])
    answers = check_python(neuron, X.to_dict("records"))
    assert None not in answers
    for run in (in_sqlite, in_duckdb):
        result = run(ew.to_sql(neuron, texts[9], keep=texts[5]), X, texts[9])
        check_sql(result, answers)
        assert result.iloc[:, 0].tolist() == [0, 1] * 3


def test_the_module_runs_without_any_package(tmp_path):
    X, _ = loans(40)
    neuron = card_on(ew.Encoder().fit(X).domain_)
    (tmp_path / "card.py").write_text(ew.to_python(neuron), encoding="utf-8")
    script = "import card, json, sys; print(json.dumps([*map(card.predict, json.load(sys.stdin))]))"
    rows = X.to_json(orient="records", date_format="iso")
    command = [sys.executable, "-S", "-E", "-c", script]
    printed = subprocess.check_output(command, input=rows, cwd=tmp_path, text=True)
    assert json.loads(printed) == neuron.predict(X).tolist()


def test_a_bare_neuron_has_no_probability_and_an_empty_card_still_answers():
    neuron = ew.Neuron([0, 0], 0)
    result = in_sqlite(ew.to_sql(neuron, reason_codes=0), column([1, 2]))
    assert result.to_dict("list") == {"prediction": [1, 1], "score": [0, 0]}
    assert "predict_proba" not in module_of(neuron)
    assert module_of(neuron)["predict"]({}) == 1


def test_what_cannot_be_exported_is_refused(poster):
    twins = card_on(ew.Encoder().fit(pd.DataFrame({"a": [0, 1], "A": [1, 0]})).domain_)
    nul = ew.Domain((replace(Binned("x", (1.0,)), name="a\0"),))
    for call, message in [
        (lambda: ew.to_sql(twins), "cannot tell the columns"),
        (lambda: ew.to_sql(card_on(nul)), "NUL"),
        (lambda: ew.to_sql(poster, keep="Score"), "keep names"),
        (lambda: ew.to_sql(poster, "ew_rows"), "start with ew_"),
        (lambda: ew.to_sql(poster, dialect="oracle"), "dialect must be"),
        (lambda: ew.to_python(poster, reason_codes=-1), "reason_codes must be"),
        (lambda: ew.to_python(ew.Neuron([0.5], 0.2)), "round_weights"),
        (lambda: ew.to_python(ew.Neuron([[1, 2]], 1)), "images"),
        (lambda: ew.to_python(ew.BudgetedNeuron()), "not fitted"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        in_sqlite(ew.to_sql(poster), column([1]))
