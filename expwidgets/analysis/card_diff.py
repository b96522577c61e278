"""What changed between two score cards: their points, their decisions and their scores."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..data.arrays import Codes, Floats, Integers, Label, Mask
from ..data.features import Binned
from ..logic.neurons.neuron import Neuron
from ..logic.pair_search import Pair, probe_blocks
from ..logic.sides import Side
from .segments import Segment, common_codes, on_common_values, segments_of

START = "Start with"
CUTOFF = "Cutoff"


class Move(NamedTuple):
    """A line whose points differ. `label` is the class whose score it adds to."""

    feature: str
    condition: str
    label: Label
    before: int
    after: int


class Drift(NamedTuple):
    """How a class's score moved on the rows. Each pair is the first card's, then the second's."""

    label: Label
    mean_score: tuple[float, float]
    mean_chance: tuple[float, float] | None
    """None unless both cards are calibrated."""
    share: tuple[float, float]
    """The share of the rows that get the class."""
    rose: float
    fell: float
    """The shares of the rows whose score rose and fell."""


def are_cards(pair: Pair) -> bool:
    """Whether both models add up whole points, for the same classes."""
    first = pair.first.engine
    second = pair.second.engine
    if first.neuron is None or second.neuron is None or pair.domain.has_numbers:
        return False
    are_whole = first.neuron.is_whole and second.neuron.is_whole
    are_alike = first.neuron.weights.ndim == second.neuron.weights.ndim
    have_labels = first.has_labels and second.has_labels
    return are_whole and are_alike and have_labels and first.labels == second.labels


def _neuron(side: Side) -> Neuron:
    assert side.engine.neuron is not None
    return side.engine.neuron


@dataclass(frozen=True, eq=False, repr=False)
class CardDiff:
    """What changed from one score card to another: the `diff` of their comparison.

    Attributes
    ----------
    moves : list of Move
        Each has a `feature`, a `condition`, a `label`, and its points `before` and `after`.
    segments : list of Segment
        Up to 100 sets of inputs whose decision turned, the largest first. No two overlap.
    drift : list of Drift
        For each score, how it moved on the rows. It is empty without rows.
    scores : list of array
        Each card's score for each row. It is empty without rows.

    Examples
    --------
    >>> import expwidgets as ew
    >>> diff = ew.compare(ew.Neuron([2, 1], 2), ew.Neuron([1, 1], 2), [[1, 0], [1, 1]]).diff
    >>> diff.moves
    [Move(feature='x0', condition='x0 = 1', label=1, before=2, after=1)]
    >>> diff.segments[0].share, diff.drift[0].mean_score
    (0.5, (2.5, 1.5))
    """

    _pair: Pair
    _rows: list[Codes]
    """The rows in each card's own codes, or nothing."""
    _example: Codes | None
    disagreements: int | None

    def __repr__(self) -> str:
        return f"CardDiff(moves: {len(self.moves):,}, segments: {len(self.segments):,})"

    @property
    def _sides(self) -> tuple[Side, Side]:
        return self._pair.first, self._pair.second

    @property
    def cutoffs(self) -> tuple[int, int] | None:
        """Each card's threshold, if the cards have one score."""
        first, second = map(_neuron, self._sides)
        return (int(first.threshold), int(second.threshold)) if first.weights.ndim == 1 else None

    @property
    def _scored_labels(self) -> list[Label]:
        labels = self._pair.first.engine.labels
        return labels[1:] if self.cutoffs else labels

    @cached_property
    def moves(self) -> list[Move]:
        domain = self._pair.domain
        support = self._pair.support
        # This is (cards, scores, features, values).
        points = np.array([on_common_values(side, _neuron(side).points) for side in self._sides])
        starts = np.delete(points[..., 0], support, axis=2).sum(axis=2)
        lines = []
        if self.cutoffs:
            lines.append(("", CUTOFF, np.array(self.cutoffs)[:, None]))
        else:
            starts -= [_neuron(side).threshold for side in self._sides]
        lines.append(("", START, starts))
        for position in support.tolist():
            feature = domain.features[position]
            by_value = points[:, :, position, : domain.sizes[position]]
            ordered = len(feature.thresholds) + 1 if isinstance(feature, Binned) else None
            for values in _alike_values(by_value, ordered):
                condition = f"{feature.name} is anything"
                if len(values) < domain.sizes[position]:
                    condition = domain.describe([(position, values)])
                lines.append((str(feature.name), condition, by_value[..., values[0]]))
        return [
            Move(name, condition, label, before, after)
            for name, condition, line in lines
            for label, before, after in zip(self._scored_labels, *line.tolist(), strict=True)
            if before != after
        ]

    @cached_property
    def turned_rows(self) -> int | None:
        """On how many of the rows the decision turned. None without rows."""
        if not self._rows:
            return None
        first, second = map(Neuron.decide, map(_neuron, self._sides), self._rows)
        return int(np.count_nonzero(first != second))

    @cached_property
    def segments(self) -> list[Segment]:
        pair = self._pair
        if self._rows:
            return segments_of(pair, common_codes(pair, self._rows), len(self._rows[0]))
        seeds = next(probe_blocks(pair.domain, pair.support, None, pair.first.thresholds))
        if self._example is not None:
            seeds = np.vstack([self._example, seeds])
        return segments_of(pair, seeds, None)

    @cached_property
    def scores(self) -> list[Integers]:
        scores: list[Integers] = []
        for side, codes in zip(self._sides, self._rows, strict=False):
            neuron = _neuron(side)
            start = 0 if self.cutoffs else np.asarray(neuron.threshold, np.int64)
            scores.append(np.asarray(neuron.scores(codes) - start, np.int64))
        return scores

    @cached_property
    def drift(self) -> list[Drift]:
        if not self._rows:
            return []
        engines = [side.engine for side in self._sides]
        both = list(zip(engines, self._rows, strict=True))
        decisions = np.array([engine.decide(codes) for engine, codes in both])
        chances = [engine.probabilities(codes) for engine, codes in both]
        scores = np.reshape(self.scores, (2, len(self._rows[0]), -1))
        drift = []
        for column, label in enumerate(self._scored_labels):
            class_index = engines[0].labels.index(label)
            change = scores[1, :, column] - scores[0, :, column]
            mean_chance = None
            if chances[0] is not None and chances[1] is not None:
                mean_chance = _means(np.array(chances)[..., class_index])
            mean_score = _means(scores[..., column])
            share = _means(decisions == class_index)
            rose, fell = _means(np.array([change > 0, change < 0]))
            drift.append(Drift(label, mean_score, mean_chance, share, rose, fell))
        return drift


def _means(two_rows: Floats | Integers | Mask) -> tuple[float, float]:
    first, second = two_rows.mean(axis=1).tolist()
    return first, second


def _alike_values(points: Integers, ordered: int | None) -> list[tuple[int, ...]]:
    """The values with equal points. Of ranges, the first `ordered`, only neighbours are joined."""
    values = range(points.shape[-1])
    keys = [points[..., value].tobytes() for value in values]
    if ordered is None:
        return [tuple(v for v in values if keys[v] == key) for key in dict.fromkeys(keys)]
    runs = [tuple(run) for _, run in groupby(values[:ordered], keys.__getitem__)]
    return runs + [(value,) for value in values[ordered:]]
