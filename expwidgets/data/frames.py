"""Results as data frames."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw


def frame_of(columns: Mapping[str, Any], X: Any = None) -> Any:
    """A frame with a row per row of `X`, of its library and with its index. Otherwise pandas'."""
    if not nw.dependencies.is_into_dataframe(X):
        return nw.from_dict(columns, backend="pandas").to_native()
    frame = nw.from_dict(columns, backend=nw.get_native_namespace(nw.from_native(X))).to_native()
    return frame.set_axis(X.index) if nw.dependencies.is_pandas_like_dataframe(X) else frame
