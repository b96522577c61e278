"""Sets of inputs on which two cards are proven to decide differently, as conditions."""

import math
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Codes, Indices, Integers, Label, Mask
from ..data.features import Binned
from ..logic.pair_search import Pair
from ..logic.sides import Side

MOST_SEGMENTS = 100


@dataclass(frozen=True)
class Segment:
    """Conditions under which the first card always predicts `before`, and the second `after`.

    Attributes
    ----------
    conditions : list of str
    before, after : label
    size : int
        How many of the rows meet the conditions. Without rows, how many inputs of the domain do.
    share : float
        That number as a share of them all.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.compare(ew.Neuron([2, 1], 2), ew.Neuron([1, 1], 2)).diff.segments
    [Segment(conditions=['x0 = 1', 'x1 = 0'], before=1, after=0, size=1, share=0.25)]
    """

    conditions: list[str]
    before: Label
    after: Label
    size: int
    share: float


def _card_values(side: Side, feature: int) -> Indices:
    """The card's value of a feature, for each value that it has in the common domain."""
    mapped = side.value_maps[feature]
    size = side.domain.sizes[side.sources[feature]]
    return np.arange(size) if mapped is None else mapped.astype(np.intp)


def on_common_values(side: Side, table: Integers, features: Indices | None = None) -> Integers:
    """A card's table (scores, features, values), over the features of the common domain."""
    common = np.zeros((len(table), *side.domain.exists.shape), np.int64)
    for place, feature in enumerate(range(table.shape[1]) if features is None else features):
        values = _card_values(side, feature)
        common[:, side.sources[feature], : len(values)] = table[:, place, values]
    return common


def common_codes(pair: Pair, rows: list[Codes]) -> Codes:
    """Inputs of the common domain that each card reads as it does these rows, given in its codes.

    A row is left out if the cards read one of its cells in ways that no input combines.
    """
    domain = pair.domain
    codes = np.zeros((len(rows[0]), len(domain.features)), domain.code_dtype)
    is_read = np.ones(len(codes), bool)
    for source in pair.support.tolist():
        fits = np.ones((len(codes), domain.sizes[source]), bool)
        for side, card_codes in zip((pair.first, pair.second), rows, strict=True):
            for feature in side.engine.support[side.support == source].tolist():
                fits &= card_codes[:, [feature]] == _card_values(side, feature)
        codes[:, source] = fits.argmax(axis=1)
        is_read &= fits.any(axis=1)
    return codes[is_read]


class _Turn:
    """What an input needs so that each card predicts its class, over the features of either."""

    def __init__(self, pair: Pair, classes: tuple[int, int]) -> None:
        gains = []
        needs = []
        for side, class_index in zip((pair.first, pair.second), classes, strict=True):
            neuron = side.engine.neuron
            assert neuron is not None
            card_gains, card_needs = neuron.contest(class_index)
            gains.append(on_common_values(side, card_gains, neuron.support)[:, pair.support])
            needs.append(card_needs)
        self.gains = np.concatenate(gains)
        self.needs = np.concatenate(needs)
        self.exists = pair.domain.exists[pair.support]
        features = [pair.domain.features[position] for position in pair.support]
        self.ranges = [len(f.thresholds) + 1 if isinstance(f, Binned) else 0 for f in features]

    def grow(self, seed: Codes, earlier: Mask) -> Mask:
        """A wide box (features, values) around the seed, which meets no `earlier` one."""
        places = np.arange(len(seed))
        allowed = np.zeros_like(self.exists)
        allowed[places, seed] = True
        held = self.gains[:, places, seed]
        is_apart = ~earlier[:, places, seed]

        def widen(place: int, values: Mask) -> bool:
            worst = self.gains[:, place, values].min(axis=1)
            if (held.sum(axis=1) - held[:, place] + worst < self.needs).any():
                return False
            stays_apart = ~earlier[:, place, values].any(axis=1)
            if not (is_apart.sum(axis=1) - is_apart[:, place] + stays_apart).all():
                return False
            allowed[place] = values
            held[:, place] = worst
            is_apart[:, place] = stays_apart
            return True

        cheapest_first = np.argsort(held.sum(axis=0), kind="stable").tolist()
        kept = [place for place in cheapest_first if not widen(place, self.exists[place])]
        for place in kept:
            start = int(seed[place])
            ranges = self.ranges[place]
            for value in sorted(np.flatnonzero(self.exists[place]), key=lambda v: abs(v - start)):
                # Ranges stay one span, which reads as one condition.
                has_span = allowed[place, :ranges].any()
                is_adjacent = allowed[place, max(value - 1, 0) : min(value + 2, ranges)].any()
                if value >= ranges or is_adjacent or not has_span:
                    wider = allowed[place].copy()
                    wider[value] = True
                    widen(place, wider)
        return allowed


def segments_of(pair: Pair, codes: Codes, row_count: int | None) -> list[Segment]:
    """Segments around those of the inputs that turn. With `row_count`, the inputs are real rows."""
    domain = pair.domain
    support = pair.support
    codes = codes[pair.clashes(codes)]
    if not len(codes):
        return []
    classes = np.column_stack([pair.first.outputs(codes), pair.second.outputs(codes)])
    kinds, counts = np.unique(np.hstack([classes, codes[:, support]]), axis=0, return_counts=True)
    seeds = kinds[:, 2:]
    exists = domain.exists[support]
    labels = pair.first.engine.labels
    turns: dict[tuple[int, int], _Turn] = {}
    boxes = np.empty((0, *exists.shape), bool)
    segments: list[Segment] = []
    while counts.any() and len(segments) < MOST_SEGMENTS:
        commonest = int(counts.argmax())
        before, after = kinds[commonest, :2].tolist()
        if (before, after) not in turns:
            turns[before, after] = _Turn(pair, (before, after))
        allowed = turns[before, after].grow(seeds[commonest], boxes)
        boxes = np.concatenate([boxes, allowed[None]])
        kept = np.flatnonzero((allowed != exists).any(axis=1))
        is_inside = allowed[kept, seeds[:, kept]].all(axis=1)
        size = int(counts[is_inside].sum())
        counts[is_inside] = 0
        if row_count is None:
            free = domain.size // math.prod(exists.sum(axis=1).tolist())
            size = free * math.prod(allowed.sum(axis=1).tolist())
        conditions = [
            domain.describe([(support[place], np.flatnonzero(allowed[place]).tolist())])
            for place in kept
        ]
        share = size / (row_count or domain.size)
        segments.append(Segment(conditions, labels[before], labels[after], size, share))
    return sorted(segments, key=lambda segment: -segment.size)
