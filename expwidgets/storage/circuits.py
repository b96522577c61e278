"""The record of a circuit."""

import numpy as np

from ..data.arrays import Integers
from ..data.domain import Domain
from ..logic.diagrams.circuit import Circuit
from ..logic.diagrams.diagram import Diagram
from .domains import DOMAIN
from .layouts import Kind, require
from .neurons import read_points, write_points
from .values import Record


def _write_circuit(circuit: Circuit) -> Record:
    diagram = circuit.diagram
    levels = zip(diagram.features, diagram.levels, strict=True)
    record = {
        "domain": DOMAIN.write(circuit.domain),
        "levels": [{"feature": int(f), "children": level.ravel()} for f, level in levels],
        "leaves": diagram.leaves,
        "neuron": None,
    }
    if circuit.neuron is not None:
        domain = circuit.neuron.domain
        other_domain = None if domain is circuit.domain else DOMAIN.write(domain)
        record["neuron"] = {"domain": other_domain, **write_points(circuit.neuron)}
    return record


def _read_children(entry: list[int] | Integers) -> Integers:
    # Told nothing of a list's shape, `np.array` goes through it twice.
    return np.fromiter(entry, np.int32) if isinstance(entry, list) else np.array(entry, np.int32)


def _read_diagram(record: Record, domain: Domain) -> Diagram:
    features = tuple(level["feature"] for level in record["levels"])
    levels = tuple(
        _read_children(level["children"]).reshape(-1, domain.sizes[level["feature"]])
        for level in record["levels"]
    )
    leaves = np.array(record["leaves"], np.int64)
    for level, below in zip(levels, (*levels, leaves)[1:], strict=True):
        # As unsigned numbers, negative children are too large as well.
        require(level.view(np.uint32).max() < len(below), "a node's child does not exist")
    return Diagram(features, levels, leaves)


def _read_circuit(record: Record) -> Circuit:
    domain = DOMAIN.read(record["domain"])
    diagram = _read_diagram(record, domain)
    neuron = record["neuron"]
    if neuron is None:
        return Circuit(diagram, domain)
    neuron_domain = domain if neuron["domain"] is None else DOMAIN.read(neuron["domain"])
    return Circuit(diagram, domain, read_points(neuron, neuron_domain))


KINDS = {
    "circuit": Kind(
        Circuit, _write_circuit, _read_circuit, frozenset({"diagram", "domain", "neuron"})
    )
}
