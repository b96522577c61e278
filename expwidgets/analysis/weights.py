"""The named weights of any model that has one per input."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..adapters.models import engine_of
from ..data.arrays import Array, Floats, Indices, Label, Labels, ModelLike
from ..data.domain import Domain
from ..logic.engine import Engine
from ..logic.neurons.neuron import Neuron
from ..logic.reason import Reason

Measure = Literal["points", "weight", "importance", "frequency"]


@dataclass(frozen=True, eq=False)
class Weights:
    """One number per input, with what a view needs to say about them."""

    names: tuple[str, ...]
    values: Array
    image_shape: tuple[int, int] | None
    threshold: float | None = None
    """A neuron's threshold. A network has none, and the sign of its weights says nothing."""
    sides: tuple[str, ...] = ()
    """What a negative and a positive weight of a neuron mean."""
    rule: tuple[str, ...] = ()
    """How a neuron uses the weights, as a sentence of which every second part is stressed."""
    columns: tuple[Hashable, ...] = ()
    """For a network, the user's column behind each value."""
    spread: Floats | None = None
    """For importances, their standard deviation over the restarts."""
    losses: Floats | None = None
    warning: str = ""
    trusted: bool = True
    """False for a network that has learned nothing."""
    features: Indices | None = None
    """The position in the domain of each value's feature."""
    reasons: int = 0
    """If each value is the share of some reasons that hold a feature, how many those are."""

    @property
    def measure(self) -> Measure:
        if self.reasons:
            return "frequency"
        if self.threshold is not None:
            return "points"
        return "weight" if self.spread is None else "importance"


class WeightSets(NamedTuple):
    """A model's weights: one set, or a set for each class, or a set for each measure."""

    sets: list[Weights]
    labels: list[Label]
    measures: list[str]


@runtime_checkable
class _Ranks(Protocol):
    """A model or a layer that measures its own inputs, as an ExpDNN does."""

    def _weights(self) -> dict[str, Weights]: ...


@runtime_checkable
class _HasLayers(Protocol):
    """A torch module, which is shown by the explainable layer inside it."""

    def modules(self) -> Iterable[object]: ...


def sides_of(classes: Labels, class_index: int) -> tuple[str, str]:
    if len(classes) == 2:
        return f"towards {classes[0]}", f"towards {classes[1]}"
    return f"against {classes[class_index]}", f"for {classes[class_index]}"


def measured_weights(model: ModelLike) -> WeightSets | None:
    """The measures that a network gives of its inputs, if the model has any."""
    if isinstance(model, type):
        return None
    for part in model.modules() if isinstance(model, _HasLayers) else [model]:
        if isinstance(part, _Ranks):
            measures = part._weights()
            return WeightSets(list(measures.values()), [], list(measures))
    return None


def neuron_weights(neuron: Neuron) -> WeightSets:
    thresholds = np.atleast_1d(neuron.threshold).tolist()
    if len(thresholds) == 1:
        rule = _threshold_rule(neuron, thresholds[0])
        return WeightSets([_of_score(neuron, neuron.weights, thresholds[0], 1, rule)], [], [])
    sets = []
    for class_index, threshold in enumerate(thresholds):
        rule = _score_rule(neuron, class_index, threshold)
        sets.append(_of_score(neuron, neuron.weights[class_index], threshold, class_index, rule))
    return WeightSets(sets, neuron.classes.tolist(), [])


def require_neuron(engine: Engine) -> Neuron:
    if engine.neuron is None:
        raise TypeError(
            "this model has no weights. For a circuit, pass the model that it was compiled from. "
            "ew.explain(model, X) shows how often each feature is in a reason."
        )
    return engine.neuron


def weights_of(model: ModelLike) -> WeightSets:
    return measured_weights(model) or neuron_weights(require_neuron(engine_of(model)))


def frequencies(domain: Domain, reasons: Sequence[Reason]) -> WeightSets:
    """For a model with no weights: the share of these reasons that hold each feature."""
    counts = np.zeros(len(domain.features))
    for reason in reasons:
        counts[list(reason.kept)] += 1
    weights = Weights(
        tuple(str(feature.name) for feature in domain.features),
        counts / len(reasons),
        domain.image_shape,
        features=np.arange(len(counts)),
        reasons=len(reasons),
    )
    return WeightSets([weights], [], [])


def _written(number: float) -> str:
    return f"{number:,.10g}".replace("-", "−")


def _noun(domain: Domain) -> str:
    if not domain.is_binary:
        return "conditions"
    return "pixels" if domain.image_shape else "inputs"


def _sum_of_weights(domain: Domain) -> str:
    return f"the weights of the {_noun(domain)} that {'are on' if domain.is_binary else 'hold'}"


def _usage(domain: Domain, values: Array) -> str:
    return f"It uses {np.count_nonzero(values):,} of {len(values):,} {_noun(domain)}."


def _threshold_rule(neuron: Neuron, threshold: float) -> tuple[str, ...]:
    first, second = map(str, neuron.classes)
    if not neuron.weights.any():
        always = second if threshold <= 0 else first
        return "Every weight is zero, so the prediction is always ", always, "."
    reach = f"{_sum_of_weights(neuron.domain)} add up to {_written(threshold)} or more"
    usage = _usage(neuron.domain, neuron.weights)
    return "Predicts ", second, f" when {reach}, and ", first, f" otherwise. {usage}"


def _score_rule(neuron: Neuron, class_index: int, threshold: float) -> tuple[str, ...]:
    start = _written(-threshold)
    usage = _usage(neuron.domain, neuron.weights[class_index])
    rest = f" is {start} plus {_sum_of_weights(neuron.domain)}, and the highest wins. {usage}"
    return "The score of ", str(neuron.classes[class_index]), rest


def _of_score(
    neuron: Neuron, values: Array, threshold: float, class_index: int, rule: tuple[str, ...]
) -> Weights:
    domain = neuron.domain
    sides = sides_of(neuron.classes, class_index)
    return Weights(
        domain.variables, values, domain.image_shape, threshold, sides, rule, features=domain.owners
    )
