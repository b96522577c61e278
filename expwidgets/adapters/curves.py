"""What a pipeline's steps do to one number, in their own arithmetic and precision."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..data.arrays import Floats


class Affine(NamedTuple):
    """`slope * clip(x, low, high) + offset`."""

    slope: float = 1.0
    offset: float = 0.0
    low: float = -math.inf
    high: float = math.inf


class Operation(Protocol):
    """A monotone function of a number."""

    @property
    def rises(self) -> bool: ...

    def __call__(self, numbers: Floats) -> Floats: ...

    def after(self, affine: Affine) -> Affine | None:
        """This operation after an affine map, if the two make an affine map."""


@dataclass(frozen=True)
class Curve:
    """A monotone function of a raw number: some operations, one after the other."""

    operations: tuple[Operation, ...] = ()
    is_single: bool = False
    """Whether some step rounds to float32."""

    def __call__(self, numbers: Floats) -> Floats:
        """The very numbers that the steps give, as float64. An overflow is an infinity."""
        with np.errstate(all="ignore"):
            for operation in self.operations:
                numbers = operation(numbers)
        return np.asarray(numbers, np.float64)

    @property
    def rises(self) -> bool:
        """True if it never falls, and False if it never rises."""
        return sum(not operation.rises for operation in self.operations) % 2 == 0

    @property
    def affine(self) -> Affine | None:
        """The same function up to rounding, if it is affine between two fences."""
        affine: Affine | None = Affine()
        for operation in self.operations:
            affine = affine and operation.after(affine)
        return affine
