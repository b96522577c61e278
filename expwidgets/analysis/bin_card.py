"""A score card with one line per bin, in its own points or in points that double the odds."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Floats, Integers, Label
from ..data.frames import frame_of
from ..logic.class_labels import class_index_of
from ..logic.neurons.card import Card
from ..logic.neurons.neuron import Neuron
from .bins import bins_of, starting_points
from .printing import Bars, Grid, Sheet, group_starts

if TYPE_CHECKING:
    import pandas

_MOST_LINES = 120
_START = "Start with"


def _lines(neuron: Neuron) -> tuple[list[str], list[str], Integers]:
    """Each line's feature, its condition and its points. The first line is for every row."""
    features = [""]
    conditions = [_START]
    points = [starting_points(neuron).tolist()]
    for position in neuron.support.tolist():
        for bin_ in bins_of(neuron, position):
            features.append(str(neuron.domain.features[position].name))
            conditions.append(bin_.condition)
            points.append(list(bin_.points))
    return features, conditions, np.array(points)


@dataclass(frozen=True, eq=False, repr=False)
class BinCard(Sheet):
    """A card on which a row takes one line of each feature: `card_.by_bin()` or `card_.scaled()`.

    Attributes
    ----------
    rule : str
        How the points decide.
    features, conditions : list of str
        Those of each line. The first line holds the points that every row starts with.
    points : array (lines, 1), or (lines, classes) for more than two classes
    cutoff : number or None
        The score that parts two classes, as `rule` says.

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
    >>> neuron.card_.by_bin().conditions
    ['Start with', 'x0 = 0', 'x0 = 1', 'x1 = 0', 'x1 = 1']
    """

    rule: str
    features: list[str]
    conditions: list[str]
    points: Integers | Floats
    cutoff: float | None
    titles: list[str]
    decimals: int = 0

    @staticmethod
    def of(card: Card, rule: str) -> "BinCard":
        neuron = card.neuron
        features, conditions, points = _lines(neuron)
        if neuron.weights.ndim == 1:
            return BinCard(rule, features, conditions, points, int(neuron.threshold), ["Points"])
        return BinCard(rule, features, conditions, points, None, list(map(str, neuron.classes)))

    @staticmethod
    def scaled(card: Card, pdo: float, score: float, odds: float, favourable: Label) -> "BinCard":
        neuron = card.neuron
        if neuron.weights.ndim == 2:
            raise ValueError("odds need two classes. Fit one class against the rest.")
        for name, value in {"pdo": pdo, "odds": odds}.items():
            if not isinstance(value, Real) or not 1e-6 <= value <= 1e9:
                raise ValueError(f"{name} must be a number from 1e-6 to 1e9, not {value!r}.")
        if not isinstance(score, Real) or not abs(score) <= 1e9:
            raise ValueError(f"score must be a number from -1e9 to 1e9, not {score!r}.")
        class_index = class_index_of(neuron, favourable)
        per_log_odds = (1 if class_index == 1 else -1) * pdo / math.log(2)
        unit = per_log_odds * card.scale
        offset = score - pdo * math.log2(odds) + per_log_odds * card.intercept
        features, conditions, whole = _lines(neuron)
        exact = unit * whole
        exact[0] += offset
        # The cutoff lies midway between two scores, and all roundings together cannot reach it.
        roundings = len(neuron.support) + 2
        decimals = max(0, math.floor(math.log10(roundings / abs(unit))) + 1)
        cutoff = round(offset + unit * (float(neuron.threshold) - 0.5), decimals)
        # Adding zero turns -0.0 into 0.0.
        points = exact.round(decimals) + 0.0 if decimals else exact.round().astype(np.int64)
        label = neuron.classes[class_index]
        rule = (
            f"Add up the points: {label} from {cutoff:.{decimals}f} up, otherwise "
            f"{neuron.classes[1 - class_index]}. At {score:g} the odds of {label} are {odds:g} "
            f"to 1, and {pdo:g} more points double them."
        )
        return BinCard(rule, features, conditions, points, cutoff, ["Points"], decimals)

    def to_frame(self) -> "pandas.DataFrame":
        """The lines as a table.

        Returns
        -------
        pandas.DataFrame
            The columns "Feature" and "Condition", and "Points" or one column per class.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.card_.by_bin().to_frame()["Points"].tolist()
        [0, 0, 1, 0, 2]
        """
        columns = [self.features, self.conditions, *self.points.T]
        frame = frame_of({str(position): column for position, column in enumerate(columns)})
        return frame.set_axis(["Feature", "Condition", *self.titles], axis=1)

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        rows = [
            [condition, *(f"{number:.{self.decimals}f}" for number in points)]
            for condition, points in zip(self.conditions[:_MOST_LINES], self.points, strict=False)
        ]
        notes = []
        if len(self.conditions) > len(rows):
            notes.append(f"All {len(self.conditions):,} lines are in to_frame()")
        bars = {}
        if len(self.titles) == 1:
            # The starting points of a scaled card would dwarf the others.
            bars[1] = Bars.of_points([0, *self.points[1:, 0]])
        header = ["Condition", *self.titles]
        return [
            self.rule,
            Grid([header, *rows], bars=bars, firsts=group_starts(self.features)),
        ], notes
