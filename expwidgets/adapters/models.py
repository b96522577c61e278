"""From any model to its engine."""

from ..data.arrays import ModelLike, TableLike
from ..logic.decision import Decision
from ..logic.diagrams import sdd
from ..logic.diagrams.circuit import Circuit
from ..logic.diagrams.compilers import diagram_of
from ..logic.diagrams.engine import DiagramEngine
from ..logic.engine import Engine
from ..logic.neurons.engine import CompiledNeuronEngine, NeuronEngine
from ..logic.neurons.neuron import Neuron
from .sklearn_linear import neuron_of


def as_decision(model: ModelLike) -> Decision:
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


def engine_of(model: ModelLike, X: TableLike = None) -> Engine:
    """The engine that answers questions about a snapshot of `model`."""
    match decision := as_decision(model):
        case Neuron():
            return NeuronEngine(decision, getattr(model, "_card", None))
        case Circuit(neuron=Neuron() as neuron):
            return CompiledNeuronEngine(decision, neuron)
        case Circuit():
            return DiagramEngine(decision.diagram, decision.domain, decision.classes, False)
        case Engine():
            return decision
    return DiagramEngine(diagram_of(decision), decision.domain, decision.classes, True)
