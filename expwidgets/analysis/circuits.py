"""Circuits of models and of rules."""

from collections.abc import Hashable, Mapping

from ..adapters.models import engine_of
from ..data.arrays import Label, ModelLike
from ..data.domain import Domain
from ..logic.class_labels import class_index_of
from ..logic.diagrams.circuit import Circuit
from ..logic.diagrams.rules import rule_of


def compile(model: ModelLike, label: Label = None) -> Circuit:
    """The circuit that is true on exactly the inputs where a model predicts a class.

    Parameters
    ----------
    model : fitted model
    label : label
        The class. With two classes it defaults to the second, and with more it is required.

    Returns
    -------
    Circuit

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.compile(ew.Neuron([1, 1, 1], threshold=2)).count()
    4
    """
    engine = engine_of(model)
    return engine.circuit(class_index_of(engine, label))


def rule(model: ModelLike | Domain, conditions: Mapping[Hashable, object]) -> Circuit:
    """The circuit that is true where all the conditions hold.

    Parameters
    ----------
    model : fitted model or Domain
        The circuit is over its inputs.
    conditions : dict
        By column, a value, or a list of which any will do. For a number or a date a condition
        reads like ">= 40", "< 65" or ">= 40 and < 65", and None is a gap.

    Returns
    -------
    Circuit

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.Neuron([1, 1, 1], threshold=2)
    >>> ew.rule(neuron, {"x0": 1, "x2": 1}).implies(ew.compile(neuron))
    Yes, on every input of the domain.
    """
    domain = model if isinstance(model, Domain) else engine_of(model).domain
    if domain.has_numbers:
        raise ValueError(
            "a rule is a circuit, which needs finitely many values, and this model reads numbers. "
            "To prove that conditions force a prediction, use testing.assert_reason_holds."
        )
    return Circuit(*rule_of(domain, conditions))
