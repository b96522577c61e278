"""A network that predicts a number, and the decision that the number lies in a range."""

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target
from ..pairs import Turn, probe_turn
from ..regression import RegressionEngine
from .engine import BoundedEngine, FedNetwork
from .goals import Goal, range_goal
from .turns import moves_of, reaches_a_gap, unsettled_inputs


class _RangeEngine(BoundedEngine):
    """The decision that a network's one output lies from `low` to `high`."""

    def __init__(self, fed: FedNetwork, low: float, high: float) -> None:
        super().__init__(fed, np.array([False, True]))
        self._low = low
        self._high = high

    @property
    def has_labels(self) -> bool:
        return False

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return (*self.fed.fingerprint, np.array([self._low, self._high]))

    def _read_outputs(self, outputs: Floats) -> tuple[Indices, Floats]:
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

    def search_turn(self, turn: Turn) -> Outcome:
        """Can moving one feature lower the prediction by more than `turn.within`?"""
        prediction = range_goal(0, np.inf, frozenset([1]))
        for move in moves_of(self.folded.slots, turn):
            fall = float(turn.within or 0)
            inputs = unsettled_inputs(self.folded, move, prediction, fall, self.max_nodes)
            if inputs is not None:
                return probe_turn(RegressionEngine(self), turn, inputs) or UNKNOWN
        return UNKNOWN if reaches_a_gap(self.domain, turn) else None
