"""What an explanation is, apart from how it was found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from .diagrams.circuit import Circuit
from .diagrams.rules import conjunction


@dataclass(frozen=True, repr=False)
class Reason:
    """Conditions on an input's features that force its prediction, with no feature to spare."""

    kept: tuple[int, ...]
    """The features with a condition, as positions in `domain.features`."""
    allowed: tuple[tuple[int, ...], ...]
    """The value numbers that each of those features may have."""
    prediction: Any
    proven_smallest: bool
    """Whether it is proven that the input has no reason with fewer features."""
    domain: Domain = field(hash=False)
    probability: float = 1.0
    """Below 1, the reason is only probable: the chance of the prediction where it holds."""
    distribution: str | None = None
    """What that chance is over."""

    @property
    def features(self) -> tuple[int, ...]:
        """The flat positions in X of the columns with a condition, rising."""
        return self.domain.positions(self.kept)

    @property
    def conditions(self) -> list[str]:
        """Each condition in the user's terms."""
        return [self.domain.describe([pair]) for pair in zip(self.kept, self.allowed, strict=True)]

    @property
    def circuit(self) -> Circuit:
        """The circuit that is true where the conditions hold."""
        pairs = zip(self.kept, self.allowed, strict=True)
        allowed = {f: np.isin(np.arange(self.domain.sizes[f]), values) for f, values in pairs}
        return Circuit(conjunction(allowed), self.domain)

    def __len__(self) -> int:
        return len(self.kept)

    def __str__(self) -> str:
        return " and ".join(self.conditions) or "always"

    def __repr__(self) -> str:
        caveat = "" if self.proven_smallest else "; not proven smallest"
        because = f"because {self}" if self.kept else "whatever the input"
        if self.distribution:
            because = f"where {self}" if self.kept else "where nothing is known"
            caveat = f", with probability {self.probability:.6g} under {self.distribution}"
        return f"Reason({self.prediction!r} {because}{caveat})"

    def rows_covered(self, codes: Array) -> Array:
        """The positions of the encoded rows that meet every condition."""
        rows = np.arange(len(codes))
        for feature, values in zip(self.kept, self.allowed, strict=True):
            column = codes[:, feature][rows]
            rows = rows[column == values[0] if len(values) == 1 else np.isin(column, values)]
        return rows

    def covers(self, X: Any) -> Array:
        """Whether each row of `X` meets every condition."""
        codes = self.domain.encode(X)
        covered = np.zeros(len(codes), bool)
        covered[self.rows_covered(codes)] = True
        return covered
