"""From a diagram to SDD files, and to a pysdd node. This is the only module that touches pysdd.

The C library exits or crashes on a mistake, and its `apply` recurses 48 KB deep per level. So it
is handed a finished circuit, as a file over a right-linear vtree, and is asked to compute nothing.
"""

import os
import sys
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...limits import TooLargeError
from .diagram import Diagram, distinct_rows

MAX_VARIABLES = 10_000

_FALSE, _TRUE = 0, 1


@dataclass(frozen=True, eq=False)
class BooleanDiagram:
    """A reduced diagram over the variables, which are numbered from 1 and tested in `order`.

    Nodes 0 and 1 are false and true, and the others follow, children first. Each is a column of
    `nodes`: its level in the order, the node if its variable fails, and the node if it holds.
    """

    order: Array
    nodes: Array
    root: int

    @property
    def is_literal(self) -> Array:
        return self.nodes[1] + self.nodes[2] == _TRUE

    @property
    def size(self) -> int:
        """The number of SDD elements: two for each node that is more than a literal."""
        return 2 * int((~self.is_literal).sum())


class _Nodes:
    """The nodes made so far, each with its depth. Numbers 0 and 1 are taken."""

    def __init__(self) -> None:
        self.made, self._free = [np.empty((3, 0), np.int64)], 2

    def _add(self, depths: Array, low: Array, high: Array) -> None:
        self.made.append(np.array([depths, low, high]))
        self._free += len(low)

    def branch(self, depth: int, pairs: Array, distinct: bool) -> Array:
        """The node for each pair of children."""
        node, tests = pairs[:, 0].copy(), pairs[:, 0] != pairs[:, 1]
        new = pairs[tests]
        new, position = (
            (new, np.arange(len(new))) if distinct or not len(new) else distinct_rows(new)
        )
        node[tests] = self._free + position
        self._add(np.full(len(new), depth), *new.T)
        return node

    def spell(self, end: int, truth: Array, children: Array) -> Array:
        """Nodes that test a feature's variables, above depth `end`, for `children` by value."""
        # For each way to set the variables not yet branched on, the nodes that it leads to.
        reached = dict(zip(map(tuple, truth.tolist()), children, strict=True))
        nowhere = np.full(len(children[0]), _FALSE)
        for depth in range(end - 1, end - 1 - truth.shape[1], -1):
            starts = list(dict.fromkeys(setting[:-1] for setting in reached))
            sides = [
                [reached.get((*start, holds), nowhere) for start in starts]
                for holds in (False, True)
            ]
            nodes = self.branch(depth, np.reshape(sides, (2, -1)).T, distinct=False)
            reached = dict(zip(starts, nodes.reshape(len(starts), -1), strict=True))
        return reached[()]

    def guard(self, end: int, truth: Array, below: Array) -> Array:
        """The same for a feature whose values all lead to `below`: a copy of one pattern each."""
        (depths, low, high), root = _pattern(truth.tobytes(), truth.shape)
        live, guarded = below[below != _FALSE], below.copy()
        fresh = self._free + np.arange(len(low) * len(live)).reshape(len(low), len(live))
        numbers = np.vstack([np.full(len(live), _FALSE), live, fresh])
        self._add(end + depths.repeat(len(live)), numbers[low].ravel(), numbers[high].ravel())
        guarded[below != _FALSE] = numbers[root]
        return guarded


@lru_cache(maxsize=256)
def _pattern(truth: bytes, shape: tuple[int, int]) -> tuple[Array, int]:
    """The nodes that are true on just the values of a feature, and their root."""
    nodes = _Nodes()
    root = nodes.spell(0, np.frombuffer(truth, bool).reshape(shape), np.full((shape[0], 1), _TRUE))
    return np.hstack(nodes.made), int(root[0])


def boolean_diagram(diagram: Diagram, domain: Domain) -> BooleanDiagram:
    """Spell out each feature in its variables. Assignments outside the domain are false."""
    tested, counts = list(diagram.features), np.bincount(domain.owners, minlength=len(domain.sizes))
    features = np.arange(len(counts))
    features[sorted(tested)] = tested
    order = np.argsort(features.argsort()[domain.owners], kind="stable") + 1
    levels, ends = dict(zip(tested, diagram.levels, strict=True)), counts[features].cumsum()
    # An untested feature still rules out the assignments that are none of its values.
    matters = (
        np.isin(features, tested) | (np.array(domain.sizes) != 2.0 ** counts.clip(max=60))[features]
    )
    nodes, below = _Nodes(), diagram.leaves.astype(np.int64)
    for index, end in zip(
        features[matters][::-1].tolist(), ends[matters][::-1].tolist(), strict=True
    ):
        truth = domain.features[index].truth
        if index not in levels:
            below = nodes.guard(end, truth, below)
        elif truth.shape == (2, 1) and not truth[0, 0]:
            below = nodes.branch(end - 1, below[levels[index]], distinct=True)
        else:
            below = nodes.spell(end, truth, below[levels[index]].T)
    # pysdd needs a variable, so a domain with none gets an idle one.
    order = order if len(order) else np.array([1])
    return BooleanDiagram(order, np.hstack(nodes.made), int(below[0]))


