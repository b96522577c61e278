"""Reading .sdd and .vtree files. They are checked and converted here, and never reach pysdd."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...limits import TooLargeError
from .diagram import Diagram

# Conversion may take this many steps, and a few more for each element of the file.
MAX_STEPS = 1_500_000
_STEPS_PER_ELEMENT = 8

_FALSE, _TRUE = 0, 1
_CONSTANT = 2**62
Elements = tuple[tuple[int, int], ...]


def _lines(text: str, kind: str, name: str) -> Iterator[tuple[str, str, list[int]]]:
    """Each node's place for a message, its letter and its numbers, after checking their count."""
    rows = [(n, line.split()) for n, line in enumerate(text.splitlines(), 1)]
    rows = [(n, words) for n, words in rows if words and not words[0].startswith("c")]
    if len(rows) < 2 or rows[0][1] != [kind, str(len(rows) - 1)]:
        raise ValueError(
            f"{name} is cut short, or is no .{kind} file: it must start with '{kind} COUNT', and "
            "hold that many nodes."
        )
    for n, (letter, *words) in rows[1:]:
        try:
            numbers = list(map(int, words))
        except ValueError as error:
            raise ValueError(f"{name}, line {n}: expected whole numbers.") from error
        yield f"{name}, line {n}", letter, numbers


@dataclass(frozen=True)
class Vtree:
    order: list[int]
    """The variables from left to right. Variable `order[i]` is at the in-order position 2i."""
    spans: dict[int, tuple[int, int]]
    """For each in-order position, the first and the last position below it."""


def read_vtree(text: str, name: str) -> Vtree:
    roots: set[int] = set()
    children: dict[int, tuple[int, ...]] = {}
    sizes: dict[int, int] = {}
    for place, letter, numbers in _lines(text, "vtree", name):
        if (letter, len(numbers)) not in (("L", 2), ("I", 3)) or numbers[0] in children:
            raise ValueError(
                f"{place}: expected 'L id variable' or 'I id left right', with a new id."
            )
        node, *below = numbers
        if letter == "I" and len(roots.intersection(below)) != 2:
            raise ValueError(f"{place}: each child must come before its parent, and have only one.")
        roots.difference_update(below if letter == "I" else ())
        roots.add(node)
        children[node] = tuple(below)
        sizes[node] = 1 if letter == "L" else 1 + sum(sizes[child] for child in below)
    if len(roots) != 1:
        raise ValueError(f"{name} holds {len(roots)} trees, not one.")
    order, spans, stack = [], {}, [(next(iter(roots)), 0)]
    while stack:
        node, first = stack.pop()
        if len(children[node]) == 1:
            order.append(children[node][0])
            spans[first] = first, first
        else:
            left, right = children[node]
            spans[first + sizes[left]] = first, first + sizes[node] - 1
            stack += [(right, first + sizes[left] + 1), (left, first)]
    if sorted(order) != list(range(1, len(order) + 1)):
        raise ValueError(f"{name} must hold each variable from 1 to {len(order)} once.")
    return Vtree(order, spans)


@dataclass
class _Nodes:
    """SDD nodes, each stored once. A literal is its sign, and a decision its (prime, sub) pairs."""

    name: str
    steps_left: int = MAX_STEPS
    content: list[bool | Elements] = field(default_factory=lambda: [False, True])
    first: list[int] = field(default_factory=lambda: [_CONSTANT, _CONSTANT])
    """The level of the first variable that each node reads."""
    known: dict[object, int] = field(default_factory=dict)

    def add(self, content: bool | Elements, first: int) -> int:
        node = self.known.setdefault((content, first), len(self.content))
        if node == len(self.content):
            self.content.append(content)
            self.first.append(first)
        return node

    def decision(self, elements: list[tuple[int, int]]) -> int:
        elements = [element for element in elements if element[0] != _FALSE]
        first = min([self.first[prime] for prime, _ in elements], default=_CONSTANT)
        if first != _CONSTANT:
            return self.add(tuple(elements), first)
        if len(elements) != 1:
            raise ValueError(f"{self.name} is no SDD: some node's primes overlap or leave a gap.")
        return elements[0][1]

    def branches(self, nodes: list[int], level: int) -> list[tuple[int, int]]:
        """What each node becomes when this level's variable is false, and when it is true."""
        first, done, stack = self.first, dict[int, tuple[int, int]](), list(nodes)
        while stack:
            node = stack[-1]
            content = self.content[node]
            if node in done or first[node] != level:
                done.setdefault(node, (node, node))
            elif isinstance(content, bool):
                done[node] = int(not content), int(content)
            elif waiting := [prime for prime, _ in content if prime not in done]:
                stack += waiting
                continue
            else:
                done[node] = (
                    self.decision([(done[prime][0], sub) for prime, sub in content]),
                    self.decision([(done[prime][1], sub) for prime, sub in content]),
                )
                self.steps_left -= len(content) + 4
            stack.pop()
        self.steps_left -= len(nodes) // 2
        return [done[node] for node in nodes]


def read_sdd(text: str, name: str, vtree: Vtree) -> Diagram:
    """The SDD as a diagram that tests its variables in the vtree's order."""
    nodes, found, root = _Nodes(name), dict[int, tuple[int, int]](), _FALSE
    mismatch = "does not fit the vtree. Is it the one that was saved with this SDD?"
    for place, letter, numbers in _lines(text, "sdd", name):
        position = -1
        match letter, numbers:
            case "F" | "T", [_]:
                root = int(letter == "T")
            case "L", [_, position, literal]:
                if (
                    position not in vtree.spans
                    or position % 2
                    or vtree.order[position // 2] != abs(literal)
                ):
                    raise ValueError(f"{place}: the literal {literal} {mismatch}")
                root = nodes.add(literal > 0, position // 2)
            case "D", [_, position, count, *parts] if 0 < 2 * count == len(parts):
                if not all(part in found for part in parts):
                    raise ValueError(f"{place}: a node is used before it is defined.")
                low, high = vtree.spans.get(position, (0, 0))
                for i, part in enumerate(parts):
                    below = found[part][1]
                    first, last = (position + 1, high) if i % 2 else (low, position - 1)
                    if low == high or not (below == -1 or first <= below <= last):
                        raise ValueError(f"{place}: this node {mismatch}")
                own = [found[part][0] for part in parts]
                root = nodes.decision(list(zip(own[::2], own[1::2], strict=True)))
                nodes.steps_left += _STEPS_PER_ELEMENT * count
            case _:
                raise ValueError(f"{place}: expected an F, T, L or D node with all its numbers.")
        if numbers[0] in found:
            raise ValueError(f"{place}: the id {numbers[0]} is used twice.")
        found[numbers[0]] = root, position
    features, levels, current = [], [], [root]
    while (level := min(nodes.first[node] for node in current)) != _CONSTANT:
        position_of: dict[int, int] = {}
        children = [
            [position_of.setdefault(child, len(position_of)) for child in pair]
            for pair in nodes.branches(current, level)
        ]
        if nodes.steps_left < 0:
            raise TooLargeError(
                f"{name} is too large as a decision diagram: {len(position_of):,} nodes wide after "
                f"{level + 1} of {len(vtree.order)} variables. Save it over a right-linear vtree."
            )
        features.append(vtree.order[level] - 1)
        levels.append(np.array(children, np.int32))
        current = list(position_of)
    return Diagram.reduced(features, levels, np.array(current))
