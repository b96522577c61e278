"""A neuron as a score card: points per condition, and score to risk."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Label
from ..data.domain import Domain
from ..data.features import Binary
from ..data.frames import frame_of
from ..logic.neurons.card import Card
from ..logic.neurons.neuron import Neuron
from .bin_card import BinCard
from .printing import Bars, Grid, Sheet, group_starts, percent

if TYPE_CHECKING:
    import pandas

_MOST_CONDITIONS = 60
_MOST_PIXELS = 12
_MOST_SCORES = 36
_MOST_NOTES = 12
_SCORES_PER_LINE = 12


def one_class_notice(card: Card) -> str:
    """A sentence if the card gives every input the same class, and otherwise nothing."""
    class_index = card.only_class()
    if class_index is None:
        return ""
    lowest, highest = card.score_range()
    threshold = card.neuron.threshold
    label = card.neuron.classes[class_index]
    if class_index == 0:
        cause = f"No input reaches the threshold of {threshold}: the highest score is {highest}"
    else:
        cause = f"No input falls below the threshold of {threshold}: the lowest score is {lowest}"
    return f"{cause}, so the card always predicts {label}."


def condition_name(domain: Domain, variable: int) -> str:
    """A variable as the card prints it."""
    feature = domain.features[domain.owners[variable]]
    return feature.describe([1]) if isinstance(feature, Binary) else domain.variables[variable]


def _point_rows(neuron: Neuron) -> list[list[str]]:
    """A row for each variable with weight: its condition, and its points for each score."""
    weights = np.atleast_2d(neuron.weights)
    rows = []
    for variable in np.flatnonzero(weights.any(axis=0)).tolist():
        points = [f"{weight:+d}" if weight else "" for weight in weights[:, variable]]
        rows.append([condition_name(neuron.domain, variable), *points])
    return rows


def _risk_rows(card: Card) -> list[list[str]]:
    """A row of evenly spaced scores that includes the threshold, and a row of their chances."""
    threshold = card.neuron.threshold
    # Past these scores the chance reads as 0 or 100%, so the columns are spent between them.
    first = min(card.threshold_at(0.001) - 1, threshold)
    last = max(card.threshold_at(0.999), threshold)
    low, high = np.clip([first, last], *card.score_range())
    step = (high - low) // _MOST_SCORES + 1
    offset = (np.clip(threshold, low, high) - low) % step
    scores = np.arange(low + offset, high + 1, step)
    chances = map(percent, card.probabilities(scores)[:, 1])
    return [["Score", *map(str, scores)], [f"Chance of {card.neuron.classes[1]}", *chances]]


@dataclass(frozen=True, repr=False)
class ScoreCard(Sheet):
    """A fitted neuron as it prints: its `card_`.

    Attributes
    ----------
    rule : str
        How the points decide.
    points : list of list of str
        A header, then a row per condition with weight.
    risks : list of list of str
        A row of scores and a row of their probabilities. Empty with more than two classes.
    notes : list of str
        What the encoder dropped or pooled, and how the budget was chosen.

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
    >>> neuron.card_.rule
    'Add up the points: 1 from 1 up, otherwise 0.'
    """

    rule: str
    points: list[list[str]]
    risks: list[list[str]]
    notes: list[str]
    _card: Card = field(compare=False)
    most_shown: int = _MOST_CONDITIONS

    @staticmethod
    def of(card: Card, notes: Mapping[Hashable, str]) -> "ScoreCard":
        neuron = card.neuron
        labels = [str(label) for label in neuron.classes]
        remarks = [f"{column}: {note}" for column, note in notes.items()]
        if neuron.weights.ndim == 1:
            rule = (
                f"Add up the points: {labels[1]} from {neuron.threshold} up, "
                f"otherwise {labels[0]}. {one_class_notice(card)}"
            )
            points = [["Condition", "Points"], *_point_rows(neuron)]
            return ScoreCard(rule.rstrip(), points, _risk_rows(card), remarks, card)
        rule = (
            "Add up each class's points. The highest score wins, and a lead of one point "
            f"multiplies its odds by {np.exp(card.scale):.2f}."
        )
        starts = [f"{-threshold:+d}" for threshold in np.ravel(neuron.threshold)]
        points = [["Condition", *labels], ["Start with", *starts], *_point_rows(neuron)]
        most_shown = _MOST_PIXELS if neuron.domain.image_shape else _MOST_CONDITIONS
        return ScoreCard(rule, points, [], remarks, card, most_shown)

    def to_frame(self) -> "pandas.DataFrame":
        """The points as a table.

        Returns
        -------
        pandas.DataFrame
            A row per condition. The one column is "Points", or there is one per class.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.card_.to_frame()["Points"].tolist()
        [1, 2]
        """
        header, *rows = self.points
        columns = {
            title: [int(row[position] or 0) for row in rows]
            for position, title in enumerate(header[1:], start=1)
        }
        conditions = [row[0] for row in rows]
        return frame_of(columns).set_axis(conditions).rename_axis("Condition")

    def by_bin(self) -> BinCard:
        """The card with one line per bin, so that a row takes exactly one line of each feature.

        Returns
        -------
        BinCard
            It prints, and has `.to_frame()`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.card_.by_bin()
        Add up the points: 1 from 1 up, otherwise 0.
        <BLANKLINE>
        Condition   Points
        Start with       0
        x0 = 0           0
        x0 = 1           1
        x1 = 0           0
        x1 = 1           2
        """
        return BinCard.of(self._card, self.rule)

    def scaled(
        self, pdo: float = 20, score: float = 600, odds: float = 50, favourable: Label = None
    ) -> BinCard:
        """A two-class card by bin, on a lender's scale. It makes the same decisions.

        Points are whole numbers, unless rounding them could turn a decision.

        Parameters
        ----------
        pdo : float
            The points that double the odds.
        score, odds : float
            At this score, the odds of the favourable class are `odds` to 1.
        favourable : class label or None
            The class that high scores get. None is `classes_[1]`.

        Returns
        -------
        BinCard
            It prints, and has `.cutoff` and `.to_frame()`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.card_.scaled(pdo=20, score=600, odds=50).to_frame()["Points"].tolist()
        [429, 0, 58, 0, 115]
        """
        return BinCard.scaled(self._card, pdo, score, odds, favourable)

    def _risk_grid(self) -> Grid:
        """The scores and their chances, wrapped into strips of equal width."""
        count = len(self.risks[0]) - 1
        strips = math.ceil(count / _SCORES_PER_LINE)
        width = math.ceil(count / strips)
        threshold = str(self._card.neuron.threshold)
        rows: list[list[str]] = []
        marked = []
        for start in range(0, count, width):
            scores = self.risks[0][1 + start : 1 + start + width]
            if threshold in scores:
                column = 1 + scores.index(threshold)
                marked = [(len(rows) - 1, column), (len(rows), column)]
            for name, *cells in self.risks:
                shown = cells[start : start + width]
                padding = [""] * (width - len(shown))
                rows.append([name, *shown, *padding])
        return Grid(rows, period=2, marked=marked)

    def _point_grid(self, rows: list[list[str]]) -> Grid:
        """The lines by feature. A two-class card has a bar for each."""
        neuron = self._card.neuron
        used = np.flatnonzero(np.atleast_2d(neuron.weights).any(axis=0))
        features = neuron.domain.owners[used].tolist()
        if neuron.weights.ndim == 2:
            return Grid(rows, firsts=group_starts([None, *features]))
        bars = Bars.of_points(neuron.weights[used])
        return Grid(rows, bars={1: bars}, firsts=group_starts(features))

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        points = self.points[: 1 + self.most_shown]
        notes = self.notes[:_MOST_NOTES]
        if len(self.notes) > len(notes):
            notes.append(f"All {len(self.notes):,} notes are in card_.notes")
        if len(self.points) > len(points):
            notes.insert(0, f"All {len(self.points) - 1:,} lines are in card_.to_frame()")
        parts: list[str | Grid] = [self.rule]
        if len(points) > 1:
            parts.append(self._point_grid(points))
        if self.risks:
            parts.append(self._risk_grid())
        return parts, notes