@cache
def _four_digits() -> Array:
    """The text of 0 to 9999, one word each: padded with spaces, padded with zeros, and blank."""
    digits = np.arange(10_000)[:, None] // np.array([1000, 100, 10, 1])
    zeros = (digits % 10 + ord("0")).astype(np.uint8)
    spaces = np.where((digits > 0) | [False, False, False, True], zeros, ord(" ")).astype(np.uint8)
    return np.vstack([spaces, zeros, np.full((1, 4), ord(" "), np.uint8)]).view(np.uint32)[:, 0]


def _decision_lines(columns: list[Array]) -> bytes:
    """Lines "D id vtree 2 prime sub prime sub". Python's formatting would be ten times slower."""
    parts = [np.frombuffer(b"\nD  ", np.uint32)]
    for i, column in enumerate(columns):
        high, low = np.divmod(column.astype(np.uint32), np.uint32(10_000))
        if column.max(initial=0) >= 1000:
            parts.append(_four_digits()[np.where(high, high, 20_000)])
        parts.append(_four_digits()[low + np.uint32(10_000) * (high > 0)])
        parts += [np.frombuffer(b"   2", np.uint32)] * (i == 1)
    return np.column_stack(np.broadcast_arrays(*parts)).tobytes() * bool(len(columns[0]))


def sdd_text(circuit: BooleanDiagram) -> bytes:
    """The .sdd file. A right-linear vtree has level d's variable at 2d, its parent at 2d + 1."""
    depth, low, high = circuit.nodes
    if circuit.root <= _TRUE:
        return b"sdd 1\nT 0\n" if circuit.root else b"sdd 1\nF 0\n"
    if not circuit.size:
        return b"sdd 1\nL 0 %d %d\n" % (2 * depth[0], circuit.order[depth[0]] * (high[0] - low[0]))
    # The file holds the constants, both literals of each level in use, and then the decisions.
    used = np.bincount(depth) > 0
    positive, decides = 2 * used.cumsum()[depth], ~circuit.is_literal
    first = 2 + 2 * int(used.sum())
    ids = np.append(
        [_FALSE, _TRUE], np.where(decides, first - 1 + decides.cumsum(), positive + low)
    )
    pairs = enumerate(
        zip(np.flatnonzero(used).tolist(), circuit.order[: len(used)][used].tolist(), strict=True),
        1,
    )
    literals = "".join(
        f"\nL {2 * i} {2 * d} {v}\nL {2 * i + 1} {2 * d} {-v}" for i, (d, v) in pairs
    )
    columns = [ids[2:], 2 * depth + 1, positive, ids[high], positive + 1, ids[low]]
    header = f"sdd {first + circuit.size // 2}\nF 0\nT 1{literals}".encode()
    return header + _decision_lines([column[decides] for column in columns]) + b"\n"


def vtree_text(circuit: BooleanDiagram) -> bytes:
    last = 2 * len(circuit.order) - 2
    leaves = [f"L {2 * d} {v}" for d, v in enumerate(circuit.order.tolist())]
    inner = [f"I {node} {node - 1} {min(node + 2, last)}" for node in range(last - 1, 0, -2)]
    return "\n".join([f"vtree {last + 1}", *leaves, *inner, ""]).encode()


def _require_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise TooLargeError(
            f"this circuit has {count:,} variables, and a pysdd node is limited to "
            f"{MAX_VARIABLES:,}. A Circuit's size, count() and predict() work without one."
        )


def load(circuit: BooleanDiagram) -> Any:
    """The circuit as a pysdd node, in a fresh manager that the node keeps alive."""
    _require_variables(len(circuit.order))
    from pysdd.sdd import SddManager, Vtree

    manager = SddManager.from_vtree(Vtree(len(circuit.order), circuit.order.tolist(), "right"))
    with TemporaryDirectory() as folder:
        path = Path(folder, "circuit.sdd")
        path.write_bytes(sdd_text(circuit))
        return manager.read_sdd_file(os.fsencode(path))


def is_node(value: Any) -> bool:
    pysdd = sys.modules.get("pysdd.sdd")
    return pysdd is not None and isinstance(value, pysdd.SddNode)


def files_of(node: Any) -> tuple[str, str]:
    """The text of a live pysdd node's .sdd and .vtree files."""
    if not is_node(node) or node.garbage_collected():
        raise TypeError(f"expected a live pysdd node, not {type(node).__name__}.")
    _require_variables(node.manager.var_count())
    with TemporaryDirectory() as folder:
        paths = Path(folder, "node.sdd"), Path(folder, "node.vtree")
        node.manager.save(os.fsencode(paths[0]), node)
        node.manager.vtree().save(os.fsencode(paths[1]))
        return paths[0].read_text("ascii"), paths[1].read_text("ascii")
