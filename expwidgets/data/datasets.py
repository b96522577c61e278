"""Bundled data. Nothing here downloads."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from .arrays import Array
from .wording import listing


@dataclass(frozen=True, eq=False, repr=False)
class Digits:
    """Images as bool (n, 28, 28) and their digits (n,), in MNIST's own split and order."""

    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array

    def __repr__(self) -> str:
        return f"Digits({len(self.y_train):,} training and {len(self.y_test):,} test images)"


def mnist(*digits: int) -> Digits:
    """The MNIST images of these digits, or of all ten. A pixel is on at grey level 128 or more.

    MNIST is by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, under CC BY-SA 3.0.
    """
    if unknown := [d for d in digits if not isinstance(d, int | np.integer) or not 0 <= d <= 9]:
        raise ValueError(f"MNIST has the digits 0 to 9, not {listing(unknown)}. Try mnist(3, 8).")
    parts = []
    with (files(__package__) / "mnist.npz").open("rb") as file, np.load(file) as packed:
        for split in ("train", "test"):
            labels = packed[f"y_{split}"].astype(np.int64)
            keep = np.isin(labels, digits or range(10))
            bits = np.unpackbits(packed[f"X_{split}"][keep], axis=1)
            parts += [bits.view(bool).reshape(-1, 28, 28), labels[keep]]
    return Digits(*parts)


def _table(columns: dict[str, Any], as_frame: bool) -> Any:
    if not as_frame:
        return np.column_stack(list(columns.values()))
    import pandas as pd

    return pd.DataFrame(columns)


def poster_example(*, as_frame: bool = False) -> tuple[Any, Array]:
    """100 rows that give the poster's table: 75 are positive, and the features x1, x2 and x3
    agree with the label on 66, 90 and 50. `as_frame` returns X as a pandas frame.

    The poster prints only the table. These counts are what it implies; which rows disagree is
    arbitrary, and spread evenly here.
    """
    row = np.arange(100)
    y = (row % 4 != 3).astype(np.int64)
    columns = {
        name: np.where((row // 4 * stride) % 25 * 4 + row % 4 < agree, y, 1 - y)
        for name, agree, stride in [("x1", 66, 7), ("x2", 90, 11), ("x3", 50, 3)]
    }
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


def expdnn_case(name: str, *, as_frame: bool = False) -> tuple[Any, Array]:
    """A case of Chen's ExpDNN paper. `as_frame` returns X as a pandas frame with its names.

    "1(1)", "1(2)" and "1(3)" are regressions, "2(1)" and "2(2)" are XOR, and "3" is Iris.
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
