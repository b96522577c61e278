"""HiGHS is limited by counts alone, and stays off standard output."""

import platform
import subprocess
import sys

import numpy as np
import pytest
import scipy.optimize

import expwidgets as ew
from expwidgets.logic.neurons import solver

NEAR_TIES = """
import ctypes, threading
import numpy as np, scipy.optimize, expwidgets as ew

def others_print():
    print("from Python", flush=True)
    ctypes.CDLL(None).puts(b"from C")

def milp(*args, solve=scipy.optimize.milp, **options):
    other = threading.Thread(target=others_print)
    other.start()
    other.join()
    return solve(*args, **options)

scipy.optimize.milp = milp
# HiGHS 1.12 prints on these weights, which differ by less than its tolerance.
rng = np.random.default_rng(183)
n = int(rng.integers(14, 40))
weights = rng.integers(-9, 10, (3, n)) * 10**6 + rng.integers(-2, 3, (3, n))
why = ew.Explainer(ew.Neuron(weights, np.zeros(3)))
why.sufficient(rng.integers(0, 2, n), costs=rng.integers(1, 9, n))
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="loads the C library by name")
def test_the_solver_is_quiet_and_other_threads_are_heard():
    result = subprocess.run([sys.executable, "-c", NEAR_TIES], capture_output=True, text=True)
    lines = result.stdout.splitlines()
    assert set(lines) == {"from Python", "from C"}, result.stderr
    assert lines.count("from Python") == lines.count("from C")


def test_larger_programs_get_fewer_nodes_and_no_clock(monkeypatch):
    calls = []

    def milp(prices, options, **_):
        calls.append(options)
        return scipy.optimize.OptimizeResult(x=None, status=1)

    monkeypatch.setattr(scipy.optimize, "milp", milp)
    for size in (20, 20_000, 200_000):
        assert solver.cheapest(np.ones(size), 1, [(np.ones((1, size)), 1, np.inf)]) == (None, False)
    assert [options["node_limit"] for options in calls] == [2000, solver.MAX_WORK // 20_000]
    assert not any("time_limit" in options for options in calls)


def test_a_reason_past_the_limit_still_holds_and_claims_no_more(monkeypatch):
    monkeypatch.setattr(solver, "MAX_COEFFICIENTS", 0)
    why = ew.Explainer(ew.Neuron([1] * 20, 10))
    reason = why.sufficient([1] * 20, costs=range(1, 21))
    assert (len(reason), reason.proven_smallest) == (10, False)
