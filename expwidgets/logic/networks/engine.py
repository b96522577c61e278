"""The engines for networks: a classifier, and a regressor's prediction lying in a range."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Labels
from ...data.wording import listing
from ..box import Box
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target, Witness
from ..reason_search import ReasonSearch
from ..row_query import RowQuery
from .bounds import Relaxation
from .reasons import FEW_FEATURES, NetworkReasons
from .unit_splitting import UnitSplitting
from .feeds import Feeds
from .folding import FoldedNetwork
from .goals import Goal, class_goal, range_goal
from .input_splitting import search_inputs
from .network import Network, class_scores, top_class
from .slots import Inputs, Regions, Slots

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

    @cached_property
    def folded(self) -> FoldedNetwork:
        low, high = self.domain.ranges
        is_endless = self.domain.is_number & ~np.isfinite(high - low)
        names = [self.domain.features[f].name for f in self.support[is_endless[self.support]]]
        if names:
            raise ValueError(
                f"a proof about a network needs the range of each number, and {listing(names)} "
                "has none. Use ew.wrap(model, X), or pass it finite ranges=."
            )
        return FoldedNetwork(self.network, Slots(self.feeds, self.support))

    def blocks(self, codes: Codes) -> list[Codes]:
        size = self.network.block_rows
        return [codes[start : start + size] for start in range(0, max(len(codes), 1), size)]

    def outputs(self, codes: Codes) -> Floats:
        blocks = map(self.feeds.inputs, self.blocks(codes))
        return np.concatenate([self.network.outputs(inputs) for inputs in blocks])


class BoundedEngine(Engine):
    """A decision that is made from a network's outputs, and proven by bounding them."""

    def __init__(self, fed: FedNetwork, classes: Labels) -> None:
        self.fed = fed
        self.domain = fed.domain
        self.classes = classes
        self._goals: dict[Target, Goal] = {}

    @abstractmethod
    def _lead(self, outputs: Floats) -> tuple[Indices, Floats]:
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

    @cached_property
    def max_nodes(self) -> int:
        return min(MAX_NODES, MAX_WORK // self.fed.folded.box_cost)

    def decide(self, codes: Codes) -> Indices:
        fed = self.fed
        parts = [fed.network.decide(fed.feeds.inputs(b), self._lead) for b in fed.blocks(codes)]
        return np.concatenate(parts)

    def search(self, box: Box, target: Target) -> Outcome:
        return self.search_regions(self.fed.folded.slots.region(box), box, target, self.max_nodes)

    def search_regions(self, regions: Regions, box: Box, target: Target, max_nodes: int) -> Outcome:
        """Is there a witness in any of these parts of a box?"""
        network = self.fed.folded
        goal = self.goal(target)

        def witness_among(codes: Codes) -> Witness | None:
            for row, class_index in zip(codes, self.decide(codes).tolist(), strict=True):
                if class_index not in target:
                    return Witness(row)
            return None

        def confirm(inputs: Inputs) -> Witness | None:
            return witness_among(network.slots.codes(inputs, box))

        if not goal.offsets.size or not len(self.support):
            return witness_among(box.example()[None])
        can_split_units = network.is_relu and network.hidden and goal.offsets.shape[1] == 1
        is_wide = np.count_nonzero(regions.high > regions.low) > _MOST_INPUTS_SPLIT
        if len(regions.low) > 1 or not (can_split_units and is_wide):
            return search_inputs(network, goal, regions, confirm, max_nodes)
        outcome = search_inputs(network, goal, regions, confirm, 0)
        if outcome is not UNKNOWN:
            return outcome
        return UnitSplitting(Relaxation(network, regions), goal).search(confirm, max_nodes // 8)

    @cached_property
    def has_many_features(self) -> bool:
        """Whether a search for each feature would keep the user waiting."""
        most = FEW_FEATURES if self.domain.image_shape else _MOST_COLUMNS_SEARCHED
        return len(self.support) > most

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        return NetworkReasons(query)


class NetworkEngine(BoundedEngine):
    """A classifying network. It has an output for each class, or one logit for two classes."""

    def __init__(self, network: Network, feeds: Feeds, classes: Labels) -> None:
        super().__init__(FedNetwork(network, feeds), classes)

    def _lead(self, outputs: Floats) -> tuple[Indices, Floats]:
        return top_class(outputs)

    def _build_goal(self, target: Target) -> Goal:
        return class_goal(len(self.fed.network.layers[-1].bias), target)

    def probabilities(self, codes: Codes) -> Floats:
        return softmax(class_scores(self.fed.outputs(codes)))


def softmax(scores: Floats) -> Floats:
    # In this layout numpy adds up a row in the same order, whatever the batch.
    shares = np.ascontiguousarray(np.exp(scores - scores.max(axis=1, keepdims=True)))
    return shares / shares.sum(axis=1, keepdims=True)


class _RangeEngine(BoundedEngine):
    """The decision that a network's one output lies from `low` to `high`."""

    def __init__(self, fed: FedNetwork, low: float, high: float) -> None:
        super().__init__(fed, np.array([False, True]))
        self._low = low
        self._high = high

    @property
    def has_labels(self) -> bool:
        return False

    def _lead(self, outputs: Floats) -> tuple[Indices, Floats]:
        depth = np.minimum(outputs[:, 0] - self._low, self._high - outputs[:, 0])
        return (depth >= 0).astype(np.intp), np.abs(depth)

    def _build_goal(self, target: Target) -> Goal:
        return range_goal(self._low, self._high, target)


class NetworkRegression(FedNetwork):
    """A network whose one output is the prediction. `RegressionEngine` asks the questions."""

    def values(self, codes: Codes) -> Floats:
        return self.outputs(codes)[:, 0]

    def between(self, low: float, high: float) -> Engine:
        return _RangeEngine(self, low, high)
