"""Two ensembles side by side over one domain, so that one search can ask about both."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask
from ..box import Box
from ..outcomes import UNKNOWN, Outcome
from ..pair_search import Pair
from ..sides import Side
from .ensemble import Ensemble
from .floats import LARGEST
from .goals import Goal, GoalSearch, packed
from .grid import Grid, Tests
from .routing_loops import LEFT, RIGHT, TEST

if TYPE_CHECKING:
    from .engine import TreeEngine

PAIR_WORK = 200_000_000
"""The nodes that one question about two inputs or two models may visit."""


@dataclass(frozen=True, eq=False)
class Joined(Ensemble):
    """The trees of two ensembles. The second's outputs start at `shift`."""

    parts: tuple[Ensemble, Ensemble]
    shift: int

    @cached_property
    def doubts(self) -> Floats:
        """Each library rounds its own sums, and here their leaves are rounded once more."""
        step = np.spacing(self.rounder)
        doubts = np.concatenate([part.doubts for part in self.parts])
        return np.where(doubts > 0, step * np.ceil(doubts / step + len(self.roots)), 0.0)

    def together(self, firsts: list[Goal], seconds: list[Goal]) -> list[Goal]:
        """The goals of meeting one of the first ensemble's, and one of the second's."""
        return [[*a, *(lead.shifted(self.shift) for lead in b)] for a in firsts for b in seconds]

    def goal_search(self, pair: Pair, goals: list[Goal], limit: int) -> GoalSearch:
        engines = cast(list["TreeEngine"], [pair.first.engine, pair.second.engine])
        is_open = any(engine.rounds_to_ties for engine in engines)

        def settle(codes: Codes) -> Outcome:
            return pair.witness_among(codes) or (UNKNOWN if is_open else None)

        return GoalSearch(self, packed(self, goals), settle, limit)


class _Reader(NamedTuple):
    """One ensemble's tests on a feature of the common domain."""

    tests: Tests
    is_number: bool
    value_map: Codes | None

    def routes(self, codes: Floats) -> Mask:
        if self.value_map is not None:
            codes = self.value_map[codes.astype(np.intp)]
        return self.tests.routes(codes, self.is_number)


def _common_tests(readers: list[_Reader], size: int, is_number: bool) -> Tests:
    """The readers' tests, one after the other, over cells that refine those of each."""
    if not readers:
        return Tests.none()
    if not is_number:
        codes = np.arange(size, dtype=np.float64)
        return Tests(np.concatenate([reader.routes(codes) for reader in readers]), np.zeros(0))
    edges = np.unique(np.concatenate([reader.tests.edges for reader in readers]))
    cuts = [
        np.array([-1, *edges.searchsorted(reader.tests.edges), len(edges)])[reader.tests.cuts + 1]
        for reader in readers
        if reader.tests.cuts is not None
    ]
    if len(cuts) == len(readers):
        gap_goes_left = np.concatenate([reader.tests.goes_left for reader in readers])
        return Tests(gap_goes_left, edges, np.concatenate(cuts))
    codes = np.concatenate([[np.nan], edges, [LARGEST]])
    return Tests(np.concatenate([reader.routes(codes) for reader in readers]), edges)


def _common_grid(sides: list[tuple[Side, Ensemble]]) -> tuple[Grid, list[Indices]]:
    """The grid, and for each side the new number of each of its tests."""
    domain = sides[0][0].domain
    readers: list[list[_Reader]] = [[] for _ in domain.features]
    places = []
    for side, ensemble in sides:
        place = np.zeros((len(ensemble.grid.tests), 2), np.intp)
        for feature in np.flatnonzero(ensemble.grid.is_tested).tolist():
            tests = ensemble.grid.by_feature[feature]
            source = side.sources[feature]
            lines = slice(*ensemble.grid.test_starts[feature : feature + 2])
            place[lines, 0] = source
            place[lines, 1] = sum(len(r.tests) for r in readers[source]) + np.arange(len(tests))
            is_number = ensemble.domain.is_number[feature]
            readers[source].append(_Reader(tests, is_number, side.value_maps[feature]))
        places.append(place)
    grid = Grid(domain, list(map(_common_tests, readers, domain.sizes, domain.is_number.tolist())))
    return grid, [grid.test_starts[place[:, 0]] + place[:, 1] for place in places]


def join(pair: Pair, first: Ensemble, second: Ensemble) -> Joined:
    """The ensembles of a pair's two sides, over the pair's domain."""
    grid, numbers = _common_grid([(pair.first, first), (pair.second, second)])
    nodes = [first.nodes.copy(), second.nodes.copy()]
    for part, renumbered in zip(nodes, numbers, strict=True):
        part[:, TEST] = np.append(renumbered, -1)[part[:, TEST]]
    is_leaf = second.nodes[:, TEST] < 0
    nodes[1][is_leaf, LEFT] += len(first.leaves)
    nodes[1][~is_leaf, LEFT : RIGHT + 1] += len(first.nodes)
    width = max(first.leaves.shape[1], second.leaves.shape[1])
    leaves = [np.pad(p.leaves, [(0, 0), (0, width - p.leaves.shape[1])]) for p in (first, second)]
    shift = int(first.outputs.max()) + width
    return Joined(
        grid=grid,
        nodes=np.concatenate(nodes),
        roots=np.concatenate([first.roots, second.roots + len(first.nodes)]),
        leaves=np.concatenate(leaves),
        outputs=np.concatenate([first.outputs, second.outputs + shift]),
        base=np.concatenate([np.pad(first.base, (0, shift - len(first.base))), second.base]),
        link=first.link,
        parts=(first, second),
        shift=shift,
    )


def difference(pair: Pair, first: "TreeEngine", second: "TreeEngine", clashes: Mask) -> Outcome:
    """Is there an input on which the first's class i and the second's j have `clashes[i, j]`?"""
    for side in (pair.first, pair.second):
        reads_number = side.engine.domain.is_number[side.engine.support]
        if (pair.domain.is_number[side.support] & ~reads_number).any():
            return pair.split()
    joined = join(pair, first.ensemble, second.ensemble)
    box = Box.whole(pair.domain)
    outcome: Outcome = None
    for class_index, clashing in enumerate(clashes):
        agreeing = frozenset(np.flatnonzero(~clashing).tolist())
        goals = joined.together(first.goals_of(class_index), second.goals_outside(agreeing))
        search = joined.goal_search(pair, goals, PAIR_WORK // len(clashes))
        found = search(joined.grid.whole, box, box.example())
        if found is not None and found is not UNKNOWN:
            return found
        outcome = outcome or found
    return outcome
