"""The named weights of any model that has one per input."""

from dataclasses import dataclass
from typing import Any

from ..data.table import Array
from ..logic.neuron import Neuron
from .queries import as_decision


@dataclass(frozen=True, eq=False)
class Weights:
    names: tuple[str, ...]
    values: Array
    image_shape: tuple[int, int] | None
    threshold: int | None = None
    """A neuron's threshold. A network has none, and the sign of its weights says nothing."""
    classes: tuple[Any, ...] = ()


def weights_of(model: Any) -> Weights:
    if hasattr(model, "_weights") and not isinstance(model, type):
        return model._weights()
    neuron = as_decision(model)
    if not isinstance(neuron, Neuron):
        raise TypeError("a circuit has no weights. Pass the model that it was compiled from.")
    domain, classes = neuron.domain, tuple(neuron.classes.tolist())
    return Weights(domain.variables, neuron.weights, domain.image_shape, neuron.threshold, classes)
