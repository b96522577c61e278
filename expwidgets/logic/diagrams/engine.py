"""The engines for decision diagrams, which answer by passes over the levels."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Labels
from ...data.domain import Domain
from ...data.refinement import refine, translate
from .. import pairs
from ..box import Box
from ..change_search import ChangeSearch
from ..engine import Engine
from ..outcomes import Outcome, Target, Witness
from ..reason_search import ReasonSearch
from ..row_query import RowQuery
from . import walk
from .circuit import Circuit
from .diagram import Diagram, combine


class _WalkedEngine(Engine):
    """An engine that has, for each target, a 0/1 diagram that is false on the witnesses."""

    def __init__(self, domain: Domain, classes: Labels) -> None:
        self.domain = domain
        self.classes = classes
        self._goals: dict[Target, Diagram] = {}

    @abstractmethod
    def _build_goal(self, target: Target) -> Diagram: ...

    def _goal(self, target: Target) -> Diagram:
        if target not in self._goals:
            self._goals[target] = self._build_goal(target)
        return self._goals[target]

    def search(self, box: Box, target: Target) -> Outcome:
        goal = self._goal(target)
        tested = list(goal.features)
        codes = box.example()
        prices = np.where(box.allowed[tested], 0, np.inf)
        values = walk.cheapest_path_to_false(goal, prices, codes[tested])
        if values is None:
            return None
        codes[tested] = values
        return Witness(codes)

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        return walk.DiagramReasons(query, self._goal(frozenset([query.class_index])))

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        return walk.DiagramChanges(query, target, self._goal(target))

    def robustness(self, codes: Codes) -> Floats:
        predicted = self.decide(codes)
        fewest = np.empty(len(codes))
        for class_index in set(predicted.tolist()):
            rows = np.flatnonzero(predicted == class_index)
            goal = self._goal(frozenset([class_index]))
            widest = max((level.size for level in goal.levels), default=1)
            for block in np.array_split(rows, min(len(rows), 1 + len(rows) * widest // 2**20)):
                fewest[block] = walk.robustness(goal, codes[block][:, list(goal.features)])
        return fewest


class DiagramEngine(_WalkedEngine):
    """A diagram whose leaves are class numbers."""

    def __init__(self, diagram: Diagram, domain: Domain, classes: Labels, has_labels: bool) -> None:
        super().__init__(domain, classes)
        self._diagram = diagram
        self._has_labels = has_labels

    def _build_goal(self, target: Target) -> Diagram:
        whole = self._diagram
        if len(target) == 1:
            return whole.indicator(min(target))
        return Diagram.reduced(whole.features, whole.levels, np.isin(whole.leaves, list(target)))

    def decide(self, codes: Codes) -> Indices:
        return self._diagram.evaluate(codes)

    @cached_property
    def support(self) -> Indices:
        return np.array(sorted(self._diagram.features), np.intp)

    @property
    def has_labels(self) -> bool:
        return self._has_labels

    @property
    def compiles_quickly(self) -> bool:
        return True

    def diagram(self, class_index: int) -> Diagram:
        return self._goal(frozenset([class_index]))

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        if turn.feature not in self.support:
            return None
        steps = turn.steps(self.domain)
        return pairs.probe_turn(self, turn, rows, steps) or pairs.turn_in_diagrams(
            self, turn, steps
        )


class KnowledgeEngine(_WalkedEngine):
    """A model that compiles, with background knowledge: a circuit that no real input makes false.

    An input that breaks the knowledge is never a witness.
    """

    def __init__(self, model: Engine, knowledge: Circuit) -> None:
        # This refuses a model that has no circuit before any question is asked.
        model.circuit(0)
        super().__init__(refine(model.domain, knowledge.domain), model.classes)
        self._model = model
        self._knowledge = knowledge

    def _model_codes(self, codes: Codes) -> Codes:
        return translate(self.domain, codes, self._model.domain)

    def _build_goal(self, target: Target) -> Diagram:
        if len(target) == 1:
            in_target = self._model.diagram(min(target))
        else:
            (wanted,) = set(range(len(self.classes))) - target
            in_target = self._model.diagram(wanted).indicator(0)
        is_possible = self._knowledge.diagram, self._knowledge.domain
        return combine(np.greater_equal, self.domain, (in_target, self._model.domain), is_possible)

    def decide(self, codes: Codes) -> Indices:
        is_possible = self._knowledge.decide(translate(self.domain, codes, self._knowledge.domain))
        if not is_possible.all():
            raise ValueError(f"row {is_possible.argmin()} breaks the background knowledge.")
        return self._model.decide(self._model_codes(codes))

    @cached_property
    def support(self) -> Indices:
        return np.union1d(self._model.support, self._knowledge.diagram.features).astype(np.intp)

    @property
    def has_labels(self) -> bool:
        return self._model.has_labels

    def probabilities(self, codes: Codes) -> Floats | None:
        return self._model.probabilities(self._model_codes(codes))

    def diagram_if_small(self, class_index: int) -> Diagram | None:
        raise ValueError(
            "probabilities take the features as independent, which background knowledge "
            "denies. Ask an Explainer without it, and give background rows."
        )

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        raise ValueError(
            "this is a proof over the whole domain. Ask an Explainer without knowledge."
        )
