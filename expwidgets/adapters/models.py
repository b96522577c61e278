"""From any model to the function that it computes."""

from typing import Any

from ..logic.decision import Decision
from ..logic.diagrams import sdd
from ..logic.diagrams.circuit import Circuit
from .sklearn_linear import neuron_of


def as_decision(model: Any) -> Decision:
    """A snapshot of the function that `model` computes. Refitting the model leaves it alone."""
    if isinstance(model, type):
        raise TypeError(f"expected a fitted model, not the class {model.__name__}. Fit one first.")
    if hasattr(model, "_decision"):
        return model._decision()
    if isinstance(model, Decision):
        return model
    if sdd.is_node(model):
        return Circuit.from_sdd(model)
    if (neuron := neuron_of(model)) is not None:
        return neuron
    raise TypeError(
        f"{type(model).__name__} has no exact decision to compile or explain. Expected a "
        "BudgetedNeuron, an ExpDNNClassifier, a Neuron, a Circuit, a pysdd node, or scikit-learn's "
        "BernoulliNB or one of its linear classifiers."
    )
