"""A Boolean function of a domain's inputs, as plain arrays and as an SDD."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...data.refinement import refine
from ...data.table import Schema
from ...files import FilePath, write_whole
from ...limits import TooLargeError
from ...progress import working
from ..answers import Verdict, count_text
from ..class_labels import class_index_of
from ..decision import Decision
from ..neurons.neuron import Neuron
from . import chances, mean_robustness, sdd
from .compilers import diagram_of, diagram_of_class, require_whole
from .diagram import Diagram, combine
from .rules import value_of
from .sdd_parser import count_variables
from .sdd_reader import read_sdd

MAX_SAMPLED_CELLS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """True on some inputs of a domain. Make one with `ew.compile`; combine with & | ^ ~."""

    diagram: Diagram
    domain: Domain
    neuron: Neuron | None = None
    """The neuron that splits the domain the same way, if known: its reasons need no search."""

    @staticmethod
    def _of_texts(texts: Sequence[str], names: Sequence[str], domain: Domain | None) -> "Circuit":
        count = count_variables(texts[1], names[1])
        domain = domain or Domain.binary(Schema.of_shape((count,)))
        if not domain.is_binary or len(domain.features) != count:
            raise ValueError(f"the SDD needs a domain of {count} 0/1 features.")
        return Circuit(read_sdd(texts[0], names[0], count), domain)

    @staticmethod
    @working("Reading")
    def read(sdd_path: FilePath, vtree_path: FilePath, domain: Domain | None = None) -> "Circuit":
        """Read an SDD over any vtree. Variable i + 1 is column i, which `domain` can name."""
        paths = Path(sdd_path), Path(vtree_path)
        texts = [path.read_text(encoding="utf-8-sig", errors="replace") for path in paths]
        return Circuit._of_texts(texts, list(map(str, paths)), domain)

    @staticmethod
    def from_sdd(node: Any, domain: Domain | None = None) -> "Circuit":
        """A copy of a live pysdd node, which no longer needs its manager."""
        return Circuit._of_texts(sdd.files_of(node), ["the node", "its vtree"], domain)

    def write(self, sdd_path: FilePath, vtree_path: FilePath) -> None:
        """Write the files that pysdd and `read` take. They hold no names: `ew.save` keeps those."""
        if Path(sdd_path).resolve() == Path(vtree_path).resolve():
            raise ValueError("the SDD and its vtree need a file each.")
        write_whole(
            {sdd_path: sdd.sdd_text(self._boolean), vtree_path: sdd.vtree_text(self._boolean)}
        )

    @property
    def classes(self) -> Array:
        return np.array([False, True])

    @cached_property
    def _boolean(self) -> sdd.BooleanDiagram:
        return sdd.boolean_diagram(self.diagram, self.domain)

    @cached_property
    def sdd(self) -> Any:
        """The pysdd node. Its variable i + 1 is `domain.variables[i]`."""
        # Starting the line would cost a small circuit a tenth of its time.
        with working("Compiling", show=self.diagram.nodes > 50_000):
            return sdd.load(self._boolean)

    @property
    def size(self) -> int:
        """The SDD's size as pysdd counts it: the number of elements."""
        return self._boolean.size

    def count(self) -> int:
        """Exactly how many inputs of the domain make the circuit true."""
        return self.diagram.count(self.domain, 1)

    def probability(self, background: Any = None) -> float:
        """The chance of true, on uniform inputs or on the independent marginals of these rows."""
        return float(
            chances.probability(self.diagram, chances.Marginals.of(self.domain, background), {})
        )

    def sample(self, count: int, random_state: Any = None, background: Any = None) -> Array:
        """Rows on which the circuit is true, drawn uniformly or by a background's marginals."""
        if not 0 <= count * len(self.domain.features) <= MAX_SAMPLED_CELLS:
            raise TooLargeError(f"a sample holds from 0 to {MAX_SAMPLED_CELLS:,} cells.")
        marginals, rng = (
            chances.Marginals.of(self.domain, background),
            np.random.default_rng(random_state),
        )
        return self.domain.decode(chances.sample(self.diagram, marginals, count, rng))

    @working("Counting")
    def mean_robustness(self) -> float:
        """The fewest features to change the circuit's answer, on average over the domain."""
        if not self.diagram.levels:
            return math.inf
        if (
            self.neuron is None
            or math.prod(level.shape[1] for level in self.diagram.levels) <= 2**16
        ):
            return mean_robustness.of_diagram(self.diagram)
        return mean_robustness.of_neuron(self.neuron)

    def condition(self, values: Mapping[Any, Any]) -> "Circuit":
        """The circuit with these features fixed, by name or position. It then ignores them."""
        features = {self.domain.find(name): cell for name, cell in values.items()}
        fixed = {f: value_of(self.domain.features[f], cell) for f, cell in features.items()}
        return Circuit(self.diagram.given(fixed), self.domain)

    def implies(self, other: "Circuit") -> Verdict:
        """Whether `other` is true wherever this is. If not, the verdict has a counterexample."""
        broken = self._combine(other, np.greater)
        if (codes := broken.diagram.example(broken.domain)) is None:
            return Verdict(True, "Yes, on every input of the domain.")
        where = broken.domain.summary(codes, broken.diagram.features)
        text = (
            f"No: it fails on {count_text(broken.count())} inputs of the domain, such as {where}."
        )
        return Verdict(False, text, (broken.domain.row(codes),))

    def decide(self, codes: Array) -> Array:
        return self.diagram.evaluate(codes)

    def predict(self, X: Any) -> Array:
        """Whether the circuit is true on each row of `X`."""
        return self.classes[self.decide(self.domain.encode(X))]

    @working("Combining")
    def _combine(self, other: Any, operation: Callable[[Array, Array], Array]) -> "Circuit":
        if not isinstance(other, Circuit):
            raise TypeError(
                f"a circuit combines with circuits, not {type(other).__name__}. "
                "Call ew.compile on a model first."
            )
        domain = refine(self.domain, other.domain)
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
        raise TypeError("a circuit has no single truth value. Use & | ~, count() or implies().")

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached pysdd node cannot be pickled.
        return Circuit, (self.diagram, self.domain, self.neuron)

    def __repr__(self) -> str:
        count, total = count_text(self.count()), count_text(self.domain.size)
        return f"Circuit(size {self.size:,}, true on {count} of the domain's {total} inputs)"


@diagram_of.register
def _(circuit: Circuit) -> Diagram:
    return circuit.diagram


def neuron_behind(decision: Decision) -> Neuron | None:
    """The neuron whose closed forms answer for this decision, if there is one."""
    return decision if isinstance(decision, Neuron) else getattr(decision, "neuron", None)


def circuit_of(decision: Decision, label: Any = None) -> Circuit:
    """The circuit that is true where the decision is `label`: by default the second of two."""
    leaf, two = class_index_of(decision, label), len(decision.classes) == 2
    require_whole(decision)
    if isinstance(decision, Neuron):
        diagram = diagram_of_class(decision, leaf)
    else:
        diagram = diagram_of(decision).indicator(leaf)
    neuron = neuron_behind(decision)
    return Circuit(
        diagram, decision.domain, neuron if two and neuron and neuron.weights.ndim == 1 else None
    )
