"""From an .sdd file to a diagram, by fixing one variable after another."""

from typing import TypeAlias

import numpy as np

from ...limits import TooLargeError
from .diagram import Diagram
from .sdd_parser import Line, SavedOrder, line_error, node_lines

# Conversion may take this many steps, and a few more for each element of the file.
MAX_STEPS = 1_500_000
_STEPS_PER_ELEMENT = 8

_FALSE = 0
_TRUE = 1
# Constants read no variable. These stand for their first and last positions.
_AFTER_ALL = 2**62
_BEFORE_ALL = -1

Elements: TypeAlias = tuple[tuple[int, int], ...]
"""The (prime, sub) pairs of a decision node."""


class _Nodes:
    """SDD nodes, each stored once. A literal is its sign, and a decision its elements."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.steps_left = MAX_STEPS
        self.content: list[bool | Elements] = [False, True]
        # The position of the first variable that each node reads.
        self.first = [_AFTER_ALL, _AFTER_ALL]
        # The line of the file that each node comes from.
        self.line_numbers = [0, 0]
        self._known: dict[tuple[bool | Elements, int], int] = {}

    def add(self, content: bool | Elements, first: int, line_number: int) -> int:
        node = self._known.setdefault((content, first), len(self.content))
        if node == len(self.content):
            self.content.append(content)
            self.first.append(first)
            self.line_numbers.append(line_number)
        return node

    def decision(self, elements: list[tuple[int, int]], line_number: int) -> int:
        """The node with these elements. If every prime is constant, it is the true one's sub."""
        elements = [element for element in elements if element[0] != _FALSE]
        first = min([self.first[prime] for prime, _ in elements], default=_AFTER_ALL)
        if first != _AFTER_ALL:
            return self.add(tuple(elements), first, line_number)
        if len(elements) != 1:
            cause = "this is no SDD node: its primes overlap or leave a gap."
            raise line_error(self.name, line_number, cause)
        return elements[0][1]

    def branches(self, nodes: list[int], position: int) -> list[tuple[int, int]]:
        """What each node becomes when the variable here is false, and when it is true."""
        done: dict[int, tuple[int, int]] = {}
        stack = list(nodes)
        while stack:
            node = stack[-1]
            content = self.content[node]
            if node in done or self.first[node] != position:
                done.setdefault(node, (node, node))
            elif isinstance(content, bool):
                done[node] = (_FALSE, _TRUE) if content else (_TRUE, _FALSE)
            else:
                waiting = [prime for prime, _ in content if prime not in done]
                if waiting:
                    stack += waiting
                    continue
                line_number = self.line_numbers[node]
                done[node] = (
                    self.decision([(done[prime][0], sub) for prime, sub in content], line_number),
                    self.decision([(done[prime][1], sub) for prime, sub in content], line_number),
                )
                self.steps_left -= len(content) + 4
            stack.pop()
        self.steps_left -= len(nodes) // 2
        return [done[node] for node in nodes]


class _Reader:
    """Turns the lines of a file into nodes."""

    def __init__(self, name: str, variable_count: int) -> None:
        self.name = name
        self.nodes = _Nodes(name)
        self.order = SavedOrder(name, variable_count, {}, {})
        # For each id in the file: its node, and the first and last positions that it reads.
        self._defined: dict[int, tuple[int, int, int]] = {}

    def read(self, line: Line) -> int:
        match line.letter, line.numbers:
            case "D", [_, _, count, *parts] if 0 < 2 * count == len(parts):
                defined = self._decision(line.number, parts)
            case "L", [_, position, literal]:
                self.order.add(line.number, position, literal)
                defined = self.nodes.add(literal > 0, position, line.number), position, position
            case "F", [_]:
                defined = _FALSE, _AFTER_ALL, _BEFORE_ALL
            case "T", [_]:
                defined = _TRUE, _AFTER_ALL, _BEFORE_ALL
            case _:
                cause = "expected an F, T, L or D node with all its numbers."
                raise line_error(self.name, line.number, cause)
        node_id = line.numbers[0]
        if node_id in self._defined:
            raise line_error(self.name, line.number, f"the id {node_id} is used twice.")
        self._defined[node_id] = defined
        return defined[0]

    def _decision(self, line_number: int, parts: list[int]) -> tuple[int, int, int]:
        """A decision node from the ids of its primes and subs, which alternate."""
        try:
            nodes, firsts, lasts = zip(*[self._defined[part] for part in parts], strict=True)
        except KeyError:
            cause = "a node is used before it is defined."
            raise line_error(self.name, line_number, cause) from None
        # Fixing variables in order relies on this: the primes are settled before any sub is read.
        if max(lasts[::2]) >= min(firsts[1::2]):
            cause = "this is no SDD node: its primes' variables must all come before its subs'."
            raise line_error(self.name, line_number, cause)
        elements = list(zip(nodes[::2], nodes[1::2], strict=True))
        self.nodes.steps_left += _STEPS_PER_ELEMENT * len(elements)
        return self.nodes.decision(elements, line_number), min(firsts), max(lasts)


def read_sdd(text: str, name: str, variable_count: int) -> Diagram:
    """The SDD as a diagram. It tests the variables in the order that the SDD was saved over."""
    reader = _Reader(name, variable_count)
    root = _FALSE
    for line in node_lines(text, "sdd", name):
        root = reader.read(line)
    return _as_diagram(reader.nodes, root, reader.order)


def _as_diagram(nodes: _Nodes, root: int, order: SavedOrder) -> Diagram:
    features = []
    levels = []
    current = [root]
    position = nodes.first[root]
    while position != _AFTER_ALL:
        index_of: dict[int, int] = {}
        children = [
            [index_of.setdefault(child, len(index_of)) for child in pair]
            for pair in nodes.branches(current, position)
        ]
        features.append(order.variable_at[position] - 1)
        levels.append(np.array(children, np.int32))
        if nodes.steps_left < 0:
            raise TooLargeError(
                f"{nodes.name} is too large as a decision diagram: {len(index_of):,} nodes wide "
                f"after {len(levels)} of {order.variable_count} variables. Save it over a "
                "right-linear vtree."
            )
        current = list(index_of)
        position = min(nodes.first[node] for node in current)
    return Diagram.reduced(features, levels, np.array(current))
