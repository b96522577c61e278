from contextlib import nullcontext

import pytest
from brute_force import every_input, models
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from loans import loans

import expwidgets as ew
from expwidgets import testing

X, y = loans()
MODEL, SMALLER = (ew.BudgetedNeuron(budget).fit(X, y) for budget in (6, 1))


def test_true_claims_pass(tmp_path):
    ew.save(MODEL, tmp_path / "model.json")
    change = ew.compare(MODEL, SMALLER, X)
    for claim in [
        lambda: testing.assert_same_decisions(MODEL, tmp_path / "model.json"),
        lambda: testing.assert_same_decisions(MODEL, SMALLER, X=X, max_row_share=change.row_share),
        lambda: testing.assert_same_decisions(MODEL, SMALLER, max_domain_share=0.5),
        lambda: testing.assert_ignores(SMALLER, ["port", "income"]),
        lambda: testing.assert_monotone(MODEL, "owner"),
        lambda: testing.assert_reason_holds(MODEL, ew.Explainer(MODEL).sufficient(X.iloc[0])),
        lambda: testing.assert_ranking(SMALLER, ["age >= 40"]),
    ]:
        assert claim() is None


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (lambda: testing.assert_same_decisions(MODEL, SMALLER), "and the reference.*for: .*age"),
        (
            lambda: testing.assert_same_decisions(MODEL, SMALLER, X=X, max_row_share=0.01),
            "1,500 rows",
        ),
        (lambda: testing.assert_ignores(MODEL, "port"), "uses 'port'.*port = Sand.*That input is"),
        (lambda: testing.assert_monotone(MODEL, "age", label="bad"), "not monotone in 'age'"),
        (
            lambda: testing.assert_reason_holds(MODEL, {"age": ">= 40"}, "good"),
            "fails for: 40 <= age",
        ),
        (lambda: testing.assert_ranking(SMALLER, ["owner"]), r"ranking is: age >= 40 \(1\)"),
    ],
)
def test_false_claims_fail_with_a_counterexample(claim, message):
    with pytest.raises(AssertionError, match=message):
        claim()


@given(models(), st.data())
def test_a_reason_holds_just_where_brute_force_says(model, data):
    every, other = every_input(model.domain), data.draw(models(model.domain))
    reason = ew.Explainer(other).sufficient(data.draw(st.sampled_from(list(every))))
    label = data.draw(st.sampled_from(model.classes.tolist()))
    holds = (model.predict(every)[reason.covers(every)] == label).all()
    with nullcontext() if holds else pytest.raises(AssertionError, match="does not force"):
        testing.assert_reason_holds(model, reason, label)


def test_one_input_in_a_huge_domain_is_a_difference():
    a, b = (ew.Neuron([1] * 1200, threshold) for threshold in (1200, 1201))
    with pytest.raises(AssertionError, match="differ on 1 of"):
        testing.assert_same_decisions(a, b, max_domain_share=0)
    with pytest.raises(ValueError, match="needs X"):
        testing.assert_same_decisions(a, b, max_row_share=0.1)


def test_the_extension_loads_and_unloads():
    shell = InteractiveShell.instance(user_ns={"model": MODEL, "X": X, "y": y})
    try:
        node = ew.compile(ew.Neuron([1, 1], 2)).sdd
        shell.extension_manager.load_extension("expwidgets")
        for line in ("model X y", "model, X[:1500], y=y"):
            assert repr(shell.run_line_magic("explain", line)) == repr(ew.explain(MODEL, X, y))
        assert "true on 1 of" in shell.display_formatter.format(node)[0]["text/plain"]
        shell.extension_manager.unload_extension("expwidgets")
        assert shell.find_line_magic("explain") is None
        assert set(shell.display_formatter.format(node)[0]) == {"text/plain"}
    finally:
        InteractiveShell.clear_instance()
