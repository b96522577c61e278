"""The engines for tree ensembles: the class with the highest sum, or one sum within a range."""

import math
from abc import abstractmethod
from functools import cached_property, partial

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices, Integers, Labels, Mask
from ...data.domain import Domain
from ..box import Box
from ..change_search import ChangeSearch
from ..diagrams.circuit import Circuit
from ..diagrams.diagram import Diagram
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target, Witness
from ..pair_search import ClassClash, Pair
from ..pairs import Turn, probe_turn, split_for_turn
from ..reason_search import ReasonSearch
from ..regression import RegressionEngine
from ..row_query import RowQuery
from .changes import TreeChanges
from .circuits import diagram_over_cells, domain_of_cells
from .ensemble import Ensemble
from .floats import LARGEST, first_true
from .goals import Goal, GoalSearch, Lead, packed
from .joining import difference
from .reasons import TreeReasons, widening_steps
from .search_loops import Goals
from .turns import turn_of_class, turn_of_number

_BLOCK_NODES = 400_000


class _EndlessQuery(RowQuery):
    """Where no number has a range, there is none for a row to stretch."""

    @cached_property
    def scope(self) -> Box:
        return Box.whole(self.engine.domain)


class TreeEngine(Engine):
    """An ensemble's decision, as goals on its sums."""

    rounds_to_ties = False
    """Whether softmax may round two near sums to a tie, which depends on the other sums too."""

    def __init__(self, ensemble: Ensemble, classes: Labels) -> None:
        self.ensemble = ensemble
        self.domain = ensemble.domain
        self.classes = classes
        self._escapes: dict[Target, Goals] = {}

    @abstractmethod
    def goals_outside(self, target: Target) -> list[Goal]:
        """Goals of which an input meets one exactly if its class is not in `target`."""

    def escapes(self, target: Target) -> Goals:
        if target not in self._escapes:
            self._escapes[target] = packed(self.ensemble, self.goals_outside(target))
        return self._escapes[target]

    def settle(self, target: Target, codes: Codes) -> Outcome:
        """Is there a witness in these rows' regions, over each of which a goal's sums are fixed?"""
        witnesses = codes[~np.isin(self.decide(codes), list(target))]
        return Witness(witnesses[0]) if len(witnesses) else None

    def goal_search(self, target: Target, limit: int | None = None) -> GoalSearch:
        return GoalSearch(self.ensemble, self.escapes(target), partial(self.settle, target), limit)

    def search(self, box: Box, target: Target) -> Outcome:
        return self.goal_search(target)(self.ensemble.grid.region(box), box, box.example())

    @cached_property
    def _has_ranges(self) -> bool:
        return bool(np.isfinite(self.domain.ranges).any())

    def region_around(self, query: RowQuery) -> Integers:
        """The region of a query's scope."""
        grid = self.ensemble.grid
        return grid.region(query.scope) if self._has_ranges else grid.whole

    @cached_property
    def unit_prices(self) -> Floats:
        return np.ones(len(self.domain.features))

    @cached_property
    def widening_steps(self) -> Integers:
        return widening_steps(self.ensemble.grid)

    @cached_property
    def support(self) -> Indices:
        return np.flatnonzero(self.ensemble.grid.is_tested)

    @cached_property
    def usage(self) -> Floats:
        return self.ensemble.usage[self.support]

    @cached_property
    def can_widen(self) -> Mask:
        """For each feature of the support, whether it has conditions between one value and all."""
        return (self.domain.is_number | np.greater(self.domain.sizes, 2))[self.support]

    @property
    def block_rows(self) -> int:
        return int(np.clip(_BLOCK_NODES // len(self.ensemble.nodes), 1, 200))

    def query(self, row: Codes, radius: float | None = None) -> RowQuery:
        return (RowQuery if self._has_ranges else _EndlessQuery)(self, row, radius)

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        return TreeReasons(query, self)

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        return TreeChanges(query, target, self)

    def thresholds(self, feature: int) -> Floats:
        return self.ensemble.grid.by_feature[feature].edges

    def goals_of(self, class_index: int) -> list[Goal]:
        """Goals of which an input meets one exactly if it has this class."""
        return self.goals_outside(frozenset(range(len(self.classes))) - {class_index})

    def search_turn(self, turn: Turn, rows: Codes | None = None) -> Outcome:
        if turn.feature not in self.support:
            return None
        return probe_turn(self, turn, rows) or turn_of_class(self, turn)

    def search_difference(self, pair: Pair) -> Outcome:
        other = pair.second.engine
        if isinstance(other, TreeEngine) and isinstance(pair.clash, ClassClash):
            return difference(pair, self, other, pair.clash.matrix)
        return pair.split()

    def diagram(self, class_index: int) -> Diagram:
        if self.domain.is_number[self.support].any():
            raise ValueError(
                "this needs inputs with finitely many values, and this model reads numbers. "
                "ew.compile(model) gives a circuit over the ranges between its thresholds."
            )
        return diagram_over_cells(self, class_index)

    def circuit(self, class_index: int) -> Circuit:
        return Circuit(diagram_over_cells(self, class_index), domain_of_cells(self.ensemble.grid))


class HighestSum(TreeEngine):
    """Predicts the class whose output is highest, and the first of equal ones."""

    def __init__(self, ensemble: Ensemble, classes: Labels, by_sums: bool = False) -> None:
        """With `by_sums`, the library compares the sums themselves and not their probabilities."""
        super().__init__(ensemble, classes)
        self._by_sums = by_sums
        self.rounds_to_ties = ensemble.link.kind == "softmax" and not by_sums

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return (self.ensemble.digest,)

    def probabilities(self, codes: Codes) -> Floats:
        return self.ensemble.link(self.ensemble.sums(codes))

    def decide(self, codes: Codes) -> Indices:
        scores = self.ensemble.sums(codes) if self._by_sums else self.probabilities(codes)
        return scores.argmax(axis=1)

    def settle(self, target: Target, codes: Codes) -> Outcome:
        outcome = super().settle(target, codes)
        if outcome or not self.rounds_to_ties:
            return outcome
        link = self.ensemble.link
        sums = self.ensemble.sums(codes) / link.divisor
        behind = sums.max(axis=1, keepdims=True) - sums
        is_near = (behind > 0) & (behind < 4 * np.finfo(link.dtype).eps)
        return UNKNOWN if is_near.any() else None

    def leads(self, codes: Codes, class_index: int) -> Floats:
        sums = self.ensemble.sums(codes)
        rivals = np.delete(sums, class_index, axis=1)
        return sums[:, class_index] - rivals.max(axis=1, initial=-LARGEST)

    def goals_outside(self, target: Target) -> list[Goal]:
        def beats(winner: int, loser: int) -> Lead:
            return Lead(winner, loser, 0.0, wins_ties=winner < loser)

        # Whichever class beats all of the target, some class outside the target wins.
        others = sorted(set(range(len(self.classes))) - target)
        return [[beats(other, loser) for loser in sorted(target)] for other in others]


class SumInRange(TreeEngine):
    """Predicts the second class where one output's sum is from `low` to `high`."""

    def __init__(
        self, ensemble: Ensemble, classes: Labels, low: float, high: float, output: int = 0
    ) -> None:
        super().__init__(ensemble, classes)
        self.low = low
        self.high = high
        self._output = output

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return (self.ensemble.digest, np.array([self.low, self.high, self._output]))

    def probabilities(self, codes: Codes) -> Floats | None:
        chances = self.ensemble.link(self.ensemble.sums(codes))
        return chances if chances.shape[1] == 2 else np.hstack([1 - chances, chances])

    def decide(self, codes: Codes) -> Indices:
        sums = self.ensemble.sums(codes)[:, self._output]
        return ((sums >= self.low) & (sums <= self.high)).astype(np.intp)

    def leads(self, codes: Codes, class_index: int) -> Floats:
        sums = self.ensemble.sums(codes)[:, self._output]
        inside = np.clip(np.minimum(sums - self.low, self.high - sums), -LARGEST, LARGEST)
        return inside if class_index else -inside

    def goals_outside(self, target: Target) -> list[Goal]:
        output = self._output
        inside = []
        outside: list[Goal] = []
        if self.low > -math.inf:
            inside.append(Lead(output, None, self.low, wins_ties=True))
            outside.append([Lead(None, output, -self.low)])
        if self.high < math.inf:
            inside.append(Lead(None, output, -self.high, wins_ties=True))
            outside.append([Lead(output, None, self.high)])
        goals = [] if 0 in target else outside
        return goals if 1 in target else [*goals, inside]


class _PredictionInRange(SumInRange):
    """A regressor's decision."""

    def probabilities(self, codes: Codes) -> None:
        return None


class _Regression:
    """An ensemble's predictions, which leave proofs over two inputs to the general search."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble = ensemble

    @property
    def domain(self) -> Domain:
        return self.ensemble.domain

    def values(self, codes: Codes) -> Floats:
        return self.ensemble.link(self.ensemble.sums(codes)[:, 0])

    def between(self, low: float, high: float) -> Engine:
        link = self.ensemble.link
        first = first_true(lambda sums: link(sums) >= low)
        beyond = first_true(lambda sums: link(sums) > high)
        last = math.nextafter(beyond, -math.inf) if math.isfinite(beyond) else beyond
        return _PredictionInRange(self.ensemble, np.array([False, True]), first, last)


class TreeRegression(_Regression):
    """An ensemble that predicts one number."""

    def search_turn(self, turn: Turn) -> Outcome:
        plain = RegressionEngine(_Regression(self.ensemble))
        outcome = turn_of_number(self.ensemble, plain, turn)
        return split_for_turn(plain, turn) if outcome is UNKNOWN else outcome
