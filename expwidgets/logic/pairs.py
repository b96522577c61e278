"""Searches over two inputs that differ in one feature: dependence and monotonicity."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..data.arrays import Codes, Mask
from ..data.conditions import Condition, Interval
from ..data.domain import Domain
from ..data.features import Group
from .box import Box
from .diagrams.diagram import combine
from .outcomes import Outcome, Witness
from .pair_search import ClassClash, NumberClash, Pair, probe_blocks
from .sides import Outputs, Side, outputs_of, regression_of, thresholds_of

if TYPE_CHECKING:
    from .engine import Engine

_PROBED_NUMBERS = 17

Step = tuple[float, float]
"""A feature's code in the first input of a pair, and in the second."""


@dataclass(frozen=True)
class Turn:
    """A change of output that a change to one feature brings about."""

    feature: int
    direction: Literal["any", "up", "down"] = "any"
    """How the feature moves. A gap has no place in its order, so only "any" includes one."""
    class_index: int | None = None
    """The class that is lost. None is any."""
    within: float | None = None
    """For a regressor, how far the prediction may move, or with a direction, fall."""

    def steps(self, domain: Domain) -> list[Step]:
        """For a feature with finitely many values, steps of which one turns if any change does."""
        if self.direction == "any":
            return self.steps_through(range(domain.sizes[self.feature]))
        return self.steps_through(range(int(domain.is_real[self.feature].sum())))

    def steps_through(self, rising: Sequence[float]) -> list[Step]:
        codes = rising[::-1] if self.direction == "down" else rising
        # Moves that each stay within a tolerance can add up to one that does not.
        return list(itertools.combinations(codes, 2) if self.within else itertools.pairwise(codes))

    def is_made(self, before: Outputs, after: Outputs) -> Mask:
        """Whether going from each of these outputs to the other makes the turn."""
        if self.within is not None:
            return NumberClash(self.within, self.direction != "any").holds(before, after)
        if self.class_index is None:
            return before != after
        return (before == self.class_index) & (after != before)

    def pair(self, codes: Codes, step: Step) -> Codes:
        """Copies of an input, or of rows, before and after the step."""
        pair = np.array([codes, codes])
        pair[0, ..., self.feature] = step[0]
        pair[1, ..., self.feature] = step[1]
        return pair

    def as_pair(self, engine: "Engine") -> Pair:
        """The turn as a clash of two sides, over the domain with the feature's new code added."""
        features = engine.domain.features
        feature = features[self.feature]
        copy = replace(feature, name=("after", feature.name))
        if isinstance(copy, Group):
            copy = replace(copy, columns=tuple(("after", name) for name in copy.columns))
        domain = Domain((*features, copy))
        sources = np.arange(len(features))
        moved = np.where(sources == self.feature, len(features), sources)
        before = Side(engine, domain, sources)
        after = Side(engine, domain, moved)
        orders = {"up": (self.feature, len(features)), "down": (len(features), self.feature)}
        rising = orders.get(self.direction)
        if self.within is not None:
            return Pair(before, after, NumberClash(self.within, rising is not None), rising)
        classes = np.arange(len(engine.classes))
        return Pair(before, after, ClassClash(self.is_made(classes[:, None], classes)), rising)

    def joined(self, pair: Codes) -> Codes:
        """Two inputs, before and after, as one input of `as_pair`."""
        return np.append(pair[0], pair[1, self.feature])

    def parted(self, joined: Codes) -> Codes:
        """The reverse of `joined`."""
        return self.pair(joined[:-1], (joined[self.feature], joined[-1]))


def probed_numbers(column: Codes) -> list[float]:
    """A few of a column's numbers, rising from its lowest to its highest."""
    numbers = np.unique(column[~np.isnan(column)])
    picked = np.linspace(0, len(numbers) - 1, min(len(numbers), _PROBED_NUMBERS)).astype(int)
    return numbers[picked].tolist()


def _steps_to_probe(domain: Domain, turn: Turn, rows: Codes) -> list[Step]:
    if not domain.is_number[turn.feature]:
        return turn.steps(domain)
    # The rows may lie beyond the ranges that a proof covers, so they meet the range's ends too.
    ends = np.array([side[turn.feature] for side in domain.ranges])
    values = probed_numbers(np.append(rows[:, turn.feature], ends[np.isfinite(ends)]))
    if turn.direction == "any" and domain.sizes[turn.feature] > 1:
        values.append(np.nan)
    return turn.steps_through(values)


def probe_turn(
    engine: "Engine", turn: Turn, rows: Codes | None, steps: list[Step] | None = None
) -> Witness | None:
    """Try the turn on real rows, and then on random inputs."""
    if turn.feature not in engine.support or steps == []:
        return None
    for block in probe_blocks(engine.domain, engine.support, rows, partial(thresholds_of, engine)):
        varied = block.copy()
        outputs: dict[float, Outputs] = {}
        for step in steps or _steps_to_probe(engine.domain, turn, block):
            for code in step:
                if code not in outputs:
                    varied[:, turn.feature] = code
                    outputs[code] = np.array(outputs_of(engine, varied))
            is_made = turn.is_made(outputs[step[0]], outputs[step[1]])
            if is_made.any():
                return Witness(turn.pair(block[is_made.argmax()], step))
    return None


def turn_in_diagrams(engine: "Engine", turn: Turn, steps: list[Step]) -> Witness | None:
    """Settle the question exactly, for an engine that compiles."""
    domain = engine.domain
    classes = range(len(engine.classes)) if turn.class_index is None else [turn.class_index]
    for class_index, step in itertools.product(classes, steps):
        diagram = engine.diagram(class_index)
        if turn.feature not in diagram.features:
            continue
        before, after = (diagram.given({turn.feature: int(value)}) for value in step)
        is_lost = combine(np.greater, domain, (before, domain), (after, domain))
        codes = is_lost.example(domain)
        if codes is not None:
            return Witness(turn.pair(codes, step))
    return None


def split_for_turn(engine: "Engine", turn: Turn) -> Outcome:
    """Settle the question over the engine's search alone, or by a regression's own way."""
    if turn.feature not in engine.support:
        return None
    if engine.predicts_numbers:
        search_turn = getattr(regression_of(engine), "search_turn", None)
        if search_turn is not None:
            return search_turn(turn)
    pair = turn.as_pair(engine)
    box = Box.whole(pair.domain)
    ordered: Condition = Interval()
    if not engine.domain.is_number[turn.feature]:
        ordered = tuple(np.flatnonzero(engine.domain.is_real[turn.feature]).tolist())
    for feature in pair.rising or ():
        box = box.narrowed(feature, ordered)
    outcome = pair.split(box)
    return Witness(turn.parted(outcome.codes)) if isinstance(outcome, Witness) else outcome
