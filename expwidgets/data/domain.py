"""The set of inputs that every guarantee and count speaks of."""

import math
import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .arrays import Array
from .columns import Column
from .features import Binary, Feature, Ignored
from .images import binarise
from .table import Schema, Table, read_row, read_table
from .wording import listing


def zeros_and_ones(table: Table) -> Array | None:
    """The table as uint8, if it is a matrix of nothing but zeros and ones."""
    matrix = table.matrix
    if matrix is None or (matrix[:1].astype(bool) != matrix[:1]).any():
        return None
    on = matrix.astype(bool)
    return on.view(np.uint8) if matrix.dtype == bool or (on == matrix).all() else None


class Positions(tuple[int, ...]):
    """Positions of columns. Handed back, they are never mistaken for integer column names."""


def example_cells(feature: Feature) -> Array:
    return np.array(feature.examples, object).reshape(-1, len(feature.columns))


@dataclass(frozen=True, repr=False)
class Domain:
    """All combinations of the features' values.

    Rows are held as *codes*: an array (rows, features) of each feature's value number.
    """

    features: tuple[Feature, ...]
    image_shape: tuple[int, int] | None = None
    by_name: bool = True
    """Whether data frames are matched to the columns by name."""
    columns: tuple[Hashable, ...] = ()
    """The columns in the order that X has them: by default, the features' order."""
    white: int = 1
    """The top of the grey scale that images had in training."""
    fallback: tuple[int, ...] | None = None
    """For each feature, the value to read in place of one that it lacks. None refuses the row."""
    on_from: float = 0.5
    """The share of white from which a pixel is on."""

    def __post_init__(self) -> None:
        read = tuple(name for feature in self.features for name in feature.columns)
        vars(self).update(features=tuple(self.features), columns=tuple(self.columns) or read)
        if not read or len(read) != len(self.columns) or set(read) != set(self.schema.names):
            raise ValueError("a domain needs features that read each of its columns once.")
        if self.image_shape and math.prod(self.image_shape) != len(read):
            raise ValueError(f"{len(read)} features do not fill the shape {self.image_shape}.")

    @staticmethod
    @lru_cache(maxsize=16)
    def binary(schema: Schema, white: int = 1, on_from: float = 0.5) -> "Domain":
        """The domain in which each of these columns is 0 or 1."""
        features = tuple(Binary(name, schema.image_shape is not None) for name in schema.names)
        return Domain(features, schema.image_shape, schema.by_name, white=white, on_from=on_from)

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
    def owners(self) -> Array:
        """The feature of each variable."""
        return np.repeat(np.arange(len(self.features)), [f.truth.shape[1] for f in self.features])

    def variables_of(self, feature: int) -> slice:
        return slice(*self.owners.searchsorted([feature, feature + 1]))

    @cached_property
    def code_dtype(self) -> np.dtype[Any]:
        return np.min_scalar_type(max(self.sizes) - 1)

    @cached_property
    def is_binary(self) -> bool:
        """Whether codes, variables and columns are all the same thing."""
        in_order = self.columns == tuple(feature.name for feature in self.features)
        return in_order and all(isinstance(feature, Binary) for feature in self.features)

    def reads_by_name(self, table: Table) -> bool:
        return self.by_name and table.schema.by_name and not self.image_shape

    def encode(self, X: Any, only: Iterable[int] | None = None) -> Array:
        """The codes of the rows of `X`. A row outside the domain is refused.

        Of named columns, `only` these features need be there. The others' codes mean nothing.
        """
        table, schema = read_table(X), self.schema
        wanted: Sequence[int] = range(len(self.features))
        if only is not None and self.reads_by_name(table):
            wanted = list(only)
            schema = Schema(tuple(c for f in wanted for c in self.features[f].columns), True)
        table = table.aligned(schema) if wanted else table
        if self.is_binary and self.image_shape:
            return binarise(table, self.white, self.on_from)
        bits = zeros_and_ones(table) if self.is_binary and wanted else None
        if bits is not None and schema is self.schema:
            return bits
        codes = np.zeros((len(table), len(self.features)), self.code_dtype, order="F")
        if bits is not None:
            codes[:, wanted] = bits
            return codes
        for i in wanted:
            if not isinstance(feature := self.features[i], Ignored):
                columns = [table.column(schema.positions[name]) for name in feature.columns]
                codes[:, i] = self.settle(i, feature.encode(columns), columns)
        return codes

    def settle(self, feature: int, values: Array, columns: Sequence[Column]) -> Array:
        """Refuse the cells that a feature has no value for, or give them the fallback."""
        if not (unknown := values < 0).any():
            return values
        row, own = int(unknown.argmax()), self.features[feature]
        cell = ", ".join(column.text(row) for column in columns)
        if cell:
            cause = f"holds {cell!r} in row {row}, but its values are {listing(own.labels, 8)}"
        else:
            cause = f"has a gap (NaN) in row {row}, but had none in training"
        if self.fallback is None:
            foreign = (
                " For another library's model, that is a parameter of an ew.Encoder before it."
            )
            raise ValueError(
                f"column {own.name!r} {cause}. Fit with unknown='most_common' to read such cells "
                f"as the column's most common value.{foreign * isinstance(own, Binary)}"
            )
        note = f"column {own.name!r} {cause}. Read {unknown.sum():,} such as its most common value."
        warnings.warn(note, stacklevel=4)
        return np.where(unknown, self.fallback[feature], values)

    def encode_row(self, x: Any, only: Iterable[int] | None = None) -> Array:
        """The codes (features,) of one row."""
        return self.encode(read_row(x, self.image_shape), only)[0]

    def decode(self, codes: Array) -> Array:
        """Rows, or images, that encode to `codes`."""
        if self.is_binary:
            return codes.astype(bool).reshape(len(codes), *self.image_shape or [len(self.features)])
        cells = np.empty((len(codes), len(self.columns)), object)
        for feature, sources, values in zip(self.features, self.sources, codes.T, strict=True):
            cells[:, sources] = example_cells(feature)[values]
        return cells

    def indicators(self, codes: Array) -> Array:
        """Which variables each row passes: bool (rows, variables)."""
        if self.is_binary:
            return codes.astype(bool)
        pairs = zip(self.features, codes.T, strict=True)
        return np.hstack([feature.truth.take(values, axis=0) for feature, values in pairs])

    @cached_property
    def _passes(self) -> Array:
        """The values that pass each variable: (variables, most values)."""
        slots = np.arange(max(self.sizes))
        return np.concatenate([f.truth[slots % len(f.truth)].T for f in self.features])

    def tabulate(self, weights: Array) -> Array:
        """Turn weights (outputs, variables) into points (outputs, features, most values).

        A feature with fewer values repeats them, which keeps its minimum and maximum.
        """
        points = np.zeros((len(weights), len(self.features), max(self.sizes)), weights.dtype)
        output, variable = weights.nonzero()
        added = self._passes[variable] * weights[output, variable, None]
        np.add.at(points, (output, self.owners[variable]), added)
        return points

    @cached_property
    def exists(self) -> Array:
        """Which value numbers each feature has: bool (features, most values)."""
        return np.arange(max(self.sizes)) < np.array(self.sizes)[:, None]

    @cached_property
    def is_real(self) -> Array:
        """The same, without the values "missing" and "other"."""
        vague = [getattr(f, "missing", 0) + getattr(f, "other", 0) for f in self.features]
        return np.arange(max(self.sizes)) < np.subtract(self.sizes, vague)[:, None]

    def find(self, name: Any) -> int:
        """The feature with this name, or of the column with this name, or else at this position."""
        if isinstance(name, Hashable) and name in self._feature_named:
            return self._feature_named[name]
        return self.feature_at(self.schema.find(name, "the question"))

    @cached_property
    def _feature_named(self) -> dict[Hashable, int]:
        return {feature.name: f for f, feature in enumerate(self.features)}

    def feature_at(self, column: int) -> int:
        return self._feature_of_column[column]

    @cached_property
    def _feature_of_column(self) -> dict[int, int]:
        return {column: f for f, own in enumerate(self.sources) for column in own}

    def positions(self, features: Iterable[int]) -> tuple[int, ...]:
        """The flat positions in X of these features' columns, rising."""
        return Positions(sorted(column for f in features for column in self.sources[f]))

    def row(self, codes: Array) -> Any:
        """One input with these codes: a dict if the columns have names, else an array."""
        cells = self.decode(codes[None])[0]
        if self.by_name and not self.image_shape:
            return dict(zip(self.columns, cells.tolist(), strict=True))
        return cells

    def summary(self, codes: Array, features: Sequence[int], most: int = 6) -> str:
        """The first few of these features of one input, in words."""
        text = self.describe((f, [int(codes[f])]) for f in sorted(features)[:most]) or "any input"
        return text + (
            f" and {len(features) - most:,} more conditions" if len(features) > most else ""
        )

    def describe(self, conditions: Iterable[tuple[int, Sequence[int]]]) -> str:
        """Pairs of a feature and the values that it may have, in the user's terms."""
        return " and ".join(self.features[f].describe(values) for f, values in conditions)
