"""The set of inputs that every guarantee and count speaks of."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .features import Binary, Feature, as_bits, refine
from .table import Array, Schema, Table, listing, read_row, read_table


@dataclass(frozen=True, repr=False)
class Domain:
    """All combinations of the features' values.

    Rows are held as *codes*: an array (rows, features) of each feature's value number.
    With `by_name`, data frames are matched to the features by name.
    """

    features: tuple[Feature, ...]
    image_shape: tuple[int, int] | None = None
    by_name: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", tuple(self.features))
        count = len(self.schema.names)
        if self.image_shape and math.prod(self.image_shape) != count:
            raise ValueError(f"{count} features do not fill an image of shape {self.image_shape}.")

    @staticmethod
    @lru_cache(maxsize=16)
    def binary(schema: Schema) -> "Domain":
        """The domain in which each of these columns is 0 or 1."""
        features = tuple(Binary(name, schema.image_shape is not None) for name in schema.names)
        return Domain(features, schema.image_shape, schema.by_name)

    def __repr__(self) -> str:
        return f"Domain({len(self.features)} features, {len(self.variables)} variables)"

    @cached_property
    def schema(self) -> Schema:
        return Schema(tuple(f.name for f in self.features), self.by_name, self.image_shape)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """How many values each feature has."""
        return tuple(len(feature.labels) for feature in self.features)

    @property
    def size(self) -> int:
        """How many inputs there are."""
        return math.prod(self.sizes)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The name of each variable, in the order of the features."""
        return tuple(name for feature in self.features for name in feature.variables)

    @cached_property
    def code_dtype(self) -> np.dtype[Any]:
        return np.min_scalar_type(max(self.sizes) - 1)

    @cached_property
    def _is_binary(self) -> bool:
        return all(isinstance(feature, Binary) for feature in self.features)

    @cached_property
    def _passes(self) -> tuple[Array, Array]:
        """Each variable's feature, and the values that pass it: (variables, most values)."""
        owners = np.repeat(np.arange(len(self.features)), [len(f.variables) for f in self.features])
        slots = np.arange(max(self.sizes))
        passes = [
            f.truth[slots % size].T for f, size in zip(self.features, self.sizes, strict=True)
        ]
        return owners, np.concatenate(passes)

    def encode(self, X: Any) -> Array:
        """The codes of the rows of `X`. A row outside the domain is refused."""
        return self.encode_table(read_table(X))

    def encode_row(self, x: Any) -> Array:
        """The codes (features,) of one row."""
        return self.encode_table(read_row(x))[0]

    def encode_table(self, table: Table) -> Array:
        cells = self.schema.select(table)
        if self._is_binary:
            return as_bits(cells, self.schema.names)
        codes = np.empty(cells.shape, self.code_dtype)
        for i, feature in enumerate(self.features):
            codes[:, i] = feature.encode(cells[:, i])
        return codes

    def decode(self, codes: Array) -> Array:
        """Rows, or images, that encode to `codes`."""
        if self._is_binary:
            return codes.astype(bool).reshape(len(codes), *self.image_shape or [len(self.features)])
        cells = np.empty(codes.shape, object)
        for i, feature in enumerate(self.features):
            cells[:, i] = np.fromiter(feature.examples, object)[codes[:, i]]
        return cells

    def indicators(self, codes: Array) -> Array:
        """Which variables each row passes: bool (rows, variables)."""
        if self._is_binary:
            return codes.astype(bool)
        owners, passes = self._passes
        return passes[np.arange(len(owners)), codes[:, owners]]

    def tabulate(self, weights: Array) -> Array:
        """Turn weights per variable into points per value: (features, most values).

        A feature with fewer values repeats them, which keeps its minimum and maximum.
        """
        owners, passes = self._passes
        return np.add.reduceat(
            passes * weights[:, None], np.flatnonzero(np.diff(owners, prepend=-1))
        )

    def describe(self, conditions: Iterable[tuple[int, int]]) -> str:
        """(feature, value) pairs in the user's terms."""
        return " and ".join(self.features[f].describe(value) for f, value in conditions)

    def refine(self, other: "Domain") -> "Domain":
        """The common refinement: the inputs that both accept, told apart as finely as either."""
        if self == other:
            return self
        names, others = self.schema.names, other.schema.names
        shapes = {self.image_shape, other.image_shape} - {None}
        if len(names) != len(others) or len(shapes) > 1:
            raise ValueError(
                f"one model takes inputs of shape {self.image_shape or (len(names),)} and the "
                f"other {other.image_shape or (len(others),)}. Fit both on the same columns."
            )
        if self.by_name and other.by_name and names != others:
            apart = [a for a, b in zip(names, others, strict=True) if a != b]
            raise ValueError(
                f"the models' columns differ at {listing(apart)}. Fit both on the same columns, "
                "in the same order."
            )
        # The side that knows more about its columns lends its names.
        lead, rest = sorted((self, other), key=lambda d: (not d.by_name, not d.image_shape))
        features = tuple(map(refine, lead.features, rest.features))
        return Domain(features, lead.image_shape, lead.by_name)

    def coarsen(self, feature: int, coarse: "Domain") -> Array:
        """For each value of a feature here, its value in a domain that this one refines."""
        examples = np.fromiter(self.features[feature].examples, object)
        return coarse.features[feature].encode(examples)
