"""What an explanation is, apart from how it was found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.domain import Domain
from ..data.table import Array


@dataclass(frozen=True, repr=False)
class Reason:
    """Features of an input that force its prediction whatever the others are, none to spare."""

    features: tuple[int, ...]
    """Flat column positions, rising."""
    values: tuple[int, ...]
    """The value number that each of those features must have."""
    prediction: Any
    proven_smallest: bool
    """Whether it is proven that the input has no reason with fewer features."""
    domain: Domain

    def __len__(self) -> int:
        return len(self.features)

    def __str__(self) -> str:
        return self.domain.describe(zip(self.features, self.values, strict=True)) or "always"

    def __repr__(self) -> str:
        caveat = "" if self.proven_smallest else "; not proven smallest"
        because = f"because {self}" if self.features else "whatever the input"
        return f"Reason({self.prediction!r} {because}{caveat})"

    def rows_covered(self, codes: Array) -> Array:
        """The positions of the encoded rows that meet every condition."""
        rows = np.arange(len(codes))
        for feature, value in zip(self.features, self.values, strict=True):
            rows = rows[codes[rows, feature] == value]
        return rows

    def covers(self, X: Any) -> Array:
        """Whether each row of `X` meets every condition, and so gets the same prediction."""
        codes = self.domain.encode(X)
        covered = np.zeros(len(codes), bool)
        covered[self.rows_covered(codes)] = True
        return covered
