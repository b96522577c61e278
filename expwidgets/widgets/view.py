"""A view is frozen data with three renderers: a TypeScript bundle, `plot(ax)` and text."""

import base64
import hashlib
import io
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

import anywidget
import numpy as np
import traitlets
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..data.arrays import Array
from ..data.wording import listing
from ..files import write_whole
from ..progress import working
from . import export
from .drawing import PALETTE

_PICTURE_DPI = 96
_PICTURES = ("png", "svg", "pdf")
_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
_embedded, _static = ContextVar("embedded", default=False), threading.Event()


def set_static(on: bool = True) -> None:
    """Show views as their picture and text alone, for notebooks that are meant to be read."""
    (_static.set if on else _static.clear)()


@contextmanager
def embedded() -> Iterator[None]:
    """Views made in here are parts of another, and connect to the browser only if shown alone."""
    token = _embedded.set(True)
    try:
        yield
    finally:
        _embedded.reset(token)


class Picture(Protocol):
    @property
    def figure_size(self) -> tuple[float, float]:
        """The static picture's size in inches."""

    def plot(self, ax: Axes) -> None: ...


class ViewData(Picture, Protocol):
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

    def open(self) -> None:
        if not _embedded.get():
            super().open()

    @property
    def model_id(self) -> Any:
        if self.comm is None and self._repr_mimebundle_ is not None:
            super().open()
        return super().model_id

    @property
    def shared_keys(self) -> list[str]:
        """The traits that this view's TypeScript reads."""
        inherited = anywidget.AnyWidget.class_trait_names()
        return [
            key for key in self.keys if key not in (*inherited, "_esm", "_css", "_anywidget_id")
        ]

    def _state_to_share(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*self.shared_keys, "_esm", "_css")}

    def _offline(self, rows: Any) -> tuple[dict[str, Any], dict[str, list[Any]], int]:
        """What an HTML file holds: the state, each frame trait per row, and how many rows."""
        return self._state_to_share(), {}, 0

    def _picture_data(self, rows: Any) -> Picture:
        if rows is not None:
            raise ValueError("only a ReasonView draws several rows. Here, only HTML takes rows.")
        return self.data

    def plot(self, ax: Axes | None = None, rows: Any = None) -> Axes:
        """Draw the view as it stands on a matplotlib axis, or on a new pyplot figure.

        With `rows`, as in `save`, a ReasonView of images draws a sheet of the first 40.
        """
        data = self._picture_data(rows)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=data.figure_size, layout="constrained").add_subplot()
        data.plot(ax)
        return ax

    def _picture(self, kind: str, dpi: int, rows: Any = None) -> bytes:
        from matplotlib import font_manager, style

        installed = font_manager.fontManager.get_font_names()
        fonts = ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]
        settings: Any = ["default", {"font.family": fonts, "svg.fonttype": "none"}]
        with style.context(settings), io.BytesIO() as buffer, warnings.catch_warnings():
            # Which glyphs are missing depends on the machine, and nbval would compare the warning.
            warnings.filterwarnings("ignore", "Glyph")
            data = self._picture_data(rows)
            figure = Figure(data.figure_size, dpi)
            FigureCanvasAgg(figure)
            data.plot(figure.add_subplot())
            # A figure that held the engine would be drawn twice.
            ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12).execute(figure)
            figure.savefig(buffer, format=kind, dpi=dpi)
            return buffer.getvalue()

    @working("Saving")
    def save(self, path: str | os.PathLike[str], rows: Any = None) -> None:
        """Save the view as it stands to a .png, .svg, .pdf or .html file.

        HTML works offline. It holds the row on screen and no other, unless `rows` lists positions
        or names an order, such as "mistakes". A picture of those rows is a sheet of images.
        """
        target = Path(path)
        kind = target.suffix.lower().removeprefix(".")
        if kind not in ("html", *_PICTURES):
            raise ValueError(
                f"cannot save {target.name!r}. End the name in .png, .svg, .pdf or .html."
            )
        if kind == "html":
            write_whole({target: export.page(type(self).__name__, *self._offline(rows))})
        else:
            write_whole({target: self._picture(kind, 200, rows)})

    def __repr__(self) -> str:
        return self.data.text()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        shown: Any = (
            ({"text/plain": repr(self)}, {})
            if _static.is_set()
            else super()._repr_mimebundle_(**kwargs)
        )
        data, metadata = shown
        data["image/png"] = base64.b64encode(self._picture("png", _PICTURE_DPI)).decode()
        return data, metadata

    def close(self) -> None:
        if "layout" in self._trait_values:
            self.layout.close()
        super().close()


class PerClassView(View):
    """A view that shows one class at a time where a neuron has more than two."""

    _labels: list[Any]
    _class_names = traitlets.List(traitlets.Unicode()).tag(sync=True)
    class_index = traitlets.CInt().tag(sync=True)

    def __init__(self, labels: list[Any], label: Any, **traits: Any) -> None:
        self._labels = labels
        position = self._position(label)
        payload, names = self._payload_of(position), list(map(str, labels))
        super().__init__(_payload=payload, _class_names=names, class_index=position, **traits)
        self.observe(self._show_class, "class_index")

    def _payload_of(self, position: int) -> dict[str, Any]:
        raise NotImplementedError

    def _position(self, label: Any) -> int:
        if label is not None and label not in self._labels:
            choice = f"one of {listing(self._labels, 10)}" if self._labels else "left out here"
            raise ValueError(f"label must be {choice}, not {label!r}.")
        return 0 if label is None else self._labels.index(label)

    @property
    def label(self) -> Any:
        """The class on show, or None where the model has one set of weights."""
        return self._labels[self.class_index] if self._labels else None

    @label.setter
    def label(self, label: Any) -> None:
        self.class_index = self._position(label)

    @traitlets.validate("class_index")
    def _among_the_classes(self, proposal: Any) -> int:
        if not 0 <= proposal.value < max(1, len(self._labels)):
            raise ValueError(f"the model has no class number {proposal.value}.")
        return proposal.value

    def _show_class(self, change: Any) -> None:
        self._payload = self._payload_of(change.new)
