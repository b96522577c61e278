"""A Boolean function of a domain's inputs, as plain arrays and as an SDD."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from ..data.columns import Array, listing
from ..data.domain import Domain
from . import sdd
from .compilers import diagram_of, diagram_of_class
from .decision import Decision
from .diagram import Diagram, combine
from .neuron import Neuron


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """True on some inputs of a domain. Make one with `ew.compile`; combine with & | ^ ~."""

    diagram: Diagram
    domain: Domain
    neuron: Neuron | None = None
    """The neuron that splits the domain the same way, if known: its reasons need no search."""

    @property
    def classes(self) -> Array:
        return np.array([False, True])

    @cached_property
    def _boolean(self) -> sdd.BooleanDiagram:
        return sdd.boolean_diagram(self.diagram, self.domain)

    @cached_property
    def sdd(self) -> Any:
        """The pysdd node. Its variable i + 1 is `domain.variables[i]`."""
        return sdd.load(self._boolean)

    @property
    def size(self) -> int:
        """The SDD's size as pysdd counts it: the number of elements."""
        return self._boolean.size

    def count(self) -> int:
        """Exactly how many inputs of the domain make the circuit true."""
        return self.diagram.count(self.domain, 1)

    def decide(self, codes: Array) -> Array:
        return self.diagram.evaluate(codes)

    def predict(self, X: Any) -> Array:
        """Whether the circuit is true on each row of `X`."""
        return self.classes[self.decide(self.domain.encode(X))]

    def _combine(self, other: Any, operation: Callable[[Array, Array], Array]) -> "Circuit":
        if not isinstance(other, Circuit):
            raise TypeError(
                f"a circuit combines with circuits, not {type(other).__name__}. "
                "Call ew.compile on a model first."
            )
        domain = self.domain.refine(other.domain)
        sides = (self.diagram, self.domain), (other.diagram, other.domain)
        return Circuit(combine(operation, domain, *sides), domain)

    def __and__(self, other: "Circuit") -> "Circuit":
        return self._combine(other, np.bitwise_and)

    def __or__(self, other: "Circuit") -> "Circuit":
        return self._combine(other, np.bitwise_or)

    def __xor__(self, other: "Circuit") -> "Circuit":
        return self._combine(other, np.bitwise_xor)

    def __invert__(self) -> "Circuit":
        return replace(self, diagram=self.diagram.indicator(0))

    def __bool__(self) -> bool:
        raise TypeError("a circuit has no single truth value. Use & | ~, or count().")

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached pysdd node cannot be pickled.
        return Circuit, (self.diagram, self.domain, self.neuron)

    def __repr__(self) -> str:
        count, total = (
            f"{n:,}" if n < 10**12 else f"{Decimal(n):.3e}"
            for n in (self.count(), self.domain.size)
        )
        return f"Circuit(size {self.size:,}, true on {count} of the domain's {total} inputs)"


@diagram_of.register
def _(circuit: Circuit) -> Diagram:
    return circuit.diagram


def neuron_behind(decision: Decision) -> Neuron | None:
    """The neuron whose closed forms answer for this decision, if there is one."""
    return decision if isinstance(decision, Neuron) else getattr(decision, "neuron", None)


def circuit_of(decision: Decision, label: Any = None) -> Circuit:
    """The circuit that is true where the decision is `label`: by default the second of two."""
    labels = decision.classes.tolist()
    if label is None:
        if len(labels) != 2:
            raise ValueError(
                f"this model has {len(labels)} classes, and a circuit is true or false. "
                f"Choose one with label=: {listing(labels, 10)}."
            )
        label = labels[1]
    matches = np.flatnonzero([known == label for known in decision.classes])
    if np.ndim(label) or len(matches) != 1:
        raise ValueError(f"the model has no class {label!r}. Choose {listing(labels, 10)}.")
    leaf = int(matches[0])
    if isinstance(decision, Neuron):
        diagram = diagram_of_class(decision, leaf)
    else:
        diagram = diagram_of(decision).indicator(leaf)
    return Circuit(diagram, decision.domain, neuron_behind(decision) if len(labels) == 2 else None)
