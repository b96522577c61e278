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
from .number_ranges import ranged


def native_engine(model: ModelLike) -> Engine | None:
    """The engine of a model that knows its own inputs. None for another library's."""
    if isinstance(model, type):
        raise TypeError(f"expected a fitted model, not the class {model.__name__}. Fit one first.")
    decision = model._decision() if hasattr(type(model), "_decision") else model
    if sdd.is_node(decision):
        decision = Circuit.from_sdd(decision)
    match decision:
        case Neuron():
            return NeuronEngine(decision, getattr(model, "_card", None))
        case Circuit(neuron=Neuron() as neuron):
            return CompiledNeuronEngine(decision, neuron)
        case Circuit():
            return DiagramEngine(decision.diagram, decision.domain, decision.classes, False)
        case Engine():
            return decision
        case Decision():
            return DiagramEngine(diagram_of(decision), decision.domain, decision.classes, True)
    return None


def engine_of(model: ModelLike, X: TableLike = None) -> Engine:
    """The engine that answers questions about a snapshot of `model`.

    Another library's model is wrapped over the rows `X`. Without them it is refused, unless an
    Encoder says what its inputs are. A network that knows no ranges takes those of `X`.
    """
    engine = native_engine(model)
    if engine is not None:
        return engine if X is None else ranged(engine, X)
    from .snapshots import snapshot

    return snapshot(model, X)
