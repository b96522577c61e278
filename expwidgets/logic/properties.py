"""Proofs about a whole model: what it depends on, where it is monotone, how it differs."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from ..data.refinement import beside
from ..data.wording import listing
from .diagrams.circuit import Circuit
from .diagrams.diagram import Diagram, combine
from .engine import Prover
from .neurons.neuron import Neuron

_PROBES, _BLOCK_CELLS = 2048, 2**24


def turning_pair(
    prover: Prover,
    feature: int,
    steps: Sequence[tuple[int, int]],
    leaf: int | None,
    rows: Array | None,
) -> Array | None:
    """Two inputs (2, features) that differ by one of these steps of a feature, where the first has
    the class `leaf` and the second has not. With None, any change of class will do."""
    decision, domain = prover.decision, prover.decision.domain
    leaves = range(len(decision.classes)) if leaf is None else [leaf]
    if (neuron := prover.neuron) is not None:
        # A step that gains against every rival never loses the class.
        if feature not in neuron.support:
            return None
        place = neuron.support.searchsorted(feature)
        gains = [prover.contest(own)[0][:, place] for own in leaves]
        steps = [(a, b) for a, b in steps if any((own[:, a] > own[:, b]).any() for own in gains)]
    # A real row is the best witness, and a random one saves compiling.
    support, rng = list(prover.support), np.random.default_rng(0)
    count = min(_PROBES, 1 + _BLOCK_CELLS // len(domain.sizes))
    probes = np.zeros((count, len(domain.sizes)), domain.code_dtype)
    probes[:, support] = rng.integers(np.take(domain.sizes, support), size=(count, len(support)))
    blocks = [] if rows is None else [rows[i : i + count] for i in range(0, len(rows), count)]
    for codes in [*blocks, probes]:
        for step in steps:
            pairs = np.array([codes, codes], domain.code_dtype)
            pairs[:, :, feature] = np.array(step)[:, None]
            before, after = map(prover.leaves, pairs)
            if (turns := (before != after) & np.isin(before, leaves)).any():
                return pairs[:, turns.argmax()]
    for own, step in itertools.product(leaves, steps):
        if feature in (diagram := prover.diagram(own)).features:
            sides = [(diagram.given({feature: value}), domain) for value in step]
            if (found := combine(np.greater, domain, *sides).example(domain)) is not None:
                pair = np.array([found, found])
                pair[:, feature] = step
                return pair
    return None


def matching_classes(a: Prover, b: Prover) -> list[int]:
    """For each class of `a`, its number in `b`, or -1. A circuit's true is the second of two."""
    has_circuit = any(isinstance(side.decision, Circuit) for side in (a, b))
    if has_circuit and len(a.labels) == len(b.labels) == 2:
        return [0, 1]
    matches = [b.labels.index(label) if label in b.labels else -1 for label in a.labels]
    if has_circuit or max(matches) < 0:
        raise ValueError(
            f"one model predicts {listing(a.labels)} and the other {listing(b.labels)}. Compare "
            "one class of each: ew.compile(model, label=...)."
        )
    return matches


def _twins(a: Prover, b: Prover) -> bool:
    """Whether they are neurons with the very same numbers, which differ nowhere at any size."""
    if not (isinstance(a.decision, Neuron) and isinstance(b.decision, Neuron)):
        return False
    own, theirs = a.decision._arguments(), b.decision._arguments()
    return all(np.array_equal(own[name], theirs[name]) for name in own)


def _side(prover: Prover, leaf: int, domain: Domain) -> tuple[Diagram, Domain]:
    """A class's diagram, over the prover's features as they stand among those of `domain`."""
    diagram, own = prover.diagram(leaf), prover.domain
    if domain is not own:
        places = (domain.find(own.features[f].name) for f in diagram.features)
        diagram = replace(diagram, features=tuple(places))
    return diagram, domain


def disagreement(a: Prover, b: Prover, domain: Domain) -> tuple[int, Array | None]:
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
