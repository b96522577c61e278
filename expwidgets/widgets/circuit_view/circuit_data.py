"""What CircuitView shows: a laid-out part of a diagram, in words and as a static picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...data.arrays import Array
from ...logic.answers import count_text
from ...logic.diagrams.circuit import Circuit
from ..drawing import MUTED, PALETTE, bare, caption, counted, panels, shorten
from ..view import digest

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

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, diagram = circuit, circuit.diagram
        chances, constants = [diagram.leaves * 1.0], [diagram.leaves.astype(np.int8)]
        for level in diagram.levels[::-1]:
            below = constants[-1][level]
            chances.append(chances[-1][level].mean(axis=1))
            constants.append(np.where(below.min(axis=1) == below.max(axis=1), below[:, 0], -1))
        self.chances, self.constants = chances[::-1], constants[::-1]
        self.widths = [int((own < 0).sum()) for own in self.constants[:-1]]
        share = f"{count_text(circuit.count())} of the domain's {count_text(circuit.domain.size)}"
        tests = f"{counted(len(self.widths), 'feature')} in {counted(sum(self.widths), 'node')}"
        self.summary = f"It tests {tests}, and is true on {share} inputs."


@dataclass(frozen=True, eq=False)
class CircuitData:
    layout: Layout
    codes: Array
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
    def of(layout: Layout, codes: Array, origin: str, top: int) -> "CircuitData":
        diagram, features = layout.circuit.diagram, layout.circuit.domain.features
        path = [0]
        for feature, level in zip(diagram.features, diagram.levels, strict=True):
            path.append(int(level[path[-1], codes[feature]]))
        top = max(0, min(top, len(diagram.levels) - WINDOW))
        bottom, whole = min(top + WINDOW, len(diagram.levels)), len(diagram.levels) <= WINDOW
        nodes: list[Node] = []
        edges: list[Edge] = []
        waiting: list[tuple[int, int, list[int]]] = []
        for depth in range(top, bottom + 1):
            chances, constants = layout.chances[depth], layout.constants[depth]
            on_path = depth == top or any(nodes[source].lit for source, _, _ in waiting)
            reached = {child for _, child, _ in waiting} or ({path[depth]} if on_path else set())
            # The path's own children come first, then the nodes most like the path's.
            next_to = {child for source, child, _ in waiting if nodes[source].lit}
            near = sorted(
                reached,
                key=lambda n: (
                    n != path[depth],
                    n not in next_to,
                    abs(chances[n] - chances[path[depth]]),
                    n,
                ),
            )
            shown = sorted(near[:_MOST_NODES], key=lambda n: (chances[n], n))
            place, whole = (
                {n: len(nodes) + i for i, n in enumerate(shown)},
                whole and len(near) == len(shown),
            )
            for source, child, values in waiting:
                tested = diagram.features[depth - 1]
                every = len(values) == len(features[tested].labels)
                label = "any value" if every else features[tested].describe(values)
                lit = nodes[source].lit and codes[tested] in values
                edges.append(Edge(source, place.get(child), label, 0 in values and not every, lit))
            waiting = []
            for i, node in enumerate(shown):
                constant = None if constants[node] < 0 else bool(constants[node])
                x = 0.5 + (i - (len(shown) - 1) / 2) / max(_MOST_NODES * 0.55, len(shown))
                nodes.append(
                    Node(
                        depth - top,
                        x,
                        constant,
                        float(chances[node]),
                        on_path and node == path[depth],
                    )
                )
                children = (
                    diagram.levels[depth][node]
                    if constant is None and depth < bottom
                    else np.empty(0)
                )
                waiting += [
                    (place[node], int(c), np.flatnonzero(children == c).tolist())
                    for c in np.unique(children)
                ]
        tests = [features[f].describe([int(codes[f])]) for f in diagram.features[top:bottom]]
        return CircuitData(
            layout, codes, origin, top, bool(diagram.leaves[path[-1]]), nodes, edges, tests, whole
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
        state = digest(self.codes, *self.layout.circuit.diagram.levels)
        return f"CircuitView: {''.join(self.headline)}\ndigest {state}"

    @property
    def figure_size(self) -> tuple[float, float]:
        return 7.6, 1.6 + 0.4 * len(self.tests) + 0.9 * (not self.is_whole)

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
            x, drop = (start.x, 0.4) if edge.target is None else (self.nodes[edge.target].x, 1)
            ends = (start.x, start.depth), (x, start.depth + drop)
            lines.setdefault((edge.lit, edge.dashed), []).append(ends)
        for (lit, dashed), own in lines.items():
            colour, width = (PALETTE["positive"], 2.4) if lit else ("#aaa", 0.9)
            dashes = "--" if dashed else "-"
            ax.add_collection(
                LineCollection(own, color=colour, lw=width, ls=dashes, zorder=1 + lit)
            )
        for lit, face in [(False, "white"), (True, PALETTE["positive"])]:
            nodes = [node for node in self.nodes if node.lit == lit]
            dots = np.reshape([(n.x, n.depth) for n in nodes if n.constant is None], (-1, 2))
            ax.plot(*dots.T, "o", ms=9, mfc=face, mec=MUTED, zorder=3)
            for node in (own for own in nodes if own.constant is not None):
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
