import gc
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from functools import partial
from pathlib import Path

import ipywidgets
import numpy as np
import pytest
import scipy.optimize
from loans import loans

import expwidgets as ew
from expwidgets import progress

X, y = loans(300)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_work_past_each_limit_is_refused_under_caps_on_memory_and_time():
    script = Path(__file__).with_name("past_the_limits.py")
    lines = subprocess.check_output([sys.executable, script], text=True).splitlines()
    assert len(lines) > 20
    assert [line for line in lines if not line.endswith("\trefused")] == []


def long_calls():
    rng = np.random.default_rng(0)
    rows, labels = rng.random((20_000, 300)) < 0.5, np.arange(20_000) % 100
    many = ew.Explainer(ew.Neuron(rng.integers(-3, 4, (10, 300)), np.zeros(10, int)))
    net = ew.ExpDNNClassifier(epochs=0, early_stopping=False, sparsity=0).fit(rows[:, :24], labels)
    return {
        "fit": partial(ew.BudgetedNeuron().fit, rows, labels),
        "cross-validation": partial(ew.BudgetedNeuronCV().fit, rows, labels),
        "path": partial(ew.budget_path, rows, labels),
        "compile": partial(ew.compile, net, 0),
        "reasons": partial(many.sufficient_per_row, rows),
        "report": partial(many.report, rows),
    }


def test_long_calls_show_a_line_and_stop_at_an_interrupt(monkeypatch):
    calls, shown = long_calls(), []

    def interrupt_at_first_sight(line, text):
        shown.append(text)
        if len(shown) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.3)
    monkeypatch.setattr(progress._Line, "_show", interrupt_at_first_sight)
    for name, call in calls.items():
        shown.clear()
        with pytest.raises(KeyboardInterrupt):
            call()
        assert (bool(shown[0]), shown[-1]) == (True, ""), name


def test_an_interrupt_does_not_wait_for_the_solver(monkeypatch):
    released, finished = threading.Event(), []

    def stuck(*_, **__):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(released.wait(30))

    monkeypatch.setattr(scipy.optimize, "milp", stuck)
    with pytest.raises(KeyboardInterrupt):
        ew.Explainer(ew.Neuron([1] * 20, 10)).sufficient([1] * 20, costs=range(1, 21))
    assert not finished
    released.set()


def test_refits_and_redraws_leave_nothing_behind():
    X, y = ew.datasets.poster_example()
    model = ew.BudgetedNeuron(5, "naive_bayes")
    view = ew.ReasonView(model.fit(X, y), X, y)

    def memory_after(rounds):
        for i in range(rounds):
            circuit = ew.compile(model.set_params(budget=1 + i % 9).fit(X, y))
            assert circuit.sdd.global_model_count() == circuit.count()
            ew.WeightBars(model).close()
            view.row = i % 100
            view.draw({0: i % 2})
        gc.collect()
        return tracemalloc.get_traced_memory()[0], len(ipywidgets.widgets.widget._instances)

    tracemalloc.start()
    before, after = memory_after(50), memory_after(500)
    tracemalloc.stop()
    assert after[0] - before[0] < 200_000
    assert after[1] == before[1]


def interrupted(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("model", "last_step"),
    [
        (ew.BudgetedNeuron(8), "budgeted.encoded_rows.Training.solve"),
        (ew.BudgetedNeuronCV([3, 8], cv=2), "budgeted.encoded_rows.Training.solve"),
        (ew.ExpDNNClassifier(random_state=0), "expdnn.fitting.Fitting.module"),
    ],
)
def test_a_failed_fit_or_save_leaves_the_earlier_one_whole(model, last_step, monkeypatch, tmp_path):
    ew.save(model.fit(X, y), path := tmp_path / "model.json")
    stored, other = path.read_bytes(), (X[["age", "port"]], X.age > 40)
    with pytest.raises(ValueError, match="class"):
        model.fit(other[0], [1] * len(X))
    with monkeypatch.context() as patch:
        patch.setattr(f"expwidgets.estimators.{last_step}", interrupted)
        patch.setattr(os, "fsync", interrupted)
        with pytest.raises(KeyboardInterrupt):
            model.fit(*other)
        with pytest.raises(KeyboardInterrupt):
            ew.save(ew.Neuron([1], 1), path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], stored)
    ew.save(model, path)
    assert path.read_bytes() == stored


def test_a_column_with_no_common_category_still_fits():
    model = ew.BudgetedNeuron(categorical=["id"]).fit(X.assign(id=range(300)), y)
    assert "pooled 300" in model.notes_["id"]


def test_a_network_interrupted_while_it_ranks_is_kept(monkeypatch):
    whole = ew.ExpDNNClassifier(random_state=0).fit(X, y)
    monkeypatch.setattr("expwidgets.estimators.expdnn.fitting.shifts", interrupted)
    net = ew.ExpDNNClassifier(random_state=0)
    with pytest.raises(KeyboardInterrupt):
        net.fit(X, y)
    assert np.array_equal(net.predict_proba(X), whole.predict_proba(X))
    assert (net.stopped_early_, set(net.ranking_)) == (True, set(whole.ranking_))
