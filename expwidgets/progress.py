"""A progress bar that appears once work has run for a second, and leaves nothing behind."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

DELAY_SECONDS = 1.0
_bar: ContextVar[Any] = ContextVar("bar", default=None)


class _CellLine(io.TextIOBase):
    """One line of a cell's output, rewritten in place.

    nbval compares streams and displays, but not updates to a display. So the display is
    empty at the start and at the end, and the bar lives in the updates.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> int:
        if line := text.strip():
            if self._handle is None:
                from IPython.display import display

                self._handle = display({}, raw=True, display_id=True)
            self._handle.update({"text/plain": line}, raw=True)
        return len(text)

    def close(self) -> None:
        if self._handle is not None:
            self._handle.update({}, raw=True)
            self._handle = None


def _in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _moving(bar: Any, steps: Iterable[T], by: int) -> Iterator[T]:
    for step in steps:
        yield step
        bar.update(by)


@contextmanager
def progress(
    steps: Iterable[T], label: str, unit: str, show: bool = True, total: int | None = None
) -> Iterator[Iterable[T]]:
    """Yield `steps`, wrapped so that iterating over them moves the bar.

    Inside another bar's work they only keep that one's clock running.
    """
    if (outer := _bar.get()) is not None:
        yield _moving(outer, steps, 0)
        return
    from tqdm import tqdm

    options: dict[str, Any] = {
        "delay": DELAY_SECONDS,
        "leave": False,
        "miniters": 0,
        "smoothing": 0,
    }
    with _CellLine() as line:
        target = {"file": line, "ncols": 80, "position": 0} if _in_kernel() else {}
        with tqdm(steps, label, total, unit=unit, disable=not show, **options, **target) as bar:
            token = _bar.set(bar)
            try:
                yield _moving(bar, steps, 1)
            finally:
                _bar.reset(token)


def in_parallel(tasks: Any, count: int, n_jobs: int | None, label: str, unit: str) -> list[Any]:
    """The results of this many of joblib's delayed calls, in order, under a bar."""
    from joblib import Parallel

    with progress(Parallel(n_jobs, return_as="generator")(tasks), label, unit, total=count) as done:
        return list(done)
