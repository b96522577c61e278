"""A progress bar that appears once work has run for a second, and leaves nothing behind."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

DELAY_SECONDS = 1.0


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


@contextmanager
def progress(
    steps: Iterable[T], label: str, unit: str, show: bool = True, total: int | None = None
) -> Iterator[Iterable[T]]:
    """Yield `steps`, wrapped so that iterating over them moves the bar."""
    from tqdm import tqdm

    with _CellLine() as line:
        target = {"file": line, "ncols": 80, "position": 0} if _in_kernel() else {}
        with tqdm(
            steps,
            label,
            total,
            unit=unit,
            delay=DELAY_SECONDS,
            leave=False,
            disable=not show,
            **target,
        ) as bar:
            yield bar
