"""Where a circuit's nodes and edges stand, near the path of one input."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Floats
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ..class_names import short_names
from ..drawing import counted
from .edge_tags import tag_of, with_room

_MOST_NODES = 11
_FEWEST_COLUMNS = 4
# A tag at a crossing could be either edge's, so it stands this far down its own.
_ABOVE_CROSSING = 0.3
_LEAF_CHARACTERS = 16
# The inputs of a larger domain are given as a share.
_MOST_COUNTED = 10_000


class Outcomes(NamedTuple):
    """What a circuit's two leaves stand for."""

    false: str = "false"
    true: str = "true"

    @staticmethod
    def of(class_names: list[str], class_index: int) -> "Outcomes":
        """For the circuit that is true on one class."""
        name = class_names[class_index]
        if len(class_names) == 2:
            return Outcomes(class_names[1 - class_index], name)
        return Outcomes(f"not {name}", name)

    @property
    def short(self) -> list[str]:
        """As they fit in a leaf."""
        return short_names(self, _LEAF_CHARACTERS)


def _inputs_in_words(count: int, size: int) -> str:
    if size <= _MOST_COUNTED:
        return f"{count:,} of the {size:,} possible inputs"
    if count == 0:
        share = "none"
    elif count == size:
        share = "100%"
    elif 1000 * count < size:
        share = "under 0.1%"
    elif 1000 * count > 999 * size:
        share = "over 99.9%"
    else:
        share = f"{count / size:.1%}"
    return f"{share} of all possible inputs"


@dataclass(frozen=True)
class Node:
    depth: int
    x: float
    """From 0 to 1. Nodes that are more often true stand further right."""
    constant: bool | None
    chance: float
    lit: bool


@dataclass(frozen=True)
class Edge:
    source: int
    target: int | None
    """A position among the nodes, or None for a node that is not shown."""
    label: str
    tag: str
    """The label in short, as it is written on the edge. Empty where there is no room."""
    dashed: bool
    lit: bool
    along: float = 0.5
    """How far down the edge its tag stands."""


class Layout:
    """What a circuit's picture needs, whatever the input."""

    def __init__(self, circuit: Circuit, outcomes: Outcomes, model: Engine | None = None) -> None:
        self.circuit = circuit
        self.outcomes = outcomes
        self.model = model
        """If the circuit is one of a model's many classes, that model."""
        leaves = circuit.diagram.leaves
        chances = [leaves.astype(float)]
        constants = [leaves.astype(np.int8)]
        for level in circuit.diagram.levels[::-1]:
            chances.append(chances[-1][level].mean(axis=1))
            below = constants[-1][level]
            constants.append(np.where(below.min(axis=1) == below.max(axis=1), below[:, 0], -1))
        self.chances = chances[::-1]
        """By level and node, the share of the ways on from it that end in true."""
        self.constants = constants[::-1]
        """By level and node, the leaf that all those ways end in, or -1."""
        self.widths = [int((level < 0).sum()) for level in self.constants[:-1]]
        share = _inputs_in_words(circuit.count(), circuit.domain.size)
        tests = f"{counted(len(self.widths), 'feature')} in {counted(sum(self.widths), 'node')}"
        verb = "is" if outcomes == Outcomes() else "gives"
        self.opening = f"The circuit {verb} "
        self.summary = f"It tests {tests}, and {verb} {outcomes.true} on {share}."

    def path_of(self, codes: Codes) -> list[int]:
        """The node that an input reaches on each level, and its leaf."""
        diagram = self.circuit.diagram
        path = [0]
        for feature, level in zip(diagram.features, diagram.levels, strict=True):
            path.append(int(level[path[-1], codes[feature]]))
        return path


def ends_of(edge: Edge, nodes: list[Node]) -> Floats:
    """The x and depth of both ends, (2, 2). An edge to a node that is not shown is a stub."""
    start = nodes[edge.source]
    if edge.target is None:
        return np.array([(start.x, start.depth), (start.x, start.depth + 0.4)])
    return np.array([(start.x, start.depth), (nodes[edge.target].x, start.depth + 1)])


def tag_place(edge: Edge, nodes: list[Node]) -> tuple[float, float]:
    start, end = ends_of(edge, nodes)
    x, depth = start + edge.along * (end - start)
    return x, depth


