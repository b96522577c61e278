"""The monotone operations that curves are made of. Each takes and gives float64."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats
from .curves import Affine

SMALLEST = math.nextafter(0, 1)

FLOORS: dict[Callable[[Floats], Floats], float] = {
    **dict.fromkeys([np.log, np.log2, np.log10], SMALLEST),
    np.log1p: math.nextafter(-1, 0),
    np.sqrt: 0.0,
    **dict.fromkeys([np.cbrt, np.exp, np.expm1, np.arcsinh, np.arctan, np.tanh], -math.inf),
}
"""The functions that are known to rise, each with the lowest number that it takes."""


@dataclass(frozen=True)
class Add:
    term: float
    rises = True

    def __call__(self, numbers: Floats) -> Floats:
        return numbers + self.term

    def after(self, affine: Affine) -> Affine:
        return affine._replace(offset=affine.offset + self.term)


@dataclass(frozen=True)
class Scale:
    """`numbers * factor / divisor`. One of the two is 1, so that it rounds once."""

    factor: float = 1.0
    divisor: float = 1.0

    @property
    def rises(self) -> bool:
        return self.factor / self.divisor > 0

    def __call__(self, numbers: Floats) -> Floats:
        return numbers * self.factor / self.divisor

    def after(self, affine: Affine) -> Affine:
        ratio = self.factor / self.divisor
        return affine._replace(slope=affine.slope * ratio, offset=affine.offset * ratio)


@dataclass(frozen=True)
class Round:
    """Rounding to a narrower float."""

    dtype: str
    rises = True

    def __call__(self, numbers: Floats) -> Floats:
        return np.asarray(numbers).astype(self.dtype).astype(np.float64)

    def after(self, affine: Affine) -> Affine | None:
        return affine if self.dtype == "float32" else None


@dataclass(frozen=True)
class Clip:
    low: float
    high: float
    rises = True

    def __call__(self, numbers: Floats) -> Floats:
        return np.clip(numbers, self.low, self.high)

    def after(self, affine: Affine) -> Affine | None:
        low, high = sorted((end - affine.offset) / affine.slope for end in (self.low, self.high))
        low = max(low, affine.low)
        high = min(high, affine.high)
        return affine._replace(low=low, high=high) if low <= high else None


class _Bending:
    """An operation that rises, and is not affine."""

    rises = True

    def after(self, affine: Affine) -> None:
        return None


@dataclass(frozen=True)
class Apply(_Bending):
    """A rising function, computed in `dtype`. Below its floor it gives minus infinity."""

    function: Callable[..., Floats]
    dtype: str
    floor: float = -math.inf
    arguments: tuple[object, ...] = ()

    def __call__(self, numbers: Floats) -> Floats:
        results = self.function(np.asarray(numbers).astype(self.dtype), *self.arguments)
        return np.where(numbers < self.floor, -np.inf, results).astype(np.float64)


@dataclass(frozen=True)
class Count(_Bending):
    """How many of the rising `edges` a number reaches."""

    edges: tuple[float, ...]

    def __call__(self, numbers: Floats) -> Floats:
        return np.searchsorted(self.edges, numbers, side="right").astype(np.float64)


@dataclass(frozen=True, eq=False)
class Rank(_Bending):
    """A number's place among some quantiles, from 0 to 1, or as a normal deviate."""

    quantiles: Floats
    shares: Floats
    is_normal: bool
    dtype: str

    def __call__(self, numbers: Floats) -> Floats:
        from scipy.special import ndtri

        edge = 1e-7
        numbers = np.asarray(numbers).astype(self.dtype)
        quantiles = self.quantiles
        # A quantile that repeats is met from both sides, and gets the middle share.
        upwards = np.interp(numbers, quantiles, self.shares)
        downwards = -np.interp(-numbers, -quantiles[::-1], -self.shares[::-1])
        places = ((upwards + downwards) / 2).astype(self.dtype)
        if not self.is_normal:
            places = np.where(numbers >= quantiles[-1], 1, places)
            is_lowest = numbers <= quantiles[0]
            return np.where(is_lowest, 0, places).astype(np.float64)
        places = np.where(numbers + edge > quantiles[-1], 1, places)
        places = np.where(numbers - edge < quantiles[0], 0, places)
        least = edge - np.spacing(1)
        return ndtri(places).astype(np.float64).clip(ndtri(least), ndtri(1 - least))
