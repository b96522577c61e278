"""The entry points that take any model and answer about all of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.domain import Domain
from ..data.table import read_table
from ..limits import TooLargeError
from ..logic import properties, sdd
from ..logic.answers import Comparison
from ..logic.circuit import Circuit, circuit_of
from ..logic.decision import Decision
from ..logic.neuron import Neuron
from ..logic.prover import Prover
from ..logic.rules import rule_of
from ..progress import working
from .foreign import neuron_of

_ESTIMATED_FROM = 10_000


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


def compile(model: Any, label: Any = None) -> Circuit:
    """The circuit that is true on exactly the inputs where `model` predicts `label`.

    With two classes `label` defaults to the second; with more it is required.
    """
    return circuit_of(as_decision(model), label)


def rule(model: Any, conditions: Mapping[Any, Any]) -> Circuit:
    """The circuit that is true where all the conditions hold, over a model's inputs or a Domain.

    A condition is a value, or a list of which any will do. For a number or a date it reads like
    ">= 40", "< 65" or ">= 40 and < 65", and None is a gap.
    """
    domain = model if isinstance(model, Domain) else as_decision(model).domain
    return Circuit(*rule_of(domain, conditions))


@working("Comparing")
def compare(a: Any, b: Any, X: Any = None) -> Comparison:
    """On exactly how many inputs two models predict differently, and on which rows of `X`.

    Named columns are matched by name, and a model may lack some of the other's. If the models are
    too large to count on, the answer is of the rows alone.
    """
    first, second = Prover(as_decision(a)), Prover(as_decision(b))
    own, theirs = first.domain.beside(second.domain)
    domain, count, example, rows = own.refine(theirs), None, None, None
    try:
        count, codes = properties.disagreement(first, second, domain)
        example = None if codes is None else domain.row(codes)
    except TooLargeError as error:
        if X is None:
            raise TooLargeError(f"{error} To compare on rows alone, pass X.") from error
    if X is not None:
        if not len(table := read_table(X)):
            raise ValueError("X has no rows. Give some, or leave it out.")
        leaves = [side.leaves(side.domain.encode(table)) for side in (first, second)]
        rows = np.take(properties.matching_classes(first, second), leaves[0]) != leaves[1]
        if rows.any():
            cells = X.iloc if hasattr(type(X), "iloc") else X.tocsr() if hasattr(X, "tocsr") else X
            example = cells[int(rows.argmax())]
    only = own.refused_by(theirs), theirs.refused_by(own)
    unread = [
        [name for name in wide.columns if name not in side.domain.schema.positions]
        for wide, side in [(own, first), (theirs, second)]
    ]
    return Comparison(count, domain, example, *only, (unread[0], unread[1]), rows)


@dataclass(frozen=True, repr=False)
class Rounding:
    """A neuron with whole weights, and the share of inputs on which it kept the decision."""

    neuron: Neuron
    agreement: float
    measured_on: str

    def __repr__(self) -> str:
        return f"Rounding(keeps {self.agreement:.2%} of the decisions on {self.measured_on})"


@working("Rounding")
def round_weights(model: Any, budget: int = 1000, X: Any = None) -> Rounding:
    """Scale and round a neuron's weights to fit a budget, so that it can compile.

    The agreement is on the rows of `X`. Without them it is on the domain: exact for a few features,
    else estimated from a sample.
    """
    exact = as_decision(model)
    if not isinstance(exact, Neuron):
        raise TypeError(f"{type(model).__name__} has no weights to round.")
    if not isinstance(budget, int | np.integer) or not 1 <= budget <= 10**12:
        raise ValueError(f"budget must be a whole number from 1 to 10**12, not {budget!r}.")
    domain, largest = exact.domain, float(np.abs(exact.weights).max()) or 1.0
    weights, scale, too_large = exact.weights / largest, 0.0, budget + 1.0
    for _ in range(60):
        middle = (scale + too_large) / 2
        fits = np.abs(np.rint(middle * weights)).sum(axis=-1).max() <= budget
        scale, too_large = (middle, too_large) if fits else (scale, middle)
    whole = np.rint(scale * weights)
    if X is not None:
        codes = domain.encode(X)
        measured_on = f"the {len(codes):,} rows given"
    elif domain.size <= 2**16:
        codes, measured_on = np.indices(domain.sizes).reshape(len(domain.sizes), -1).T, "the domain"
    else:
        codes = np.random.default_rng(0).integers(
            domain.sizes, size=(_ESTIMATED_FROM, len(domain.sizes)), dtype=np.int16
        )
        measured_on = f"{_ESTIMATED_FROM:,} random inputs of the domain, an estimate"
    if not len(codes):
        raise ValueError("X has no rows. Give some, or leave it out.")
    # The thresholds take up what rounding adds to the average score.
    drift = (whole - scale * weights) @ domain.indicators(codes).mean(axis=0)
    threshold = np.clip(scale * exact.threshold / largest + drift, -(2.0**50), 2.0**50)
    neuron = Neuron(
        whole, np.rint(threshold) if whole.ndim == 2 else threshold, domain, exact.classes
    )
    return Rounding(
        neuron, float((neuron.decide(codes) == exact.decide(codes)).mean()), measured_on
    )
