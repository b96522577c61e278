"""Each call of the sweep in this checkout and in another, as a ratio of their CPU times.

python benchmarks/side_by_side.py OTHER_CHECKOUT [--inputs table] [--sizes usual] [--only PATTERN]

Each checkout has a process of its own. They take turns, and each call's best time counts.
"""

import argparse
import inspect
import multiprocessing
import re
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from timing import table

SECONDS_PER_CALL = 0.4
FEWEST_TURNS, MOST_TURNS = 2, 40


def enter(checkout):
    """Make a worker import the package and the calls from a checkout."""
    sys.path[:0] = [str(checkout), str(checkout / "benchmarks")]
    warnings.simplefilter("ignore")


def call_names():
    from sweep_calls import CALLS

    return list(CALLS)


@cache
def job(kind, size, folder):
    from sweep import job_of

    return job_of(kind, size, Path(tempfile.mkdtemp(dir=folder)))


def cpu_seconds(name, kind, size, folder):
    """None if the call is refused."""
    from sweep_calls import CALLS

    import expwidgets as ew

    call = CALLS[name]
    parameters = inspect.signature(call).parameters
    try:
        arguments = [getattr(job(kind, size, folder), parameter) for parameter in parameters]
        start = time.process_time()
        call(*arguments)
    except ew.TooLargeError:
        return None
    return time.process_time() - start


def compared(workers, name, *case):
    best = [float("inf")] * 2
    spent = 0
    for turn in range(MOST_TURNS):
        seconds = [worker.submit(cpu_seconds, name, *case).result() for worker in workers]
        if None in seconds:
            return f"`{name}`", "", "", "refused in one"
        best = list(map(min, best, seconds))
        # The first turn loads libraries.
        spent += sum(seconds) if turn else 0
        if turn + 1 >= FEWEST_TURNS and spent > SECONDS_PER_CALL:
            break
    other, this = best
    return f"`{name}`", f"{1000 * other:.2f}", f"{1000 * this:.2f}", f"{this / other:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--inputs", nargs="+", default=["table", "images"])
    parser.add_argument("--sizes", nargs="+", default=["small", "usual"])
    parser.add_argument("--only", default="", help="a pattern that the calls' names must match")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    checkouts = options.other.resolve(), Path(__file__).resolve().parents[1]
    workers = [ProcessPoolExecutor(1, context, enter, [checkout]) for checkout in checkouts]
    theirs, ours = (worker.submit(call_names).result() for worker in workers)
    names = [name for name in ours if name in theirs and re.search(options.only, name)]
    with tempfile.TemporaryDirectory() as folder:
        for kind in options.inputs:
            for size in options.sizes:
                rows = (compared(workers, name, kind, size, folder) for name in names)
                table([f"{kind}, {size}", "Other, ms", "This, ms", "Ratio"], rows)
