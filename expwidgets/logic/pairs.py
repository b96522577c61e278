"""Searches over two inputs or two models: what a model depends on, and where it is monotone."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..data.arrays import Codes, Indices, Mask
from ..data.conditions import Interval
from ..data.domain import Domain
from .box import NUMBER, Box, differing
from .diagrams.diagram import combine
from .outcomes import UNKNOWN, Outcome, Target, Witness
from .row_search import confirmed_search

if TYPE_CHECKING:
    from .engine import Engine

MAX_BOXES = 2000
_PROBES = 2048
_PROBED_NUMBERS = 17
_BLOCK_CELLS = 2**24

Step = tuple[float, float]
"""A feature's code in the first input of a pair, and in the second."""


@dataclass(frozen=True)
class Turn:
    """A change of class that a change to one feature brings about."""

    feature: int
    direction: Literal["any", "up", "down"] = "any"
    """How the feature moves. A gap has no place in its order, so only "any" includes one."""
    class_index: int | None = None
    """The class that is lost. None is any."""

    def steps(self, domain: Domain) -> list[Step]:
        """For a feature with finitely many values, steps of which one turns if any change does."""
        if self.direction == "any":
            return list(itertools.pairwise(range(domain.sizes[self.feature])))
        return self.steps_through(range(int(domain.is_real[self.feature].sum())))

    def steps_through(self, rising: Sequence[float]) -> list[Step]:
        return list(itertools.pairwise(rising[::-1] if self.direction == "down" else rising))

    def is_made(self, before: Indices, after: Indices) -> Mask:
        """Whether going from each of these class numbers to the other makes the turn."""
        if self.class_index is None:
            return before != after
        return (before == self.class_index) & (after != before)

    def pair(self, codes: Codes, step: Step) -> Codes:
        """Copies of an input, or of rows, before and after the step."""
        pair = np.array([codes, codes])
        pair[0, ..., self.feature] = step[0]
        pair[1, ..., self.feature] = step[1]
        return pair


def _random_inputs(engine: "Engine", count: int) -> Codes:
    domain = engine.domain
    rng = np.random.default_rng(0)
    codes = np.tile(Box.whole(domain).example(), (count, 1))
    finite = engine.support[~domain.is_number[engine.support]]
    codes[:, finite] = rng.integers(np.take(domain.sizes, finite), size=(count, len(finite)))
    low, high = domain.ranges
    numbers = np.flatnonzero(domain.is_number & np.isfinite(high - low))
    codes[:, numbers] = rng.uniform(low[numbers], high[numbers], (count, len(numbers)))
    return codes


def _steps_to_probe(domain: Domain, turn: Turn, rows: Codes) -> list[Step]:
    """For a number, the steps between a few of its values in these rows."""
    if not domain.is_number[turn.feature]:
        return turn.steps(domain)
    numbers = np.unique(rows[:, turn.feature])
    numbers = numbers[~np.isnan(numbers)]
    picked = np.linspace(0, len(numbers) - 1, min(len(numbers), _PROBED_NUMBERS)).astype(int)
    values = numbers[picked].tolist()
    if turn.direction == "any" and domain.sizes[turn.feature] > 1:
        values.append(np.nan)
    return turn.steps_through(values)


def probe_turn(
    engine: "Engine", turn: Turn, rows: Codes | None, steps: list[Step] | None = None
) -> Witness | None:
    """Try the turn on real rows, which make the best witnesses, and then on random inputs."""
    if turn.feature not in engine.support or steps == []:
        return None
    block_rows = 1 + _BLOCK_CELLS // len(engine.domain.features)
    count = min(_PROBES, block_rows)

    def blocks() -> Iterator[Codes]:
        if rows is not None:
            yield from np.split(rows, range(max(count, 1), len(rows), max(count, 1)))
        yield _random_inputs(engine, count)

    for block in blocks():
        for step in steps or _steps_to_probe(engine.domain, turn, block):
            pairs = turn.pair(block, step)
            is_made = turn.is_made(engine.decide(pairs[0]), engine.decide(pairs[1]))
            if is_made.any():
                return Witness(pairs[:, is_made.argmax()])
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


class Side(NamedTuple):
    """One of two functions of the same inputs: its class for an input, and its search."""

    decide: Callable[[Codes], int]
    search: Callable[[Box, Target], Outcome]


def search_pair(first: Side, second: Side, box: Box, clash: Callable[[int, int], bool]) -> Outcome:
    """Is there an input in the box on which the two sides' class numbers clash?

    A box is split until both sides are proven constant on each part.
    """
    boxes = [box]
    for _ in range(MAX_BOXES):
        if not boxes:
            return None
        box = boxes.pop()
        example = box.example()
        first_class = first.decide(example)
        second_class = second.decide(example)
        if clash(first_class, second_class):
            return Witness(example)
        outcome = first.search(box, frozenset([first_class]))
        outcome = outcome or second.search(box, frozenset([second_class]))
        if outcome is UNKNOWN:
            return UNKNOWN
        if outcome is not None:
            if clash(first.decide(outcome.codes), second.decide(outcome.codes)):
                return outcome
            boxes += _parted(box, example, outcome.codes)
    return UNKNOWN if boxes else None


def _parted(box: Box, one: Codes, other: Codes) -> list[Box]:
    """Two boxes that make up this one, each with one of the two inputs."""
    feature = int((differing(one, other) & box.can_vary).argmax())
    if not box.domain.is_number[feature]:
        value = int(one[feature])
        rest = tuple(np.setdiff1d(np.flatnonzero(box.allowed[feature]), value).tolist())
        return [box.narrowed(feature, rest), box.narrowed(feature, (value,))]
    if box.allowed[feature, NUMBER + 1 :].any():
        return [box.narrowed(feature, Interval.at(np.nan)), box.narrowed(feature, Interval())]
    low, high = sorted([one[feature], other[feature]])
    middle = min(low / 2 + high / 2, np.nextafter(high, low))
    above = Interval(low=np.nextafter(middle, np.inf))
    return [box.narrowed(feature, above), box.narrowed(feature, Interval(high=middle))]


def _side_with(engine: "Engine", feature: int, value: int) -> Side:
    """The engine with one feature held at a value."""
    held = Box.whole(engine.domain).narrowed(feature, (value,))
    is_held = np.arange(len(engine.domain.features)) == feature

    def decide(codes: Codes) -> int:
        return int(engine.decide(np.where(is_held, value, codes).astype(codes.dtype)[None])[0])

    def search(box: Box, target: Target) -> Outcome:
        return confirmed_search(engine, box.taking(is_held, held), target)

    return Side(decide, search)


def split_for_turn(engine: "Engine", turn: Turn) -> Outcome:
    """Settle the question over the engine's search alone."""
    domain = engine.domain
    if turn.feature not in engine.support:
        return None
    whole = Box.whole(domain)
    if domain.is_number[turn.feature]:
        # A number has endless steps, so this can prove only that the class never changes.
        class_index = int(engine.decide(whole.example()[None])[0])
        return None if engine.search(whole, frozenset([class_index])) is None else UNKNOWN

    def clash(before: int, after: int) -> bool:
        return bool(turn.is_made(np.array(before), np.array(after)))

    result: Outcome = None
    for step in turn.steps(domain):
        before, after = (_side_with(engine, turn.feature, int(value)) for value in step)
        outcome = search_pair(before, after, whole.narrowed(turn.feature, (0,)), clash)
        if isinstance(outcome, Witness):
            return Witness(turn.pair(outcome.codes, step))
        result = result or outcome
    return result
