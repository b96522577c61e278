"""A view is frozen data with three renderers: a TypeScript bundle, `plot(ax)` and text."""

import base64
import hashlib
import io
import os
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

import anywidget
import numpy as np
import traitlets
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..data.table import Array
from .drawing import PALETTE

_PICTURE_DPI = 96


class ViewData(Protocol):
    @property
    def figure_size(self) -> tuple[float, float]:
        """The static picture's size in inches."""

    def plot(self, ax: Axes) -> None: ...

    def text(self) -> str:
        """The findings, which nbval compares: nothing that differs between runs or machines."""


def bundle(name: str) -> Any:
    """A trait that holds a built file. Given a path, anywidget would keep every widget alive."""
    text = (files("expwidgets") / "static" / name).read_text(encoding="utf-8")
    return traitlets.Unicode(text).tag(sync=True)


def pack(array: Any, dtype: str) -> dict[str, Any]:
    """An array as the browser reads it: one binary buffer."""
    cast = np.asarray(array).astype(dtype, casting="unsafe")
    if not np.array_equal(cast, array):
        raise ValueError(f"these numbers are too large to show: they do not fit in {dtype}.")
    return {"dtype": dtype, "buffer": cast.tobytes()}


def digest(*arrays: Array) -> str:
    """A short fingerprint of whole numbers, the same on every machine."""
    content = b"|".join(np.asarray(array, dtype="<i8").tobytes() for array in arrays)
    return hashlib.sha256(content).hexdigest()[:8]


class View(anywidget.AnyWidget):
    _css = bundle("style.css")
    _palette = traitlets.Dict(PALETTE).tag(sync=True)
    _payload = traitlets.Dict().tag(sync=True)

    @property
    def data(self) -> ViewData:
        """What the view shows now."""
        raise NotImplementedError

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the view as it stands on a matplotlib axis, or on a new pyplot figure."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=self.data.figure_size, layout="constrained").add_subplot()
        self.data.plot(ax)
        return ax

    def _picture(self, kind: str, dpi: int) -> bytes:
        from matplotlib import style

        with style.context("default"), io.BytesIO() as buffer:
            figure = Figure(
                self.data.figure_size, layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12)
            )
            self.plot(figure.add_subplot())
            figure.savefig(buffer, format=kind, dpi=dpi)
            return buffer.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the view as it stands to a .png, .svg or .pdf file."""
        target = Path(path)
        kind = target.suffix.lower().removeprefix(".")
        if kind not in ("png", "svg", "pdf"):
            raise ValueError(f"cannot save {target.name!r}. End the name in .png, .svg or .pdf.")
        target.write_bytes(self._picture(kind, dpi=200))

    def __repr__(self) -> str:
        return self.data.text()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        shown: Any = super()._repr_mimebundle_(**kwargs)
        data, metadata = shown
        data["image/png"] = base64.b64encode(self._picture("png", _PICTURE_DPI)).decode()
        return data, metadata

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()
