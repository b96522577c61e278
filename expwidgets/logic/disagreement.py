"""Counting the inputs on which two models differ."""

from dataclasses import replace

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from ..data.refinement import beside
from ..data.wording import listing
from .diagrams.diagram import Diagram, combine
from .engine import Engine


def matching_classes(a: Engine, b: Engine) -> list[int]:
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


def _twins(a: Engine, b: Engine) -> bool:
    """Whether they are neurons with the very same numbers, which differ nowhere at any size."""
    if a.neuron is None or b.neuron is None:
        return False
    own, theirs = a.neuron._arguments(), b.neuron._arguments()
    return all(np.array_equal(own[name], theirs[name]) for name in own)


def _side(engine: Engine, leaf: int, domain: Domain) -> tuple[Diagram, Domain]:
    """A class's diagram, over the engine's features as they stand among those of `domain`."""
    diagram, own = engine.diagram(leaf), engine.domain
    if domain is not own:
        places = (domain.find(own.features[f].name) for f in diagram.features)
        diagram = replace(diagram, features=tuple(places))
    return diagram, domain


def disagreement(a: Engine, b: Engine, domain: Domain) -> tuple[int, Array | None]:
    """On how many inputs of a common refinement the two differ, and the codes of one."""
    matches, count, example = matching_classes(a, b), 0, None
    if _twins(a, b):
        return 0, None
    first, second = beside(a.domain, b.domain)
    # With the same two classes, one product finds the differences in both directions.
    both_ways = len(b.labels) == 2 and sorted(matches) == [0, 1]
    for leaf, match in [(1, matches[1])] if both_ways else enumerate(matches):
        own = _side(a, leaf, first)
        if match < 0:
            differs = combine(np.minimum, domain, own, own)
        else:
            operation = np.not_equal if both_ways else np.greater
            differs = combine(operation, domain, own, _side(b, match, second))
        count += differs.count(domain, 1)
        example = differs.example(domain) if example is None else example
    return count, example
