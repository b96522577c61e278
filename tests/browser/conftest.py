import os
from contextlib import ExitStack

import pytest
from jupyterlab_driver import NoBrowserError, Notebook, chromium, jupyterlab


@pytest.fixture(scope="package")
def browser():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(chromium())
        except NoBrowserError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as details:
        yield details


@pytest.fixture(scope="module")
def _notebook(browser, server):
    notebook = Notebook(browser, server)
    notebook.run(
        "import numpy as np, pandas as pd, expwidgets as ew\n"
        "d = ew.datasets.mnist(0, 1)\n"
        "neuron = ew.BudgetedNeuron(20, 'naive_bayes').fit(d.X_train, d.y_train)"
    )
    yield notebook
    notebook.close()


@pytest.fixture
def notebook(_notebook):
    """A notebook in which `d` is the zeros and ones, and `neuron` is fitted on them."""
    yield _notebook
    errors, _notebook.errors[:] = _notebook.errors[:], []
    assert not errors
