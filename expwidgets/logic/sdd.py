"""From a diagram to a pysdd SDD. This is the only module that touches pysdd.

The C library exits or crashes on a mistake, and its `apply` recurses 48 KB deep per level. So it
is handed a finished circuit, as a file over a right-linear vtree, and is asked to compute nothing.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..data.columns import Array
from ..data.domain import Domain
from ..limits import TooLargeError
from .diagram import Diagram, distinct_rows

MAX_VARIABLES = 10_000

_FALSE, _TRUE = 0, 1


@dataclass(frozen=True, eq=False)
class BooleanDiagram:
    """A reduced diagram over the variables, numbered as an SDD file numbers its nodes.

    Nodes 0 and 1 are false and true, 2v and 2v + 1 are the literals v and -v, and `decisions`
    follow, children first, as rows of (variable, node if it fails, node if it holds).
    """

    variables: int
    decisions: Array
    root: int

    @property
    def size(self) -> int:
        """The number of SDD elements: two per decision."""
        return 2 * len(self.decisions)


def boolean_diagram(diagram: Diagram, domain: Domain) -> BooleanDiagram:
    """Spell out each feature in its variables. Assignments outside the domain are false."""
    variable = len(domain.variables)
    free = 2 * variable + 2
    decisions = [np.empty((0, 3), np.int64)]

    def branch(low: Array, high: Array) -> Array:
        nonlocal free
        node = low.copy()
        node[(low == _FALSE) & (high == _TRUE)] = 2 * variable
        node[(low == _TRUE) & (high == _FALSE)] = 2 * variable + 1
        if (inner := (low != high) & (np.maximum(low, high) > _TRUE)).any():
            pairs, position = distinct_rows(np.column_stack([low[inner], high[inner]]))
            node[inner] = free + position
            decisions.append(np.column_stack([np.full(len(pairs), variable), pairs]))
            free += len(pairs)
        return node

    levels = dict(zip(diagram.features, diagram.levels, strict=True))
    below = diagram.leaves.astype(np.int64)
    for index in reversed(range(len(domain.features))):
        feature, size = domain.features[index], domain.sizes[index]
        count = len(feature.variables)
        if index not in levels and size == 2**count:
            variable -= count
            continue
        children = below[levels[index]].T if index in levels else [below] * size
        # For each way to set the variables not yet branched on, the nodes that it leads to.
        reached = dict(zip(map(tuple, feature.truth.tolist()), children, strict=True))
        nowhere = np.full(len(children[0]), _FALSE)
        for _ in range(count):
            starts = list(dict.fromkeys(setting[:-1] for setting in reached))
            low, high = (
                np.array([reached.get((*start, holds), nowhere) for start in starts])
                for holds in (False, True)
            )
            reached = dict(zip(starts, branch(low, high), strict=True))
            variable -= 1
        below = reached[()]
    return BooleanDiagram(len(domain.variables), np.concatenate(decisions), int(below[0]))


def _file_text(circuit: BooleanDiagram) -> str:
    """The SDD file. A right-linear vtree has variable v at 2v - 2 and its parent at 2v - 1."""
    v = np.arange(1, circuit.variables + 1)
    literals = np.column_stack([2 * v, 2 * v - 2, v, 2 * v + 1, 2 * v - 2, -v])
    v, low, high = circuit.decisions.T
    first = 2 * circuit.variables + 2
    rows = np.column_stack([first + np.arange(len(v)), 2 * v - 1, 2 * v, high, 2 * v + 1, low])
    parts = [f"sdd {first + len(rows)}\nF 0\nT 1\n"]
    for line, table in [("L %d %d %d\n" * 2, literals), ("D %d %d 2 %d %d %d %d\n", rows)]:
        for block in np.array_split(table, len(table) // 10_000 + 1):
            parts.append(line * len(block) % tuple(block.ravel().tolist()))
    return "".join(parts)


def load(circuit: BooleanDiagram) -> Any:
    """The circuit as a pysdd node, in a fresh manager that the node keeps alive."""
    if circuit.variables > MAX_VARIABLES:
        raise TooLargeError(
            f"this circuit has {circuit.variables:,} variables, and a pysdd node is limited to "
            f"{MAX_VARIABLES:,}. Its size, count() and predict() work without one."
        )
    from pysdd.sdd import SddManager, Vtree

    manager = SddManager.from_vtree(Vtree(max(1, circuit.variables), vtree_type="right"))
    if circuit.root <= _TRUE:
        return manager.true() if circuit.root else manager.false()
    if not len(circuit.decisions):
        variable, negated = divmod(circuit.root, 2)
        return manager.literal(-variable if negated else variable)
    with TemporaryDirectory() as folder:
        path = Path(folder, "circuit.sdd")
        path.write_text(_file_text(circuit), encoding="ascii")
        return manager.read_sdd_file(os.fsencode(path))
