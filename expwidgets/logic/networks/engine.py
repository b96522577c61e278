"""The engines for networks: a classifier, and what it shares with a regressor's decisions."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Self

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices, Labels
from ...data.domain import Domain
from ...data.wording import listing
from .. import pairs
from ..box import Box
from ..change_search import ChangeSearch
from ..diagrams.compilers import MAX_ENUMERATED, diagram_of
from ..diagrams.diagram import Diagram
from ..diagrams.engine import DiagramEngine
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target, Witness
from ..reason_search import ReasonSearch
from ..row_query import RowQuery
from .bounds import Relaxation
from .changes import NetworkChanges
from .feeds import Feeds
from .folding import FoldedNetwork
from .goals import Goal, class_goal
from .input_splitting import search_inputs
from .network import Layer, Network, class_scores, logit_of, softmax, top_class
from .reasons import FEW_FEATURES, NetworkReasons
from .slots import Inputs, Regions, Slots
from .turns import moves_of, reaches_a_gap, unsettled_inputs
from .unit_splitting import UnitSplitting, can_split_units

MAX_NODES = 20_000
"""The most boxes that one search bounds."""
MAX_WORK = 2 * 10**9
"""A large network gets fewer: as many as take about this many multiplications."""
_MOST_INPUTS_SPLIT = 30
_MOST_COLUMNS_SEARCHED = 128


class FedNetwork:
    """A network as a function of encoded rows. Engines for different decisions can share one."""

    def __init__(self, network: Network, feeds: Feeds) -> None:
        self.network = network
        self.feeds = feeds
        self.domain = feeds.domain
        can_vary = np.greater(self.domain.sizes, 1) | self.domain.is_number
        read = np.unique(feeds.features[network.is_read])
        self.support = read[can_vary[read]]

    def with_domain(self, domain: Domain) -> Self:
        """The same network over a domain whose numbers have other ranges."""
        return type(self)(self.network, replace(self.feeds, domain=domain))

    @cached_property
    def folded(self) -> FoldedNetwork:
        low, high = self.domain.ranges
        is_endless = self.domain.is_number & ~np.isfinite(high - low)
        names = [self.domain.features[f].name for f in self.support[is_endless[self.support]]]
        if names:
            raise ValueError(
                f"a proof about a network needs its inputs' ranges, and none is known for "
                f"{listing(names)}. Older files hold no ranges. Use ew.wrap(model, X), which takes "
                "them from X."
            )
        return FoldedNetwork(self.network, Slots(self.feeds, self.support))

    @cached_property
    def max_nodes(self) -> int:
        return min(MAX_NODES, MAX_WORK // self.folded.box_cost)

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        feeds = self.feeds
        arrays = [feeds.features, feeds.tables, feeds.reads_number]
        arrays += [feeds.center, feeds.spread, feeds.fences]
        for layer in self.network.layers:
            arrays += [layer.weights, layer.bias, np.frombuffer(layer.activation.encode(), "u1")]
        return tuple(arrays)

    def outputs(self, codes: Codes) -> Floats:
        return self.network.outputs(codes, self.feeds.inputs)


class BoundedEngine(Engine):
    """A decision that is made from a network's outputs, and proven by bounding them."""

    def __init__(self, fed: FedNetwork, classes: Labels) -> None:
        self.fed = fed
        self.domain = fed.domain
        self.classes = classes
        self._goals: dict[Target, Goal] = {}

    @abstractmethod
    def _read_outputs(self, outputs: Floats) -> tuple[Indices, Floats]:
        """Each row's class number, and how far its outputs are from another class."""

    @abstractmethod
    def _build_goal(self, target: Target) -> Goal: ...

    def goal(self, target: Target) -> Goal:
        if target not in self._goals:
            self._goals[target] = self._build_goal(target)
        return self._goals[target]

    @cached_property
    def support(self) -> Indices:
        return self.fed.support

    @property
    def max_nodes(self) -> int:
        return self.fed.max_nodes

    @cached_property
    def has_many_features(self) -> bool:
        """Whether a search for each feature would keep the user waiting."""
        most = FEW_FEATURES if self.domain.image_shape else _MOST_COLUMNS_SEARCHED
        return len(self.support) > most

    @property
    def block_rows(self) -> int:
        if self.has_many_features:
            return max(1, 600 // len(self.support))
        return max(1, 200 // max(len(self.support), 3) ** 2)

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return self.fed.fingerprint

    @property
    def trains_reproducibly(self) -> bool:
        return False

    def decide(self, codes: Codes) -> Indices:
        return self.fed.network.decide(codes, self.fed.feeds.inputs, self._read_outputs)

    def leads(self, codes: Codes, class_index: int) -> Floats:
        goal = self.goal(frozenset([class_index]))
        if not goal.offsets.size:
            return super().leads(codes, class_index)
        return goal.leads(self.fed.outputs(codes)).min(axis=1)

    def search(self, box: Box, target: Target) -> Outcome:
        return self.search_regions(self.fed.folded.slots.region(box), box, target, self.max_nodes)

    def search_regions(
        self, regions: Regions, box: Box, target: Target, max_nodes: int, row: Codes | None = None
    ) -> Outcome:
        """Is there a witness in any of these parts of a box? Parts may hold numbers of a `row`."""
        network = self.fed.folded
        goal = self.goal(target)

        def witness_among(codes: Codes) -> Witness | None:
            for candidate, class_index in zip(codes, self.decide(codes).tolist(), strict=True):
                if class_index not in target:
                    return Witness(candidate)
            return None

        def confirm(inputs: Inputs) -> Witness | None:
            return witness_among(network.slots.codes(inputs, box, row))

        if not goal.offsets.size or not len(self.support):
            return witness_among(box.example()[None])
        is_wide = np.count_nonzero(regions.high > regions.low) > _MOST_INPUTS_SPLIT
        if len(regions.low) > 1 or not (is_wide and can_split_units(network, goal)):
            return search_inputs(network, goal, regions, confirm, max_nodes)
        outcome = search_inputs(network, goal, regions, confirm, 0)
        if outcome is not UNKNOWN:
            return outcome
        return UnitSplitting(Relaxation(network, regions), goal).search(confirm, max_nodes)

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        return NetworkReasons(query)

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        return NetworkChanges(query, target)

    def _unsettled_inputs(self, turn: pairs.Turn) -> Codes | None:
        """None if the slopes prove that no move makes the turn, else inputs near which one may."""
        network = self.fed.folded
        every = frozenset(range(len(self.classes)))
        for class_index in sorted(every) if turn.class_index is None else [turn.class_index]:
            kept = self.goal(frozenset([class_index]))
            lost = self.goal(every - {class_index})
            if not kept.offsets.size:
                continue
            if kept.offsets.shape[1] > 1:
                return Box.whole(self.domain).example()[None]
            for move in moves_of(network.slots, turn):
                inputs = unsettled_inputs(network, move, kept, lost, self.max_nodes)
                if inputs is not None:
                    return inputs
        return None

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        if turn.feature not in self.support:
            return None
        witness = pairs.probe_turn(self, turn, rows)
        if witness:
            return witness
        inputs = self._unsettled_inputs(turn)
        if inputs is not None:
            return pairs.probe_turn(self, turn, inputs) or pairs.split_for_turn(self, turn)
        return pairs.split_for_turn(self, turn) if reaches_a_gap(self.domain, turn) else None


class NetworkEngine(BoundedEngine):
    """A classifying network. It has an output for each class, or one logit for two classes.

    With one logit, the second class is predicted above 0, or else from `least_logit` up.
    """

    def __init__(
        self, network: Network, feeds: Feeds, classes: Labels, least_logit: float | None = None
    ) -> None:
        super().__init__(FedNetwork(network, feeds), classes)
        self._least_logit = least_logit
        self._shift = 0.0 if least_logit is None else math.nextafter(least_logit, -math.inf)

    def with_domain(self, domain: Domain) -> Self:
        """The same network over a domain whose numbers have other ranges."""
        feeds = replace(self.fed.feeds, domain=domain)
        return type(self)(self.fed.network, feeds, self.classes, self._least_logit)

    def with_cutoff(self, chance: float) -> "NetworkEngine":
        """The same network, which predicts the second class from this probability up."""
        if len(self.classes) != 2:
            raise ValueError(f"a cutoff needs two classes, and this model has {len(self.classes)}.")
        if not isinstance(chance, Real) or not 0 < chance <= 1:
            raise ValueError(f"a cutoff is a probability, above 0 and up to 1, not {chance!r}.")
        return classifier_engine(self.fed.network, self.fed.feeds, self.classes, logit_of(chance))

    def _read_outputs(self, outputs: Floats) -> tuple[Indices, Floats]:
        return top_class(outputs - self._shift)

    def _build_goal(self, target: Target) -> Goal:
        slopes, _ = class_goal(len(self.fed.network.layers[-1].bias), target)
        return Goal(slopes, -self._shift * slopes.sum(axis=2))

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return (*self.fed.fingerprint, np.array(self._shift))

    def probabilities(self, codes: Codes) -> Floats:
        return softmax(class_scores(self.fed.outputs(codes)))


class SmallNetworkEngine(NetworkEngine):
    """A network with few enough inputs to run on all. Its diagram gives smallest reasons."""

    @cached_property
    def _compiled(self) -> DiagramEngine:
        return DiagramEngine(diagram_of(self), self.domain, self.classes, has_labels=True)

    @property
    def block_rows(self) -> int:
        return 16

    @property
    def compiles_quickly(self) -> bool:
        return True

    def diagram(self, class_index: int) -> Diagram:
        return self._compiled.diagram(class_index)

    def search(self, box: Box, target: Target) -> Outcome:
        return self._compiled.search(box, target)

    def query(self, row: Codes, radius: float | None = None) -> RowQuery:
        return self._compiled.query(row, radius)

    def robustness(self, codes: Codes) -> Floats:
        return self._compiled.robustness(codes)

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        return self._compiled.search_turn(turn, rows)


def classifier_engine(
    network: Network, feeds: Feeds, classes: Labels, least_logit: float | None = None
) -> NetworkEngine:
    """The engine that gives the strongest answers for this network."""
    if least_logit is not None and len(network.layers[-1].bias) == 2:
        difference = Layer(np.array([[-1.0], [1.0]]), np.zeros(1))
        network = replace(network, layers=(*network.layers, difference))
    engine = NetworkEngine(network, feeds, classes, least_logit)
    inputs = math.prod(feeds.domain.sizes[feature] for feature in engine.support)
    if feeds.domain.has_numbers or inputs > MAX_ENUMERATED:
        return engine
    return SmallNetworkEngine(network, feeds, classes, least_logit)
