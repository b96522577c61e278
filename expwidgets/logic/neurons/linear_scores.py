"""Scores that add up one term for each feature, where a number's term is monotone in it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices
from ...data.domain import Domain
from ..box import GAP, NUMBER, Box

_BLOCK_CELLS = 2**16

Bend: TypeAlias = Callable[[Floats], Floats]
"""A monotone function of a number."""


class Sums(NamedTuple):
    """Sums over the support. A feature adds `tables[value]`, and a number `slopes * level` too.

    The shapes are (sums, support, most values), (sums, support) and (sums,).
    """

    tables: Floats
    slopes: Floats
    offsets: Floats

    @property
    def negated(self) -> "Sums":
        return Sums(-self.tables, -self.slopes, -self.offsets)

    def mixed(self, weights: Floats, offsets: Floats | float = 0.0) -> "Sums":
        """The sums `weights @ self + offsets`."""
        tables = np.tensordot(weights, self.tables, 1)
        return Sums(tables, weights @ self.slopes, weights @ self.offsets + offsets)


class Extremes(NamedTuple):
    """For each sum and feature, its lowest term in a box, and a code that has it."""

    terms: Floats
    codes: Floats


@dataclass(frozen=True, eq=False)
class LinearScores:
    """A linear model's scores. A number's *level* is the number between its fences, or its bend.

    Attributes
    ----------
    domain : Domain
    support : integer array
        The features that have a term.
    sums : Sums
    fences : float array (2, support)
    error_slopes, error_offset
        In any order of adding, rounding moves a score by `error_slopes @ abs(levels) +
        error_offset` at most.
    bends : dict
        By place in the support, a monotone function that gives the number's level.
    """

    domain: Domain
    support: Indices
    sums: Sums
    fences: Floats
    error_slopes: Floats
    error_offset: float
    bends: Mapping[int, Bend] = field(default_factory=dict)

    @cached_property
    def is_number(self) -> Array:
        return self.domain.is_number[self.support]

    @cached_property
    def _listed(self) -> Indices:
        """The places of the features that have more than one value, or may be a gap."""
        return np.flatnonzero(np.take(self.domain.sizes, self.support) > 1)

    def levels(self, codes: Codes) -> Floats:
        """The levels of codes (..., support). They are 0 for a gap, and for what is no number."""
        levels = np.minimum(np.maximum(codes, self.fences[0]), self.fences[1])
        for place, bend in self.bends.items():
            levels[..., place] = bend(codes[..., place].ravel()).reshape(codes.shape[:-1])
        return np.where(self.is_number & (codes == codes), levels, 0.0)

    def _value_numbers(self, codes: Codes) -> Indices:
        return np.where(self.is_number, np.isnan(codes), codes).astype(np.intp)

    def terms(self, sums: Sums, codes: Codes) -> Floats:
        """Each feature's term (sums, support), for the codes (support,) of one input."""
        listed = sums.tables[:, np.arange(len(codes)), self._value_numbers(codes)]
        return listed + sums.slopes * self.levels(codes)

    def __call__(self, codes: Codes) -> Floats:
        """The scores (rows, scores) of encoded rows. A row has the same bits in every batch."""
        tables, slopes, offsets = self.sums
        places = self._listed
        scores = np.empty((len(codes), len(offsets)))
        size = 1 + _BLOCK_CELLS // max(slopes.size, 1)
        for start in range(0, len(codes), size):
            block = np.ascontiguousarray(codes[start : start + size].take(self.support, axis=1))
            terms = self.levels(block)[:, None] * slopes
            if len(places):
                values = self._value_numbers(block)[:, places]
                terms[:, :, places] += tables[:, places, values].transpose(1, 0, 2)
            scores[start : start + size] = terms.sum(axis=2)
        return scores + self._constants

    @cached_property
    def _constants(self) -> Floats:
        single = np.delete(self.sums.tables[:, :, 0], self._listed, axis=1)
        return self.sums.offsets + single.sum(axis=1)

    def ends(self, box: Box) -> Floats:
        """The lowest and the highest number (2, support) of each interval in a box."""
        has_numbers = self.is_number & box.allowed[self.support, NUMBER]
        ends = np.array([box.low[self.support], box.high[self.support]])
        return np.where(has_numbers, ends, self._some_numbers)

    @cached_property
    def _some_numbers(self) -> Floats:
        low, high = self.domain.ranges
        return np.clip(0, low, high)[self.support]

    def lowest(self, sums: Sums, box: Box) -> tuple[Extremes, float]:
        """Where each term is lowest in a box, and how far rounding can move a lead.

        Terms are monotone, so a number's is lowest at an end of its interval.
        """
        ends = self.ends(box)
        levels = self.levels(ends)
        at_low = sums.slopes * levels[0]
        at_high = sums.slopes * levels[1]
        options = np.where(box.allowed[self.support], sums.tables, np.inf)
        options[:, :, NUMBER] += np.minimum(at_low, at_high)
        values = options.argmin(axis=2)
        numbers = np.where(values == GAP, np.nan, np.where(at_low <= at_high, ends[0], ends[1]))
        extremes = Extremes(options.min(axis=2), np.where(self.is_number, numbers, values))
        error = self.error_slopes @ np.abs(levels).max(axis=0) + self.error_offset
        return extremes, min(len(self.sums.offsets), 2) * float(error)

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        """Arrays that fix every score."""
        from joblib import hash as digest

        bends = str(digest(sorted(self.bends.items()))).encode()
        return (self.support, *self.sums, self.fences, np.frombuffer(bends, np.uint8))
