import re
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import nbformat
import pytest
from brute_force import every_input, models
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from loans import loans

import expwidgets as ew
from expwidgets import testing

ROOT = Path(__file__).parents[1]
X, y = loans()
MODEL, SMALLER = (ew.BudgetedNeuron(budget).fit(X, y) for budget in (6, 1))


def test_each_assertion_passes_a_true_claim_and_fails_its_false_twin(tmp_path):
    ew.save(MODEL, tmp_path / "model.json")
    change = ew.compare(MODEL, SMALLER, X)
    domain_share = change.disagreements / change.total
    reason = ew.Explainer(MODEL).sufficient(X.iloc[0])
    other_class = next(label for label in MODEL.classes_ if label != reason.prediction)
    same = partial(testing.assert_same_decisions, MODEL, SMALLER)
    for claim, true, false in [
        (
            lambda model: testing.assert_same_decisions(model, tmp_path / "model.json"),
            MODEL,
            SMALLER,
        ),
        (lambda share: same(X=X, max_row_share=share), change.row_share, change.row_share - 1e-6),
        (lambda share: same(max_domain_share=share), domain_share + 1e-9, domain_share - 1e-9),
        (lambda names: testing.assert_ignores(SMALLER, names), ["port", "income"], ["port", "age"]),
        (lambda rising: testing.assert_monotone(MODEL, "owner", rising), True, False),
        (partial(testing.assert_reason_holds, MODEL, reason), reason.prediction, other_class),
        (partial(testing.assert_ranking, SMALLER), ["age >= 40"], ["owner"]),
    ]:
        claim(true)
        with pytest.raises(AssertionError):
            claim(false)


def page_code(name, containing=""):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    return next(
        code for code in re.findall(r"```python\n(.*?)```", text, re.S) if containing in code
    )


def notebook_code():
    cells = nbformat.read(ROOT / "notebooks" / "guard.ipynb", 4).cells
    return "\n".join([cell.source for cell in cells if cell.cell_type == "code"][:2])


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        (page_code("testing.md"), ".fit(X, y)", ".fit(X, X.x3)"),
        ("blind = MODEL\n" + page_code("score-card.md", "assert_same"), "MODEL", "SMALLER"),
        (notebook_code(), '"budget": 8', '"budget": 2'),
    ],
    ids=["testing", "score-card", "guard"],
)
def test_an_example_pasted_as_printed_guards(code, old, new, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"ew": ew, "MODEL": MODEL, "SMALLER": SMALLER, "X_test": X}
    exec(code, dict(names))
    (approved,) = tmp_path.iterdir()
    saved = approved.read_bytes()
    with pytest.raises(AssertionError, match="The models differ"):
        exec(code.replace(old, new), dict(names))
    assert approved.read_bytes() == saved
    exec(code, dict(names))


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
