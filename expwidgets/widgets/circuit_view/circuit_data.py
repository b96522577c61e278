"""What CircuitView shows: a laid-out part of a diagram, in words and as a static picture."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...data.arrays import Codes, Floats
from ..drawing import MUTED, PALETTE, bare, caption, panels, shorten
from ..fingerprint import diagram_digest, digest, domain_digest, model_digest
from .layout import Edge, Layout, Node, Window, ends_of, tag_place

WINDOW = 10


def _plot_tag(ax: Axes, edge: Edge, nodes: list[Node]) -> None:
    x, depth = tag_place(edge, nodes)
    ax.text(
        x,
        depth,
        edge.tag,
        ha="center",
        va="center",
        size=7,
        color="black" if edge.lit else MUTED,
        bbox={"fc": "white", "ec": "none", "pad": 0.6},
        parse_math=False,
    )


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
        window = Window(layout, codes, top, bottom)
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
            self.layout.opening,
            self.layout.outcomes[self.answer],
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
        lines: dict[tuple[bool, bool], list[Floats]] = {}
        for edge in self.edges:
            ends = ends_of(edge, self.nodes)
            lines.setdefault((edge.lit, edge.dashed), []).append(ends)
            if edge.tag:
                _plot_tag(ax, edge, self.nodes)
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
                    self.layout.outcomes.short[bool(node.constant)],
                    ha="center",
                    va="center",
                    size=8,
                    bbox=box,
                    parse_math=False,
                )
        ax.set_yticks(np.arange(len(self.tests)), map(shorten, self.tests), parse_math=False)
        ax.set(xticks=[], xlim=(0, 1), ylim=(len(self.tests) + 0.5, -0.5))
        bare(ax)
        caption(ax, f"{self.note}. A dashed edge takes a feature's first value, such as 0.")
