"""A decision, made ready for questions: a neuron's weights where they serve, else its diagrams."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.refinement import refine, translate
from .decision import Decision
from .diagrams import walk
from .diagrams.circuit import Circuit, neuron_behind
from .diagrams.compilers import diagram_of, diagram_of_class, require_whole
from .diagrams.diagram import Diagram, combine
from .instance import Instance, Start, eased
from .neurons import knapsack
from .neurons.covers import largest_gains
from .neurons.neuron import Neuron
from .neurons.targeted_change import Pursuit
from .reason import Reason

_BLOCK_CELLS = 2**17


class Prover:
    """With `knowledge`, inputs on which that circuit is false count as impossible.

    A sufficient reason is found in two steps. First come the fewest features. Then their conditions
    are widened, one after another, as far as the rule as a whole still holds.
    """

    def __init__(self, decision: Decision, knowledge: Circuit | None = None) -> None:
        self.decision, self.knowledge, self.labels = decision, knowledge, decision.classes.tolist()
        self.domain = decision.domain
        self.neuron = neuron_behind(decision)
        self._whole = None if isinstance(decision, Neuron) else diagram_of(decision)
        self._diagrams: dict[int, Diagram] = {}
        self._goals: dict[int, Diagram] = {}
        self._contests: dict[int, tuple[Array, Array]] = {}
        if knowledge is not None:
            require_whole(decision)
            self.domain, self.neuron = refine(decision.domain, knowledge.domain), None
        self._alone = np.fromiter(((value,) for value in range(max(self.domain.sizes))), object)

    def leaves(self, codes: Array) -> Array:
        """The class number of each encoded row."""
        if self.knowledge is not None:
            possible = self.knowledge.decide(translate(self.domain, codes, self.knowledge.domain))
            if not possible.all():
                raise ValueError(f"row {possible.argmin()} breaks the background knowledge.")
        codes = translate(self.domain, codes, self.decision.domain)
        return self.decision.decide(codes) if self._whole is None else self._whole.evaluate(codes)

    def diagram(self, leaf: int) -> Diagram:
        """Where the decision is this class, over its own domain."""
        if leaf not in self._diagrams:
            if self._whole is not None:
                self._diagrams[leaf] = self._whole.indicator(leaf)
            else:
                assert isinstance(self.decision, Neuron)
                self._diagrams[leaf] = diagram_of_class(self.decision, leaf)
        return self._diagrams[leaf]

    def _goal(self, leaf: int) -> Diagram:
        """Where the decision is this class, or the input is impossible."""
        if self.knowledge is None:
            return self.diagram(leaf)
        if leaf not in self._goals:
            self._goals[leaf] = self._or_impossible(self.diagram(leaf))
        return self._goals[leaf]

    def _or_impossible(self, diagram: Diagram) -> Diagram:
        assert self.knowledge is not None
        known = self.knowledge.diagram, self.knowledge.domain
        return combine(np.greater_equal, self.domain, (diagram, self.decision.domain), known)

    @cached_property
    def support(self) -> tuple[int, ...]:
        """The features that an answer can hold, rising."""
        used = set(() if self.knowledge is None else self.knowledge.diagram.features)
        if (neuron := neuron_behind(self.decision)) is not None:
            used.update(neuron.support.tolist())
        return tuple(sorted(used.union(() if self._whole is None else self._whole.features)))

    @cached_property
    def _swapped(self) -> bool:
        """A negated circuit shares its neuron's reasons, with the classes swapped."""
        origin = np.zeros((1, len(self.domain.features)), self.domain.code_dtype)
        return self.neuron is not None and bool(self.neuron.decide(origin) != self.leaves(origin))

    @cached_property
    def _sizes(self) -> Array:
        assert self.neuron is not None
        return np.take(self.domain.sizes, self.neuron.support)

    def contest(self, leaf: int) -> tuple[Array, Array]:
        assert self.neuron is not None
        if leaf not in self._contests:
            self._contests[leaf] = self.neuron.contest(leaf ^ self._swapped)
        return self._contests[leaf]

    def instance(self, row: Array, leaf: int) -> Instance:
        if (neuron := self.neuron) is not None:
            contest = self.contest(leaf)
            return knapsack.Knapsack(neuron.support, row[neuron.support], self._sizes, *contest)
        return walk.Walk.of(self._goal(leaf), row)

    def start_towards(self, row: Array, leaf: int) -> Start:
        """An input that is not of this class, for which a change is one into it."""
        if (neuron := self.neuron) is not None:
            return Pursuit(neuron.support, row[neuron.support], *self.contest(leaf))
        diagram = self.diagram(leaf).indicator(0)
        if self.knowledge is not None:
            diagram = self._or_impossible(diagram)
        return walk.Walk.of(diagram, row)

    def reason(self, instance: Instance, leaf: int, kept: Array, proven: bool) -> Reason:
        """The reason that keeps these features of an instance, widened."""
        allowed = self._alone[instance.values]
        for place, values in instance.widened(kept).items():
            allowed[place] = values
        places = np.flatnonzero(kept)[instance.features[kept].argsort()]
        conditions = tuple(instance.features[places].tolist()), tuple(allowed[places].tolist())
        return Reason(*conditions, self.labels[leaf], proven, self.domain)

    @property
    def sorts(self) -> bool:
        """Whether there are weights and two classes, so that sorting answers many rows at once."""
        return self.neuron is not None and self.neuron.weights.ndim == 1

    @property
    def card(self) -> Neuron | None:
        """The decision, if it is a score card: a neuron with two classes and whole points."""
        own = self.neuron
        return own if own is self.decision and self.sorts and own.is_whole else None

    @property
    def block_rows(self) -> int:
        """How many rows make a piece of work: many if they are sorted, few if each is searched."""
        return max(1, _BLOCK_CELLS // len(self.domain.features)) if self.sorts else 16

    def sufficient(self, codes: Array) -> list[Reason]:
        """A smallest reason for each encoded row."""
        leaves, neuron = self.leaves(codes), self.neuron
        reasons: list[Any] = [None] * len(codes)
        if neuron is None or not self.sorts:
            for row, leaf in enumerate(leaves.tolist()):
                instance = self.instance(codes[row], leaf)
                found = instance.cheapest_reason(np.ones(len(instance.values), bool), None)
                reasons[row] = self.reason(instance, leaf, *found)
            return reasons
        # Two classes need only sorting, which is done for all the rows at once.
        for leaf in set(leaves.tolist()):
            rows, (gains, needs) = np.flatnonzero(leaves == leaf), self.contest(leaf)
            values = codes[rows].take(neuron.support, axis=1)
            kept = largest_gains(gains[0, np.arange(values.shape[1]), values], needs[0])
            allowed = self._alone[values]
            for place, wider in knapsack.widen(gains, needs, values, kept, self._sizes).items():
                allowed[place] = wider
            for row, keep, own in zip(rows.tolist(), kept, allowed, strict=True):
                conditions = tuple(neuron.support[keep].tolist()), tuple(own[keep].tolist())
                reasons[row] = Reason(*conditions, self.labels[leaf], True, self.domain)
        return reasons

    def changes(self, codes: Array, fixed: Sequence[int]) -> Array:
        """Each encoded row after its smallest change of class, if it has one. Needs `sorts`."""
        assert self.neuron is not None
        leaves, support, changed = self.leaves(codes), self.neuron.support, codes.copy()
        allowed = self.domain.exists[support] & ~np.isin(support, fixed)[:, None]
        real = allowed & self.domain.is_real[support]
        for leaf in set(leaves.tolist()):
            cells, ((gains,), (need,)) = np.ix_(leaves == leaf, support), self.contest(leaf)
            before = codes[cells]
            options = [knapsack.fewest_changes(gains, need, before, own) for own in (real, allowed)]
            plain, vague = ((own != before).sum(axis=1, keepdims=True) for own in options)
            start = self.instance(codes[0], leaf)
            changed[cells] = eased(start, before, np.where(plain == vague, *options), allowed, real)
        return changed

    def robustness(self, codes: Array) -> Array:
        """For each encoded row, the fewest features to change its class; infinity if none can."""
        leaves, fewest = self.leaves(codes), np.empty(len(codes))
        for leaf in set(leaves.tolist()):
            rows = np.flatnonzero(leaves == leaf)
            if (neuron := self.neuron) is not None:
                features, widest = neuron.support.tolist(), len(neuron.support)
            else:
                features = list(self._goal(leaf).features)
                widest = max((level.size for level in self._goal(leaf).levels), default=1)
            for block in np.array_split(rows, min(len(rows), 1 + len(rows) * widest // 2**20)):
                values = codes[block][:, features]
                if neuron is not None:
                    fewest[block] = knapsack.robustness(*self.contest(leaf), values)
                else:
                    fewest[block] = walk.robustness(self._goal(leaf), values)
        return fewest
