"""The engine for neurons. It answers from the weights, and with two classes by sorting."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Points
from .. import pairs
from ..batches import Changes
from ..box import Box
from ..change_search import ChangeSearch, prefer_real
from ..diagrams.circuit import Circuit
from ..diagrams.compilers import diagram_of_class, require_whole
from ..diagrams.diagram import Diagram
from ..easing import ease_values
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target, UndecidedError, Witness
from ..reason import Reason
from ..reason_search import ReasonSearch
from ..row_query import RowQuery
from .card import Card
from .covers import largest_gains
from .knapsack import Contest, NeuronChanges, NeuronReasons
from .neuron import Neuron
from .targeted_change import TargetedChange, cheapest_win

_BLOCK_CELLS = 2**17
_MOST_FEATURES_COMPILED_QUICKLY = 250
_MOST_FEATURES_WITH_MANY_CLASSES = 60


class NeuronEngine(Engine):
    """A neuron, with the card that calibrates its scores if it has one."""

    def __init__(self, neuron: Neuron, card: Card | None = None) -> None:
        self.domain = neuron.domain
        self.classes = neuron.classes
        self._neuron = neuron
        self._card = card
        self._has_one_score = neuron.weights.ndim == 1
        self._contests: dict[int, Contest] = {}
        self._diagrams: dict[int, Diagram] = {}

    def _contest(self, class_index: int) -> Contest:
        if class_index not in self._contests:
            sizes = self.domain.exists[self.support].sum(axis=1)
            gains, needs = self._neuron.contest(class_index)
            self._contests[class_index] = Contest(self.support, sizes, gains, needs)
        return self._contests[class_index]

    def decide(self, codes: Codes) -> Indices:
        return self._neuron.decide(codes)

    def search(self, box: Box, target: Target) -> Outcome:
        codes = box.example()
        if self.decide(codes[None])[0] not in target:
            return Witness(codes)
        allowed = box.allowed[self.support]
        if len(target) == 1:
            contest = self._contest(min(target))
            for rival in range(len(contest.needs)):
                codes[self.support] = contest.worst_values(rival, allowed)
                if not contest.is_won(codes[None, self.support])[0]:
                    return Witness(codes)
            return None
        outcome: Outcome = None
        prices = np.ones(len(self.support))
        for class_index in sorted(set(range(len(self.classes))) - target):
            try:
                win = cheapest_win(self._contest(class_index), codes[self.support], allowed, prices)
            except UndecidedError:
                outcome = UNKNOWN
                continue
            if win is not None:
                codes[self.support] = win.values
                return Witness(codes)
        return outcome

    @cached_property
    def support(self) -> Indices:
        return self._neuron.support

    @property
    def block_rows(self) -> int:
        if not self._has_one_score:
            return super().block_rows
        return max(1, _BLOCK_CELLS // len(self.domain.features))

    @property
    def neuron(self) -> Neuron | None:
        return self._neuron

    @property
    def points(self) -> Points | None:
        is_card = self.neuron is not None and self._has_one_score and self._neuron.is_whole
        return self._neuron.points[0] if is_card else None

    def probabilities(self, codes: Codes) -> Floats | None:
        if self._card is None:
            return None
        return self._card.probabilities(self._neuron.scores(codes))

    def leads(self, codes: Codes, class_index: int) -> Floats:
        neuron = self._neuron
        margins: np.ndarray
        if neuron.is_whole:
            margins = neuron.scores(codes) - neuron.threshold
        else:
            margins = self.domain.indicators(codes) @ neuron.weights.T - neuron.threshold
        if self._has_one_score:
            margins = margins + (0.5 if neuron.is_whole else 0.0)
            return margins if class_index else -margins
        # A tie goes to the first class.
        margins = margins - 1e-9 * np.arange(len(self.classes))
        return margins[:, class_index] - np.delete(margins, class_index, axis=1).max(axis=1)

    @property
    def compiles_quickly(self) -> bool:
        most = _MOST_FEATURES_COMPILED_QUICKLY
        if len(self.classes) > 2:
            most = _MOST_FEATURES_WITH_MANY_CLASSES
        return self._neuron.is_whole and len(self.support) <= most

    def diagram(self, class_index: int) -> Diagram:
        if class_index not in self._diagrams:
            self._diagrams[class_index] = diagram_of_class(self._neuron, class_index)
        return self._diagrams[class_index]

    def circuit(self, class_index: int) -> Circuit:
        require_whole(self._neuron)
        neuron = self._neuron if self._has_one_score else None
        return Circuit(self.diagram(class_index), self.domain, neuron)

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        return NeuronReasons(query, self._contest(query.class_index))

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        if target == {query.class_index}:
            return NeuronChanges(query, self._contest(query.class_index))
        (wanted,) = set(range(len(self.classes))) - target
        return TargetedChange(query, target, self._contest(wanted))

    def _by_class(self, codes: Codes) -> list[tuple[int, Indices]]:
        """Each class number that is predicted, with the positions of its rows."""
        predicted = self.decide(codes)
        return [(c, np.flatnonzero(predicted == c)) for c in set(predicted.tolist())]

    @cached_property
    def _single_values(self) -> Codes:
        """The condition (value,) at each value number, to be picked out for whole arrays."""
        return np.fromiter(((value,) for value in range(max(self.domain.sizes))), object)

    def reasons(self, codes: Codes, exclude: Sequence[int] = ()) -> list[Reason | None]:
        if len(exclude) or not self._has_one_score:
            return super().reasons(codes, exclude)
        reasons: list[Reason | None] = [None] * len(codes)
        for class_index, rows in self._by_class(codes):
            contest = self._contest(class_index)
            label = self.labels[class_index]
            values = codes[rows].take(self.support, axis=1)
            kept = largest_gains(contest.held(values)[0], contest.needs[0])
            conditions = self._single_values[values]
            for cell, wider in contest.widen(values, kept).items():
                conditions[cell] = wider
            for row, keep, allowed in zip(rows.tolist(), kept, conditions, strict=True):
                features = tuple(self.support[keep].tolist())
                reasons[row] = Reason(
                    features, tuple(allowed[keep].tolist()), label, True, self.domain
                )
        return reasons

    def changes(
        self, codes: Codes, fixed: Sequence[int] = (), wanted: Indices | None = None
    ) -> Changes:
        if not self._has_one_score:
            return super().changes(codes, fixed, wanted)
        changed = codes.copy()
        allowed = self.domain.exists[self.support] & ~np.isin(self.support, fixed)[:, None]
        real = allowed & self.domain.is_real[self.support]
        for class_index, rows in self._by_class(codes):
            contest = self._contest(class_index)
            cells = np.ix_(rows, self.support)
            before = codes[cells]
            best, _ = contest.cheapest_loss(0, before, allowed)
            if (real != allowed).any():
                best_real, _ = contest.cheapest_loss(0, before, real)
                best = prefer_real(before, best, best_real, np.ones(len(self.support)))
            changed[cells] = ease_values(contest.is_won, before, best, allowed, real)
        return Changes(changed, np.ones(len(codes), bool))

    def robustness(self, codes: Codes) -> Floats:
        fewest = np.empty(len(codes))
        for class_index, rows in self._by_class(codes):
            for block in np.array_split(rows, 1 + len(rows) * len(self.support) // 2**20):
                values = codes[block][:, self.support]
                fewest[block] = self._contest(class_index).robustness(values)
        return fewest

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        if turn.feature not in self.support:
            return None
        place = self.support.searchsorted(turn.feature)
        classes = range(len(self.classes)) if turn.class_index is None else [turn.class_index]
        gains = np.concatenate([self._contest(c).gains[:, place] for c in classes])
        # A step that gains against every rival never loses the class.
        steps = [
            (before, after)
            for before, after in turn.steps(self.domain)
            if (gains[:, int(before)] > gains[:, int(after)]).any()
        ]
        return pairs.probe_turn(self, turn, rows, steps) or pairs.turn_in_diagrams(
            self, turn, steps
        )


class CompiledNeuronEngine(NeuronEngine):
    """The circuit of a two-class neuron. It shares the neuron's reasons, which need no search."""

    def __init__(self, circuit: Circuit, neuron: Neuron) -> None:
        origin = np.zeros((1, len(circuit.domain.features)), circuit.domain.code_dtype)
        if neuron.decide(origin) != circuit.decide(origin):
            # The circuit is true on the neuron's first class.
            neuron = Neuron(-neuron.weights, 1 - neuron.threshold, neuron.domain)
        super().__init__(neuron)
        self.classes = circuit.classes
        self._circuit = circuit

    @property
    def has_labels(self) -> bool:
        return False

    @property
    def neuron(self) -> None:
        return None

    @property
    def compiles_quickly(self) -> bool:
        return True

    def diagram(self, class_index: int) -> Diagram:
        return self._circuit.diagram.indicator(class_index)
