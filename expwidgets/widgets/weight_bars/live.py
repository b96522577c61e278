"""Watching a network train."""

import time
from collections.abc import Callable
from typing import Any

from ...analysis.weights import Weights
from ...progress import working
from .weight_bars import WeightBars

_WIDGET = "application/vnd.jupyter.widget-view+json"
_SECONDS_PER_FRAME = 0.15


def watch(net: Any, X: Any, y: Any) -> WeightBars:
    """Fit an ExpDNN while its bars and its loss curve move, and return the bars of the result."""
    from IPython.display import display

    if not hasattr(net, "_fit"):
        raise TypeError(f"only an ExpDNN trains live, not a {type(net).__name__}.")
    view: WeightBars | None = None
    handle: Any = None
    due = 0.0

    def show(so_far: Callable[[], Weights]) -> None:
        nonlocal view, handle, due
        if time.monotonic() < due:
            return
        if view is None:
            view = WeightBars(so_far())
            # With no text, and gone at the end, the moving view leaves nbval nothing to compare.
            reference = {"version_major": 2, "version_minor": 0, "model_id": view.model_id}
            handle = display({_WIDGET: reference}, raw=True, display_id=True)
        view.show_training(so_far())
        due = time.monotonic() + _SECONDS_PER_FRAME

    try:
        with working("Fitting", show=False):
            net._fit(X, y, show)
    finally:
        if view is not None:
            if handle is not None:
                handle.update({}, raw=True)
            view.close()
    return WeightBars(net)
