"""The named weights of any model that has one per input."""

from dataclasses import dataclass
from typing import Any

from ..adapters.models import as_decision
from ..data.arrays import Array
from ..logic.neurons.neuron import Neuron


@dataclass(frozen=True, eq=False)
class Weights:
    names: tuple[str, ...]
    values: Array
    image_shape: tuple[int, int] | None
    threshold: float | None = None
    """A neuron's threshold. A network has none, and the sign of its weights says nothing."""
    sides: tuple[str, ...] = ()
    """What a negative and a positive weight of a neuron mean."""
    rule: tuple[str, ...] = ()
    """How a neuron uses the weights, as a sentence of which every second part is stressed."""
    columns: tuple[Any, ...] = ()
    """For a network, the user's column behind each value."""
    spread: Array | None = None
    """For importances, their standard deviation over the restarts."""
    losses: Array | None = None
    warning: str = ""
    trusted: bool = True
    """False for a network that has learned nothing."""
    features: Array | None = None
    """The position in the domain of each value's feature."""


def sides_of(classes: Array, position: int) -> tuple[str, str]:
    if len(classes) == 2:
        return f"towards {classes[0]}", f"towards {classes[1]}"
    return f"against {classes[position]}", f"for {classes[position]}"


def weights_of(model: Any) -> tuple[list[Weights], list[Any], list[str]]:
    """A model's sets of weights. With several, they are one per class of a neuron, or one per
    measure of a network: the classes and the measures follow."""
    if isinstance(model, Weights):
        return [model], [], []
    # A torch module is shown by the explainable layer inside it.
    is_module = hasattr(model, "named_modules")
    for part in () if isinstance(model, type) else model.modules() if is_module else [model]:
        if hasattr(part, "_weights"):
            measures = part._weights()
            return list(measures.values()), [], list(measures)
    neuron = as_decision(model)
    if not isinstance(neuron, Neuron):
        raise TypeError("a circuit has no weights. Pass the model that it was compiled from.")
    if neuron.weights.ndim == 1:
        return [_of_score(neuron, neuron.weights, neuron.threshold, 1)], [], []
    scores = enumerate(zip(neuron.weights, neuron.threshold.tolist(), strict=True))
    return [_of_score(neuron, *score, c) for c, score in scores], neuron.classes.tolist(), []


def _of_score(neuron: Neuron, values: Array, threshold: float, position: int) -> Weights:
    domain, label, used = neuron.domain, str(neuron.classes[position]), (values != 0).sum()
    noun = "pixels" if domain.image_shape else "inputs" if domain.is_binary else "conditions"
    weights = f"the weights of the {noun} that {'are on' if domain.is_binary else 'hold'}"
    uses = f"It uses {used:,} of {len(values):,} {noun}."
    rule: tuple[str, ...]
    if neuron.weights.ndim == 2:
        start = f"{-threshold:,.10g}".replace("-", "−")
        rule = "The score of ", label, f" is {start} plus {weights}, and the highest wins. {uses}"
    elif used:
        least = f"{threshold:,.10g}".replace("-", "−")
        reach = f" when {weights} add up to {least} or more, and "
        rule = "Predicts ", label, reach, str(neuron.classes[0]), f" otherwise. {uses}"
    else:
        always = str(neuron.classes[int(threshold <= 0)])
        rule = "Every weight is zero, so the prediction is always ", always, "."
    sides = sides_of(neuron.classes, position)
    return Weights(
        domain.variables, values, domain.image_shape, threshold, sides, rule, features=domain.owners
    )
