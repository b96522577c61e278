"""A neuron as a score card: points per condition, and score to risk."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from html import escape

import numpy as np

from ..data.columns import listing
from ..data.features import Binary
from ..logic.neuron import Neuron
from .solution import Solution

_MOST_CONDITIONS, _MOST_SCORES, _MOST_NOTES = 60, 36, 12
_SCORES_PER_LINE = 12

Grid = list[list[str]]


def _percent(chance: float) -> str:
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"


@dataclass(frozen=True, repr=False)
class ScoreCard:
    rule: str
    points: Grid
    """A header, then a row per condition with weight."""
    risks: Grid
    """A row of scores and a row of their probabilities. Empty with more than two classes."""
    notes: list[str]

    @staticmethod
    def of(
        neuron: Neuron,
        solution: Solution,
        notes: Mapping[Hashable, str],
        pooled: Mapping[Hashable, tuple[str, ...]],
    ) -> "ScoreCard":
        domain, weights = neuron.domain, np.atleast_2d(neuron.weights)
        labels = [str(label) for label in neuron.classes]
        points = [["Condition", *(labels if len(weights) > 1 else ["Points"])]]
        for v in np.flatnonzero(weights.any(axis=0)):
            feature = domain.features[domain.owners[v]]
            name = feature.describe([1]) if isinstance(feature, Binary) else domain.variables[v]
            points.append([name, *(f"{w:+d}" if w else "" for w in weights[:, v])])
        remarks = [
            f"{name}: {note}" + (f" ({listing(pooled[name], 3)})" if name in pooled else "")
            for name, note in notes.items()
        ]
        if len(weights) > 1:
            points.insert(1, ["Start with", *(f"{-t:+d}" for t in neuron.threshold)])
            rule = (
                "Add up each class's points. The highest score wins, and a lead of one point "
                f"multiplies its odds by {np.exp(solution.scale):.2f}."
            )
            return ScoreCard(rule, points, [], remarks)
        low, high = neuron.points[0].min(axis=1).sum(), neuron.points[0].max(axis=1).sum()
        # Past these the risk reads as 0 or 100%, so the columns are better spent between them.
        ends = [solution.threshold_at(0.001) - 1, solution.threshold_at(0.999)]
        low, high = np.clip(
            [min(ends[0], neuron.threshold), max(ends[1], neuron.threshold)], low, high
        )
        step = (high - low) // _MOST_SCORES + 1
        scores = np.arange(
            low + (np.clip(neuron.threshold, low, high) - low) % step, high + 1, step
        )
        risks = [
            ["Score", *map(str, scores)],
            [f"Risk of {labels[1]}", *map(_percent, solution.probabilities(scores)[:, 1])],
        ]
        rule = f"Add up the points: {labels[1]} from {neuron.threshold} up, otherwise {labels[0]}."
        return ScoreCard(rule, points, risks, remarks)

    def _shown(self) -> tuple[list[Grid], list[str]]:
        """The tables and notes, cut to what fits a cell's output."""
        points, notes = self.points[: 1 + _MOST_CONDITIONS], self.notes[:_MOST_NOTES]
        if hidden := len(self.notes) - len(notes):
            notes.append(f"{hidden:,} more notes are in card_.notes")
        if hidden := len(self.points) - len(points):
            notes.insert(0, f"{hidden:,} more conditions are in card_.points")
        starts = range(1, len(self.risks[0]) if self.risks else 0, _SCORES_PER_LINE)
        risks = [[[row[0], *row[i : i + _SCORES_PER_LINE]] for row in self.risks] for i in starts]
        return [points] * (len(points) > 1) + risks, notes

    def __repr__(self) -> str:
        grids, notes = self._shown()
        blocks = [self.rule]
        for grid in grids:
            left, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
            lines = ([name.ljust(left), *map(str.rjust, cells, widths)] for name, *cells in grid)
            blocks.append("\n".join("  ".join(line).rstrip() for line in lines))
        return "\n\n".join(filter(None, [*blocks, "\n".join(notes)]))

    def _repr_html_(self) -> str:
        grids, notes = self._shown()
        parts = [f"<p>{escape(self.rule)}</p>"]
        for header, *body in grids:
            head, rows = _row("th", header), "".join(_row("td", row) for row in body)
            parts.append(f'<table style="margin: 0 0 1em"><thead>{head}</thead>{rows}</table>')
        parts += [f"<div><small>{escape(note)}</small></div>" for note in notes]
        # The classes keep MathJax from reading a $ in a name.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, cells: list[str]) -> str:
    first = f'<{tag} style="text-align: left">{escape(cells[0])}</{tag}>'
    return f"<tr>{first}{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells[1:])}</tr>"
