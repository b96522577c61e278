"""Names for the arrays and the user's inputs that pass between modules."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""An array whose dtype is the user's, or varies. Prefer a name below where one fits."""

Codes: TypeAlias = NDArray[Any]
"""Encoded inputs, (features,) or (rows, features): the value number of each feature."""

Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]

Indices: TypeAlias = NDArray[np.integer[Any]]
"""Positions of rows, features or classes."""

Points: TypeAlias = NDArray[Any]
"""Exact whole numbers: int64, or Python integers where those could overflow."""

Labels: TypeAlias = NDArray[Any]
"""Class labels as the user wrote them."""

# No protocol covers the containers of pandas, polars, numpy, scipy and Pillow at once.
TableLike: TypeAlias = Any
"""Rows: a data frame, a dense or sparse array, a list of dicts, or images."""

RowLike: TypeAlias = Any
"""One row: an array, an image, a Series, a dict or a one-row frame."""

ColumnLike: TypeAlias = Any
"""One value per row: a Series, an array or a list."""

ModelLike: TypeAlias = Any
"""A fitted model: one of ours, a Neuron, a Circuit, a pysdd node or what `wrap` returns."""

Label: TypeAlias = Any
"""One class label."""

FeatureNames: TypeAlias = Hashable | Iterable[Hashable]
"""One feature or several, by name or else by position."""
