"""How the features of a domain feed the inputs of a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask
from ...data.domain import Domain


class Feed(NamedTuple):
    """One input of a network, as a function of one feature.

    The input is `table[value]`. A Number has the values 0, for any number, and 1, for a gap. If
    `reads_number`, a number x gives `(clip(x, *fences) - center) / spread` in place of `table[0]`.
    """

    feature: int
    table: Sequence[float] | Floats = (0.0, 0.0)
    reads_number: bool = False
    center: float = 0.0
    spread: float = 1.0
    fences: tuple[float, float] = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Feeds:
    """Every input's Feed, as arrays with one entry for each input."""

    domain: Domain
    features: Indices
    tables: Floats
    """(inputs, most values)."""
    reads_number: Mask
    center: Floats
    spread: Floats
    fences: Floats
    """(2, inputs). Inputs that read the same number have the same fences."""

    @staticmethod
    def of(domain: Domain, feeds: Sequence[Feed]) -> "Feeds":
        tables = np.zeros((len(feeds), max(2, *domain.sizes)))
        fences: dict[int, tuple[float, float]] = {}
        for row, feed in zip(tables, feeds, strict=True):
            row[: len(feed.table)] = feed.table
            if feed.reads_number and fences.setdefault(feed.feature, feed.fences) != feed.fences:
                name = domain.features[feed.feature].name
                raise ValueError(f"column {name!r} is clipped in two ways, and one is supported.")
        return Feeds(
            domain,
            features=np.array([feed.feature for feed in feeds], np.intp),
            tables=tables,
            reads_number=np.array([feed.reads_number for feed in feeds], bool),
            center=np.array([feed.center for feed in feeds], float),
            spread=np.array([feed.spread for feed in feeds], float),
            fences=np.array([feed.fences for feed in feeds], float).reshape(-1, 2).T,
        )

    @cached_property
    def _are_plain_numbers(self) -> bool:
        has_gaps = np.take(self.domain.sizes, self.features) > 1
        return bool(self.reads_number.all() and not has_gaps.any())

    @cached_property
    def _table_starts(self) -> Indices:
        return np.arange(len(self.tables)) * self.tables.shape[1]

    def inputs(self, codes: Codes) -> Floats:
        """The network's inputs (rows, inputs) for encoded rows."""
        cells = codes.take(self.features, axis=1)
        if not self.domain.has_numbers:
            return self.tables.take(cells + self._table_starts)
        numbers = np.minimum(np.maximum(cells, self.fences[0]), self.fences[1])
        numbers -= self.center
        numbers /= self.spread
        if self._are_plain_numbers:
            return numbers
        is_gap = np.isnan(cells)
        values = np.where(self.domain.is_number[self.features], is_gap, cells).astype(np.intp)
        listed = self.tables.take(values + self._table_starts)
        return np.where(self.reads_number & ~is_gap, numbers, listed)
