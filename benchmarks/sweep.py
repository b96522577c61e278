"""The time and peak memory of every public function and view: on a small input, on a usual one,
and on the usual one with ten times its rows, features, budget or classes. It needs Linux.

python benchmarks/sweep.py [--inputs table images] [--sizes usual rows] [--only PATTERN]
"""

import argparse
import ctypes
import gc
import inspect
import multiprocessing
import re
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from sweep_calls import CALLS, Job, made_images, made_table
from timing import table, timed

import expwidgets as ew
from expwidgets import progress

INPUTS = {"table": (made_table, 6, 30), "images": (made_images, 54, 600)}
SIZES = ["small", "usual", "rows", "features", "budget", "classes"]
# These do no work of their own.
UNTIMED = {"TooLargeError", "NoReasonError", "UndecidedError", "set_static"}
UNTIMED |= {"Engine", "Box", "Witness", "UNKNOWN", "unpickle"}
# These have benchmarks of their own: trees.py, networks.py and export_agreement.py.
UNTIMED |= {"wrap", "WrappedModel", "to_sql", "to_python"}
STARTS = {
    "Python alone": "",
    "`import expwidgets`": "import expwidgets",
    "A first digit explained": "import expwidgets as ew; d = ew.datasets.mnist(3, 8)\n"
    "ew.Explainer(ew.BudgetedNeuron().fit(d.X_train, d.y_train)).sufficient(d.X_test[0])",
    "And drawn": "import expwidgets as ew; d = ew.datasets.mnist(3, 8)\n"
    "ew.ReasonView(ew.BudgetedNeuron().fit(d.X_train, d.y_train), d.X_test)._repr_mimebundle_()",
}


def job_of(kind, size, folder):
    make, few, usual = INPUTS[kind]
    shape = {"rows": 5000, "features": usual, "budget": 30, "classes": 2}
    if size == "small":
        shape = {"rows": 500, "features": few, "budget": 8, "classes": 2}
    elif size in shape:
        shape[size] *= 10
    return Job(*make(shape["rows"], shape["features"], shape["classes"]), shape["budget"], folder)


def megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measured(call):
    """A call's time, and how far the process's memory rose above where it stood."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")

    def outcome():
        try:
            call()
        except ew.TooLargeError:
            return "refused in "
        return ""

    refused, seconds = timed(outcome)
    shown = f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"
    return f"{refused}{shown}, {max(0, megabytes('VmHWM') - before):.0f}"


def column(kind, size, names):
    """One input's cells, in a process of its own. A run on the small input loads the libraries."""
    warnings.simplefilter("ignore")
    progress.DELAY_SECONDS = 1e6
    for own in ("small", size):
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            job = job_of(kind, own, Path(folder))
            for call in map(CALLS.get, names):
                try:
                    needs = [getattr(job, name) for name in inspect.signature(call).parameters]
                    cells.append(measured(partial(call, *needs)))
                except ew.TooLargeError:
                    cells.append("no circuit")
    return cells


def start_up(code):
    command = [sys.executable, "-c", f"{code}\nimport sys; assert 'torch' not in sys.modules"]
    return f"{timed(partial(subprocess.run, command, check=True), repeats=5)[1]:.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--only", default="", help="a pattern that the calls' names must match")
    options = parser.parse_args()
    untimed = set(ew.__all__) - UNTIMED - {re.match(r"\w+", name)[0] for name in CALLS}
    assert not untimed, f"CALLS lacks {untimed}"
    names = [name for name in CALLS if re.search(options.only, name)]
    if not options.only:
        table(["Start", "Time"], ((name, start_up(code)) for name, code in STARTS.items()))
    header = [size if size in SIZES[:2] else f"10× {size}" for size in options.sizes]
    for kind in options.inputs:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            columns = [pool.submit(column, kind, size, names).result() for size in options.sizes]
        rows = zip((f"`{name}`" for name in names), *columns, strict=True)
        table([f"Time, MB: {kind}", *header], rows)
