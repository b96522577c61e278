"""What is proven of each column: that it is ignored, or moves the decision one way only."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from ...data.arrays import Codes
from ...data.features import Categorical, Group
from ...limits import TooLargeError
from ...logic.engine import Engine
from ...logic.outcomes import Witness
from ...logic.pairs import Turn, probed_numbers
from ...logic.sides import outputs_of

Finding: TypeAlias = Literal["ignored", "rising", "falling", "both ways", "used", "undecided"]

_PROBED_ROWS = 128
_FEWEST_SEARCHES = 12
_SEARCHES_PER_BLOCK_ROW = 2
# A search that ends undecided has spent its whole work limit, which takes seconds.
_MOST_UNDECIDED = 2


@dataclass
class _Prover:
    """Searches that share one limit of work. It counts searches, so it is the same everywhere."""

    engine: Engine
    rows: Codes
    searches_left: int
    undecided_left: int = _MOST_UNDECIDED
    known: dict[Turn, bool | None] = field(default_factory=dict)

    def probe(self, turns: list[Turn]) -> None:
        """Note which turns of one feature are made on the rows. One batch serves them all."""
        feature = turns[0].feature
        domain = self.engine.domain
        values: Sequence[float] = np.flatnonzero(domain.is_real[feature]).tolist()
        if domain.is_number[feature]:
            values = probed_numbers(self.rows[:, feature])
        if len(values) < 2:
            return
        varied = np.tile(self.rows, (len(values), 1))
        varied[:, feature] = np.repeat(values, len(self.rows))
        rising = self.engine.decide(varied).reshape(len(values), -1)
        for turn in turns:
            outputs = rising[::-1] if turn.direction == "down" else rising
            if turn.is_made(outputs[:-1], outputs[1:]).any():
                self.known[turn] = True

    def is_made(self, turn: Turn) -> bool | None:
        """Whether any two inputs make the turn. None if that is undecided."""
        if turn not in self.known:
            self.known[turn] = self._search(turn)
        return self.known[turn]

    def _search(self, turn: Turn) -> bool | None:
        domain = self.engine.domain
        low, high = domain.ranges
        # A proof over a range of one number would say nothing.
        if (
            not (self.searches_left and self.undecided_left)
            or low[turn.feature] == high[turn.feature]
        ):
            return None
        self.searches_left -= 1
        try:
            outcome = self.engine.search_turn(turn)
        except TooLargeError:
            self.undecided_left -= 1
            return None
        if outcome is None:
            return False
        if isinstance(outcome, Witness):
            inputs = np.asarray(outcome.codes, domain.code_dtype)
            if turn.is_made(*outputs_of(self.engine, inputs)):
                return True
        self.undecided_left -= 1
        return None


def _finding(prover: _Prover, turns: list[Turn]) -> Finding:
    any_change, *ordered = turns
    if not ordered:
        is_used = prover.is_made(any_change)
        if is_used is None:
            return "undecided"
        return "used" if is_used else "ignored"
    loses_upwards, loses_downwards = map(prover.is_made, ordered)
    if loses_upwards is False and loses_downwards is False:
        # A gap, a special code or another class may still be affected.
        return "ignored" if prover.is_made(any_change) is False else "rising"
    if loses_upwards is False:
        return "rising"
    if loses_downwards is False:
        return "falling"
    return "both ways" if loses_upwards and loses_downwards else "undecided"


def findings_of(engine: Engine, codes: Codes, class_index: int | None) -> list[Finding]:
    """A finding for each feature. Directions speak of the class, and without one none is tried."""
    domain = engine.domain
    rows = codes[:: max(1, len(codes) // _PROBED_ROWS)]
    searches = max(_FEWEST_SEARCHES, _SEARCHES_PER_BLOCK_ROW * engine.block_rows)
    prover = _Prover(engine, rows, searches)
    turns = {}
    for feature in engine.support.tolist():
        turns[feature] = [Turn(feature)]
        if class_index is not None and not isinstance(
            domain.features[feature], Categorical | Group
        ):
            turns[feature] += [Turn(feature, way, class_index) for way in ("up", "down")]
        prover.probe(turns[feature])
    findings: list[Finding] = ["ignored"] * len(domain.features)
    # Columns that the rows show to matter come first, in case the work runs out.
    for feature in sorted(turns, key=lambda feature: Turn(feature) not in prover.known):
        findings[feature] = _finding(prover, turns[feature])
    return findings
