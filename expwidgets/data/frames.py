"""Results as data frames."""

from collections.abc import Mapping

import narwhals as nw

from .arrays import ColumnLike, TableLike


def frame_of(columns: Mapping[str, ColumnLike], X: TableLike = None) -> TableLike:
    """A frame with a row per row of `X`, of its library and with its index. Otherwise pandas'."""
    if not nw.dependencies.is_into_dataframe(X):
        return nw.from_dict(columns, backend="pandas").to_native()
    frame = nw.from_dict(columns, backend=nw.get_native_namespace(nw.from_native(X))).to_native()
    return frame.set_axis(X.index) if nw.dependencies.is_pandas_like_dataframe(X) else frame
