"""Circuits of models and of rules."""

from collections.abc import Mapping
from typing import Any

from ..adapters.models import as_decision, engine_of
from ..data.domain import Domain
from ..logic.class_labels import class_index_of
from ..logic.diagrams.circuit import Circuit
from ..logic.diagrams.rules import rule_of


def compile(model: Any, label: Any = None) -> Circuit:
    """The circuit that is true on exactly the inputs where `model` predicts `label`.

    With two classes `label` defaults to the second; with more it is required.
    """
    engine = engine_of(model)
    return engine.circuit(class_index_of(engine, label))


def rule(model: Any, conditions: Mapping[Any, Any]) -> Circuit:
    """The circuit that is true where all the conditions hold, over a model's inputs or a Domain.

    A condition is a value, or a list of which any will do. For a number or a date it reads like
    ">= 40", "< 65" or ">= 40 and < 65", and None is a gap.
    """
    domain = model if isinstance(model, Domain) else as_decision(model).domain
    return Circuit(*rule_of(domain, conditions))
