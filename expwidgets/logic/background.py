"""What the features outside a probable reason are drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Codes, Indices, TableLike
from ..data.domain import Domain
from .box import Box
from .diagrams.chances import Marginals


@dataclass(frozen=True, eq=False)
class Background:
    """Independent features: each as frequent as in some encoded rows, or uniform without any."""

    domain: Domain
    codes: Codes | None = None

    def __post_init__(self) -> None:
        if self.codes is not None and not len(self.codes):
            raise ValueError("the background has no rows. Give some, or None for uniform inputs.")

    @staticmethod
    def of(domain: Domain, rows: TableLike) -> "Background":
        return Background(domain, None if rows is None else domain.encode(rows))

    @property
    def name(self) -> str:
        if self.codes is None:
            return "uniform inputs"
        return f"independent marginals of {len(self.codes):,} background rows"

    @cached_property
    def marginals(self) -> Marginals:
        if self.codes is None:
            return Marginals.of(self.domain)
        return Marginals.of_codes(self.domain, self.codes)

    def is_within(self, box: Box) -> bool:
        """Whether every input that can be drawn is in a box that spans the domain's ranges."""
        if self.codes is None or not self.domain.has_numbers:
            return True
        return bool(box.contains(self.codes).all())

    def sample(self, row: Codes, features: Indices, count: int, rng: np.random.Generator) -> Codes:
        """Copies of a row in which these features are drawn at random."""
        samples = np.tile(row, (count, 1))
        shape = count, len(features)
        if self.codes is not None:
            samples[:, features] = self.codes[rng.integers(len(self.codes), size=shape), features]
            return samples
        samples[:, features] = rng.integers(np.take(self.domain.sizes, features), size=shape)
        numbers = features[self.domain.is_number[features]]
        low, high = (ends[numbers] for ends in self.domain.ranges)
        if np.isinf(high - low).any():
            raise ValueError(
                "this model's numbers have no range to be uniform over. Pass background=X."
            )
        samples[:, numbers] = rng.uniform(low, high, (count, len(numbers)))
        return samples
