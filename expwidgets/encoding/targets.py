"""Reading `y` and `sample_weight`."""

from collections.abc import Sequence

import narwhals as nw
import numpy as np

from ..data.arrays import ColumnLike, Floats, Indices, Label, Labels, Mask, TableLike
from ..data.cells import folded, is_missing, spelling
from ..data.table import read_table
from ..data.wording import listing, plain
from ..limits import TooLargeError

MAX_CLASSES = 200


def check_target(X: TableLike, y: ColumnLike, rows: int, name: str = "y") -> None:
    """Refuse a target that does not pair up with the rows of `X`."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None.")
    shape = np.asarray(y).shape
    if shape[:1] != (rows,):
        raise ValueError(f"X has {rows:,} rows, but {name} has shape {shape}. Give one per row.")
    is_frame = nw.dependencies.is_pandas_like_dataframe
    indexed = nw.dependencies.is_pandas_like_series(y) or is_frame(y)
    if indexed and is_frame(X) and not X.index.equals(y.index):
        raise ValueError(
            f"X and {name} have different pandas indexes, so their rows may not match. Use "
            f"{name}.loc[X.index] to pair them by index, or {name}.to_numpy() by position."
        )


def read_weights(
    X: TableLike, sample_weight: ColumnLike, rows: int, whole: bool = True
) -> Floats | None:
    """Weights count as repeated rows. Those of a `whole` data set are raised to a mean of 1, since
    weights that sum to 1 would leave the smoothing to outweigh the data."""
    if sample_weight is None:
        return None
    check_target(X, sample_weight, rows, "sample_weight")
    weights = np.asarray(sample_weight).astype(np.float64)
    if weights.ndim != 1 or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must hold one finite number, 0 or more, per row.")
    if whole and not weights.any():
        raise ValueError("every sample weight is zero. Give some rows weight.")
    if not whole and weights.any() and weights[weights > 0].mean() < 0.05:
        raise ValueError(
            "a sample weight counts as that many rows, and these are tiny. For a fit in parts, "
            "multiply them so that they average 1."
        )
    return weights / min(1, weights[weights > 0].mean()) if whole else weights


def refuse_gaps(X: TableLike, gaps: Mask, what: str) -> None:
    """Say where `y` has gaps, and what in a file causes such gaps."""
    row = int(gaps.argmax())
    where = f"y has no {what} in row {row}"
    if gaps.sum() > 1:
        where += f" and {gaps.sum() - 1:,} more"
    if gaps.all():
        raise ValueError(
            f"y has no {what} in any row. If it is a file's last column, the lines end in a "
            "separator: take the column before it."
        )
    if nw.dependencies.is_into_dataframe(X):
        cells = read_table(X).take([row])
        if all(cells.column(i).gaps.all() for i in range(len(cells.schema.names))):
            raise ValueError(
                f"{where}, and X is empty there too. Drop the empty rows: dropna(how='all') in "
                "pandas, or drop_nulls(the target's name) in polars."
            )
    raise ValueError(f"{where}. Drop or fill it.")


def distinct_labels(X: TableLike, y: ColumnLike, rows: int) -> tuple[Labels, Indices]:
    """The sorted labels that occur, and each row's position among them."""
    check_target(X, y, rows)
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        # numpy turns the numbers and NaNs of a mixed list into text.
        boxed = np.asarray(y, dtype=object)
        labels = labels if all(isinstance(label, str) for label in boxed.flat) else boxed
    if labels.ndim > 1:
        from sklearn.utils.validation import column_or_1d

        labels = column_or_1d(labels, warn=True)
    if labels.dtype == object:
        # Sorting a million Python objects takes seconds, and hashing them does not.
        seen: dict[Label, int] = {}
        positions = np.array([seen.setdefault(label, len(seen)) for label in labels], np.intp)
        found = np.fromiter(seen, object)
    else:
        found, positions = np.unique(labels, return_inverse=True)
    gaps = [i for i, label in enumerate(found) if is_missing(label) or label == np.inf]
    if gaps:
        refuse_gaps(X, np.isin(positions, gaps), f"label ({plain(found[gaps[0]])!r})")
    try:
        order = found.argsort()
    except TypeError as error:
        kinds = sorted({type(label).__name__ for label in found})
        raise ValueError(f"y mixes labels of type {listing(kinds)}. Use one type.") from error
    classes = found[order]
    if classes.dtype == object and all(isinstance(c, int | float | np.number) for c in classes):
        classes = np.array(classes.tolist())
    return classes, order.argsort()[positions]


def known_labels(X: TableLike, y: ColumnLike, rows: int, classes: Sequence[Label]) -> Labels:
    """Each row's label, to judge a model with these classes by. Any other label is refused."""
    found, positions = distinct_labels(X, y, rows)
    unknown = [label for label in found.tolist() if label not in classes]
    if unknown:
        raise ValueError(
            f"y holds {listing(unknown)}, but the model predicts {listing(classes)}. Write the "
            "labels as in training, or leave those rows out."
        )
    return found[positions]


def class_numbers(labels: Labels, classes: Sequence[Label]) -> Indices:
    """Each label's position among the classes, or -1."""
    number = {label: i for i, label in enumerate(classes)}
    return np.array([number.get(label, -1) for label in labels.tolist()], np.intp)


def check_classes(classes: Labels) -> None:
    if not len(classes):
        raise ValueError("X has no rows. Give at least one sample to fit on.")
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {plain(classes[0])!r}. A classifier needs two.")
    if len(classes) > 2 and classes.dtype.kind == "f" and (classes != np.rint(classes)).any():
        raise ValueError(
            f"y is continuous ({listing(classes, 3)}), not classes. Use ExpDNNRegressor."
        )
    if len(classes) > MAX_CLASSES:
        raise TooLargeError(
            f"y has {len(classes):,} classes, and the limit is {MAX_CLASSES}. If it is a quantity, "
            "use ExpDNNRegressor."
        )


def read_labels(X: TableLike, y: ColumnLike, rows: int) -> tuple[Labels, Indices]:
    """A classifier's sorted classes, and each row's position among them."""
    classes, positions = distinct_labels(X, y, rows)
    check_classes(classes)
    spellings: dict[str, list[int]] = {}
    for i, label in enumerate(classes.tolist()):
        if isinstance(label, str):
            spellings.setdefault(folded(label), []).append(i)
    for twins in (alike for alike in spellings.values() if len(alike) > 1):
        # Letters are classes in their own right, as in "a" and "A". Words are not.
        labels = classes[twins]
        if len(set(map(spelling, labels))) < len(labels) or len(labels[0]) > 2:
            raise ValueError(
                f"y has labels that differ only in spaces, case or spelling: {listing(labels)}. "
                "Spell them alike, or rename them if they are different classes."
            )
    return classes, positions
