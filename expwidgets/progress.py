"""One line that appears once a call has run for a second, and leaves nothing behind."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

DELAY_SECONDS = 1.0
_TICK_SECONDS = 0.2


@dataclass
class _Steps:
    label: str
    unit: str
    total: int | None
    start: float
    done: int = 0

    def counting(self, steps: Iterable[T]) -> Iterator[T]:
        for step in steps:
            yield step
            self.done += 1


class _Line:
    """A bar while steps are being counted, and a clock in between. A thread keeps it moving."""

    def __init__(self, label: str) -> None:
        self.steps: _Steps | None = None
        self.over = threading.Event()
        self._label, self._start = label, time.monotonic()
        self._handle: Any = None

    def _text(self) -> str:
        from tqdm import tqdm

        if (own := self.steps) is None:
            return f"{self._label}: {tqdm.format_interval(time.monotonic() - self._start)}"
        elapsed = time.monotonic() - own.start
        return tqdm.format_meter(own.done, own.total, elapsed, 80, own.label, unit=own.unit)

    def _show(self, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
            print(f"{text:80}", end="\r", file=sys.stderr, flush=True)
            return
        from IPython.display import display

        # nbval compares streams and displays, but not updates to a display. So the display is
        # empty at the start and at the end, and the line lives in the updates.
        self._handle = self._handle or display({}, raw=True, display_id=True)
        self._handle.update({"text/plain": text} if text else {}, raw=True)

    def keep_moving(self) -> None:
        if not self.over.wait(DELAY_SECONDS):
            self._show(self._text())
            while not self.over.wait(_TICK_SECONDS):
                self._show(self._text())
            self._show("")


_line: ContextVar[_Line | None] = ContextVar("line", default=None)


def _in_worker() -> bool:
    joblib = sys.modules.get("joblib")
    return joblib is not None and bool(joblib.parallel.get_active_backend()[0].nesting_level)


@contextmanager
def working(label: str, show: bool = True) -> Iterator[_Line]:
    """Keep a line up while this runs, unless an outer call does. It is a decorator too."""
    if (line := _line.get()) is not None:
        yield line
        return
    line = _Line(label)
    ticker = threading.Thread(target=copy_context().run, args=[line.keep_moving], daemon=True)
    token = _line.set(line)
    try:
        if show and not _in_worker():
            ticker.start()
        yield line
    finally:
        line.over.set()
        _line.reset(token)
        if ticker.is_alive():
            ticker.join()


@contextmanager
def progress(
    steps: Iterable[T], label: str, unit: str, total: int | None = None
) -> Iterator[Iterable[T]]:
    """Yield `steps`, wrapped so that iterating over them moves the bar. The outermost ones do."""
    with working(label) as line:
        if line.steps is not None:
            yield steps
            return
        total = len(steps) if isinstance(steps, Sized) else total
        line.steps = _Steps(label, unit, total, time.monotonic())
        try:
            yield line.steps.counting(steps)
        finally:
            line.steps = None


def in_parallel(tasks: Any, count: int, n_jobs: int | None, label: str, unit: str) -> list[Any]:
    """The results of this many of joblib's delayed calls, in order, under a bar."""
    from joblib import Parallel

    with progress(Parallel(n_jobs, return_as="generator")(tasks), label, unit, count) as done:
        return list(done)
