"""One line that appears once a call has run for a second, and leaves nothing behind."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Task: TypeAlias = tuple[Callable[..., T], tuple[Any, ...], dict[str, Any]]
"""A function and its arguments, as `joblib.delayed` packs them."""

DELAY_SECONDS = 1.0
_TICK_SECONDS = 0.2
_WIDTH = 80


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


def _in_notebook() -> bool:
    # IPython has no get_ipython while it is being imported. In a kernel that import is over.
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython is not None and hasattr(get_ipython(), "kernel")


def _in_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # stderr is None, a bare writer, or closed.
        return False


def _in_worker() -> bool:
    parallel = getattr(sys.modules.get("joblib"), "parallel", None)
    if parallel is None:
        return False
    backend, _ = parallel.get_active_backend()
    return bool(backend.nesting_level)


class _Line:
    """Shows a bar while steps are counted, and a clock in between. A thread keeps it moving."""

    def __init__(self, label: str) -> None:
        self.steps: _Steps | None = None
        self.over = threading.Event()
        self._label = label
        self._start = time.monotonic()
        self._in_notebook = _in_notebook()
        self._display: Any = None

    def _text(self) -> str:
        from tqdm import tqdm

        steps = self.steps
        if steps is None:
            return f"{self._label}: {tqdm.format_interval(time.monotonic() - self._start)}"
        elapsed = time.monotonic() - steps.start
        return tqdm.format_meter(
            steps.done, steps.total, elapsed, _WIDTH, steps.label, unit=steps.unit
        )

    def _show(self, text: str) -> None:
        """Replace the line. A file or a pipe gets nothing, since it would keep every frame."""
        if self._in_notebook:
            self._show_in_notebook(text)
        elif _in_terminal():
            print(text.ljust(_WIDTH), end="\r", file=sys.stderr, flush=True)

    def _show_in_notebook(self, text: str) -> None:
        from IPython.display import display

        # nbval compares streams and displays, but not updates to a display. So the display is
        # empty at the start and at the end, and only the updates hold the line.
        if self._display is None:
            self._display = display({}, raw=True, display_id=True)
        self._display.update({"text/plain": text} if text else {}, raw=True)

    def keep_moving(self) -> None:
        if self.over.wait(DELAY_SECONDS):
            return
        self._show(self._text())
        while not self.over.wait(_TICK_SECONDS):
            self._show(self._text())
        self._show("")


_line: ContextVar[_Line | None] = ContextVar("line", default=None)


@contextmanager
def working(label: str, show: bool = True) -> Iterator[_Line]:
    """Keep a line up while this runs, unless an outer call does. It is a decorator too."""
    outer = _line.get()
    if outer is not None:
        yield outer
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
    """Yield `steps`, wrapped so that iterating moves the bar. Nested steps are not counted."""
    with working(label) as line:
        if line.steps is not None:
            yield steps
            return
        if isinstance(steps, Sized):
            total = len(steps)
        line.steps = _Steps(label, unit, total, time.monotonic())
        try:
            yield line.steps.counting(steps)
        finally:
            line.steps = None


def in_parallel(
    tasks: Iterable[Task[T]], count: int, n_jobs: int | None, label: str, unit: str
) -> list[T]:
    """Run `count` of joblib's delayed calls under a bar, and return their results in order."""
    from joblib import Parallel

    try:
        parallel = Parallel(n_jobs, return_as="generator")
    except ValueError:
        # Some backends, such as "multiprocessing", return all results at once. They get a clock.
        with working(label):
            return Parallel(n_jobs)(tasks)
    with progress(parallel(tasks), label, unit, count) as results:
        return list(results)
