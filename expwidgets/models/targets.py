"""Reading `y`."""

from typing import Any

import narwhals as nw
import numpy as np

from ..data.table import Array, listing, plain


def check_target(X: Any, y: Any, rows: int) -> None:
    """Refuse a target that does not pair up with the rows of `X`."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None.")
    shape = np.asarray(y).shape
    if shape[:1] != (rows,):
        raise ValueError(f"X has {rows:,} rows, but y has shape {shape}. Give one target per row.")
    indexed = nw.dependencies.is_pandas_like_series(y) or nw.dependencies.is_pandas_like_dataframe(
        y
    )
    if indexed and nw.dependencies.is_pandas_like_dataframe(X) and not X.index.equals(y.index):
        raise ValueError(
            "X and y have different pandas indexes, so their rows may not match. Use "
            "y.loc[X.index] to pair them by index, or y.to_numpy() to pair them by position."
        )


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA
        return True


def read_labels(X: Any, y: Any, rows: int) -> tuple[Array, Array]:
    """The sorted classes, and each row's position among them."""
    check_target(X, y, rows)
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        # numpy turns the numbers and NaNs of a mixed list into text.
        boxed = np.asarray(y, dtype=object)
        labels = labels if all(isinstance(label, str) for label in boxed.flat) else boxed
    if labels.ndim > 1:
        from sklearn.utils.validation import column_or_1d

        labels = column_or_1d(labels, warn=True)
    missing = [_is_missing(v) for v in labels] if labels.dtype == object else labels != labels
    if np.any(missing):
        raise ValueError(f"y has no label (NaN) in row {np.argmax(missing)}. Drop or fill it.")
    try:
        classes, positions = np.unique(labels, return_inverse=True)
    except TypeError as error:
        kinds = sorted({type(label).__name__ for label in labels})
        raise ValueError(f"y mixes labels of type {listing(kinds)}. Use one type.") from error
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {plain(classes[0])!r}. A classifier needs two.")
    if len(classes) > 2 and classes.dtype.kind == "f" and (classes != np.rint(classes)).any():
        raise ValueError(
            f"y is continuous ({listing(classes, 3)}), not classes. Use ExpDNNRegressor."
        )
    return classes, positions
