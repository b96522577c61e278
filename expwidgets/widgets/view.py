"""A view is frozen data with three renderers: a TypeScript bundle, `plot(ax)` and text."""

import base64
import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

import anywidget
import numpy as np
import traitlets
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from traitlets.utils.bunch import Bunch

from ..files import write_whole
from ..progress import working
from . import export, pictures
from .drawing import PALETTE, capitalised
from .export import VIEW_TYPE, Snapshot, State
from .pictures import Picture
from .row_choice import AS_SHOWN, RowChoice

Action: TypeAlias = dict[str, Any]
"""One thing that the user did in the browser. Its "kind" says which."""

_OUTPUT_DPI = 96
_FILE_DPI = 200
_NO_REPLY: State = {"revision": 0, "error": None}

_embedded = ContextVar("embedded", default=False)
_static = threading.Event()


def set_static(on: bool = True) -> None:
    """Show views as their picture and text alone, for notebooks that are meant to be read.

    Parameters
    ----------
    on : bool
        False brings the live views back.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.set_static()
    >>> sorted(ew.WeightBars(ew.Neuron([2, -1], 1))._repr_mimebundle_()[0])
    ['image/png', 'text/plain']
    >>> ew.set_static(False)
    """
    if on:
        _static.set()
    else:
        _static.clear()


@contextmanager
def embedded() -> Iterator[None]:
    """Views made in here are parts of another, and connect to the browser only if shown alone."""
    token = _embedded.set(True)
    try:
        yield
    finally:
        _embedded.reset(token)


class ViewData(Picture, Protocol):
    def text(self) -> str:
        """The findings, which nbval compares: nothing that differs between runs or machines."""


def bundle(name: str) -> Any:
    """A trait that holds a built file. Given a path, anywidget would keep every widget alive."""
    return traitlets.Unicode(export.built_file(name)).tag(sync=True)


def pack(array: ArrayLike, dtype: str) -> State:
    """An array as the browser reads it: one binary buffer."""
    cast = np.asarray(array).astype(dtype, casting="unsafe")
    if not np.array_equal(cast, array):
        raise ValueError(f"these numbers are too large to show: they do not fit in {dtype}.")
    return {"dtype": dtype, "buffer": cast.tobytes()}


AnyView = TypeVar("AnyView", bound="View")


def undone_on_error(observer: Callable[[AnyView, Bunch], None]) -> Callable[[AnyView, Bunch], None]:
    """If the observer fails, its trait gets its old value back, and so still tells the truth."""

    @functools.wraps(observer)
    def guarded(view: AnyView, change: Bunch) -> None:
        with view._lock:
            if view._is_undoing:
                return
            try:
                observer(view, change)
            except BaseException:
                # A trait that a constructor sets has no old value.
                if change.old is not None:
                    view._undo(change)
                raise

    return guarded


