import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from loans import loans

import expwidgets as ew

X, y = loans(100)
MODEL = ew.BudgetedNeuron(4).fit(X, y)


@pytest.fixture
def shell():
    names = {"model": MODEL, "X": X, "y": y, "d": {"X test": X[:50], "# y;": y[:50]}}
    shell = InteractiveShell.instance(user_ns=names)
    shell.extension_manager.load_extension("expwidgets")
    yield shell
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    "line",
    [
        "model X[:50] y[:50]  # the bank's card, (so far",
        "model X[:50] y[:50];",
        "model, X[:50], y[:50] ; # a comment",
        "model X.iloc[:50, :] y.iloc[: 25 * 2]",
        "model d[\"X test\"] d['# y;']",
        "model X[:50] (y[:50])",
        "model, X.head(50) y = y[:50]",
        "model X[:50] if len(X) else None y[:50]",
    ],
)
def test_explain_reads_its_line_as_python_would(shell, line):
    shown = shell.run_cell(f"%explain {line}").result
    assert repr(shown) == repr(ew.explain(MODEL, X[:50], y[:50]))


@pytest.mark.parametrize("line", ["", "# only a comment", "model X[:50", "model X ="])
def test_a_line_that_cannot_be_read_gets_the_usage(shell, line):
    with pytest.raises(UsageError, match="Write: %explain model X y"):
        shell.run_line_magic("explain", line)
