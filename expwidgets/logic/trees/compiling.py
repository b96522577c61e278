"""How the inner loops are compiled. They allocate nothing, which also keeps compiling short."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from .extra import library

numba = library("numba")

Records: TypeAlias = Any
"""A structured array. Compiled code reads the fields of its Records as attributes."""
Record: TypeAlias = Any

Function = TypeVar("Function", bound=Callable[..., object])

whole = cast(Callable[[object], int], np.int64)
"""Makes a constant or a narrow integer an int64. numba compiles a callee again for each type."""

_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "no_rewrites": True,
}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*_loops.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:8]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes so many objects that Python would search them for garbage again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compiled(function: Function) -> Function:
    """A loop that Python calls. Its machine code is kept on disk where that is possible."""
    # numba's cache misses an edit to a callee in another file, but it does go by this name.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher.compile = _collector_paused()(dispatcher.compile)
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A loop that only compiled code calls."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))