def _message_of(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return capitalised(str(error)) if isinstance(error, ValueError) else repr(error)


class View(anywidget.AnyWidget):
    """What every view can do: print its findings, plot itself, and be saved."""

    _css = bundle("style.css")
    _palette = traitlets.Dict(PALETTE).tag(sync=True)
    _payload = traitlets.Dict().tag(sync=True)
    """The browser builds the view afresh when this changes."""
    _reply = traitlets.Dict(_NO_REPLY).tag(sync=True)
    """The number of the last request that was answered, and its error if it failed."""
    _is_undoing = False

    def __init__(self, **traits: object) -> None:
        # Messages from the browser may arrive on another thread than the cell's code.
        self._lock = threading.RLock()
        super().__init__(**traits)
        self.on_msg(self._receive)

    @property
    def data(self) -> ViewData:
        """What the view shows now, as plain data."""
        raise NotImplementedError

    # The connection to the browser.

    def open(self) -> None:
        if not _embedded.get():
            super().open()

    @property
    def model_id(self) -> Any:
        if self.comm is None and self._repr_mimebundle_ is not None:
            super().open()
        return super().model_id

    @property
    def _shared_keys(self) -> list[str]:
        """The traits that this view's TypeScript reads."""
        others = {*anywidget.AnyWidget.class_trait_names(), "_esm", "_css", "_anywidget_id"}
        return [key for key in self.keys if key not in others]

    def _act(self, actions: list[Action]) -> None:
        """Do what the user did in the browser since the last reply."""
        raise ValueError(f"unknown action {actions[-1]!r}.")

    def _receive(self, _: object, message: State, buffers: list[bytes]) -> None:
        """Answer a request, even one that fails. ipywidgets would hide the error, and the browser
        would wait for ever."""
        with self._lock, self.hold_sync():
            text = None
            try:
                self._act(message["actions"])
            except (Exception, KeyboardInterrupt) as error:
                text = _message_of(error)
            revision = max(message["revision"], self._reply["revision"] + 1)
            self._reply = {"revision": revision, "error": text}

    def set_state(self, sync_data: State) -> None:
        """Take the traits that the browser has set. An observer's error is shown there."""
        try:
            super().set_state(sync_data)
        except (Exception, KeyboardInterrupt) as error:
            self.send_state([key for key in sync_data if key in self.keys])
            self._reply = {**self._reply, "error": _message_of(error)}

    def _undo(self, change: Bunch) -> None:
        self._is_undoing = True
        try:
            setattr(self, change.name, change.old)
        finally:
            self._is_undoing = False

    # Pictures, files and text.

    @property
    def _view_class_name(self) -> str:
        """The name of the class whose bundle draws this view, which a subclass shares."""
        return next(base.__name__ for base in type(self).__mro__ if "_esm" in vars(base))

    def _snapshot(self, rows: RowChoice) -> Snapshot:
        state = {key: getattr(self, key) for key in self._shared_keys}
        return Snapshot({**state, "_reply": _NO_REPLY})

    def _picture(self, rows: RowChoice) -> Picture:
        if rows is not None:
            raise ValueError("only a ReasonView draws several rows. Here, only HTML takes rows.")
        return self.data

    def plot(self, ax: Axes | None = None, rows: RowChoice = None) -> Axes:
        """Draw the view as it stands.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new pyplot figure.
        rows : index, mask, list or str, optional
            For a ReasonView of images: draw a sheet of the first 40 of these rows, which are
            chosen as in `save`.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import expwidgets as ew
        >>> from matplotlib.figure import Figure
        >>> ax = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0]]).plot(Figure().add_subplot())
        >>> ax.get_title("left")
        'Predicted 1: this feature decides it, whatever the other one is.'
        """
        picture = self._picture(rows)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=picture.figure_size, layout="constrained").add_subplot()
        picture.plot(ax)
        return ax

    @working("Saving")
    def save(self, path: str | os.PathLike[str], rows: RowChoice = None) -> None:
        """Save the view as it stands.

        Parameters
        ----------
        path : str or path
            It ends in .png, .svg, .pdf or .html. HTML works offline.
        rows : index, mask, list or str, optional
            Labels of a frame's index, such as `report.index`, a Boolean mask, positions, or the
            name of an order such as "mistakes". Numbers that could be either labels or positions
            are refused. By default the file holds the row on screen and no other. A picture of
            several rows is a sheet of images.

        Examples
        --------
        >>> import expwidgets as ew
        >>> import pathlib, tempfile
        >>> view = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0], [0, 1], [1, 1]])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "reasons.html")
        ...     view.save(path, rows=[0, 2])
        ...     "This file holds 2 rows" in path.read_text(encoding="utf-8")
        True
        """
        target = Path(path)
        file_format = target.suffix.lower().removeprefix(".")
        if file_format == "html":
            content = export.page(self._view_class_name, self._snapshot(rows), self._esm, self._css)
        elif file_format in pictures.FORMATS:
            content = pictures.render(self._picture(rows), file_format, _FILE_DPI)
        else:
            raise ValueError(
                f"cannot save {target.name!r}. End the name in .png, .svg, .pdf or .html."
            )
        write_whole({target: content})

    def __repr__(self) -> str:
        return self.data.text()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        outputs: State = {}
        metadata: State = {}
        with self._lock:
            data = self.data
            if _static.is_set():
                outputs["text/plain"] = repr(self)
            else:
                outputs, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
                # nbval compares an output's data but not its metadata, so the snapshot goes there.
                outputs[VIEW_TYPE] = {}
                metadata[VIEW_TYPE] = export.stored(self._view_class_name, self._snapshot(AS_SHOWN))
        png = pictures.render(data, "png", _OUTPUT_DPI)
        outputs["image/png"] = base64.b64encode(png).decode()
        return outputs, metadata

    def close(self) -> None:
        """Take the view off the screen, and free its memory."""
        if "layout" in self._trait_values:
            self.layout.close()
        super().close()
