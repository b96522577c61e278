"""A Boolean function of a domain's inputs, as plain arrays and as an SDD."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Array, Codes, Indices, Integers, Mask, TableLike
from ...data.domain import Domain
from ...data.refinement import refine
from ...data.table import Schema
from ...files import FilePath, write_whole
from ...limits import TooLargeError
from ...progress import working
from ...stored import StoredValue
from ..answers import Verdict, count_text
from ..neurons.neuron import Neuron
from . import chances, mean_robustness, sdd
from .boolean_diagram import BooleanDiagram, boolean_diagram
from .diagram import Diagram, combine
from .rules import value_of
from .sdd_parser import count_variables
from .sdd_reader import read_sdd
from .sdd_writer import sdd_text, vtree_text

if TYPE_CHECKING:
    from pysdd.sdd import SddNode

MAX_SAMPLED_CELLS = 100_000_000
# Up to this many inputs, listing them all is faster than a neuron's closed form.
_FEW_INPUTS = 2**16


@dataclass(frozen=True, eq=False, repr=False)
class Circuit(StoredValue):
    """A Boolean function of a domain's inputs.

    Make one with `ew.compile`, and combine them with ``&``, ``|``, ``^`` and ``~``.

    Attributes
    ----------
    diagram : Diagram
        The function, as a reduced decision diagram.
    domain : Domain
        The inputs that it ranges over.
    neuron : Neuron or None
        A neuron that splits the domain the same way, if known. Its reasons need no search.

    Examples
    --------
    >>> import expwidgets as ew
    >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
    >>> (majority | ~majority).count()
    8
    """

    diagram: Diagram
    domain: Domain
    neuron: Neuron | None = None

    @staticmethod
    def _of_text(text: str, name: str, variables: int, domain: Domain | None) -> "Circuit":
        domain = domain or Domain.binary(Schema.of_shape((variables,)))
        if not domain.is_binary or len(domain.features) != variables:
            raise ValueError(f"the SDD needs a domain of {variables} 0/1 features.")
        return Circuit(read_sdd(text, name, variables), domain)

    @staticmethod
    @working("Reading")
    def read(sdd_path: FilePath, vtree_path: FilePath, domain: Domain | None = None) -> "Circuit":
        """Read an SDD from its files. Variable i + 1 is column i.

        Parameters
        ----------
        sdd_path, vtree_path : str or path
            The files. The vtree may be any over the SDD's variables.
        domain : Domain, optional
            0/1 features that name the variables.

        Returns
        -------
        Circuit

        Examples
        --------
        >>> import expwidgets as ew
        >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     paths = pathlib.Path(folder, "f.sdd"), pathlib.Path(folder, "f.vtree")
        ...     majority.write(*paths)
        ...     ew.Circuit.read(*paths).count()
        4
        """
        sdd_file = Path(sdd_path).read_text(encoding="utf-8-sig", errors="replace")
        vtree_file = Path(vtree_path).read_text(encoding="utf-8-sig", errors="replace")
        variables = count_variables(vtree_file, str(vtree_path))
        return Circuit._of_text(sdd_file, str(sdd_path), variables, domain)

    @staticmethod
    def from_sdd(node: "SddNode", domain: Domain | None = None) -> "Circuit":
        """Copy a live pysdd node. The copy does not need the node's manager.

        Parameters
        ----------
        node : pysdd.sdd.SddNode
            Its variable i + 1 is column i.
        domain : Domain, optional
            0/1 features that name the variables.

        Returns
        -------
        Circuit

        Examples
        --------
        >>> import expwidgets as ew
        >>> from pysdd.sdd import SddManager
        >>> a, b = SddManager(2).vars
        >>> ew.Circuit.from_sdd(a | b).count()
        3
        """
        text = sdd.text_of(node)
        return Circuit._of_text(text, "the node", node.manager.var_count(), domain)

    def write(self, sdd_path: FilePath, vtree_path: FilePath) -> None:
        """Write the files that pysdd and `read` take. They hold no names: `ew.save` keeps those.

        Parameters
        ----------
        sdd_path, vtree_path : str or path
            Where to write the SDD, and its right-linear vtree.

        Examples
        --------
        >>> import expwidgets as ew
        >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     paths = pathlib.Path(folder, "f.sdd"), pathlib.Path(folder, "f.vtree")
        ...     majority.write(*paths)
        ...     ew.Circuit.read(*paths).count()
        4
        """
        if Path(sdd_path).resolve() == Path(vtree_path).resolve():
            raise ValueError("the SDD and its vtree need a file each.")
        write_whole({sdd_path: sdd_text(self._boolean), vtree_path: vtree_text(self._boolean)})

    @property
    def classes(self) -> Mask:
        """The two labels: False and True."""
        return np.array([False, True])

    @cached_property
    def _boolean(self) -> BooleanDiagram:
        return boolean_diagram(self.diagram, self.domain)

    @cached_property
    def sdd(self) -> "SddNode":
        """The pysdd node. Its variable i + 1 is `domain.variables[i]`."""
        # Starting the progress line would cost a small circuit a tenth of its time.
        with working("Compiling", show=self.diagram.nodes > 50_000):
            return sdd.load(self._boolean)

    @property
    def size(self) -> int:
        """The SDD's size as pysdd counts it: the number of elements."""
        return self._boolean.size

    def count(self) -> int:
        """Count the inputs of the domain that make the circuit true.

        Returns
        -------
        int
            Exact at any size.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.compile(ew.Neuron([1, 1, 1], 2)).count()
        4
        """
        return self.diagram.count(self.domain, 1)

    def probability(self, background: TableLike | None = None) -> float:
        """The chance that the circuit is true.

        Parameters
        ----------
        background : table, optional
            Rows whose features' frequencies are taken as independent chances. By default, all
            inputs are equally likely.

        Returns
        -------
        float

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.compile(ew.Neuron([1, 1], 2)).probability()
        0.25
        """
        marginals = chances.Marginals.of(self.domain, background)
        return float(chances.probability(self.diagram, marginals, {}))

    def sample(
        self,
        count: int,
        random_state: int | np.random.Generator | None = None,
        background: TableLike | None = None,
    ) -> Array:
        """Draw inputs on which the circuit is true.

        Parameters
        ----------
        count : int
            How many to draw.
        random_state : int or numpy.random.Generator, optional
            The source of randomness.
        background : table, optional
            Rows whose features' frequencies are taken as independent chances. By default, all
            inputs are equally likely.

        Returns
        -------
        ndarray
            Rows, or images.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.compile(ew.Neuron([1, -1], 1)).sample(2, random_state=0).tolist()
        [[True, False], [True, False]]
        """
        if not 0 <= count * len(self.domain.features) <= MAX_SAMPLED_CELLS:
            raise TooLargeError(f"a sample holds from 0 to {MAX_SAMPLED_CELLS:,} cells.")
        marginals = chances.Marginals.of(self.domain, background)
        rng = np.random.default_rng(random_state)
        return self.domain.decode(chances.sample(self.diagram, marginals, count, rng))

    @working("Counting")
    def mean_robustness(self) -> float:
        """The fewest features that change the circuit's answer, on average over the domain.

        Returns
        -------
        float
            Infinite for a constant circuit.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.compile(ew.Neuron([1, 1, 1], 2)).mean_robustness()
        1.25
        """
        if not self.diagram.levels:
            return math.inf
        inputs = math.prod(level.shape[1] for level in self.diagram.levels)
        if self.neuron is None or inputs <= _FEW_INPUTS:
            return mean_robustness.of_diagram(self.diagram)
        return mean_robustness.of_neuron(self.neuron)

    def condition(self, values: Mapping[Hashable, object]) -> "Circuit":
        """Fix some features.

        Parameters
        ----------
        values : mapping
            A value for each feature to fix, by its name or position.

        Returns
        -------
        Circuit
            It has the same domain, and ignores those features.

        Examples
        --------
        >>> import expwidgets as ew
        >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
        >>> majority.condition({0: 1}).count()
        6
        """
        fixed = {}
        for name, cell in values.items():
            feature = self.domain.find(name)
            fixed[feature] = value_of(self.domain.features[feature], cell)
        return Circuit(self.diagram.given(fixed), self.domain)

    def implies(self, other: "Circuit") -> Verdict:
        """Whether another circuit is true wherever this one is.

        Parameters
        ----------
        other : Circuit
            A circuit over the same columns.

        Returns
        -------
        Verdict
            If it is false, it has a counterexample.

        Examples
        --------
        >>> import expwidgets as ew
        >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
        >>> bool(majority.implies(ew.compile(ew.Neuron([1, 1, 1], 1))))
        True
        """
        failures = self._combine(other, np.greater)
        codes = failures.diagram.example(failures.domain)
        if codes is None:
            return Verdict(True, "Yes, on every input of the domain.")
        count = count_text(failures.count())
        example = failures.domain.summary(codes, failures.diagram.features)
        text = f"No: it fails on {count} inputs of the domain, such as {example}."
        return Verdict(False, text, (failures.domain.row(codes),))

    def decide(self, codes: Codes) -> Indices:
        """1 for each encoded row on which the circuit is true, and 0 for the others."""
        return self.diagram.evaluate(codes)

    def predict(self, X: TableLike) -> Mask:
        """Whether the circuit is true on each row.

        Parameters
        ----------
        X : table
            Rows, or images.

        Returns
        -------
        ndarray of bool, shape (rows,)

        Examples
        --------
        >>> import expwidgets as ew
        >>> majority = ew.compile(ew.Neuron([1, 1, 1], 2))
        >>> majority.predict([[1, 1, 0], [0, 0, 1]]).tolist()
        [True, False]
        """
        return self.classes[self.decide(self.domain.encode(X))]

    @working("Combining")
    def _combine(
        self, other: "Circuit", operation: Callable[[Integers, Integers], Array]
    ) -> "Circuit":
        if not isinstance(other, Circuit):
            raise TypeError(
                f"a circuit combines with circuits, not {type(other).__name__}. "
                "Call ew.compile on a model first."
            )
        domain = refine(self.domain, other.domain)
        left = self.diagram, self.domain
        right = other.diagram, other.domain
        return Circuit(combine(operation, domain, left, right), domain)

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

    def __repr__(self) -> str:
        count = count_text(self.count())
        total = count_text(self.domain.size)
        return f"Circuit(size {self.size:,}, true on {count} of the domain's {total} inputs)"
