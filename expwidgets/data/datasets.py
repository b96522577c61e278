"""Bundled data. Nothing here downloads."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from .arrays import Array, Integers, Labels, Mask, TableLike
from .wording import listing


@dataclass(frozen=True, eq=False, repr=False)
class Digits:
    """What `mnist` returns, in MNIST's own split and order.

    Attributes
    ----------
    X_train, X_test : bool array (images, 28, 28)
    y_train, y_test : int array (images,)

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.datasets.mnist(1).X_test.shape
    (1135, 28, 28)
    """

    X_train: Mask
    y_train: Integers
    X_test: Mask
    y_test: Integers

    def __repr__(self) -> str:
        return f"Digits({len(self.y_train):,} training and {len(self.y_test):,} test images)"


def mnist(*digits: int) -> Digits:
    """The MNIST images of these digits, or of all ten. A pixel is on at grey level 128 or more.

    MNIST is by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, under CC BY-SA 3.0.

    Parameters
    ----------
    *digits : int

    Returns
    -------
    Digits

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.datasets.mnist(3, 8)
    Digits(11,982 training and 1,984 test images)
    """
    unknown = [d for d in digits if not isinstance(d, int | np.integer) or not 0 <= d <= 9]
    if unknown:
        raise ValueError(f"MNIST has the digits 0 to 9, not {listing(unknown)}. Try mnist(3, 8).")
    parts: list[Array] = []
    with (files(__package__) / "mnist.npz").open("rb") as file, np.load(file) as packed:
        for split in ("train", "test"):
            labels = packed[f"y_{split}"].astype(np.int64)
            keep = np.isin(labels, digits or range(10))
            bits = np.unpackbits(packed[f"X_{split}"][keep], axis=1)
            parts += [bits.view(bool).reshape(-1, 28, 28), labels[keep]]
    return Digits(*parts)


def _table(columns: dict[str, Array], as_frame: bool) -> TableLike:
    if not as_frame:
        return np.column_stack(list(columns.values()))
    import pandas as pd

    return pd.DataFrame(columns)


def poster_example(*, as_frame: bool = False) -> tuple[TableLike, Labels]:
    """100 rows that give the poster's table: 75 are positive, and the features x1, x2 and x3
    agree with the label on 66, 90 and 50.

    The poster prints only the table. These counts are what it implies; which rows disagree is
    arbitrary, and spread evenly here.

    Parameters
    ----------
    as_frame : bool
        Whether X is a pandas frame with the features' names, and not an array.

    Returns
    -------
    X : array or frame (100, 3)
    y : array (100,)

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> (X == y[:, None]).sum(axis=0).tolist()
    [66, 90, 50]
    """
    row = np.arange(100)
    y = (row % 4 != 3).astype(np.int64)
    columns = {}
    for name, agreeing, stride in [("x1", 66, 7), ("x2", 90, 11), ("x3", 50, 3)]:
        # Each stride shuffles the 25 blocks of four rows in another way.
        shuffled = (row // 4 * stride) % 25 * 4 + row % 4
        columns[name] = np.where(shuffled < agreeing, y, 1 - y)
    return _table(columns, as_frame), y


_TABLES = {
    "g1": np.arange(1, 8) / 10,
    "g2": np.full(7, 0.1),
    "g3": np.full(7, 0.3),
    "g4": np.full(7, 0.5),
    "g5": np.arange(7, 0, -1) / 10,
    "h": np.arange(3, 10) / 10,
    "q1": np.array([0, 0, 1, 1]),
    "q2": np.array([0, 1, 0, 1]),
    "q3": np.array([0, 0, 0, 0]),
    "q4": np.array([1, 1, 1, 1]),
    "r": np.array([0, 1, 1, 0]),
}
_CASES = {
    "1(1)": "g1 g2 h",
    "1(2)": "g1 g2 g3 g4 h",
    "1(3)": "g1 g5 g3 g4 h",
    "2(1)": "q1 q2 r",
    "2(2)": "q1 q2 q3 q4 r",
}


def expdnn_case(name: str, *, as_frame: bool = False) -> tuple[TableLike, Labels]:
    """A case of Chen's ExpDNN paper.

    Parameters
    ----------
    name : str
        "1(1)", "1(2)" and "1(3)" are regressions, "2(1)" and "2(2)" are XOR, and "3" is Iris.
    as_frame : bool
        Whether X is a pandas frame with the paper's names, and not an array.

    Returns
    -------
    X : array or frame (rows, features)
    y : array (rows,)

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.expdnn_case("2(1)")
    >>> X.tolist(), y.tolist()
    ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    """
    if name == "3":
        from sklearn.datasets import load_iris

        iris = load_iris()
        names = [label.removesuffix(" (cm)") for label in iris.feature_names]
        columns = dict(zip(names, iris.data.T, strict=True))
        return _table(columns, as_frame), iris.target_names[iris.target]
    if name not in _CASES:
        raise ValueError(f"the paper has no case {name!r}. Choose {listing([*_CASES, '3'], 6)}.")
    *inputs, output = _CASES[name].split()
    return _table({column: _TABLES[column] for column in inputs}, as_frame), _TABLES[output].copy()
