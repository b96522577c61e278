"""Keeps HiGHS off standard output. It prints a debugging line with `printf`, whatever its options.

Redirecting file descriptor 1 would also take what other threads print. So only C's `stdout`
variable is pointed at a buffer, which Python's own printing never touches. What other C code
prints meanwhile is passed on afterwards.
"""

import ctypes
import platform
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SOLVER_LINE = re.compile(rb"HighsMipSolverData::.*\n")


class _Diversion:
    """Points C's `stdout` at a buffer for as long as any thread is solving."""

    def __init__(self, symbol: str) -> None:
        self._libc = ctypes.PyDLL(None)
        self._libc.open_memstream.restype = ctypes.c_void_p
        self._stdout = ctypes.c_void_p.in_dll(self._libc, symbol)
        self._original = ctypes.c_void_p()
        self._text = ctypes.c_void_p()
        self._length = ctypes.c_size_t()
        # The stream is never closed, because another thread may be about to write to it.
        stream = self._libc.open_memstream(ctypes.byref(self._text), ctypes.byref(self._length))
        self._buffer = ctypes.c_void_p(stream)
        self._solvers = 0
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._lock:
            if not self._solvers:
                self._original.value = self._stdout.value
                self._stdout.value = self._buffer.value
            self._solvers += 1

    def stop(self) -> None:
        with self._lock:
            self._solvers -= 1
            if self._solvers:
                return
            self._stdout.value = self._original.value
            others = _SOLVER_LINE.sub(b"", self._take_text())
            size = ctypes.c_size_t(len(others))
            self._libc.fwrite(others, ctypes.c_size_t(1), size, self._original)

    def _take_text(self) -> bytes:
        self._libc.flockfile(self._buffer)
        self._libc.fflush(self._buffer)
        text = ctypes.string_at(self._text, self._length.value)
        self._libc.rewind(self._buffer)
        self._libc.funlockfile(self._buffer)
        return text


def _diversion_for_platform() -> _Diversion | None:
    """None on Windows and musl, whose `stdout` cannot be assigned."""
    if platform.system() == "Darwin":
        return _Diversion("__stdoutp")
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        return _Diversion("stdout")
    return None


_diversion = _diversion_for_platform()


@contextmanager
def silenced() -> Iterator[None]:
    """Drop what HiGHS prints inside this block, and nothing else."""
    if _diversion is None:
        yield
        return
    _diversion.start()
    try:
        yield
    finally:
        _diversion.stop()
