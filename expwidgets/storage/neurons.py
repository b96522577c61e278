"""The record of a neuron."""

from dataclasses import fields

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from ..logic.neurons.neuron import Neuron
from .domains import DOMAIN
from .layouts import Kind
from .values import SAFE_INTEGERS, Entry, Record, read_exact, read_labels, write_exact, write_labels


def _write_numbers(numbers: Array) -> Entry:
    if numbers.dtype != object and np.abs(numbers).max(initial=0) < SAFE_INTEGERS:
        return numbers
    return np.frompyfunc(write_exact, 1, 1)(numbers.astype(object)).tolist()


def _read_numbers(entry: Entry) -> Array:
    numbers = np.array(entry)
    if numbers.dtype.kind == "i" or not numbers.size:
        return numbers
    return np.frompyfunc(read_exact, 1, 1)(np.array(entry, object))


def write_points(neuron: Neuron) -> Record:
    """All of a neuron but its domain. It has a row of weights and a threshold for each score."""
    exact = neuron._arguments()
    return {
        "classes": write_labels(neuron.classes),
        "weights": _write_numbers(np.atleast_2d(exact["weights"])),
        "thresholds": _write_numbers(np.atleast_1d(exact["threshold"])),
    }


def read_points(record: Record, domain: Domain) -> Neuron:
    weights = _read_numbers(record["weights"])
    thresholds = _read_numbers(record["thresholds"])
    classes = read_labels(record["classes"])
    if len(weights) == len(thresholds) == 1:
        return Neuron(weights[0], thresholds[0], domain, classes)
    return Neuron(weights, thresholds, domain, classes)


def write_neuron(neuron: Neuron) -> Record:
    return {"domain": DOMAIN.write(neuron.domain), **write_points(neuron)}


def read_neuron(record: Record) -> Neuron:
    return read_points(record, DOMAIN.read(record["domain"]))


KINDS = {
    "neuron": Kind(
        Neuron, write_neuron, read_neuron, frozenset(field.name for field in fields(Neuron))
    )
}
