"""Where two models differ: a count of the inputs, or else a witness or a proof."""

import math
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from ..data.arrays import Array, Codes, Label
from ..data.domain import Domain
from ..data.refinement import beside, places_in, refine
from ..data.wording import listing
from .diagrams.diagram import Diagram, combine
from .engine import Engine
from .outcomes import UNKNOWN, Outcome, Witness
from .pair_search import ClassClash, NumberClash, Pair
from .sides import Side, regression_of


class Labelled(Protocol):
    @property
    def labels(self) -> list[Label]: ...

    @property
    def has_labels(self) -> bool: ...


class Count(NamedTuple):
    """How many inputs two models differ on, and one of them."""

    inputs: int
    example: Codes | None


def matching_classes(a: Labelled, b: Labelled) -> list[int]:
    """For each class of `a`, its number in `b`, or -1. A circuit's true is the second of two."""
    has_circuit = not (a.has_labels and b.has_labels)
    if has_circuit and len(a.labels) == len(b.labels) == 2:
        return [0, 1]
    matches = [b.labels.index(label) if label in b.labels else -1 for label in a.labels]
    if has_circuit or max(matches) < 0:
        raise ValueError(
            f"one model predicts {listing(a.labels)} and the other {listing(b.labels)}. Compare "
            "one class of each: ew.compile(model, label=...)."
        )
    return matches


def pair_of(a: Engine, b: Engine, within: float) -> Pair:
    """Two models over their common refinement. Regressors may be `within` apart."""
    first, second = beside(a.domain, b.domain)
    domain = refine(first, second)
    sides = (
        Side(a, domain, places_in(first, a.domain), first),
        Side(b, domain, places_in(second, b.domain), second),
    )
    if a.predicts_numbers:
        return Pair(*sides, NumberClash(within))
    matches = np.array(matching_classes(a, b))
    return Pair(*sides, ClassClash(matches[:, None] != np.arange(len(b.labels))))


def _fingerprint(engine: Engine) -> tuple[Array, ...]:
    if engine.neuron is not None:
        return engine.neuron.weights, np.asarray(engine.neuron.threshold)
    if engine.predicts_numbers:
        return regression_of(engine).between(0, math.inf).fingerprint
    return engine.fingerprint


def _are_equal(one: Array, other: Array) -> bool:
    return np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f")


def are_twins(pair: Pair) -> bool:
    """Whether the models have the very same numbers, and so differ nowhere at any size."""
    a = pair.first.engine
    b = pair.second.engine
    is_same_kind = type(a) is type(b) or (a.neuron is not None and b.neuron is not None)
    if not is_same_kind or a.domain.features != b.domain.features:
        return False
    if not a.predicts_numbers and matching_classes(a, b) != list(range(len(b.labels))):
        return False
    firsts = [np.asarray(part) for part in _fingerprint(a)]
    seconds = [np.asarray(part) for part in _fingerprint(b)]
    return 0 < len(firsts) == len(seconds) and all(map(_are_equal, firsts, seconds))


def is_countable(pair: Pair) -> bool:
    engines = pair.first.engine, pair.second.engine
    return not any(engine.domain.has_numbers or engine.predicts_numbers for engine in engines)


def _diagram(side: Side, class_index: int) -> tuple[Diagram, Domain]:
    """A class's diagram, over the engine's features as they stand among the common ones."""
    diagram = side.engine.diagram(class_index)
    places = side.sources[list(diagram.features)].tolist()
    return replace(diagram, features=tuple(places)), side.seen_as or side.domain


def count_differences(pair: Pair) -> Count:
    """Count on the models' circuits. It raises ValueError if one of them has none."""
    domain = pair.domain
    matches = matching_classes(pair.first.engine, pair.second.engine)
    # With the same two classes, one product finds the differences in both directions.
    both_ways = len(pair.second.engine.labels) == 2 and sorted(matches) == [0, 1]
    inputs = 0
    example = None
    for class_index in [1] if both_ways else range(len(matches)):
        first = _diagram(pair.first, class_index)
        if matches[class_index] < 0:
            differs = combine(np.minimum, domain, first, first)
        else:
            second = _diagram(pair.second, matches[class_index])
            differs = combine(np.not_equal if both_ways else np.greater, domain, first, second)
        inputs += differs.count(domain, 1)
        if example is None:
            example = differs.example(domain)
    return Count(inputs, example)


def search_difference(pair: Pair, rows: Codes | None) -> Outcome:
    """Is there an input on which the models differ? Mixtures of `rows` are tried first."""
    outcome = pair.probe(rows) or pair.first.engine.search_difference(pair)
    if isinstance(outcome, Witness):
        codes = np.asarray(outcome.codes, pair.domain.code_dtype)
        return pair.witness_among(codes[None]) or UNKNOWN
    return outcome
