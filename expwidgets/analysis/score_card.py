"""A neuron as a score card: points per condition, and score to risk."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.features import Binary
from ..data.frames import frame_of
from ..data.wording import listing
from ..logic.neurons.card import Card
from .printing import Grid, Sheet, percent

_MOST_CONDITIONS, _MOST_PIXELS, _MOST_SCORES, _MOST_NOTES = 60, 12, 36, 12
_SCORES_PER_LINE = 12


def _risks(card: Card) -> list[list[str]]:
    neuron = card.neuron
    low, high = neuron.points[0].min(axis=1).sum(), neuron.points[0].max(axis=1).sum()
    # Past these the risk reads as 0 or 100%, so the columns are better spent between them.
    ends = [card.threshold_at(0.001) - 1, card.threshold_at(0.999)]
    low, high = np.clip([min(ends[0], neuron.threshold), max(ends[1], neuron.threshold)], low, high)
    step = (high - low) // _MOST_SCORES + 1
    scores = np.arange(low + (np.clip(neuron.threshold, low, high) - low) % step, high + 1, step)
    chances = map(percent, card.probabilities(scores)[:, 1])
    return [["Score", *map(str, scores)], [f"Chance of {neuron.classes[1]}", *chances]]


@dataclass(frozen=True, repr=False)
class ScoreCard(Sheet):
    rule: str
    points: list[list[str]]
    """A header, then a row per condition with weight."""
    risks: list[list[str]]
    """A row of scores and a row of their probabilities. Empty with more than two classes."""
    notes: list[str]
    most_shown: int = _MOST_CONDITIONS

    @staticmethod
    def of(
        card: Card,
        notes: Mapping[Hashable, str],
        pooled: Mapping[Hashable, tuple[str, ...]],
    ) -> "ScoreCard":
        neuron = card.neuron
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
        if len(weights) == 1:
            least = neuron.threshold
            rule = f"Add up the points: {labels[1]} from {least} up, otherwise {labels[0]}."
            return ScoreCard(rule, points, _risks(card), remarks)
        points.insert(1, ["Start with", *(f"{-t:+d}" for t in neuron.threshold)])
        rule = (
            "Add up each class's points. The highest score wins, and a lead of one point "
            f"multiplies its odds by {np.exp(card.scale):.2f}."
        )
        shown = _MOST_PIXELS if domain.image_shape else _MOST_CONDITIONS
        return ScoreCard(rule, points, [], remarks, shown)

    def to_frame(self) -> Any:
        """The points as a pandas frame: a row per condition, and a column per score."""
        (_, *scores), *rows = self.points
        cells = {name: [int(row[i] or 0) for row in rows] for i, name in enumerate(scores, 1)}
        return frame_of(cells).set_axis([row[0] for row in rows]).rename_axis("Condition")

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        points, notes = self.points[: 1 + self.most_shown], self.notes[:_MOST_NOTES]
        if len(self.notes) > len(notes):
            notes.append(f"All {len(self.notes):,} notes are in card_.notes")
        if len(self.points) > len(points):
            notes.insert(0, f"All {len(self.points) - 1:,} lines are in card_.to_frame()")
        parts: list[str | Grid] = [self.rule, *[Grid(points)] * (len(points) > 1)]
        if self.risks:
            count = len(self.risks[0]) - 1
            width = math.ceil(count / math.ceil(count / _SCORES_PER_LINE))
            strips = [
                [name, *(cells[start:] + [""] * width)[:width]]
                for start in range(0, count, width)
                for name, *cells in self.risks
            ]
            parts.append(Grid(strips, period=2))
        return parts, notes