class _Branch(NamedTuple):
    """An edge whose lower end has no place yet."""

    source: int
    child: int
    values: list[int]


class Window:
    """The nodes near an input's path, and their edges, added one level at a time."""

    def __init__(self, layout: Layout, codes: Codes, top: int, bottom: int) -> None:
        self.layout = layout
        self.codes = codes
        self.path = layout.path_of(codes)
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self.hides_nodes = False
        self._branches: list[_Branch] = []
        for depth in range(top, bottom + 1):
            shown = [self.path[top]] if depth == top else self._nearest(depth)
            places = {node: len(self.nodes) + i for i, node in enumerate(shown)}
            self._add_nodes(depth, top, shown)
            self._add_edges(depth, places)
            self._branches = self._branches_from(depth, places) if depth < bottom else []

    def _nearest(self, depth: int) -> list[int]:
        """The path's node, its siblings, then the nodes most like it, from left to right."""
        chances = self.layout.chances[depth]
        taken = self.path[depth]
        siblings = {branch.child for branch in self._branches if self.nodes[branch.source].lit}

        def distance(node: int) -> tuple[bool, bool, float, int]:
            return node != taken, node not in siblings, abs(chances[node] - chances[taken]), node

        reached = sorted({branch.child for branch in self._branches}, key=distance)
        self.hides_nodes |= len(reached) > _MOST_NODES
        return sorted(reached[:_MOST_NODES], key=lambda node: (chances[node], node))

    def _add_edges(self, depth: int, places: dict[int, int]) -> None:
        circuit = self.layout.circuit
        edges = []
        for source, child, values in self._branches:
            tested = circuit.diagram.features[depth - 1]
            feature = circuit.domain.features[tested]
            takes_all = len(values) == len(feature.labels)
            label = "any value" if takes_all else feature.describe(values)
            is_dashed = 0 in values and not takes_all
            is_lit = self.nodes[source].lit and self.codes[tested] in values
            is_tagged = child in places and not takes_all
            tag = tag_of(label, str(feature.name)) if is_tagged else ""
            edges.append(Edge(source, places.get(child), label, tag, is_dashed, is_lit))
        edges = [
            replace(edge, along=_ABOVE_CROSSING) if self._is_crossed(edge, edges) else edge
            for edge in edges
        ]
        self.edges.extend(edge for edge in edges if not edge.tag)
        self.edges.extend(self._spaced([edge for edge in edges if edge.tag]))

    def _is_crossed(self, edge: Edge, others: list[Edge]) -> bool:
        """A level's nodes are numbered from left to right."""
        return edge.target is not None and any(
            (other.source - edge.source) * (other.target - edge.target) < 0
            for other in others
            if other.target is not None
        )

    def _spaced(self, edges: list[Edge]) -> list[Edge]:
        """A level's edges, with the tags that fit: the path's first, then those that leave it."""
        edges = sorted(edges, key=lambda edge: (not edge.lit, not self.nodes[edge.source].lit))
        centres = [tag_place(edge, self.nodes)[0] for edge in edges]
        fits = with_room([edge.tag for edge in edges], centres)
        return [
            edge if has_room else replace(edge, tag="")
            for edge, has_room in zip(edges, fits, strict=True)
        ]

    def _add_nodes(self, depth: int, top: int, shown: list[int]) -> None:
        has_path = depth == top or any(self.nodes[branch.source].lit for branch in self._branches)
        spacing = 1 / max(_FEWEST_COLUMNS, len(shown))
        for i, node in enumerate(shown):
            leaf = self.layout.constants[depth][node]
            self.nodes.append(
                Node(
                    depth=depth - top,
                    x=0.5 + (i - (len(shown) - 1) / 2) * spacing,
                    constant=None if leaf < 0 else bool(leaf),
                    chance=float(self.layout.chances[depth][node]),
                    lit=has_path and node == self.path[depth],
                )
            )

    def _branches_from(self, depth: int, places: dict[int, int]) -> list[_Branch]:
        level = self.layout.circuit.diagram.levels[depth]
        return [
            _Branch(place, int(child), np.flatnonzero(level[node] == child).tolist())
            for node, place in places.items()
            if self.nodes[place].constant is None
            for child in np.unique(level[node])
        ]
