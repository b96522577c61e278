"""What CircuitView shows: a laid-out part of a diagram, in words and as a static picture."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...data.arrays import Codes
from ...logic.answers import count_text
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ..drawing import MUTED, PALETTE, bare, caption, counted, panels, shorten
from ..fingerprint import diagram_digest, digest, domain_digest, model_digest

WINDOW = 10
_MOST_NODES = 11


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
    dashed: bool
    lit: bool


class Layout:
    """What a circuit's picture needs, whatever the input."""

    def __init__(self, circuit: Circuit, model: Engine | None = None) -> None:
        self.circuit = circuit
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
        share = f"{count_text(circuit.count())} of the domain's {count_text(circuit.domain.size)}"
        tests = f"{counted(len(self.widths), 'feature')} in {counted(sum(self.widths), 'node')}"
        self.summary = f"It tests {tests}, and is true on {share} inputs."

    def path_of(self, codes: Codes) -> list[int]:
        """The node that an input reaches on each level, and its leaf."""
        diagram = self.circuit.diagram
        path = [0]
        for feature, level in zip(diagram.features, diagram.levels, strict=True):
            path.append(int(level[path[-1], codes[feature]]))
        return path


class _Branch(NamedTuple):
    """An edge whose lower end has no place yet."""

    source: int
    child: int
    values: list[int]


class _Window:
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
            self._add_edges(depth, places)
            self._add_nodes(depth, top, shown)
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
        for source, child, values in self._branches:
            tested = circuit.diagram.features[depth - 1]
            feature = circuit.domain.features[tested]
            takes_all = len(values) == len(feature.labels)
            label = "any value" if takes_all else feature.describe(values)
            is_dashed = 0 in values and not takes_all
            is_lit = self.nodes[source].lit and self.codes[tested] in values
            self.edges.append(Edge(source, places.get(child), label, is_dashed, is_lit))

    def _add_nodes(self, depth: int, top: int, shown: list[int]) -> None:
        has_path = depth == top or any(self.nodes[branch.source].lit for branch in self._branches)
        spacing = 1 / max(_MOST_NODES * 0.55, len(shown))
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


@dataclass(frozen=True, eq=False)
class CircuitData:
    layout: Layout
    codes: Codes
    origin: str
    top: int
    """The first level on show."""
    answer: bool
    nodes: list[Node]
    edges: list[Edge]
    tests: list[str]
    """What the input has at each level on show."""
    is_whole: bool

    @staticmethod
    def of(layout: Layout, codes: Codes, origin: str, top: int) -> "CircuitData":
        diagram = layout.circuit.diagram
        features = layout.circuit.domain.features
        levels = len(diagram.levels)
        top = max(0, min(top, levels - WINDOW))
        bottom = min(top + WINDOW, levels)
        window = _Window(layout, codes, top, bottom)
        return CircuitData(
            layout,
            codes,
            origin,
            top,
            answer=bool(diagram.leaves[window.path[-1]]),
            nodes=window.nodes,
            edges=window.edges,
            tests=[features[f].describe([int(codes[f])]) for f in diagram.features[top:bottom]],
            is_whole=levels <= WINDOW and not window.hides_nodes,
        )

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        return [
            "The circuit is ",
            str(self.answer).lower(),
            f" on {self.origin}. {self.layout.summary}",
        ]

    @property
    def note(self) -> str:
        if self.is_whole:
            return "The whole diagram"
        count = len(self.layout.widths)
        return f"Near the path, levels {self.top + 1} to {self.top + len(self.tests)} of {count:,}"

    def text(self) -> str:
        circuit = self.layout.circuit
        model = "" if self.layout.model is None else model_digest(self.layout.model)
        state = digest(
            self.codes, diagram_digest(circuit.diagram), domain_digest(circuit.domain), model
        )
        return f"CircuitView: {''.join(self.headline)}\ndigest {state}"

    @property
    def figure_size(self) -> tuple[float, float]:
        return 7.6, 0.4 * len(self.tests) + (1.6 if self.is_whole else 2.5)

    def plot(self, ax: Axes) -> None:
        split = 1 if self.is_whole else 0.8
        graph, chart = panels(
            ax, "".join(self.headline), (0.26, 0, 0.74, split), (0.26, 0.88, 0.74, 0.12)
        )
        self._plot_graph(graph)
        if self.is_whole:
            chart.remove()
            return
        widths = self.layout.widths
        chart.stairs(widths, fill=True, color="#b5b5b5")
        chart.axvspan(self.top, self.top + len(self.tests), color=PALETTE["positive"], alpha=0.35)
        chart.set(xticks=[], xlim=(0, len(widths)))
        chart.set_yticks([max(widths) / 2], [f"width per level, up to {max(widths):,}"])
        bare(chart)

    def _plot_graph(self, ax: Axes) -> None:
        lines: dict[tuple[bool, bool], list[Any]] = {}
        for edge in self.edges:
            start = self.nodes[edge.source]
            if edge.target is None:
                end = start.x, start.depth + 0.4
            else:
                end = self.nodes[edge.target].x, start.depth + 1
            ends = (start.x, start.depth), end
            lines.setdefault((edge.lit, edge.dashed), []).append(ends)
        for (lit, dashed), segments in lines.items():
            colour = PALETTE["positive"] if lit else "#aaa"
            width = 2.4 if lit else 0.9
            dashes = "--" if dashed else "-"
            ax.add_collection(
                LineCollection(segments, color=colour, lw=width, ls=dashes, zorder=1 + lit)
            )
        for lit, face in [(False, "white"), (True, PALETTE["positive"])]:
            nodes = [node for node in self.nodes if node.lit == lit]
            dots = np.reshape([(n.x, n.depth) for n in nodes if n.constant is None], (-1, 2))
            ax.plot(*dots.T, "o", ms=9, mfc=face, mec=MUTED, zorder=3)
            for node in (n for n in nodes if n.constant is not None):
                box = {"boxstyle": "round,pad=0.25", "fc": face, "ec": MUTED}
                ax.text(
                    node.x,
                    node.depth,
                    str(node.constant).lower(),
                    ha="center",
                    va="center",
                    size=8,
                    bbox=box,
                )
        ax.set_yticks(np.arange(len(self.tests)), map(shorten, self.tests), parse_math=False)
        ax.set(xticks=[], xlim=(0, 1), ylim=(len(self.tests) + 0.5, -0.5))
        bare(ax)
        caption(ax, f"{self.note}. A dashed edge takes a feature's first value, such as 0.")
