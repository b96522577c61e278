"""Watching a network train."""

import time
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from ...analysis.weights import Weights, WeightSets
from ...data.arrays import ColumnLike, ModelLike, TableLike
from ...progress import working
from ..export import VIEW_TYPE
from .weight_bars import WeightBars

_WIDGET = "application/vnd.jupyter.widget-view+json"
_SECONDS_PER_FRAME = 0.15


@runtime_checkable
class _TrainsLive(Protocol):
    def _fit(
        self, X: TableLike, y: ColumnLike, show: Callable[[Callable[[], Weights]], None]
    ) -> object:
        """Fit, and call `show` now and then with a way to get the weights so far."""

    def _weights(self) -> dict[str, Weights]: ...


def _cell_number() -> int | None:
    from IPython.core.getipython import get_ipython

    return getattr(get_ipython(), "execution_count", None)


class _WatchedBars(WeightBars):
    """The final bars. They take the place of the moving ones, unless the cell shows them itself."""

    _handle: Any = None
    _cell: int | None = None

    def _stand_in(self) -> None:
        from IPython.display import display

        outputs, metadata = super()._repr_mimebundle_()
        # nbval would not see this display being taken back, and so it must have no text.
        del outputs["text/plain"]
        self._handle = display(outputs, metadata=metadata, raw=True, display_id=True)
        self._cell = _cell_number()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if self._handle is not None and self._cell == _cell_number():
            # nbval never sees this update, and so the stored output keeps what it compares.
            self._handle.update({VIEW_TYPE: {}}, raw=True)
        self._handle = None
        return super()._repr_mimebundle_(**kwargs)


def watch(net: ModelLike, X: TableLike, y: ColumnLike) -> WeightBars:
    """Fit an ExpDNN while its bars and its loss curve move.

    Parameters
    ----------
    net : ExpDNNClassifier or ExpDNNRegressor
        It is fitted in place, as by `fit`.
    X : table or images
    y : array

    Returns
    -------
    WeightBars
        The bars of the fitted network.

    Examples
    --------
    >>> import expwidgets as ew
    >>> from IPython.utils.capture import capture_output
    >>> X = [[a, b] for a in range(10) for b in range(10)]
    >>> net = ew.ExpDNNRegressor(epochs=150, random_state=0)
    >>> with capture_output():
    ...     bars = ew.watch(net, X, [3 * a + b for a, b in X])
    >>> bars
    WeightBars: by importance, x0 > x1
    """
    from IPython.display import display

    if not isinstance(net, _TrainsLive):
        raise TypeError(f"only an ExpDNN trains live, not a {type(net).__name__}.")
    view: WeightBars | None = None
    handle: Any = None
    due = 0.0

    def show(so_far: Callable[[], Weights]) -> None:
        nonlocal view, handle, due
        if time.monotonic() < due:
            return
        if view is None:
            view = WeightBars(WeightSets([so_far()], [], []))
            # With no text, the moving view leaves nbval nothing to compare.
            reference = {"version_major": 2, "version_minor": 0, "model_id": view.model_id}
            handle = display({_WIDGET: reference}, raw=True, display_id=True)
        view._show_training(so_far())
        due = time.monotonic() + _SECONDS_PER_FRAME

    try:
        with working("Fitting", show=False):
            net._fit(X, y, show)
    finally:
        if handle is not None:
            handle.update({}, raw=True)
        if view is not None:
            view.close()
    result = _WatchedBars(net)
    if handle is not None:
        result._stand_in()
    return result
