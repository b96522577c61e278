"""A box: a set of inputs in which each feature meets a condition of its own."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Codes, Floats, Indices, Mask
from ..data.conditions import Condition, Interval
from ..data.domain import Domain

# A Number feature counts as having these two values. Its interval narrows the first.
NUMBER, GAP = 0, 1


def differing(a: Codes, b: Codes) -> Mask:
    """Where the codes differ. Two gaps, which are NaN, are the same."""
    if a.dtype.kind != "f":
        return a != b
    return (a != b) & ~(np.isnan(a) & np.isnan(b))


def value_numbers(domain: Domain, codes: Codes) -> Indices:
    """The codes, with each number replaced by NUMBER or GAP."""
    if not domain.has_numbers:
        return codes
    return np.where(domain.is_number, np.isnan(codes), codes).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Box:
    """The inputs in which every feature meets its condition.

    Attributes
    ----------
    domain : Domain
    allowed : bool array (features, most values)
        The values that each feature may have. For a number, column 0 says whether it may be a
        number, and column 1 whether it may be a gap.
    low, high : float array (features,)
        The ends of each number's interval, both included. Other features ignore them.

    Examples
    --------
    >>> import expwidgets as ew
    >>> box = ew.Box.whole(ew.Neuron([1, 1], 2).domain).narrowed(0, (1,))
    >>> box.conditions
    [(1,), (0, 1)]
    """

    domain: Domain
    allowed: Mask
    low: Floats
    high: Floats

    @staticmethod
    def whole(domain: Domain) -> "Box":
        """Every input of the domain."""
        low, high = domain.ranges
        return Box(domain, domain.exists, low, high)

    @staticmethod
    def at(domain: Domain, row: Codes) -> "Box":
        """One input."""
        values = np.arange(domain.exists.shape[1])
        allowed = value_numbers(domain, row)[:, None] == values
        numbers = np.nan_to_num(row.astype(np.float64))
        return Box(domain, allowed, numbers, numbers)

    @staticmethod
    def around(domain: Domain, row: Codes, features: Indices, radius: float | None) -> "Box":
        """What a proof about one row ranges over, for a model that reads these features.

        That is the domain, stretched to hold the row. With a radius, each number stays within
        that share of its range from the row's.
        """
        whole = Box.whole(domain)
        if not domain.has_numbers:
            return whole
        low = np.fmin(whole.low, row)
        high = np.fmax(whole.high, row)
        allowed = whole.allowed
        if radius is not None:
            reach = radius * (whole.high - whole.low) if radius else 0.0
            low = np.fmax(low, row - reach)
            high = np.fmin(high, row + reach)
            # No distance parts a number from a gap, so neither turns into the other.
            allowed = np.where(domain.is_number[:, None], Box.at(domain, row).allowed, allowed)
        is_read = np.zeros(len(row), bool)
        is_read[features] = True
        return Box(
            domain, allowed, np.where(is_read, low, -np.inf), np.where(is_read, high, np.inf)
        )

    def condition(self, feature: int) -> Condition:
        """An Interval for a number, and otherwise the feature's allowed value numbers."""
        allowed = self.allowed[feature]
        if not self.domain.is_number[feature]:
            return tuple(np.flatnonzero(allowed).tolist())
        if not allowed[NUMBER]:
            return Interval.at(np.nan)
        return Interval(
            float(self.low[feature]), float(self.high[feature]), bool(allowed[GAP:].any())
        )

    @property
    def conditions(self) -> list[Condition]:
        """Each feature's condition."""
        return [self.condition(feature) for feature in range(len(self.allowed))]

    def narrowed(self, feature: int, condition: Condition) -> "Box":
        """The inputs of this box that meet one more condition."""
        allowed = self.allowed.copy()
        if not isinstance(condition, Interval):
            meets = np.zeros(allowed.shape[1], bool)
            meets[list(condition)] = True
            allowed[feature] &= meets
            return replace(self, allowed=allowed)
        low = self.low.copy()
        high = self.high.copy()
        allowed[feature, GAP:] &= condition.missing
        if max(low[feature], condition.low) > min(high[feature], condition.high):
            allowed[feature, NUMBER] = False
        else:
            low[feature] = max(low[feature], condition.low)
            high[feature] = min(high[feature], condition.high)
        return Box(self.domain, allowed, low, high)

    def taking(self, features: Mask, other: "Box") -> "Box":
        """This box, with the other's conditions on these features."""
        return Box(
            self.domain,
            np.where(features[:, None], other.allowed, self.allowed),
            np.where(features, other.low, self.low),
            np.where(features, other.high, self.high),
        )

    @property
    def is_empty(self) -> bool:
        return not self.allowed.any(axis=1).all()

    @property
    def can_vary(self) -> Mask:
        """Which features have a choice of values."""
        is_wide = self.domain.is_number & self.allowed[:, NUMBER] & (self.low < self.high)
        return is_wide | (self.allowed.sum(axis=1) > 1)

    def contains(self, codes: Codes) -> Mask:
        """Whether each encoded row is in the box."""
        features = np.arange(len(self.allowed))
        meets = self.allowed[features, value_numbers(self.domain, codes)]
        if self.domain.has_numbers:
            is_outside = (codes < self.low) | (codes > self.high)
            meets &= ~(is_outside & self.domain.is_number)
        return np.asarray(meets.all(axis=-1))

    def example(self) -> Codes:
        """One input of the box: each feature's first value, and each number's nearest to 0."""
        values = self.allowed.argmax(axis=1)
        if not self.domain.has_numbers:
            return values.astype(self.domain.code_dtype)
        numbers = np.where(values == NUMBER, np.clip(0, self.low, self.high), np.nan)
        return np.where(self.domain.is_number, numbers, values)
