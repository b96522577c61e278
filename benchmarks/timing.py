"""How the benchmarks time a call."""

import time


def timed(call, repeats=1):
    """The call's result, and its shortest time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return result, min(times)


def table(header, rows):
    """Print a Markdown table, a row at a time."""
    print("", "| " + " | ".join(map(str, header)) + " |", "|---" * len(header) + "|", sep="\n")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
