"""The text of .sdd and .vtree files, over a right-linear vtree.

That vtree has the variable of depth d at position 2d, and its parent at 2d + 1.
"""

from functools import cache

import numpy as np

from ...data.arrays import Integers
from .boolean_diagram import FALSE, TRUE, BooleanDiagram

# Where each style starts in the table of `_four_digits`.
_ZERO_PADDED = 10_000
_BLANK = 20_000


@cache
def _four_digits() -> Integers:
    """The text of 0 to 9999, four bytes each: padded with spaces, padded with zeros, and blank."""
    leading = np.arange(10_000)[:, None] // np.array([1000, 100, 10, 1])
    zero_padded = (leading % 10 + ord("0")).astype(np.uint8)
    is_shown = (leading > 0) | [False, False, False, True]
    space_padded = np.where(is_shown, zero_padded, ord(" ")).astype(np.uint8)
    blank = np.full((1, 4), ord(" "), np.uint8)
    return np.vstack([space_padded, zero_padded, blank]).view(np.uint32)[:, 0]


def _as_text(numbers: Integers) -> list[Integers]:
    """One or two columns of four bytes that spell these numbers, each after a space."""
    high, low = np.divmod(numbers.astype(np.uint32), np.uint32(10_000))
    low_text = _four_digits()[low + np.uint32(_ZERO_PADDED) * (high > 0)]
    if numbers.max() < 1000:
        return [low_text]
    return [_four_digits()[np.where(high, high, _BLANK)], low_text]


def _decision_lines(ids: Integers, positions: Integers, elements: list[Integers]) -> bytes:
    """Lines "D id vtree 2 prime sub prime sub". Python's formatting would be ten times slower."""
    columns: list[Integers] = [np.frombuffer(b"\nD  ", np.uint32)]
    columns += _as_text(ids) + _as_text(positions)
    columns.append(np.frombuffer(b"   2", np.uint32))
    for numbers in elements:
        columns += _as_text(numbers)
    return np.column_stack(np.broadcast_arrays(*columns)).tobytes()


def _literal_lines(depths: list[int], variables: list[int]) -> bytes:
    """Both literals of each variable, with ids from 2 on."""
    lines = [
        f"\nL {2 * i} {2 * depth} {variable}\nL {2 * i + 1} {2 * depth} {-variable}"
        for i, (depth, variable) in enumerate(zip(depths, variables, strict=True), 1)
    ]
    return "".join(lines).encode()


def sdd_text(circuit: BooleanDiagram) -> bytes:
    """The .sdd file: the constants, the literals of each depth in use, and then the decisions."""
    if circuit.root == TRUE:
        return b"sdd 1\nT 0\n"
    if circuit.root == FALSE:
        return b"sdd 1\nF 0\n"
    depth, low, high = circuit.nodes
    is_decision = ~circuit.is_literal
    if not is_decision.any():
        literal = circuit.order[depth[0]] * (high[0] - low[0])
        return b"sdd 1\nL 0 %d %d\n" % (2 * depth[0], literal)

    is_used = np.bincount(depth) > 0
    used_depths = np.flatnonzero(is_used)
    # The id of each node's positive literal. The negative one is next.
    positive = 2 * is_used.cumsum()[depth]
    first_decision = 2 + 2 * len(used_depths)
    ids = np.where(is_decision, first_decision - 1 + is_decision.cumsum(), positive + low)
    id_of_node = np.append([FALSE, TRUE], ids)
    elements = [positive, id_of_node[high], positive + 1, id_of_node[low]]

    header = b"sdd %d\nF 0\nT 1" % (first_decision + is_decision.sum())
    literals = _literal_lines(used_depths.tolist(), circuit.order[used_depths].tolist())
    decisions = _decision_lines(
        ids[is_decision], 2 * depth[is_decision] + 1, [column[is_decision] for column in elements]
    )
    return header + literals + decisions + b"\n"


def vtree_text(circuit: BooleanDiagram) -> bytes:
    """The .vtree file."""
    last = 2 * len(circuit.order) - 2
    leaves = [f"L {2 * depth} {variable}" for depth, variable in enumerate(circuit.order.tolist())]
    inner = [f"I {node} {node - 1} {min(node + 2, last)}" for node in range(last - 1, 0, -2)]
    return "\n".join([f"vtree {last + 1}", *leaves, *inner, ""]).encode()
