import io
import sys
import threading
import types

import joblib
import pytest

from expwidgets import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def work(monkeypatch):
    """A call that lasts until its line has been drawn. An error in the thread fails it."""
    drawn, show = threading.Event(), progress._Line._show

    def show_and_tell(line, text):
        show(line, text)
        drawn.set()

    def call(meanwhile=lambda: None):
        with progress.working("Fitting"):
            meanwhile()
            drawn.clear()
            assert drawn.wait(10)

    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.01)
    monkeypatch.setattr(progress._Line, "_show", show_and_tell)
    return call


def test_a_terminal_gets_a_line_that_is_wiped(work, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    work()
    first, *_, last, end = sys.stderr.getvalue().split("\r")
    assert first.startswith("Fitting: 00:")
    assert (last, end) == (" " * 80, "")


def test_a_redirected_stderr_stays_empty(work, capfd):
    work()
    assert capfd.readouterr() == ("", "")


def test_a_program_without_stderr_prints_nothing(work, capfd, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    work()
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("module", ["IPython", "joblib"])
def test_a_half_imported_library_does_no_harm(module, work, monkeypatch):
    def begin_import():
        monkeypatch.setitem(sys.modules, module, types.ModuleType(module))

    monkeypatch.setattr(sys, "stderr", Terminal())
    work(meanwhile=begin_import)
    work()
    assert sys.stderr.getvalue().count("Fitting") >= 2


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize("backend", ["sequential", "threading", "multiprocessing", "loky"])
def test_every_joblib_backend_gives_the_results_in_order(backend, n_jobs):
    tasks = (joblib.delayed(pow)(2, exponent) for exponent in range(5))
    with joblib.parallel_config(backend=backend):
        assert progress.in_parallel(tasks, 5, n_jobs, "Raising", "power") == [1, 2, 4, 8, 16]
