"""The set of inputs that every guarantee and count speaks of."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import narwhals as nw
import numpy as np

from ..stored import StoredValue
from . import coding
from .arrays import Array, Codes, FeatureNames, Floats, Indices, Mask, Points, RowLike, TableLike
from .bits import zeros_and_ones
from .coding import example_cells
from .conditions import Condition, Interval
from .features import Binary, Feature, Number
from .images import PixelType
from .table import Position, Positions, Schema, Table, as_names, read_row, read_table
from .wording import listing

__all__ = ["Domain", "Positions", "example_cells", "zeros_and_ones"]


@dataclass(frozen=True, repr=False)
class Domain(StoredValue):
    """All combinations of the features' values.

    Rows are held as *codes*: an array (rows, features) of each feature's value number. The code
    of a `Number` is the number itself, and makes all the codes float64.

    Parameters
    ----------
    features : sequence of features
        A fitted model's `domain_` has one for each column, or for each group of columns.

    Attributes
    ----------
    variables : tuple of str
        The yes/no tests that a neuron gives weights to.
    sizes : tuple of int
        How many values each feature has.
    size : int
        How many inputs there are.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = {"age": [23, 47, 61], "port": ["C", "Q", "S"]}
    >>> domain = ew.Encoder({"age": [40]}).fit(X).domain_
    >>> domain.variables
    ('age >= 40', 'port = C', 'port = Q', 'port = S')
    >>> domain.sizes, domain.size
    ((2, 3), 6)
    """

    features: tuple[Feature, ...]
    image_shape: tuple[int, int] | None = None
    by_name: bool = True
    """Whether data frames are matched to the columns by name."""
    columns: tuple[Hashable, ...] = ()
    """The columns in the order that X has them: by default, the features' order."""
    white: int = 1
    """The top of the grey scale that images had in training."""
    fallback: tuple[float, ...] | None = None
    """For each feature, the code to read in place of one that it lacks. None refuses the row."""
    on_from: float = 0.5
    """The share of white from which a pixel is on."""
    pixel_type: PixelType = None
    """What the grey levels of training were. None if they were only 0 and 1, or are not known."""
    premise: str = field(default="", compare=False)
    """What proofs take for granted about the inputs, as a clause for their text."""

    def __post_init__(self) -> None:
        read = tuple(name for feature in self.features for name in feature.columns)
        object.__setattr__(self, "features", tuple(self.features))
        object.__setattr__(self, "columns", tuple(self.columns) or read)
        if not read or len(read) != len(self.columns) or set(read) != set(self.schema.names):
            raise ValueError("a domain needs features that read each of its columns once.")
        if self.image_shape and math.prod(self.image_shape) != len(read):
            raise ValueError(f"{len(read)} features do not fill the shape {self.image_shape}.")

    @staticmethod
    @lru_cache(maxsize=16)
    def binary(
        schema: Schema, white: int = 1, on_from: float = 0.5, pixel_type: PixelType = None
    ) -> "Domain":
        """The domain in which each of these columns is 0 or 1."""
        features = tuple(Binary(name, schema.image_shape is not None) for name in schema.names)
        return Domain(
            features,
            schema.image_shape,
            schema.by_name,
            white=white,
            on_from=on_from,
            pixel_type=pixel_type,
        )

    def __repr__(self) -> str:
        return f"Domain({len(self.features)} features, {len(self.variables)} variables)"

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.columns, self.by_name, self.image_shape)

    @cached_property
    def sources(self) -> tuple[tuple[int, ...], ...]:
        """The positions in X of each feature's columns."""
        position = self.schema.positions
        return tuple(tuple(position[name] for name in f.columns) for f in self.features)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """How many values each feature has."""
        return tuple(len(feature.truth) for feature in self.features)

    @property
    def size(self) -> int:
        """How many inputs there are."""
        return math.prod(self.sizes)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The name of each variable, in the order of the features."""
        return tuple(name for feature in self.features for name in feature.variables)

    @cached_property
    def owners(self) -> Indices:
        """The feature of each variable."""
        return np.repeat(np.arange(len(self.features)), [f.truth.shape[1] for f in self.features])

    def variables_of(self, feature: int) -> slice:
        return slice(*self.owners.searchsorted([feature, feature + 1]))

    @cached_property
    def code_dtype(self) -> np.dtype[Any]:
        if self.has_numbers:
            return np.dtype(np.float64)
        return np.min_scalar_type(max(self.sizes) - 1)

    @cached_property
    def is_number(self) -> Mask:
        """Which features are a `Number`: bool (features,)."""
        return np.array([isinstance(feature, Number) for feature in self.features])

    @cached_property
    def has_numbers(self) -> bool:
        return bool(self.is_number.any())

    @cached_property
    def ranges(self) -> tuple[Floats, Floats]:
        """Each feature's lowest and highest number. They are infinite unless it is a `Number`."""
        lows = [f.low if isinstance(f, Number) else -math.inf for f in self.features]
        highs = [f.high if isinstance(f, Number) else math.inf for f in self.features]
        return np.array(lows, float), np.array(highs, float)

    def condition_of(self, feature: int, code: float) -> Condition:
        """The condition that a feature has exactly this code."""
        return Interval.at(float(code)) if self.is_number[feature] else (int(code),)

    @cached_property
    def is_plain_numbers(self) -> bool:
        """Whether the codes are the columns of X as they stand. A subclass may check its cells."""
        in_order = self.columns == tuple(feature.name for feature in self.features)
        return in_order and all(type(f) is Number and not f.is_date for f in self.features)

    @cached_property
    def is_binary(self) -> bool:
        """Whether codes, variables and columns are all the same thing."""
        in_order = self.columns == tuple(feature.name for feature in self.features)
        return in_order and all(isinstance(feature, Binary) for feature in self.features)

    @cached_property
    def pixel_thresholds(self) -> Floats | None:
        """For images whose pixels are all cut into ranges, the grey levels at which they are cut.

        It is (most thresholds, pixels), on the training scale, and padded with infinity. An on/off
        pixel has one threshold. Any other domain has None.
        """
        return coding.pixel_thresholds(self)

    def reads_by_name(self, table: Table) -> bool:
        return self.by_name and table.schema.by_name and not self.image_shape

    def encode(self, X: TableLike, only: Iterable[int] | None = None) -> Codes:
        """The codes of some rows. A row outside the domain is refused.

        Parameters
        ----------
        X : frame, array or images
        only : positions of features, optional
            Of named columns, only these need be there. The others' codes then mean nothing.

        Returns
        -------
        integer array (rows, features)

        Examples
        --------
        >>> import expwidgets as ew
        >>> domain = ew.Encoder({"age": [40, 65]}).fit({"age": [23, 70]}).domain_
        >>> domain.encode({"age": [18, 40, 90]}).tolist()
        [[0], [1], [2]]
        """
        return coding.encode(self, read_table(X, self.schema), only)

    def encode_row(self, x: RowLike, only: Iterable[int] | None = None) -> Codes:
        """The codes (features,) of one row."""
        if self.is_plain_numbers and not self.image_shape:
            # Reading a table takes longer than a small model's whole proof.
            is_series = nw.dependencies.is_pandas_series(x)
            cells = x.to_numpy() if is_series and tuple(x.index.tolist()) == self.columns else x
            is_row = type(cells) is np.ndarray and cells.shape == (len(self.columns),)
            if is_row and cells.dtype.kind in "iuf" and np.isfinite(cells).all():
                return cells.astype(np.float64)
        return self.encode(read_row(x, self.image_shape), only)[0]

    def decode(self, codes: Codes) -> Array:
        """Rows, or images, that have these codes.

        Parameters
        ----------
        codes : integer array (rows, features)

        Returns
        -------
        array (rows, columns), or images
            Images are bool if pixels are on or off, and otherwise have the grey scale of training.

        Examples
        --------
        >>> import expwidgets as ew
        >>> domain = ew.Encoder().fit({"term": [36, 60], "port": ["C", "Q"]}).domain_
        >>> domain.decode(domain.encode({"term": 12, "port": "Q"})).tolist()
        [[36, 'Q']]
        """
        return coding.decode(self, codes)

    def indicators(self, codes: Codes) -> Mask:
        """Which variables each row passes: bool (rows, variables)."""
        return coding.indicators(self, codes)

    @cached_property
    def _passes(self) -> Mask:
        """The values that pass each variable: (variables, most values)."""
        slots = np.arange(max(self.sizes))
        return np.concatenate([f.truth[slots % len(f.truth)].T for f in self.features])

    def tabulate(self, weights: Points) -> Points:
        """Turn weights (outputs, variables) into points (outputs, features, most values).

        A feature with fewer values repeats them, which keeps its minimum and maximum.
        """
        points = np.zeros((len(weights), len(self.features), max(self.sizes)), weights.dtype)
        output, variable = weights.nonzero()
        added = self._passes[variable] * weights[output, variable, None]
        np.add.at(points, (output, self.owners[variable]), added)
        return points

    @cached_property
    def exists(self) -> Mask:
        """Which value numbers each feature has: bool (features, most values)."""
        return np.arange(max(self.sizes)) < np.array(self.sizes)[:, None]

    @cached_property
    def is_real(self) -> Mask:
        """The same, without the values "missing" and "other", and without special codes."""
        vague = [
            getattr(f, "missing", 0) + getattr(f, "other", 0) + len(getattr(f, "special", ()))
            for f in self.features
        ]
        return np.arange(max(self.sizes)) < np.subtract(self.sizes, vague)[:, None]

    def find(self, name: object) -> int:
        """The feature with this name, or of the column with this name, or else at this position."""
        is_name = isinstance(name, Hashable) and not isinstance(name, Position)
        if is_name and name in self._feature_named:
            return self._feature_named[name]
        return self.feature_at(self.schema.find(name, "the question"))

    def find_all(self, names: FeatureNames) -> list[int]:
        """The features that one name or position, or a list of them, stands for, in rising order.

        A list of integers is refused if it means some features as names and others as positions.
        """
        if isinstance(names, Positions):
            return sorted(set(map(self.feature_at, names)))
        listed = as_names(names)
        if any(isinstance(name, bool | np.bool_) for name in listed):
            raise TypeError("features are names or positions, not a mask. Use np.flatnonzero.")
        found = {self.find(name) for name in listed}
        numbers = self.schema.as_positions(listed) if np.iterable(names) else []
        if numbers and found != set(map(self.feature_at, numbers)):
            raise ValueError(
                f"{listing(numbers)} could be names or positions, since integers name the columns. "
                f"Write names as text ('{numbers[0]}'), or pass a reason's features as they are."
            )
        return sorted(found)

    @cached_property
    def _feature_named(self) -> dict[Hashable, int]:
        return {feature.name: f for f, feature in enumerate(self.features)}

    def feature_at(self, column: int) -> int:
        return self._feature_of_column[column]

    @cached_property
    def _feature_of_column(self) -> dict[int, int]:
        return {column: f for f, columns in enumerate(self.sources) for column in columns}

    def positions(self, features: Iterable[int]) -> tuple[int, ...]:
        """The flat positions in X of these features' columns, rising."""
        columns = sorted(column for f in features for column in self.sources[f])
        return Positions(map(Position, columns) if self.schema.integer_names else columns)

    def row(self, codes: Codes) -> RowLike:
        """One input with these codes: a dict if the columns have names, else an array."""
        cells = self.decode(codes[None])[0]
        if self.by_name and not self.image_shape:
            return dict(zip(self.columns, cells.tolist(), strict=True))
        return cells

    def summary(self, codes: Codes, features: Sequence[int], most: int = 6) -> str:
        """The first few of these features of one input, in words."""
        shown = sorted(features)[:most]
        text = self.describe((f, self.condition_of(f, codes[f])) for f in shown) or "any input"
        if len(features) <= most:
            return text
        return f"{text} and {len(features) - most:,} more conditions"

    def describe(self, conditions: Iterable[tuple[int, Condition | Sequence[int]]]) -> str:
        """Pairs of a feature and the values that it may have, in the user's terms."""
        # Only a Number is given an Interval.
        parts = (self.features[f].describe(c) for f, c in conditions)  # type: ignore[arg-type]
        return " and ".join(parts)
