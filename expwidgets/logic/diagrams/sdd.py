"""To and from pysdd nodes. This is the only module that touches pysdd.

The C library exits or crashes on a mistake, and its `apply` recurses 48 KB deep per level. So it
is handed a finished circuit, as a file over a right-linear vtree, and is asked to compute nothing.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING

from ...limits import TooLargeError
from .boolean_diagram import BooleanDiagram
from .sdd_writer import sdd_text

if TYPE_CHECKING:
    from pysdd.sdd import SddNode

MAX_VARIABLES = 10_000


def _require_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise TooLargeError(
            f"this circuit has {count:,} variables, and a pysdd node is limited to "
            f"{MAX_VARIABLES:,}. A Circuit's size, count() and predict() work without one."
        )


def _ascii_folder() -> TemporaryDirectory[str]:
    """A private temporary folder whose path is ASCII.

    On Windows, the C library's `fopen` cannot open any other path, and it then ends the process.
    """
    parent = gettempdir()
    if not parent.isascii():
        parent = os.environ["PROGRAMDATA"] if os.name == "nt" else "/tmp"
    return TemporaryDirectory(dir=parent)


def load(circuit: BooleanDiagram) -> "SddNode":
    """The circuit as a pysdd node, in a fresh manager that the node keeps alive."""
    _require_variables(len(circuit.order))
    from pysdd.sdd import SddManager, Vtree

    manager = SddManager.from_vtree(Vtree(len(circuit.order), circuit.order.tolist(), "right"))
    with _ascii_folder() as folder:
        path = Path(folder, "circuit.sdd")
        path.write_bytes(sdd_text(circuit))
        return manager.read_sdd_file(bytes(path))


def is_node(value: object) -> bool:
    """Whether this is a pysdd node. It does not import pysdd."""
    pysdd = sys.modules.get("pysdd.sdd")
    return pysdd is not None and isinstance(value, pysdd.SddNode)


def text_of(node: "SddNode") -> str:
    """The text of a live pysdd node's .sdd file."""
    if not is_node(node) or node.garbage_collected():
        raise TypeError(f"expected a live pysdd node, not {type(node).__name__}.")
    _require_variables(node.manager.var_count())
    with _ascii_folder() as folder:
        path = Path(folder, "node.sdd")
        node.manager.save(bytes(path), node)
        return path.read_text("ascii")
